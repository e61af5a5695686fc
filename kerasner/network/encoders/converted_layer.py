"""The Keras layer that makes an encoder of any other Keras layer."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import keras
import tensorflow as tf

from kerasner.errors import KerasnerError
from kerasner.layers.dropout import ByteDropout
from kerasner.layers.types import Tensor
from kerasner.network.component_layer import Variable
from kerasner.network.encoders.base_layer import EncoderLayer
from kerasner.network.encoders.onnx_conversion import convert_encoder, reason_of


class ConvertedEncoderLayer(EncoderLayer):
    """Runs `network` on inputs whose padding is zero, and applies dropout to its output.

    The network gets `mask` (batch, steps) and `training` if its `call` has those arguments.

    Args:
        network: A Keras layer from (batch, steps, input_size) to (batch, steps, units).
        input_size: The size of an input vector.
        dropout: The dropout rate.
        weight_name: The name of a stored weight, with `{}` for its position.
        starting_weights: Gives the values that `initialise` assigns, or nothing.

    Raises:
        KerasnerError: If `network` does not take such inputs, or gives another shape.
    """

    def __init__(
        self,
        network: Any,
        input_size: int,
        dropout: float,
        weight_name: str,
        starting_weights: Callable[[], Sequence[Any]],
    ) -> None:
        super().__init__(_output_size(network, input_size))
        for layer in network._flatten_layers():
            # Keras 3.16's recurrent layers work out the mask of their output but do not pass it on, so the second layer
            # of a stack would read the padding.
            if isinstance(layer, keras.layers.RNN | keras.layers.Bidirectional):
                layer.supports_masking = True
        self.network, self.dropout = network, ByteDropout(dropout, name="dropout")
        self._input_size, self._weight_name, self._starting_weights = (
            input_size,
            weight_name,
            starting_weights,
        )
        self.built = True

    def call(self, inputs: Tensor, lengths: Tensor, training: bool = False) -> Tensor:
        """Give the states (batch, steps, output_size)."""
        states = _run(self.network, inputs, tf.sequence_mask(lengths, tf.shape(inputs)[1]), training)
        # `identity` drops the Keras mask, since the layers above take lengths.
        return self.dropout(tf.identity(states), training=training)

    def named_weights(self) -> dict[str, Variable]:
        """Give the network's variables, named by their positions."""
        return {
            self._weight_name.format(number): weight for number, weight in enumerate(self.network.weights)
        }

    def initialise(self) -> None:
        """Assign the starting weights, if there are any."""
        if values := self._starting_weights():
            self.network.set_weights(values)

    def to_onnx(self) -> bytes:
        """Convert the layer with tf2onnx, and check the result. See `convert_encoder`."""
        return convert_encoder(self, self._input_size, type(self.network).__name__)


def _run(network: Any, inputs: Tensor, mask: Tensor, training: bool) -> Tensor:
    accepted = inspect.signature(network.call).parameters
    options = {
        name: value for name, value in {"mask": mask, "training": training}.items() if name in accepted
    }
    masked = inputs * tf.cast(mask, inputs.dtype)[:, :, None]
    masked._keras_mask = mask  # for the layers inside one that takes no `mask` itself
    with warnings.catch_warnings():
        # Whether a layer that drops its mask does any harm is found out by `convert_encoder`.
        warnings.filterwarnings(
            "ignore", "Layer .* was passed an input with a mask|`build\\(\\)` was called on layer"
        )
        return network(masked, **options)


def _output_size(network: Any, input_size: int) -> int:
    """Build `network` by calling it once, and give the size of its states."""
    batch, steps, name = 2, 7, type(network).__name__
    try:
        states = _run(network, tf.zeros((batch, steps, input_size)), tf.ones((batch, steps), tf.bool), False)
    except Exception as error:  # the layer may be anyone's, and may raise anything
        raise KerasnerError(
            f"the encoder {name} must take masked inputs of shape (batch, steps, {input_size}), but on "
            f"({batch}, {steps}, {input_size}) it failed: {reason_of(error)}"
        ) from error
    shape = keras.tree.map_structure(lambda tensor: list(tensor.shape), states)
    if keras.tree.is_nested(states) or len(shape) != 3 or shape[:2] != [batch, steps]:
        raise KerasnerError(
            f"the encoder {name} must give one tensor of shape (batch, steps, units), but for {batch} sentences of "
            f"{steps} steps it gave {shape}; a recurrent layer needs return_sequences=True, and a convolution "
            "padding='same'"
        )
    return int(shape[2])
