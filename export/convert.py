"""From a trained Keras model to the `ModelSpec` from which its graph is built, checked against that model."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from numpy.typing import NDArray

from kerasner.corpus.types import Source
from kerasner.export.parity import check_detector, checked_tagger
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
    """Convert a tagger, in float.

    Args:
        model: The trained model.
        featuriser: The featuriser that it was trained with.
        sources: What it was made from, for its description.
        sentences: Tokenised sentences on which the graph must agree with Keras.
        centroids: For each word table, the centroids that its vectors were made of in training, or None.

    Returns:
        The model with its tables sorted by hash, so that they do not give the training text away: once in Keras, and
        once as a spec.

    Raises:
        KerasnerError: If the graph does not agree with Keras.
    """
    description = Description(
        "tagger",
        list(model.labels),
        model.architecture.model_dump(),
        list(sources),
        _made_by(),
        least_score=model.least_score,
    )
    weights = get_weights(model) | {
        f"words_{n}/centroids": own for n, own in enumerate(centroids) if own is not None
    }
    spec = ModelSpec(
        description, featuriser, weights, encoder_function=model.encoder.to_onnx()
    ).without_order()
    model = build_tagger(spec)
    return model, checked_tagger(model, spec, sentences)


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
    """Convert a detector, as `convert_tagger` converts a tagger.

    Args:
        model: The trained model.
        featuriser: The featuriser that it was trained with.
        sources: What it was made from, for its description.
        sentences: Tokenised sentences on which the graph must agree with Keras.
        classes: Its ordinary words, in the order of their classes.
        threshold: It flags a word when no class is this likely.
        types: The types that count as entities when it is scored, or nothing for all.

    Returns:
        The model with its classes sorted by hash, in Keras and as a spec.
    """
    architecture = model.architecture.model_dump()
    description = Description(
        "detector", list(types), architecture, list(sources), _made_by(), threshold=threshold
    )
    vocabulary = Vocabulary.of_words(classes, cased=True, folds_digits=True)
    spec = ModelSpec(description, featuriser, get_weights(model), vocabulary).without_order()
    arguments = model.arguments()
    arguments["classes"] = len(spec.weights["output/bias"])
    model = DetectorModel(**arguments)
    set_weights(model, spec.weights)
    check_detector(model, spec, sentences)
    return model, spec


def _made_by() -> str:
    return f"kerasner {version('kerasner')}"
