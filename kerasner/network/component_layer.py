"""What the Keras layers of all components have in common."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import keras
import numpy as np
from numpy.typing import NDArray

Variable: TypeAlias = Any
Mask: TypeAlias = NDArray[np.bool_]

ALL_OLD: Mask = np.ones(1, bool)
"""The mask of an axis that has not grown."""


class GrownWeight(NamedTuple):
    """A weight that is larger than in the model from which training starts, because units were added.

    Attributes:
        variable: The larger weight.
        masks: For each of its axes, which positions the starting model had. A mask that is shorter than its axis
            repeats along it, as the units of an LSTM do for each of the four gates.
    """

    variable: Variable
    masks: list[Mask]


class ComponentLayer(keras.layers.Layer):
    """The Keras side of a component, with the given `name`. It creates its weights when it is constructed."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name)

    def named_weights(self) -> dict[str, Variable]:
        """Give the layer's variables under the names that they have in a model file."""
        return named_weights_of(self)

    def build(self, input_shape: Any = None) -> None:
        """Do nothing, since the weights exist already."""


def sublayers_of(layer: Any) -> list[Any]:
    """Give the layers that a Keras `layer` holds directly, in the order in which it got them."""
    return list(layer._flatten_layers(include_self=False, recursive=False))


def named_weights_of(layer: Any) -> dict[str, Variable]:
    """Name a Keras layer's variables by their paths.

    Args:
        layer: A built layer. Its own name is not part of the paths.

    Returns:
        Each variable under a name such as `highway_0/gate/kernel`, with one part for each level of nesting.
    """
    named: dict[str, Variable] = {}
    for child in sublayers_of(layer):
        named |= {f"{child.name}/{name}": weight for name, weight in named_weights_of(child).items()}
    nested = set(map(id, named.values()))
    return named | {weight.name: weight for weight in layer.weights if id(weight) not in nested}


def kernels_of(layer: Any) -> Iterator[Variable]:
    """Find the matrices that a layer, or any layer inside it, multiplies its inputs by.

    These are the weights that weight decay applies to. Biases and embeddings are not among them.

    Args:
        layer: A built Keras layer or model.

    Yields:
        Each kernel and recurrent kernel.
    """
    yield from getattr(layer, "kernels", ())
    for name in ("kernel", "recurrent_kernel"):
        if isinstance(kernel := getattr(layer, name, None), keras.Variable):
            yield kernel
    for child in sublayers_of(layer):
        yield from kernels_of(child)
