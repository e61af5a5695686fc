"""The check that an exported file tags as Keras does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from kerasner.errors import KerasnerError
from kerasner.runtime.model_file import ModelFile
from kerasner.runtime.network import Network
from kerasner.training.batches import Encoded
from kerasner.training.steps import compiled, per_token

_TIE = 1e-4
"""Two answers whose log-probabilities are this close are both the best, up to rounding."""


def check_parity(model: Any, file: ModelFile, sentences: Sequence[list[str]]) -> None:
    encoded = Encoded(file.featuriser, sentences)
    expected = per_token(compiled(model.best_tags), encoded)
    found, _ = Network(file)(encoded.text)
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
