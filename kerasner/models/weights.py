"""Weights by name, the same in Keras and in the ONNX file. A name is only a key, and never decides anything."""

from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import NDArray


def named_variables(layer: Any) -> dict[str, Any]:
    """Give a model's variables under names like `layer/weight`, with one part for each level of nesting."""
    named: dict[str, Any] = {}
    for child in layer._flatten_layers(include_self=False, recursive=False):
        named |= {f"{child.name}/{name}": weight for name, weight in named_variables(child).items()}
    nested = set(map(id, named.values()))
    return named | {weight.name: weight for weight in layer.weights if id(weight) not in nested}


def get_weights(model: Any) -> dict[str, NDArray[Any]]:
    """Give the value of each variable by its name."""
    return {name: weight.numpy() for name, weight in named_variables(model).items()}


def set_weights(model: Any, values: Mapping[str, NDArray[Any]]) -> None:
    """Give each variable the value under its name."""
    for name, weight in named_variables(model).items():
        weight.assign(values[name])


def copy_weights(source: Any, target: Any, changed: Iterable[tuple[Any, NDArray[Any]]]) -> None:
    """Give the `changed` variables of `target` the values beside them, and the others the values in `source`."""
    own, weights = {id(variable): value for variable, value in changed}, get_weights(source)
    for name, variable in named_variables(target).items():
        variable.assign(own.get(id(variable), weights.get(name)))


def stored_vectors(weights: Mapping[str, NDArray[Any]], table: int) -> NDArray[Any]:
    """Give the word table with this number as floats."""
    vectors: NDArray[Any] = weights[f"words_{table}/codes"] * weights[f"words_{table}/scales"]
    return vectors


def without(variables: Iterable[Any], others: Iterable[Any]) -> list[Any]:
    """Give the variables that are not among `others`, in their order."""
    left_out = set(map(id, others))
    return [variable for variable in variables if id(variable) not in left_out]
