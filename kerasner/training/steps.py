"""A model's training step and predictions as compiled graphs, each traced once for all shapes."""

import functools
import math
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers.types import Tensor
from kerasner.models.base import INPUTS
from kerasner.models.weights import without
from kerasner.network.component_layer import kernels_of
from kerasner.training.batches import Encoded, Inputs

_WARM_UP = 0.02
_INPUTS = {name: tf.TensorSpec([None] * rank, tf.int32) for name, rank in INPUTS.items()}
_OPTIMIZERS = {
    "adam": keras.optimizers.Adam,
    "sgd": keras.optimizers.SGD,
    "adadelta": keras.optimizers.Adadelta,
}


def cosine_schedule(done: float) -> float:
    """Give the share of the learning rate to use: a short warm-up, then a cosine down to 0."""
    return min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)


def compiled(function: Callable[..., Any], *more: Any) -> Any:
    """Compile a function that takes a model's inputs, and then tensors with the specs in `more`."""
    return tf.function(function, input_signature=[_INPUTS, *more], autograph=False).get_concrete_function()


def per_token(function: Any, encoded: Encoded) -> NDArray[Any]:
    """Run a compiled function that gives (batch, steps, ...), and lay all tokens' results end to end."""
    order, results = [], []
    for inputs, places in encoded.in_order():
        is_token = np.arange(places.shape[1]) < inputs["lengths"][:, None]
        order.append(places[is_token])
        results.append(function(inputs).numpy()[is_token])
    return np.concatenate(results)[np.concatenate(order).argsort()]


class Step:
    """Updates a model from a `total_loss`, which sums over the batch. Only kernels decay.

    Clipping applies to the gradient per sentence, and SGD's rates are per sentence too. Word vectors always
    move by plain SGD, which touches only the rows in the batch; Adam would visit every row at every step.

    `anchoring` is a decay of the kernels toward their present values, and not toward zero.
    With `averages`, it also keeps the mean of the other weights over its steps, for `take_average`.
    """

    def __init__(
        self,
        model: Any,
        total_loss: Callable[[dict[str, Tensor], Tensor], Tensor],
        *,
        optimizer: str,
        clip_norm: float,
        batch_size: int,
        weight_decay: float = 0.0,
        anchoring: float = 0.0,
        averages: bool = False,
    ) -> None:
        sparse = model.word_corrections()
        dense = without(model.trainable_weights, sparse)
        self.optimizer = _OPTIMIZERS[optimizer](weight_decay=weight_decay or None)
        self.optimizer.exclude_from_weight_decay(undecayed := without(dense, kernels_of(model)))
        anchors = [(kernel, tf.constant(kernel.numpy())) for kernel in without(dense, undecayed) if anchoring]
        self.optimizer.build(dense)
        self._means = [(weight, tf.Variable(weight.numpy())) for weight in dense if averages]
        self._steps = 0

        # XLA fuses the hundreds of small operations in an update. Their shapes never change.
        @tf.function(jit_compile=True, autograph=False)
        def update(gradients: list[Tensor], rate: Tensor, share: Tensor) -> Tensor:
            scale = tf.constant(1.0)
            if clip_norm:
                scale = tf.minimum(1.0, clip_norm * batch_size / (tf.linalg.global_norm(gradients) + 1e-9))
            self.optimizer.learning_rate.assign(rate)
            self.optimizer.apply([gradient * scale for gradient in gradients])
            for kernel, anchor in anchors:
                kernel.assign_sub(tf.minimum(rate * anchoring, 1.0) * (kernel - anchor))
            for weight, mean in self._means:
                mean.assign(share * weight + (1 - share) * mean)
            return scale

        def step(inputs: dict[str, Tensor], targets: Tensor, rates: Tensor) -> Tensor:
            with tf.GradientTape() as tape:
                loss = total_loss(inputs, targets)
            gradients, word_gradients = tape.gradient(loss, (dense, sparse))
            scale = update(list(map(tf.convert_to_tensor, gradients)), rates[0], rates[2])
            for weight, rows in zip(sparse, word_gradients, strict=True):
                weight.value.scatter_sub(tf.IndexedSlices(rows.values * (scale * rates[1]), rows.indices))
            return loss

        # Each kind of target has its own graph, so that plain tags pay nothing for the others.
        self._graph = functools.cache(
            lambda shape, dtype: compiled(
                step, tf.TensorSpec([None, None, *shape], dtype), tf.TensorSpec([3])
            )
        )

    def __call__(self, inputs: Inputs, targets: NDArray[Any], rate: float, word_rate: float = 0.0) -> float:
        """Update the weights from one batch, and give its loss."""
        step = self._graph(targets.shape[2:], targets.dtype)
        self._steps += 1
        share = 2 / (self._steps + 1)  # so that each step counts in proportion to its number
        return float(step(inputs, targets, np.array([rate, word_rate, share], np.float32)))

    def take_average(self) -> None:
        """Give the model the mean of its weights since the last call, which is free of the single steps' noise."""
        for weight, mean in self._means:
            weight.assign(mean)
        self._steps = 0
