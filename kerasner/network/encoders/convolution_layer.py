"""The Keras layer of the convolutional encoder. It is also an example of an encoder that a user might write."""

from collections.abc import Sequence

import keras

from kerasner.layers.types import Tensor


class DilatedConvolutions(keras.layers.Layer):
    """Maps (batch, steps, features), with a mask, to (batch, steps, units).

    The inputs are projected to `units`, and then each convolution adds its result:

        x ← x + dropout(relu(convolution(mask · layer_norm(x))))

    `Conv1D` ignores masks, so padding is set to zero before each one. A sentence then sees the same zeros beyond
    its ends in any batch.

    Args:
        units: The number of channels.
        dilations: The dilation rate of each convolution. All have width 3.
        dropout: The dropout rate.
    """

    def __init__(self, units: int, dilations: Sequence[int], dropout: float) -> None:
        super().__init__()
        self.projection = keras.layers.Dense(units)
        self.norms = [keras.layers.LayerNormalization() for _ in dilations]
        self.convolutions = [
            keras.layers.Conv1D(units, 3, padding="same", dilation_rate=rate, activation="relu")
            for rate in dilations
        ]
        self.dropout = keras.layers.Dropout(dropout)
        self.supports_masking = True

    def call(self, inputs: Tensor, mask: Tensor, training: bool = False) -> Tensor:
        """Give the states (batch, steps, units)."""
        is_real = keras.ops.cast(mask, inputs.dtype)[:, :, None]
        states = self.projection(inputs)
        for norm, convolution in zip(self.norms, self.convolutions, strict=True):
            states = states + self.dropout(convolution(norm(states) * is_real), training=training)
        return states
