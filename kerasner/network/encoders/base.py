"""What every kind of encoder provides."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Annotated

from pydantic import PositiveInt

from kerasner.arrays.ops import Array
from kerasner.network.fields import Adjustable, Structural
from kerasner.network.weights import WeightStore
from kerasner.traits import Case, Settings, Share, ValueFor

if TYPE_CHECKING:
    from kerasner.network.encoders.base_layer import EncoderLayer


class EncoderSettings(Settings):
    """The settings that the kinds of encoder have in common."""

    units: Annotated[Structural[PositiveInt], ValueFor(Case.FORMAT_1, 160), ValueFor(Case.FORMAT_2, 142)] = (
        108
    )
    """The width of a layer. A recurrent encoder has this many units in each direction."""
    layers: Annotated[Structural[PositiveInt], ValueFor(Case.FORMAT_2, 1)] = 2
    """How many layers are stacked."""
    dropout: Annotated[Adjustable[Share], ValueFor(Case.ADDING_TYPES, 0.25)] = 0.45
    """The dropout rate on each layer's output."""


class Encoder(ABC):
    """A kind of encoder: its Keras layer, its graph, and what compression may do to it.

    The defaults describe an encoder that stays as it was trained, in float32.

    Attributes:
        output_groups: The states consist of this many equal groups of columns, and each gets its own output layer.
        has_bounded_states: Whether the states lie within ±1, so that the output layer can be int8.
        input_kernel: The name of the one matrix through which the encoder reads its inputs, if there is one. Its
            inputs can then be quantised, and narrowed by a projection.
    """

    output_groups = 1
    has_bounded_states = False
    input_kernel: str | None = None

    @abstractmethod
    def make_layer(self, input_size: int) -> "EncoderLayer":
        """Build the untrained Keras layer, for input vectors of `input_size`. This imports TensorFlow."""

    @abstractmethod
    def encode(self, store: WeightStore, inputs: Array, lengths: Array) -> Array:
        """Add the encoder to a graph.

        Args:
            store: The model's weights.
            inputs: (steps, batch, size) The results of `prepare_inputs`. Padding holds arbitrary vectors.
            lengths: (batch,) The tokens in each sentence.

        Returns:
            The states, as (steps * batch, units). They may be quantised, as `WeightStore.multiply` accepts them.
        """

    def prepare_inputs(self, store: WeightStore, vectors: Array, columns: slice) -> Array:
        """Do whatever needs only one input vector at a time, such as scaling it for int8.

        Args:
            store: The model's weights.
            vectors: (count, size) Part of the inputs: either the words' vectors or the lexicons'.
            columns: Where that part lies in a token's whole vector.

        Returns:
            The vectors as `encode` expects them.
        """
        return vectors

    def bounded_kernels(self) -> list[str]:
        """Name the matrices whose inputs always lie within ±1, which can be int8 without any measuring."""
        return []

    def pruned(self, share: float) -> dict[str, int]:
        """Give the settings that change when this `share` of the units is pruned, or nothing if none can be."""
        return {}

    def widened(self, added: int) -> dict[str, int]:
        """Give the settings that change when each layer gets `added` more units, or nothing if it cannot."""
        return {}
