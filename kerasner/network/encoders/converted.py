"""Encoders that are ordinary Keras layers, and whose graphs tf2onnx makes."""

from abc import abstractmethod
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.network.encoders.base import Encoder, EncoderSettings
from kerasner.network.weights import WeightStore

if TYPE_CHECKING:
    from kerasner.network.encoders.base_layer import EncoderLayer

WEIGHT_NAME = "encoder/{}"
"""The weights are stored by their position in the layer, since Keras makes up new names each time it builds one."""


class ConvertedEncoder(Encoder):
    """An encoder with no hand-written graph. A subclass only has to make the Keras layer.

    The layer is converted to an ONNX function that takes the weights as arguments. A model file thus holds the
    function once and the weights by name, and it can be compressed and rebuilt without the layer's Python code.

    Args:
        settings: The encoder's settings.
    """

    def __init__(self, settings: EncoderSettings) -> None:
        self.settings = settings

    @abstractmethod
    def make_network(self) -> Any:
        """Make an untrained Keras layer from (batch, steps, features), with a mask, to (batch, steps, units)."""

    def starting_weights(self) -> list[Any]:
        """Give the values that the network's weights start from, or nothing to keep the random ones."""
        return []

    def make_layer(self, input_size: int) -> "EncoderLayer":
        """Build the untrained Keras layer, for input vectors of `input_size`."""
        from kerasner.network.encoders.converted_layer import ConvertedEncoderLayer

        return ConvertedEncoderLayer(
            self.make_network(), input_size, self.settings.dropout, WEIGHT_NAME, self.starting_weights
        )

    def encode(self, store: WeightStore, inputs: Array, lengths: Array) -> Array:
        """Call the converted function, and give (steps * batch, units)."""
        names = takewhile(store.weights.__contains__, map(WEIGHT_NAME.format, count()))
        weights = [ops.packable(store.raw(name)) for name in names]
        arguments = inputs.transpose(1, 0, 2), lengths.astype(np.int32), *weights
        states = inputs.graph.call(store.encoder_function, *arguments, ndim=3)
        return states.transpose(1, 0, 2).reshape(-1, ops.length(states, 2))
