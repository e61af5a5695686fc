"""Temperature scaling: one factor on every path's score, chosen on the dev set."""

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers import chain
from kerasner.layers.types import Tensor
from kerasner.models.tagger import TaggerModel
from kerasner.training.batches import Encoded
from kerasner.training.steps import compiled

# IMPOSSIBLE must stay recognisable after scaling, so no factor goes down to a half.
_FACTORS = np.linspace(0.55, 1.2, 14, dtype=np.float32)


def best_sharpness(model: TaggerModel, dev: Encoded, tags: NDArray[np.int32]) -> float:
    """The factor under which the right tags are most likely."""

    def likelihoods(inputs: dict[str, Tensor], right: Tensor) -> Tensor:
        scores, moves = chain.with_boundary(model(inputs), inputs["lengths"]), model.crf.moves()
        path = chain.path_score(scores, moves, right, inputs["lengths"])
        return tf.map_fn(
            lambda f: tf.reduce_sum(f * path - chain.posterior(f * scores, f * moves)[0]), _FACTORS
        )

    measure = compiled(likelihoods, tf.TensorSpec([None, None], tf.int32))
    totals = sum(measure(inputs, tags[places]).numpy() for inputs, places in dev.in_order())
    return float(_FACTORS[np.argmax(totals)])
