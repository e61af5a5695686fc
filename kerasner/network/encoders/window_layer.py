"""The Keras layer of the window encoder."""

import keras
import numpy as np
import tensorflow as tf

from kerasner.layers.dropout import ByteDropout
from kerasner.layers.types import Tensor
from kerasner.network.component_layer import GrownWeight, Mask
from kerasner.network.encoders.base import EncoderSettings
from kerasner.network.encoders.base_layer import EncoderLayer


class WindowEncoderLayer(EncoderLayer):
    """A dense layer over a sliding window of tokens, whose states are (batch, steps, 2 * units).

    Args:
        settings: The encoder's settings.
        width: The tokens in a window.
        input_size: The size of an input vector.
        name: The name under which the weights are stored.
    """

    def __init__(self, settings: EncoderSettings, width: int, input_size: int, name: str) -> None:
        super().__init__(2 * settings.units)
        self.width = width
        self.hidden = keras.layers.Dense(self.output_size, "hard_tanh", name=name)
        self.hidden.build((None, input_size * width))
        self.dropout = ByteDropout(settings.dropout, name="dropout")
        self.built = True

    def call(self, inputs: Tensor, lengths: Tensor, training: bool = False) -> Tensor:
        """Give the states (batch, steps, 2 * units)."""
        width = self.width
        real = inputs * tf.sequence_mask(lengths, tf.shape(inputs)[1], inputs.dtype)[:, :, None]
        padded = tf.pad(real, [[0, 0], [(width - 1) // 2, width // 2], [0, 0]])
        windows = tf.concat([padded[:, offset : offset + 1 - width or None] for offset in range(width)], 2)
        return self.dropout(self.hidden(windows), training=training)

    def grown_weights(self, old: EncoderSettings, inputs: Mask) -> tuple[list[GrownWeight], Mask]:
        """Say where the narrower layer's weights lie: its units come first in each half of the states."""
        units = np.arange(self.output_size // 2) < old.units
        return [
            GrownWeight(self.hidden.kernel, [inputs, units]),
            GrownWeight(self.hidden.bias, [units]),
        ], units
