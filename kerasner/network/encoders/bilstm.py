"""Stacked bidirectional LSTMs, the default encoder, and Chiu and Nichols' variant with separate directions."""

from typing import TYPE_CHECKING

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.network.encoders.base import Encoder, EncoderSettings
from kerasner.network.encoders.lstm_operators import BACKWARD, FORWARD, lstm_stack, prepare_lstm_inputs
from kerasner.network.weights import WeightStore

if TYPE_CHECKING:
    from kerasner.network.encoders.base_layer import EncoderLayer

_NAME = "bilstm"


class BiLSTMEncoder(Encoder):
    """Each layer reads both directions of the layer below. A state is the forward units, then the backward ones.

    Args:
        settings: The encoder's settings.
    """

    has_bounded_states = True
    input_kernel = f"{_NAME}/kernel_0"
    _separate = False

    def __init__(self, settings: EncoderSettings) -> None:
        self.settings = settings

    def make_layer(self, input_size: int) -> "EncoderLayer":
        """Build the untrained Keras layer, for input vectors of `input_size`."""
        from kerasner.network.encoders.bilstm_layer import BiLSTMEncoderLayer

        return BiLSTMEncoderLayer(self.settings, input_size, _NAME, separate=self._separate)

    def prepare_inputs(self, store: WeightStore, vectors: Array, columns: slice) -> Array:
        """Scale these `columns` of the inputs, (count, size), if the LSTM is int8."""
        return prepare_lstm_inputs(store, _NAME, vectors, columns)

    def encode(self, store: WeightStore, inputs: Array, lengths: Array) -> Array:
        """Run one fused operator for each layer, and give (steps * batch, 2 * units)."""
        return lstm_stack(store, _NAME, inputs, lengths, self.settings.layers, (FORWARD, BACKWARD))

    def bounded_kernels(self) -> list[str]:
        """Name the matrices that read an LSTM's states."""
        layers = range(self.settings.layers)
        return [f"{_NAME}/recurrent_kernel_{n}" for n in layers] + [f"{_NAME}/kernel_{n}" for n in layers[1:]]

    def pruned(self, share: float) -> dict[str, int]:
        """Give the `units` that are left when every layer and direction loses this `share` of its own."""
        units = max(round((1 - share) * self.settings.units), 1)
        return {"units": units} if units < self.settings.units else {}

    def widened(self, added: int) -> dict[str, int]:
        """Give the `units` of an encoder that has `added` more in every layer and direction."""
        return {"units": self.settings.units + added}


class SeparateLSTMEncoder(BiLSTMEncoder):
    """A forward stack and a backward stack that never see each other, each with its own output layer."""

    output_groups = 2
    _separate = True

    def encode(self, store: WeightStore, inputs: Array, lengths: Array) -> Array:
        """Run each direction's stack, and give (steps * batch, 2 * units)."""
        if self.settings.layers == 1:
            return super().encode(store, inputs, lengths)
        stacks = [
            lstm_stack(store, _NAME, inputs, lengths, self.settings.layers, (d,)) for d in (FORWARD, BACKWARD)
        ]
        return ops.concat(stacks, 1)

    def pruned(self, share: float) -> dict[str, int]:
        """Give nothing: the paper's model is kept as it was trained."""
        return {}
