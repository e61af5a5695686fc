"""What the Keras layer of every kind of encoder provides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.layers.types import Tensor
from kerasner.network.component_layer import ComponentLayer, GrownWeight, Mask
from kerasner.network.encoders.base import EncoderSettings
from kerasner.network.weights import Weights


class Pruned(NamedTuple):
    """An encoder's weights after pruning, and the output layer that reads it.

    Attributes:
        weights: The encoder's smaller weights, by name.
        output_kernel: (kept states, tags)
        output_shift: (tags,) What must be added to the output layer's bias.
    """

    weights: Weights
    output_kernel: NDArray[Any]
    output_shift: NDArray[Any]


class EncoderLayer(ComponentLayer):
    """Maps vectors (batch, steps, size) and lengths (batch,) to states (batch, steps, output_size).

    A sentence's states must not depend on its padding, or on the other sentences in its batch. The methods for
    pruning and widening are called only if the `Encoder` says that it supports them.

    Args:
        output_size: The size of a state.
    """

    def __init__(self, output_size: int) -> None:
        super().__init__("encoder")
        self.output_size = output_size

    def call(self, inputs: Tensor, lengths: Tensor, training: bool = False) -> Tensor:
        """Read a batch of sentences.

        Args:
            inputs: (batch, steps, size) Each token's vector. The padding, on the right, holds arbitrary vectors.
            lengths: (batch,) The tokens in each sentence.
            training: Whether dropout is applied.

        Returns:
            The states (batch, steps, output_size).
        """
        raise NotImplementedError

    def initialise(self) -> None:
        """Replace the random starting weights, if the encoder came with weights of its own."""

    def to_onnx(self) -> bytes:
        """Give the serialised ONNX function that the encoder's graph calls, or nothing if it needs none.

        Raises:
            KerasnerError: If the layer cannot be exported faithfully.
        """
        return b""

    def prunable_states(self, inputs: Tensor, lengths: Tensor) -> tuple[list[Tensor], Tensor]:
        """Read `inputs` and `lengths` as `call` does, without dropout, and show what pruning needs to measure.

        Returns:
            The states (batch, steps, units) of each group of units that is pruned by itself, and the layer's output.
        """
        raise NotImplementedError

    def prune(
        self, moments: Sequence[NDArray[np.float64]], output_kernel: NDArray[Any], units: int
    ) -> Pruned:
        """Work out the weights of a smaller encoder that behaves like this one.

        Args:
            moments: For each group of `prunable_states`, the second moments (units + 1, units + 1) of its states
                followed by a constant 1.
            output_kernel: (output_size, tags) The kernel of the output layer.
            units: The `units` setting of the smaller encoder.

        Returns:
            The smaller weights.
        """
        raise NotImplementedError

    def grown_weights(self, old: EncoderSettings, inputs: Mask) -> tuple[list[GrownWeight], Mask]:
        """Say where a narrower encoder's weights lie within this one's.

        Args:
            old: The narrower encoder's settings.
            inputs: (size,) Which of the inputs the narrower encoder had.

        Returns:
            The weights that have grown, and the mask of the states that the narrower encoder had.
        """
        raise NotImplementedError
