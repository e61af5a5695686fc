"""The check that an exported graph gives the same answers as the Keras model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.errors import KerasnerError
from kerasner.modelfile.model_file import ModelFile
from kerasner.models.detector import DetectorModel
from kerasner.models.tagger import TaggerModel
from kerasner.network.detector_graph import LONGEST_PART
from kerasner.network.spec import ModelSpec
from kerasner.runtime.detector import Detector
from kerasner.runtime.tagger import Tagger
from kerasner.text.tags import to_bioes
from kerasner.training.batches import Encoded
from kerasner.training.steps import compiled, per_token

_TIE = 1e-3
"""Two answers whose log-probabilities are this close are both the best, up to rounding."""
_WIDER_MARGINS = (4.0, 6.0, 10.0, 1e6)


def checked_tagger(model: TaggerModel, spec: ModelSpec, sentences: Sequence[list[str]]) -> ModelSpec:
    """Check a tagger's graph against exact Viterbi decoding in Keras.

    The graph takes a token for O, without a search, if O wins by the setting `confident_margin`. Where that alone
    changes a sentence's tags, the margin is widened until it does not.

    Args:
        model: The Keras model.
        spec: The same model in float, from which the graph is built.
        sentences: The sentences to check, as the Keras model reads them.

    Returns:
        `spec`, with a wider margin if it needs one.

    Raises:
        KerasnerError: If the graph gives other tags for any of the sentences.
    """
    disagreements, margin = _comparer(model, spec, sentences), spec.architecture.confident_margin
    differing = disagreements(_graph_tags(model, spec, sentences))
    for wider in _WIDER_MARGINS:
        if differing and wider > margin:
            spec = spec.with_settings(confident_margin=wider)
            differing = disagreements(_graph_tags(model, spec, sentences))
    _fail_on(differing, sentences)
    return spec


def check_detector(model: DetectorModel, spec: ModelSpec, sentences: Sequence[list[str]]) -> None:
    """Check that a detector's graph gives the same classes as Keras.

    Args:
        model: The Keras model.
        spec: The same model, from which the graph is built.
        sentences: The tokens of each sentence to check.

    Raises:
        KerasnerError: If the graph gives other classes for any of the sentences.
    """
    sentences = [tokens[:LONGEST_PART] for tokens in sentences]
    classes = Detector(ModelFile.of(spec)).read(sentences).classes.astype(np.int32)
    _fail_on(_comparer(model, spec, sentences)(classes), sentences)


def _comparer(
    model: Any, spec: ModelSpec, sentences: Sequence[list[str]]
) -> Callable[[NDArray[np.int32]], list[int]]:
    """Give a function from a graph's tags (tokens,) to the numbers of the sentences in which they are not the best."""
    encoded = Encoded(spec.featuriser, sentences)
    expected = per_token(compiled(model.best_tags), encoded)
    log_probability = cache(lambda: compiled(model.log_probability, tf.TensorSpec([None, None], tf.int32)))

    def is_tie(number: int, found: NDArray[np.int32]) -> bool:
        inputs, places = encoded.batch(np.array([number]))
        return bool(
            abs(log_probability()(inputs, expected[places]) - log_probability()(inputs, found[places])) < _TIE
        )

    def disagreements(found: NDArray[np.int32]) -> list[int]:
        differing = np.unique(encoded.starts.searchsorted(np.flatnonzero(found != expected), "right") - 1)
        return [number for number in differing.tolist() if not is_tie(number, found)]

    return disagreements


def _fail_on(differing: list[int], sentences: Sequence[list[str]]) -> None:
    if differing:
        raise KerasnerError(
            f"the export failed its check: ONNX and Keras disagree on {len(differing)} of {len(sentences)} "
            f"sentences, such as '{' '.join(sentences[differing[0]])[:80]}'"
        )


def _graph_tags(model: TaggerModel, spec: ModelSpec, sentences: Sequence[list[str]]) -> NDArray[np.int32]:
    # The Keras model gets its tokens already split at digits, and gives its whole best path.
    featuriser, description = (
        replace(spec.featuriser, splits_digits=False),
        replace(spec.description, least_score=0.0, redacts=False),
    )
    tagger = Tagger(ModelFile.of(replace(spec, featuriser=featuriser, description=description)))
    numbers = {tag: number for number, tag in enumerate(model.decoder.tags)}
    found = zip(sentences, tagger.spans(sentences), strict=True)
    return np.array(
        [numbers[tag] for tokens, spans in found for tag in to_bioes(spans, len(tokens))], np.int32
    )
