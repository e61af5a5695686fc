"""From a Keras model to the parts of a model file, checked against it."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from numpy.typing import NDArray

from kerasner.corpus.types import Source
from kerasner.export.parity import check_parity
from kerasner.features.featuriser import Featuriser
from kerasner.features.vocabulary import Vocabulary
from kerasner.models.detector import DetectorModel
from kerasner.models.restore import build_tagger
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights, set_weights
from kerasner.network.description import Description
from kerasner.network.spec import ModelSpec


def convert_tagger(
    model: TaggerModel,
    featuriser: Featuriser,
    sources: Sequence[Source],
    sentences: Sequence[list[str]],
    centroids: Sequence[NDArray[Any] | None] = (),
) -> tuple[TaggerModel, ModelSpec]:
    """Give the model with its tables sorted, in Keras and as float parts. Fail unless they tag `sentences` alike.

    `centroids` are those that each word table was trained on, if any.
    """
    description = Description(
        "tagger",
        list(model.labels),
        model.shape.model_dump(),
        list(sources),
        _made_by(),
        least_score=model.least_score,
    )
    weights = get_weights(model) | {
        f"words_{n}/centroids": own for n, own in enumerate(centroids) if own is not None
    }
    parts = ModelSpec(description, featuriser, weights).without_order()
    model = build_tagger(parts)
    check_parity(model, parts, sentences)
    return model, parts


def convert_detector(
    model: DetectorModel,
    featuriser: Featuriser,
    sources: Sequence[Source],
    sentences: Sequence[list[str]],
    *,
    classes: Sequence[str],
    threshold: float,
    types: Sequence[str],
) -> tuple[DetectorModel, ModelSpec]:
    """Do as `convert_tagger` does, for a detector whose ordinary words are `classes`."""
    description = Description("detector", list(types), model.shape.model_dump(), list(sources), _made_by())
    vocabulary = Vocabulary.of_words(classes, cased=True, folds_digits=True)
    parts = ModelSpec(
        replace(description, threshold=threshold), featuriser, get_weights(model), vocabulary
    ).without_order()
    shape = model.get_config()
    shape["classes"] = len(parts.weights["output/bias"])
    model = DetectorModel(**shape)
    set_weights(model, parts.weights)
    check_parity(model, parts, sentences)
    return model, parts


def _made_by() -> str:
    return f"kerasner {version('kerasner')}"
