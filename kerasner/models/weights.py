"""Weights by name, the same in Keras, in checkpoints and in the ONNX file."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray


def named_variables(layer: Any) -> dict[str, Any]:
    """A model's weights as `layer/weight`, with one part for each level of nesting."""
    named: dict[str, Any] = {}
    for child in layer._flatten_layers(include_self=False, recursive=False):
        named |= {f"{child.name}/{name}": weight for name, weight in named_variables(child).items()}
    nested = set(map(id, named.values()))
    return named | {weight.name: weight for weight in layer.weights if id(weight) not in nested}


def get_weights(model: Any) -> dict[str, NDArray[Any]]:
    return {name: weight.numpy() for name, weight in named_variables(model).items()}


def set_weights(model: Any, values: Mapping[str, NDArray[Any]]) -> None:
    for name, weight in named_variables(model).items():
        weight.assign(values[name])
