"""Stacks of LSTMs."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasner.layers.dropout import ByteDropout
from kerasner.layers.masks import align_left
from kerasner.layers.recurrence import lstm
from kerasner.layers.types import Shape, Tensor

_KERAS_BIAS = (0.0, 1.0, 0.0, 0.0)


def _add_weights(
    layer: Any, number: int, count: int, size: int, units: int, gate_bias: Sequence[float] = _KERAS_BIAS
) -> list[Any]:
    """Kernel, recurrent kernel and bias for `count` LSTMs, by default started as Keras starts one."""

    def stacked(name: str) -> Any:
        return lambda shape, dtype: tf.stack(
            [keras.initializers.get(name)(shape[1:], dtype) for _ in range(count)]
        )

    bias = np.tile(np.repeat(gate_bias, units), (count, 1))
    return [
        layer.add_weight((count, size, 4 * units), stacked("glorot_uniform"), name=f"kernel_{number}"),
        layer.add_weight((count, units, 4 * units), stacked("orthogonal"), name=f"recurrent_kernel_{number}"),
        layer.add_weight(bias.shape, lambda _, dtype: tf.constant(bias, dtype), name=f"bias_{number}"),
    ]


@keras.saving.register_keras_serializable("kerasner")
class StackedBiLSTM(keras.layers.Layer):
    """Maps (batch, steps, size) to (batch, steps, 2 units): the forward states, then the backward ones.

    Each level reads both directions of the one below or, if `separate`, only its own, as in Chiu and
    Nichols. Dropout follows every level. Padding is given by `lengths` or by a Keras mask; it comes out
    as zeros and changes nothing else.
    """

    def __init__(
        self, *, units: int, layers: int = 1, dropout: float = 0.0, separate: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.depth, self.separate = units, layers, separate
        self.dropout = ByteDropout(dropout, name="dropout")
        self.supports_masking = True

    def build(self, input_shape: Shape) -> None:
        """Make the weights for inputs of this shape."""
        sizes = [input_shape[-1]] + [self.units * (1 if self.separate else 2)] * (self.depth - 1)
        self.levels = [_add_weights(self, layer, 2, size, self.units) for layer, size in enumerate(sizes)]

    @property
    def kernels(self) -> list[Any]:
        """Every layer's kernel and recurrent kernel."""
        return [matrix for layer in self.levels for matrix in layer[:2]]

    def call(
        self, inputs: Tensor, lengths: Tensor = None, mask: Tensor = None, training: bool = False
    ) -> Tensor:
        """Read each sentence in both directions, up to its length or under its mask."""
        if lengths is None:
            align, restore, lengths = align_left(inputs, mask)
        else:
            align = restore = tf.identity
            lengths = tf.cast(tf.reshape(lengths, [-1]), tf.int32)
        states = self.states_of_layers(align(inputs), lengths, training)[-1]
        outputs = restore(states * tf.sequence_mask(lengths, tf.shape(inputs)[1], states.dtype)[:, :, None])
        return tf.ensure_shape(outputs, self.compute_output_shape(tuple(inputs.shape)))

    def states_of_layers(self, inputs: Tensor, lengths: Tensor, training: bool = False) -> list[Tensor]:
        """Run the stack on sentences that are padded on the right.

        Args:
            inputs: (batch, steps, size)
            lengths: (batch,) int32. The tokens in each sentence.
            training: Whether dropout is applied.

        Returns:
            Each layer's states (batch, steps, 2 * units), from the lowest. They are arbitrary in the padding.
        """
        batch, steps = tf.shape(inputs)[0], tf.shape(inputs)[1]
        sentence, step, ends = tf.range(batch), tf.range(steps)[:, None], lengths[None]
        # The position that each direction reads at each step: (2, steps, batch). One gather each way is
        # much cheaper than reversing, stacking and transposing.
        positions = tf.stack([tf.tile(step, [1, batch]), tf.where(step < ends, ends - 1 - step, step)])
        to_time_major = sentence * steps + positions
        to_batch_major = tf.transpose((tf.range(2)[:, None, None] * steps + positions) * batch + sentence)
        joined, states, results = inputs, None, []
        for weights in self.levels:
            if states is None or not self.separate:
                states = tf.gather(tf.reshape(joined, [-1, weights[0].shape[1]]), to_time_major)
            states = self.dropout(lstm(states, *weights), training=training)
            joined = tf.gather(tf.reshape(states, [-1, self.units]), to_batch_major)
            joined = tf.reshape(joined, [batch, steps, 2 * self.units])
            results.append(joined)
        return results

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give the shape of the output for inputs of this shape."""
        return (*input_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        """Give the arguments that build this layer again."""
        arguments = {
            "units": self.units,
            "layers": self.depth,
            "dropout": self.dropout.rate,
            "separate": self.separate,
        }
        return {**super().get_config(), **arguments}


@keras.saving.register_keras_serializable("kerasner")
class StackedLSTM(keras.layers.Layer):
    """Maps (batch, steps, size) to (batch, steps, units) from left to right, so later padding changes nothing.

    `gate_bias` is where the biases of the input gate, forget gate, cell and output gate start.
    """

    def __init__(
        self,
        *,
        units: int,
        layers: int = 1,
        dropout: float = 0.0,
        gate_bias: Sequence[float] = _KERAS_BIAS,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.depth, self.gate_bias = units, layers, list(gate_bias)
        self.dropout = ByteDropout(dropout, name="dropout")

    def build(self, input_shape: Shape) -> None:
        """Make the weights for inputs of this shape."""
        sizes = [input_shape[-1]] + [self.units] * (self.depth - 1)
        self.levels = [
            _add_weights(self, layer, 1, size, self.units, self.gate_bias) for layer, size in enumerate(sizes)
        ]

    @property
    def kernels(self) -> list[Any]:
        """Every layer's kernel and recurrent kernel."""
        return [matrix for layer in self.levels for matrix in layer[:2]]

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        """Read each sentence from left to right."""
        states = tf.transpose(inputs, [1, 0, 2])[None]
        for weights in self.levels:
            states = self.dropout(lstm(states, *weights), training=training)
        outputs = tf.transpose(tf.squeeze(states, 0), [1, 0, 2])
        return tf.ensure_shape(outputs, self.compute_output_shape(tuple(inputs.shape)))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give the shape of the output for inputs of this shape."""
        return (*input_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        """Give the arguments that build this layer again."""
        return {
            **super().get_config(),
            "units": self.units,
            "layers": self.depth,
            "dropout": self.dropout.rate,
            "gate_bias": self.gate_bias,
        }
