"""Outputs stored inside a model, against which any machine can check itself.

The texts are fixed, so that no sentence of the user's travels with the model.
"""

from dataclasses import replace

from kerasner.runtime.model_file import ModelFile
from kerasner.runtime.tagger import Tagger

TEXTS = (
    "Maria Okafor, who runs the Lagos office of Brightwater Ltd., flew to São Paulo on Tuesday.",
    "The European Commission didn't say whether Germany's exports would fall by 2.5 percent.",
    "tell li wei that the meeting in toronto has moved to 10:30",
    "ARSENAL BEAT JUVENTUS 2-1 IN LONDON",
    "Biopsies of the liver and the left kidney showed no tumour cells.",
)
_TOLERANCE = {None: 0.002, "int8": 0.1}


def with_reference(model: ModelFile) -> ModelFile:
    tagger = Tagger(model)
    reference = [
        {"text": text, "entities": [[e.start, e.end, e.label, round(e.score, 4)] for e in tagger.tag(text)]}
        for text in TEXTS
    ]
    return replace(model, about=model.about | {"reference": reference})


def failed_references(tagger: Tagger) -> list[str]:
    """The stored texts for which this machine finds other entities or scores."""
    tolerance = _TOLERANCE[tagger.model.about.get("quantized")]
    failed = []
    for case in tagger.model.about["reference"]:
        found, stored = tagger.tag(case["text"]), case["entities"]
        if [list(entity[:3]) for entity in found] != [entity[:3] for entity in stored] or any(
            not abs(entity.score - other[3]) <= tolerance for entity, other in zip(found, stored, strict=True)
        ):
            failed.append(case["text"])
    return failed
