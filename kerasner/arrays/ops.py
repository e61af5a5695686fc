"""The operations that array code may use, beside arithmetic, comparisons, slices, `reshape` and `astype`.

Each is defined here on NumPy. Given a traced array it adds nodes to that array's graph instead, by the method of
the same name in `kerasner.arrays.graph`. Integers are int64, whose products wrap around. Only non-negative ones
are divided.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy array or scalar, or a traced one."""

Arguments = ParamSpec("Arguments")


class Computed:
    """A table that is stored as small arrays, and worked out from them once, when it is first needed.

    With a `name`, the graph stores the arrays as `name/keyword`, so that they can be read back from a file.
    """

    def __init__(self, function: Callable[..., Array], name: str = "", **stored: Any) -> None:
        self.function, self.name, self.stored = function, name, stored

    @classmethod
    def as_stored(cls, name: str, **stored: Any) -> "Computed":
        """Give the table that is the one array in `stored`, so that it has a name."""
        return cls(_only, name, **stored)

    @cached_property
    def value(self) -> Array:
        """The table as a NumPy array."""
        return self.function(**{key: _plain(part) for key, part in self.stored.items()})


# This is no lambda, so that a table can be sent to another process.
def _only(**stored: Array) -> Array:
    (array,) = stored.values()
    return array


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Computed) else value


def _traceable(function: Callable[Arguments, Array]) -> Callable[Arguments, Array]:
    @wraps(function)
    def either(*arguments: Any, **options: Any) -> Array:
        for argument in arguments:
            for value in argument if isinstance(argument, list) else (argument,):
                if hasattr(value, "graph"):
                    return getattr(value.graph, function.__name__)(*arguments, **options)
        return function(*map(_plain, arguments), **options)

    return either


@_traceable
def on_shortcut(values: Array) -> bool:
    """Say whether an array is part of a graph's shortcut, which only a short, plain line of text takes.

    `kerasner.network.reading.is_plain` says what that is. Array code may then leave out what such a text cannot need.
    """
    return False


@_traceable
def value_of(table: Array, beside: Array) -> Array:
    """Give a `Computed` table as the same kind of array as `beside`."""
    return table


@_traceable
def packable(weight: Array) -> Array:
    """Mark a fixed matrix that is about to be multiplied, so that a runtime can rearrange it for speed once."""
    return weight


@_traceable
def take(table: Array, index: Array) -> Array:
    """Give `table[index]`."""
    return table.take(index, axis=0)


@_traceable
def take_along(table: Array, index: Array, axis: int) -> Array:
    """Pick from one axis by an index with as many axes as the table."""
    return np.take_along_axis(table, index, axis)


@_traceable
def put(base: Array, index: Array, values: Array, combine: str = "none") -> Array:
    """Give a copy of the vector `base` with `values` at `index`.

    `combine` may be "add" or "max", to join them with what is there.
    """
    result = base.copy()
    if combine == "none":
        result[index] = values
    else:
        {"add": np.add, "max": np.maximum}[combine].at(result, index, values)
    return result


@_traceable
def where(flags: Array, yes: Array, no: Array) -> Array:
    """Choose between numbers."""
    return np.where(flags, yes, no)


@_traceable
def nonzero(flags: Array) -> Array:
    """Give the positions of the true flags in a vector."""
    return np.flatnonzero(flags)


@_traceable
def keep(values: Array, flags: Array) -> Array:
    """Give `values[flags]`."""
    return values[flags]


@_traceable
def shift(values: Array, steps: int) -> Array:
    """Move the values of a vector one step to the right (1) or left (-1), and fill in with zero.

    For a vector of one value, older onnxruntimes leave the result unfilled.
    """
    zero = np.zeros(1, values.dtype)
    return np.concatenate([zero, values])[:-1] if steps > 0 else np.concatenate([values, zero])[1:]


@_traceable
def pad(values: Array, axis: int, ahead: int, behind: int, filler: float = 0) -> Array:
    """Lengthen one axis at both ends."""
    widths = [(ahead, behind) if own == axis else (0, 0) for own in range(values.ndim)]
    return np.pad(values, widths, constant_values=filler)


@_traceable
def cumsum(values: Array) -> Array:
    """Give the running sums along the first axis. Flags count as 0 and 1."""
    return np.cumsum(values, 0, dtype=np.int64 if values.dtype == bool else values.dtype)


@_traceable
def concat(parts: Sequence[Array], axis: int = 0) -> Array:
    """Join a list of arrays."""
    return np.concatenate(parts, axis)


@_traceable
def length(values: Array, axis: int = 0) -> Array:
    """Give the size of one axis."""
    return np.int64(values.shape[axis])


@_traceable
def arange(stop: Array, start: Array = 0, step: Array = 1) -> Array:
    """Count up to just before `stop`, or down with a negative `step`."""
    return np.arange(start, stop, step, dtype=np.int64)


@_traceable
def full(shape: Sequence[Array], value: Array) -> Array:
    """Repeat a value, or broadcast an array, to a shape that is given as a list."""
    return np.full(shape, value)


@_traceable
def minimum(first: Array, second: Array) -> Array:
    """Give the smaller of each pair."""
    return np.minimum(first, second)


@_traceable
def maximum(first: Array, second: Array) -> Array:
    """Give the larger of each pair."""
    return np.maximum(first, second)


@_traceable
def clip(values: Array, least: float, most: float) -> Array:
    """Bring floats into a range."""
    return np.clip(values, least, most)


@_traceable
def softmax(scores: Array) -> Array:
    """Turn each row of scores into probabilities."""
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


@_traceable
def exp(values: Array) -> Array:
    """Give e to the power of each value."""
    return np.exp(values)


@_traceable
def log(values: Array) -> Array:
    """Give natural logarithms."""
    return np.log(values)


@_traceable
def sigmoid(values: Array) -> Array:
    """Give the logistic function."""
    return (1 + np.tanh(values / 2)) / 2


@_traceable
def sort(values: Array, *, descending: bool = False) -> Any:
    """Give a vector's values in order, and where each stood. Equal ones keep their order."""
    order = np.argsort(-values if descending else values, kind="stable")
    return values[order], order


@_traceable
def when(flags: Array, function: Callable[[], Sequence[Array]], otherwise: Sequence[Array]) -> Any:
    """Call `function` if any flag of a vector is true, and else give `otherwise`. This saves work on most texts."""
    return function() if flags.any() else otherwise


@_traceable
def rarely(flags: Array, function: Callable[[], Sequence[Array]], otherwise: Sequence[Array]) -> Any:
    """Do as `when` does, for flags that are never true `on_shortcut`, which therefore leaves this out."""
    return when(flags, function, otherwise)


@_traceable
def repeat(step: Callable[..., Sequence[Array]], state: Sequence[Array]) -> Any:
    """Call `step(*state)`, which gives whether to go on and then the next state, at least once. Give the last state.

    In a graph, some part of the state must be traced.
    """
    goes_on = True
    while goes_on:
        goes_on, *state = step(*state)
    return state


@_traceable
def collect(step: Callable[..., Sequence[Array]], state: Sequence[Array], empty: Sequence[Array]) -> Any:
    """Do as `repeat` does, for a `step` that gives more arrays after the state. Give each of those joined end to end.

    `empty` has their types and shapes.
    """
    goes_on, pieces = True, [list(empty)]
    while goes_on:
        goes_on, *results = step(*state)
        state = results[: len(state)]
        pieces.append(results[len(state) :])
    return [np.concatenate(own) for own in zip(*pieces, strict=True)]


@_traceable
def scan(step: Callable[..., Sequence[Array]], state: Sequence[Array], rows: Sequence[Array]) -> Any:
    """Call `step(*state, *row)` along the first axis of `rows`.

    It gives the next state and then outputs, which are stacked.
    """
    outputs = []
    for row in zip(*rows, strict=True):
        results = step(*state, *row)
        state = results[: len(state)]
        outputs.append(results[len(state) :])
    return [np.stack(output) for output in zip(*outputs, strict=True)]
