"""The check that an exported graph tags as Keras does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.errors import KerasnerError
from kerasner.modelfile.model_file import ModelFile
from kerasner.network.spec import ModelSpec
from kerasner.runtime.detector import Detector
from kerasner.runtime.tagger import Tagger
from kerasner.text.tags import to_bioes
from kerasner.training.batches import Encoded
from kerasner.training.steps import compiled, per_token

_TIE = 1e-3
"""Two answers whose log-probabilities are this close are both the best, up to rounding."""
_DETECTOR_RUN = 128


def check_parity(model: Any, parts: ModelSpec, sentences: Sequence[list[str]]) -> None:
    """Compare a Keras model with the graph of its float parts, on sentences as the Keras model reads them."""
    if parts.description.kind == "detector":
        sentences = [tokens[:_DETECTOR_RUN] for tokens in sentences]
    encoded = Encoded(parts.featuriser, sentences)
    expected, found = per_token(compiled(model.best_tags), encoded), _graph_tags(model, parts, sentences)
    differing = np.unique(encoded.starts.searchsorted(np.flatnonzero(found != expected), "right") - 1)
    if not len(differing):
        return
    rate = compiled(model.log_probability, tf.TensorSpec([None, None], tf.int32))
    for number in differing:
        inputs, places = encoded.batch(np.array([number]))
        if not abs(rate(inputs, expected[places]) - rate(inputs, found[places])) < _TIE:
            raise KerasnerError(
                f"the export failed its check: ONNX and Keras disagree on {len(differing)} of {len(sentences)} "
                f"sentences, such as '{' '.join(sentences[number])[:80]}'"
            )


def _graph_tags(model: Any, parts: ModelSpec, sentences: Sequence[list[str]]) -> NDArray[np.int32]:
    if parts.description.kind == "detector":
        return Detector(ModelFile.of(parts)).read(sentences).classes.astype(np.int32)
    # The Keras model gets its tokens already split at digits, and gives its whole best path.
    featuriser, description = (
        replace(parts.featuriser, splits_digits=False),
        replace(parts.description, least_score=0.0),
    )
    plain = replace(parts, featuriser=featuriser, description=description)
    numbers = {tag: number for number, tag in enumerate(model.crf.tags)}
    found = zip(sentences, Tagger(ModelFile.of(plain)).spans(sentences), strict=True)
    return np.array(
        [numbers[tag] for tokens, spans in found for tag in to_bioes(spans, len(tokens))], np.int32
    )
