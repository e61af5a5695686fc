"""Outputs stored inside a model, against which any machine can check itself.

The texts are fixed, so that no sentence of the user's travels with the model.
"""

from kerasner.modelfile.model_file import ModelFile
from kerasner.network.description import Reference
from kerasner.runtime.tagger import Tagger

TEXTS = (
    "Maria Okafor, who runs the Lagos office of Brightwater Ltd., flew to São Paulo on Tuesday.",
    "The European Commission didn't say whether Germany's exports would fall by 2.5 percent.",
    "tell li wei that the meeting in toronto has moved to 10:30",
    "ARSENAL BEAT JUVENTUS 2-1 IN LONDON",
    "Biopsies of the liver and the left kidney showed no tumour cells.",
)
_FLOAT_TOLERANCE, _INT8_TOLERANCE = 0.002, 0.1


def with_reference(model: ModelFile) -> ModelFile:
    """Store what the model finds in the fixed texts on this machine."""
    found = zip(TEXTS, Tagger(model).tag_many(TEXTS), strict=True)
    return model.described(
        reference=[
            Reference(text, [(*e[:3], round(e.score, 4)) for e in entities]) for text, entities in found
        ]
    )


def failed_references(tagger: Tagger) -> list[str]:
    """Give the stored texts for which this machine finds other entities or scores."""
    tolerance = _INT8_TOLERANCE if tagger.model.description.quantized else _FLOAT_TOLERANCE
    failed = []
    for text, stored in tagger.model.description.reference:
        found = tagger.tag(text)
        if [entity[:3] for entity in found] != [entity[:3] for entity in stored] or any(
            not abs(entity.score - other[3]) <= tolerance for entity, other in zip(found, stored, strict=True)
        ):
            failed.append(text)
    return failed
