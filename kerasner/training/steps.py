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
"""The fraction of training during which the learning rate rises from 0."""
_INPUTS = {name: tf.TensorSpec([None] * rank, tf.int32) for name, rank in INPUTS.items()}
_OPTIMIZERS = {
    "adam": keras.optimizers.Adam,
    "sgd": keras.optimizers.SGD,
    "adadelta": keras.optimizers.Adadelta,
}


def cosine_schedule(done: float) -> float:
    """Compute the learning-rate schedule: a short linear warm-up, then cosine decay to 0.

    Args:
        done: The fraction of training that is done, from 0 to 1.

    Returns:
        The factor on the learning rate, from 0 to 1.
    """
    return min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)


def compiled(function: Callable[..., Any], *more: Any) -> Any:
    """Trace a function into a TensorFlow graph that serves batches of every shape.

    Args:
        function: Takes a model's inputs, and then one tensor for each of `more`.
        *more: The `tf.TensorSpec` of each further argument.

    Returns:
        The concrete function, which also accepts NumPy arrays.
    """
    return tf.function(function, input_signature=[_INPUTS, *more], autograph=False).get_concrete_function()


def per_token(function: Any, encoded: Encoded) -> NDArray[Any]:
    """Run a model on all sentences, in batches, and collect its result for each token.

    Args:
        function: A `compiled` function from a batch's inputs to (batch, steps, ...).
        encoded: The sentences.

    Returns:
        (tokens, ...) The results in the order of the text, without padding.
    """
    order, results = [], []
    for inputs, places in encoded.in_order():
        is_token = np.arange(places.shape[1]) < inputs["lengths"][:, None]
        order.append(places[is_token])
        results.append(function(inputs).numpy()[is_token])
    return np.concatenate(results)[np.concatenate(order).argsort()]


class Step:
    """One training step: the loss, its gradient, and the update of the weights.

    The loss is a sum over the batch, so SGD's learning rates apply to each sentence's gradient. The word vectors
    always learn by plain SGD, which touches only the rows in the batch, whereas Adam would visit every row at every
    step. All other weights, the *dense* ones, learn by the chosen optimiser.

    Anchoring is weight decay towards the kernels' starting values w₀ instead of towards zero, also known as L2-SP
    (Li, Grandvalet and Davoine 2018). It keeps a fine-tuned model near the pretrained one. After each update,

        w ← w - min(rate · anchoring, 1) · (w - w₀).

    Weight averaging keeps a running mean m of each dense weight. After step n since the last `take_average`,

        m ← s · w + (1 - s) · m,    with s = 2 / (n + 1).

    This gives m = Σₖ k · wₖ / Σₖ k, so later steps count more and the noise of single batches cancels out.

    Args:
        model: The Keras model to update.
        total_loss: Takes a batch's inputs and targets, and gives the loss summed over the batch.
        optimizer: "adam", "sgd" or "adadelta".
        clip_norm: The largest norm of the dense weights' gradient per sentence, or 0 for no clipping. When that
            gradient is scaled down, the word vectors' gradient is scaled by the same factor.
        batch_size: The usual number of sentences in a batch, by which `clip_norm` is multiplied.
        weight_decay: The strength of decoupled weight decay, which applies only to kernels.
        anchoring: The strength of anchoring, or 0 for none.
        averages: Whether to keep the running means.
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

        # XLA fuses the hundreds of small operations in an update. It compiles once, as their shapes are fixed.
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

        # Each kind of target has its own graph, so that tag numbers do not pay for the handling of tag weights.
        self._graph = functools.cache(
            lambda shape, dtype: compiled(
                step, tf.TensorSpec([None, None, *shape], dtype), tf.TensorSpec([3])
            )
        )

    def __call__(self, inputs: Inputs, targets: NDArray[Any], rate: float, word_rate: float = 0.0) -> float:
        """Update the weights from one batch.

        Args:
            inputs: The batch's inputs.
            targets: (batch, steps, ...) The targets that `total_loss` takes.
            rate: The learning rate of the dense weights.
            word_rate: The learning rate of the word vectors.

        Returns:
            The loss before the update, summed over the batch.
        """
        step = self._graph(targets.shape[2:], targets.dtype)
        self._steps += 1
        share = 2 / (self._steps + 1)  # Each step counts in the mean in proportion to its number.
        return float(step(inputs, targets, np.array([rate, word_rate, share], np.float32)))

    def take_average(self) -> None:
        """Set the dense weights to their running means, and start new means. Without `averages`, no weight changes."""
        for weight, mean in self._means:
            weight.assign(mean)
        self._steps = 0
