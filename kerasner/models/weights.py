"""Reading and writing a Keras model's weights by the names that they have in a model file."""

from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import NDArray


def get_weights(model: Any) -> dict[str, NDArray[Any]]:
    """Give the value of each of a `model`'s variables, by name."""
    return {name: weight.numpy() for name, weight in model.named_weights().items()}


def set_weights(model: Any, values: Mapping[str, NDArray[Any]]) -> None:
    """Give each of a `model`'s variables the one of the `values` that has its name. Other values are ignored."""
    for name, weight in model.named_weights().items():
        weight.assign(values[name])


def without(variables: Iterable[Any], others: Iterable[Any]) -> list[Any]:
    """Give the `variables` that are not among the `others`, in their order. Keras variables cannot go in a set."""
    left_out = set(map(id, others))
    return [variable for variable in variables if id(variable) not in left_out]
