"""Vectors that hold many sequences end to end, such as the characters of words or the tokens of sentences.

The *bounds* of such segments are where each starts, and then where the last one ends.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array


def before(values: Array, steps: int = 1) -> Array:
    """Give the value that stands `steps` before each, or zero."""
    return ops.shift(before(values, steps - 1), 1) if steps else values


def after(values: Array, steps: int = 1) -> Array:
    """Give the value that stands `steps` after each, or zero."""
    return ops.shift(after(values, steps - 1), -1) if steps else values


def bounds_of(sizes: Array) -> Array:
    """Give 0 and then the running sums."""
    return ops.cumsum(ops.concat([np.zeros(1, sizes.dtype), sizes]))


def bounds_at(opens: Array) -> Array:
    """Give the bounds of the segments that start at the true flags."""
    return ops.nonzero(ops.concat([opens, [True]]))


def sizes_of(bounds: Array) -> Array:
    """Give each segment's size."""
    return bounds[1:] - bounds[:-1]


def totals(values: Array, bounds: Array) -> Array:
    """Add up each segment's integers or flags."""
    return sizes_of(ops.take(bounds_of(values), bounds))


def sums_between(values: Array, starts: Array, ends: Array) -> Array:
    """Add up the integers or flags of each stretch."""
    passed = bounds_of(values)
    return ops.take(passed, ends) - ops.take(passed, starts)


def spread(bounds: Array) -> tuple[Array, Array]:
    """Give each element's segment, and its position in that segment. Segments may be empty."""
    owners = ops.cumsum(ops.put(0 * ops.arange(bounds[-1] + 1), bounds[1:], 0 * bounds[1:] + 1, "add"))[:-1]
    return owners, ops.arange(bounds[-1]) - ops.take(bounds, owners)


def cut_to(bounds: Array, longest: int) -> Array:
    """Give the bounds after every segment is cut into parts of at most this size."""
    return bounds_at(spread(bounds)[1] % longest == 0)


def since(flags: Array, opens: Array) -> Array:
    """Say whether a flag is true here or earlier in the segment. Segments start at `opens`, whose first is true."""
    counts = bounds_of(flags)
    return counts[1:] > ops.take(ops.take(counts, bounds_at(opens)), ops.cumsum(opens) - 1)


def until(flags: Array, opens: Array) -> Array:
    """Say whether a flag is true here or later in the segment."""
    counts = bounds_of(flags)
    return counts[:-1] < ops.take(ops.take(counts, bounds_at(opens)), ops.cumsum(opens))


def distinct(keys: Array) -> tuple[Array, Array]:
    """Give the position of one use of each non-negative key, and for each key which of those stands for it.

    A few keys are listed more than once, since this hashes them into slots, which is much faster than sorting.
    """
    own, room = ops.arange(ops.length(keys)), 4 * ops.length(keys) + 1
    slots = keys % room
    chosen = ops.take(ops.put(ops.full([room], 0), slots, own), slots)
    chosen = ops.where(ops.take(keys, chosen) == keys, chosen, own)
    return ops.keep(own, chosen == own), ops.take(ops.cumsum(chosen == own) - 1, chosen)


class Batching(NamedTuple):
    """A batch has at most `size` sentences and `slack` tokens of padding. It is also full once it has `tokens`."""

    size: int
    slack: int
    tokens: int = 2048


def inverse(order: Array) -> Array:
    """Give where each number stands in a permutation."""
    return ops.put(order, order, ops.arange(ops.length(order)))


def over_sentences(
    bounds: Array,
    function: Callable[[Array, Array], Sequence[Array]],
    empty: Sequence[Array],
    limits: Batching,
) -> list[Array]:
    """Call `function(tokens, lengths)` on batches of sentences of about one length. There must be one, and none empty.

    `tokens` (steps, batch) holds token numbers, and pads a sentence with its last. The function's results have a row
    for each of those, in that order. Give them with a row for each token of the text. `empty` has their shapes.
    """
    tokens, *results = unordered_rows(bounds, lambda *batch: [None, *function(*batch)], empty, limits)
    places = inverse(tokens)
    return [ops.take(rows, places) for rows in results]


def unordered_rows(
    bounds: Array,
    function: Callable[[Array, Array], Sequence[Array]],
    empty: Sequence[Array],
    limits: Batching,
) -> list[Array]:
    """Do as `over_sentences` does, for a function whose first result flags the rows to keep, or is None for all.

    Give the numbers of the kept tokens, in no particular order, and then their rows.
    """

    def batch(starts: Array, lengths: Array) -> list[Array]:
        steps = ops.arange(lengths.max())[:, None]
        tokens = starts + ops.minimum(steps, lengths - 1)
        (is_wanted, *results), is_real = function(tokens, lengths), (steps < lengths).reshape(-1)
        is_kept = is_real if is_wanted is None else is_real & is_wanted
        return [ops.keep(rows, is_kept) for rows in (tokens.reshape(-1), *results)]

    if ops.on_shortcut(bounds):
        return batch(bounds[:-1], sizes_of(bounds))
    ordered, order = ops.sort(sizes_of(bounds), descending=True)
    fitting = (limits.tokens - 1) // ops.maximum(ordered, 1) + 1
    stops = ops.arange(ops.length(order)) + ops.minimum(fitting, limits.size)

    def step(first: Array) -> list[Array]:
        own = ordered[first : ops.take(stops, first)]
        own = ops.keep(own, ops.cumsum(own[0] - own) <= limits.slack)
        last = first + ops.length(own)
        return [last < ops.length(order), last, *batch(ops.take(bounds, order[first:last]), own)]

    return list(ops.collect(step, [0 * ops.length(order)], [np.zeros(0, np.int64), *empty]))
