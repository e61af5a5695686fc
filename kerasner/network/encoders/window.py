"""Collobert et al.'s (2011) feed-forward encoder, which Chiu and Nichols use as a baseline."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import PositiveInt

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.network.encoders.base import Encoder, EncoderSettings
from kerasner.network.fields import Structural
from kerasner.network.weights import WeightStore

if TYPE_CHECKING:
    from kerasner.network.encoders.base_layer import EncoderLayer

_NAME = "window"


class WindowSettings(EncoderSettings):
    """The settings of the window encoder."""

    window: Structural[PositiveInt] = 5
    """How many tokens it sees at once."""


class WindowEncoder(Encoder):
    """One dense layer of 2 * units, with a hard tanh, over the joined vectors of the tokens around each token.

    Beyond a sentence's ends it sees zeros. It has one layer, whatever `layers` says.

    Args:
        settings: The encoder's settings.
    """

    has_bounded_states = True

    def __init__(self, settings: WindowSettings) -> None:
        self.settings = settings

    def make_layer(self, input_size: int) -> "EncoderLayer":
        """Build the untrained Keras layer, for input vectors of `input_size`."""
        from kerasner.network.encoders.window_layer import WindowEncoderLayer

        return WindowEncoderLayer(self.settings, self.settings.window, input_size, _NAME)

    def encode(self, store: WeightStore, inputs: Array, lengths: Array) -> Array:
        """Give the states (steps * batch, 2 * units)."""
        steps, width = ops.length(inputs), self.settings.window
        real = inputs * (ops.arange(steps)[:, None] < lengths).astype(np.float32)[:, :, None]
        padded = ops.pad(real, 0, (width - 1) // 2, width // 2)
        windows = ops.concat([padded[offset : steps + offset] for offset in range(width)], 2)
        return ops.clip(store.dense(_NAME, windows), -1, 1).reshape(-1, 2 * self.settings.units)

    def widened(self, added: int) -> dict[str, int]:
        """Give the `units` of an encoder that has `added` more."""
        return {"units": self.settings.units + added}
