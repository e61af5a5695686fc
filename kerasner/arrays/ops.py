"""The operations that array code may use, beside arithmetic, comparisons, slices, `reshape` and `astype`.

Each is defined here on NumPy. If any argument is a traced array, the call goes to the method of the same name in
`kerasner.arrays.graph`, which adds nodes to that array's graph. Integers are int64, and their products wrap around.
Only non-negative integers may be divided, since ONNX rounds toward zero and NumPy rounds down.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy array or scalar, or a traced one."""

Arguments = ParamSpec("Arguments")


class Computed:
    """A large table that is stored as a few small arrays, and worked out from them once, when it is first needed.

    A runtime does that when it loads the graph, so the file stays small and no call pays for it.

    Args:
        function: Array code that takes the stored arrays by keyword, and gives the table.
        name: If it is given, a graph stores each array as `name/keyword`, so that it can be read back from a file.
        stored: The small arrays.
    """

    def __init__(self, function: Callable[..., Array], name: str = "", **stored: Any) -> None:
        self.function, self.name, self.stored = function, name, stored

    @classmethod
    def as_stored(cls, name: str, **stored: Any) -> "Computed":
        """Give a table that is simply the one array in `stored`, so that a graph keeps it under `name`."""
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
    """Say whether `values` are part of a graph's shortcut, which only a short, plain line of text takes.

    `kerasner.network.reading.is_plain` says exactly which texts those are. Array code may then leave out what such a
    text cannot need. This is decided while the graph is built, so it is an ordinary bool, and it is False on NumPy.
    """
    return False


@_traceable
def value_of(table: Array, beside: Array) -> Array:
    """Give a `Computed` `table` as the same kind of array, NumPy or traced, as the array `beside`."""
    return table


@_traceable
def packable(weight: Array) -> Array:
    """Give `weight` unchanged, in a place where a runtime will rearrange it for fast products when it loads."""
    return weight


@_traceable
def take(table: Array, index: Array) -> Array:
    """Give `table[index]`: for `table` (rows, ...) and an `index` of any shape, that is (*index.shape, ...)."""
    return table.take(index, axis=0)


@_traceable
def take_along(table: Array, index: Array, axis: int) -> Array:
    """Pick along one `axis` of `table` by an `index` of the same rank, whose shape the result has."""
    return np.take_along_axis(table, index, axis)


@_traceable
def put(base: Array, index: Array, values: Array, combine: str = "none") -> Array:
    """Scatter values into a copy of a vector.

    Args:
        base: (size,) The vector.
        index: (count,) Positions in it.
        values: (count,) or a scalar.
        combine: "none" to replace what is there, or "add" or "max" to join the values with it.

    Returns:
        (size,)
    """
    result = base.copy()
    if combine == "none":
        result[index] = values
    else:
        {"add": np.add, "max": np.maximum}[combine].at(result, index, values)
    return result


@_traceable
def where(flags: Array, yes: Array, no: Array) -> Array:
    """Give the number in `yes` where `flags` are true, and that in `no` elsewhere. The three are broadcast."""
    return np.where(flags, yes, no)


@_traceable
def nonzero(flags: Array) -> Array:
    """Give the positions (count,) at which the vector `flags` is true."""
    return np.flatnonzero(flags)


@_traceable
def keep(values: Array, flags: Array) -> Array:
    """Give the rows of `values` (rows, ...) whose `flags` (rows,) are true."""
    return values[flags]


@_traceable
def shift(values: Array, steps: int) -> Array:
    """Move the vector `values` one place to the right (`steps` is 1) or to the left (-1), and fill in with zero.

    The vector must have at least two values. For a single value, older onnxruntimes leave the result unfilled.
    """
    zero = np.zeros(1, values.dtype)
    return np.concatenate([zero, values])[:-1] if steps > 0 else np.concatenate([values, zero])[1:]


@_traceable
def pad(values: Array, axis: int, ahead: int, behind: int, filler: float = 0) -> Array:
    """Lengthen one `axis` of `values` with `filler`, by `ahead` places at its start and `behind` at its end."""
    widths = [(ahead, behind) if own == axis else (0, 0) for own in range(values.ndim)]
    return np.pad(values, widths, constant_values=filler)


@_traceable
def cumsum(values: Array) -> Array:
    """Give the running sums of `values` along the first axis, in the same shape. Flags count as 0 and 1."""
    return np.cumsum(values, 0, dtype=np.int64 if values.dtype == bool else values.dtype)


@_traceable
def concat(parts: Sequence[Array], axis: int = 0) -> Array:
    """Join the arrays in the list `parts` along an existing `axis`."""
    return np.concatenate(parts, axis)


@_traceable
def length(values: Array, axis: int = 0) -> Array:
    """Give the size of one `axis` of `values`, as an int64 scalar."""
    return np.int64(values.shape[axis])


@_traceable
def arange(stop: Array, start: Array = 0, step: Array = 1) -> Array:
    """Give the integers from `start` up to but not including `stop`, `step` apart. The `stop` comes first."""
    return np.arange(start, stop, step, dtype=np.int64)


@_traceable
def full(shape: Sequence[Array], value: Array) -> Array:
    """Repeat a scalar `value`, or broadcast an array, to a `shape` that is given as a list of integers."""
    return np.full(shape, value)


@_traceable
def minimum(first: Array, second: Array) -> Array:
    """Give the smaller of `first` and `second` at each position. The two are broadcast."""
    return np.minimum(first, second)


@_traceable
def maximum(first: Array, second: Array) -> Array:
    """Give the larger of `first` and `second` at each position. The two are broadcast."""
    return np.maximum(first, second)


@_traceable
def clip(values: Array, least: float, most: float) -> Array:
    """Raise the floats in `values` to `least`, and lower them to `most`."""
    return np.clip(values, least, most)


@_traceable
def softmax(scores: Array) -> Array:
    """Turn each row of `scores` (rows, columns) into probabilities."""
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


@_traceable
def exp(values: Array) -> Array:
    """Give e to the power of each of the `values`."""
    return np.exp(values)


@_traceable
def log(values: Array) -> Array:
    """Give the natural logarithm of each of the `values`."""
    return np.log(values)


@_traceable
def sigmoid(values: Array) -> Array:
    """Give 1 / (1 + exp(-x)) for each x in `values`."""
    return (1 + np.tanh(values / 2)) / 2


@_traceable
def sort(values: Array, *, descending: bool = False) -> Any:
    """Sort a vector. Equal values keep their order.

    Args:
        values: (count,)
        descending: Whether the largest comes first.

    Returns:
        The sorted values (count,), and the position (count,) that each had.
    """
    order = np.argsort(-values if descending else values, kind="stable")
    return values[order], order


@_traceable
def when(flags: Array, function: Callable[[], Sequence[Array]], otherwise: Sequence[Array]) -> Any:
    """Do some work only if a text needs it.

    Args:
        flags: A vector.
        function: Array code without arguments, which gives a list of arrays.
        otherwise: Arrays of the same types and ranks.

    Returns:
        What `function` gives if any of the flags is true, and else `otherwise`.
    """
    return function() if flags.any() else otherwise


@_traceable
def rarely(flags: Array, function: Callable[[], Sequence[Array]], otherwise: Sequence[Array]) -> Any:
    """Do as `when` does, with `flags` that are never true `on_shortcut`, so that the shortcut leaves it all out."""
    return when(flags, function, otherwise)


@_traceable
def repeat(step: Callable[..., Sequence[Array]], state: Sequence[Array]) -> Any:
    """Run a loop at least once, until its body says to stop.

    Args:
        step: Takes the state's arrays, and gives whether to go on, followed by the next state's arrays.
        state: The first state. In a graph, at least one of its arrays must be traced.

    Returns:
        The last state.
    """
    goes_on = True
    while goes_on:
        goes_on, *state = step(*state)
    return state


@_traceable
def collect(step: Callable[..., Sequence[Array]], state: Sequence[Array], empty: Sequence[Array]) -> Any:
    """Run a loop as `repeat` does, and gather rows from every turn.

    Args:
        step: Takes the state's arrays, and gives whether to go on, the next state's arrays, and then its results.
        state: The first state.
        empty: For each result, an array (0, ...) of its type.

    Returns:
        Each result's arrays from all turns, joined along the first axis.
    """
    goes_on, pieces = True, [list(empty)]
    while goes_on:
        goes_on, *results = step(*state)
        state = results[: len(state)]
        pieces.append(results[len(state) :])
    return [np.concatenate(own) for own in zip(*pieces, strict=True)]


@_traceable
def scan(step: Callable[..., Sequence[Array]], state: Sequence[Array], rows: Sequence[Array]) -> Any:
    """Run a loop over the first axis of some arrays.

    Args:
        step: Takes the state's arrays and a row of each of `rows`. It gives the next state's arrays, then outputs.
        state: The first state, which may have no arrays.
        rows: Arrays (turns, ...). There must be at least one turn.

    Returns:
        Each output's arrays from all turns, stacked as (turns, ...).
    """
    outputs = []
    for row in zip(*rows, strict=True):
        results = step(*state, *row)
        state = results[: len(state)]
        outputs.append(results[len(state) :])
    return [np.stack(output) for output in zip(*outputs, strict=True)]
