"""The Keras layer of the LSTM encoders."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers import StackedBiLSTM
from kerasner.layers.types import Tensor
from kerasner.network.component_layer import ALL_OLD, GrownWeight, Mask
from kerasner.network.encoders.base import EncoderSettings
from kerasner.network.encoders.base_layer import EncoderLayer, Pruned
from kerasner.network.encoders.bilstm_pruning import prune_stack


class BiLSTMEncoderLayer(EncoderLayer):
    """Wraps a `StackedBiLSTM`, whose states are (batch, steps, 2 * units).

    Args:
        settings: The encoder's settings.
        input_size: The size of an input vector.
        name: The name under which the weights are stored.
        separate: Whether each direction reads only its own layer below.
    """

    def __init__(self, settings: EncoderSettings, input_size: int, name: str, *, separate: bool) -> None:
        super().__init__(2 * settings.units)
        self.bilstm = StackedBiLSTM(
            units=settings.units,
            layers=settings.layers,
            dropout=settings.dropout,
            separate=separate,
            name=name,
        )
        self.bilstm.build((None, None, input_size))
        self.built = True

    def call(self, inputs: Tensor, lengths: Tensor, training: bool = False) -> Tensor:
        """Give the top layer's states (batch, steps, 2 * units)."""
        return self.bilstm(inputs, lengths=lengths, training=training)

    def prunable_states(self, inputs: Tensor, lengths: Tensor) -> tuple[list[Tensor], Tensor]:
        """Give the states (batch, steps, units) of each direction of each layer, and the output."""
        layers = self.bilstm.states_of_layers(inputs, lengths)
        return [direction for states in layers for direction in tf.split(states, 2, 2)], layers[-1]

    def prune(
        self, moments: Sequence[NDArray[np.float64]], output_kernel: NDArray[Any], units: int
    ) -> Pruned:
        """Keep `units` in every layer and direction, as `prune_stack` chooses them."""
        layers = [[weight.numpy() for weight in level] for level in self.bilstm.levels]
        smaller, kernel, shift = prune_stack(
            layers, np.split(np.array(moments), len(layers)), output_kernel, units
        )
        weights = {
            f"{self.bilstm.name}/{variable.name}": value
            for level, values in zip(self.bilstm.levels, smaller, strict=True)
            for variable, value in zip(level, values, strict=True)
        }
        return Pruned(weights, kernel, shift)

    def grown_weights(self, old: EncoderSettings, inputs: Mask) -> tuple[list[GrownWeight], Mask]:
        """Say where the narrower LSTM's weights lie: its units come first in every gate and direction."""
        units, grown = np.arange(self.bilstm.units) < old.units, []
        for kernel, recurrent_kernel, bias in self.bilstm.levels:
            grown += [
                GrownWeight(kernel, [ALL_OLD, inputs, units]),
                GrownWeight(recurrent_kernel, [ALL_OLD, units, units]),
                GrownWeight(bias, [ALL_OLD, units]),
            ]
            inputs = units
        return grown, units
