"""Stacks of LSTM layers, bidirectional or left to right.

Both stacks run on `kerasner.layers.recurrence.lstm`, which has the LSTM's equations. They keep each layer's kernel,
recurrent kernel and bias in the list `levels`, because Keras gives the name `layers` a meaning of its own.
"""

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
"""The initial biases of the input gate, forget gate, cell candidate and output gate, as in `keras.layers.LSTM`."""


def _add_weights(
    layer: Any, number: int, count: int, size: int, units: int, gate_bias: Sequence[float] = _KERAS_BIAS
) -> list[Any]:
    """Create the weights of one layer of a stack, with the initialisers of `keras.layers.LSTM`.

    Args:
        layer: The Keras layer that will own the weights.
        number: The position in the stack, from 0. It becomes part of each weight's name.
        count: The number of LSTMs that run side by side, one for each direction.
        size: The number of input features.
        units: The size of each LSTM's state.
        gate_bias: The initial bias of each of the four gates.

    Returns:
        The kernel (count, size, 4 * units), the recurrent kernel (count, units, 4 * units) and the bias (count, 4 *
        units).
    """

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
    """A stack of bidirectional LSTM layers, which gives each token a vector that depends on its whole sentence.

    In each layer, one LSTM reads the sentence from left to right and another from right to left. A token's output is
    the top layer's forward state followed by its backward state. Dropout follows every layer, including the top one.

        inputs (batch, steps, size) -> outputs (batch, steps, 2 * units)

    Padding is given either by a Keras mask, in which case it may be anywhere, or by `lengths`, in which case it is on
    the right. Padded steps come out as zeros and do not affect the other steps. The layer has a hand-written
    gradient, which is faster than that of `keras.layers.LSTM` on a CPU. It does not use cuDNN.

    Args:
        units: The size of the state in each direction.
        layers: The number of bidirectional layers.
        dropout: The share of each layer's outputs that is dropped in training.
        separate: If false, each LSTM reads both directions of the layer below. If true, it reads only its own
            direction, so that the directions first meet in the output, as in Chiu and Nichols (2016).
        **kwargs: The arguments of `keras.layers.Layer`, such as `name`.
    """

    def __init__(
        self, *, units: int, layers: int = 1, dropout: float = 0.0, separate: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.depth, self.separate = units, layers, separate
        self.dropout = ByteDropout(dropout, name="dropout")
        self.supports_masking = True

    def build(self, input_shape: Shape) -> None:
        """Create the weights for an `input_shape` of (batch, steps, size)."""
        sizes = [input_shape[-1]] + [self.units * (1 if self.separate else 2)] * (self.depth - 1)
        self.levels = [_add_weights(self, layer, 2, size, self.units) for layer, size in enumerate(sizes)]

    @property
    def kernels(self) -> list[Any]:
        """Every layer's kernel (2, inputs, 4 * units) and recurrent kernel (2, units, 4 * units), in one list."""
        return [matrix for layer in self.levels for matrix in layer[:2]]

    def call(
        self, inputs: Tensor, lengths: Tensor = None, mask: Tensor = None, training: bool = False
    ) -> Tensor:
        """Read each sentence in both directions.

        Args:
            inputs: (batch, steps, size)
            lengths: (batch,) The number of tokens in each sentence, if it is padded on the right. It takes precedence
                over `mask`.
            mask: (batch, steps) True at the tokens and false in the padding. With neither, every step is a token.
            training: Whether dropout is applied.

        Returns:
            (batch, steps, 2 * units) The top layer's forward and backward states, with zeros in the padding.
        """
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

        `lstm` runs both directions in one loop, on a time-major tensor (2, steps, batch, size). At step t, the
        forward LSTM reads position t of a sentence of n tokens. The backward LSTM reads position n - 1 - t while t <
        n, and position t after that. Both therefore meet the padding last, so the loop needs no mask. With p[d, t, b]
        for the position that direction d reads at step t in sentence b, one gather of rows leads each way:

        - `to_time_major[d, t, b] = b * steps + p[d, t, b]` indexes the inputs, flattened to (batch * steps, size).
        - `to_batch_major[b, t, d] = (d * steps + p[d, t, b]) * batch + b` indexes the states, flattened to (2 * steps
          * batch, units). The same p serves here because a reversal is its own inverse.

        Args:
            inputs: (batch, steps, size)
            lengths: (batch,) int32. The number of tokens in each sentence.
            training: Whether dropout is applied.

        Returns:
            Each layer's states (batch, steps, 2 * units), from the lowest. They are arbitrary in the padding.
        """
        batch, steps = tf.shape(inputs)[0], tf.shape(inputs)[1]
        sentence, step, ends = tf.range(batch), tf.range(steps)[:, None], lengths[None]
        # This is the position that each direction reads at each step: (2, steps, batch). One gather each way
        # is much cheaper than reversing, stacking and transposing.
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
        """Give the output's shape, (batch, steps, 2 * units), for an `input_shape` of (batch, steps, size)."""
        return (*input_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        """Give the constructor's arguments as a dict, which a `.keras` file stores."""
        arguments = {
            "units": self.units,
            "layers": self.depth,
            "dropout": self.dropout.rate,
            "separate": self.separate,
        }
        return {**super().get_config(), **arguments}


@keras.saving.register_keras_serializable("kerasner")
class StackedLSTM(keras.layers.Layer):
    """A stack of left-to-right LSTM layers, which gives each token a vector that depends on the tokens up to it.

    Dropout follows every layer, including the top one.

        inputs (batch, steps, size) -> outputs (batch, steps, units)

    The layer takes no mask, so pad on the right. Such padding cannot affect the tokens before it, and the outputs at
    the padded steps are arbitrary.

    Args:
        units: The size of each layer's state.
        layers: The number of layers.
        dropout: The share of each layer's outputs that is dropped in training.
        gate_bias: The initial biases of the input gate, the forget gate, the cell candidate and the output gate.
        **kwargs: The arguments of `keras.layers.Layer`, such as `name`.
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
        """Create the weights for an `input_shape` of (batch, steps, size)."""
        sizes = [input_shape[-1]] + [self.units] * (self.depth - 1)
        self.levels = [
            _add_weights(self, layer, 1, size, self.units, self.gate_bias) for layer, size in enumerate(sizes)
        ]

    @property
    def kernels(self) -> list[Any]:
        """Every layer's kernel (1, inputs, 4 * units) and recurrent kernel (1, units, 4 * units), in one list."""
        return [matrix for layer in self.levels for matrix in layer[:2]]

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        """Read each sentence from left to right.

        Args:
            inputs: (batch, steps, size)
            training: Whether dropout is applied.

        Returns:
            (batch, steps, units) The top layer's states.
        """
        states = tf.transpose(inputs, [1, 0, 2])[None]
        for weights in self.levels:
            states = self.dropout(lstm(states, *weights), training=training)
        outputs = tf.transpose(tf.squeeze(states, 0), [1, 0, 2])
        return tf.ensure_shape(outputs, self.compute_output_shape(tuple(inputs.shape)))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give the output's shape, (batch, steps, units), for an `input_shape` of (batch, steps, size)."""
        return (*input_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        """Give the constructor's arguments as a dict, which a `.keras` file stores."""
        return {
            **super().get_config(),
            "units": self.units,
            "layers": self.depth,
            "dropout": self.dropout.rate,
            "gate_bias": self.gate_bias,
        }
