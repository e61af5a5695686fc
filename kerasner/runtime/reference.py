"""A model's self-check: its outputs on a few texts are stored inside it, and any machine can compare its own.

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
    """Tag the fixed texts on this machine, and store the results in the model.

    Args:
        model: A tagger's file.

    Returns:
        The same model, with the reference outputs in its description.
    """
    found = zip(TEXTS, Tagger(model).tag_many(TEXTS), strict=True)
    return model.described(
        reference=[
            Reference(text, [(*e[:3], round(e.score, 4)) for e in entities]) for text, entities in found
        ]
    )


def failed_references(tagger: Tagger) -> list[str]:
    """Compare what a tagger finds on this machine with the reference outputs in its model.

    Args:
        tagger: The tagger, with the default recall and all its types.

    Returns:
        The texts whose entities differ, or whose scores differ by more than rounding explains. Normally none.
    """
    tolerance = _INT8_TOLERANCE if tagger.model.description.quantized else _FLOAT_TOLERANCE
    failed = []
    for text, stored in tagger.model.description.reference:
        found = tagger.tag(text)
        if [entity[:3] for entity in found] != [entity[:3] for entity in stored] or any(
            not abs(entity.score - other[3]) <= tolerance for entity, other in zip(found, stored, strict=True)
        ):
            failed.append(text)
    return failed
