"""Vectors that hold many sequences end to end, such as the characters of words or the tokens of sentences.

Each sequence is a *segment*. Their *bounds* are where each starts, followed by where the last one ends: three
segments of sizes 2, 0 and 3 have the bounds [0, 2, 2, 5]. Everything here is array code.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array


def before(values: Array, steps: int = 1) -> Array:
    """Give, at each position of the vector `values`, the value that stands `steps` places before it, or zero."""
    return ops.shift(before(values, steps - 1), 1) if steps else values


def after(values: Array, steps: int = 1) -> Array:
    """Give, at each position of the vector `values`, the value that stands `steps` places after it, or zero."""
    return ops.shift(after(values, steps - 1), -1) if steps else values


def bounds_of(sizes: Array) -> Array:
    """Give the bounds (segments + 1,) of segments with these `sizes` (segments,): 0, then the running sums."""
    return ops.cumsum(ops.concat([np.zeros(1, sizes.dtype), sizes]))


def bounds_at(opens: Array) -> Array:
    """Give the bounds of the segments that start wherever the vector `opens` is true."""
    return ops.nonzero(ops.concat([opens, [True]]))


def sizes_of(bounds: Array) -> Array:
    """Give the size (segments,) of each segment, from their `bounds` (segments + 1,)."""
    return bounds[1:] - bounds[:-1]


def totals(values: Array, bounds: Array) -> Array:
    """Add up the integers or flags in `values` (elements,) within each segment of `bounds`, to give (segments,)."""
    return sizes_of(ops.take(bounds_of(values), bounds))


def sums_between(values: Array, starts: Array, ends: Array) -> Array:
    """Add up the integers or flags in `values` from each of the `starts` up to, but not including, its end."""
    passed = bounds_of(values)
    return ops.take(passed, ends) - ops.take(passed, starts)


def spread(bounds: Array) -> tuple[Array, Array]:
    """Say where each element lies among the segments.

    Args:
        bounds: (segments + 1,) Segments may be empty.

    Returns:
        Each element's segment (elements,), and its position within that segment (elements,).
    """
    owners = ops.cumsum(ops.put(0 * ops.arange(bounds[-1] + 1), bounds[1:], 0 * bounds[1:] + 1, "add"))[:-1]
    return owners, ops.arange(bounds[-1]) - ops.take(bounds, owners)


def cut_to(bounds: Array, longest: int) -> Array:
    """Give the bounds after each segment of `bounds` has been cut into parts of at most `longest` elements."""
    return bounds_at(spread(bounds)[1] % longest == 0)


def since(flags: Array, opens: Array) -> Array:
    """Say whether a flag is true at each element or earlier in its segment.

    Args:
        flags: (elements,)
        opens: (elements,) Whether each element starts a segment. The first must.

    Returns:
        (elements,)
    """
    counts = bounds_of(flags)
    return counts[1:] > ops.take(ops.take(counts, bounds_at(opens)), ops.cumsum(opens) - 1)


def until(flags: Array, opens: Array) -> Array:
    """Say whether one of the `flags` is true at each element or later in its segment. See `since`."""
    counts = bounds_of(flags)
    return counts[:-1] < ops.take(ops.take(counts, bounds_at(opens)), ops.cumsum(opens))


def distinct(keys: Array) -> tuple[Array, Array]:
    """Find nearly distinct keys, much faster than sorting would.

    Each key is hashed to a slot, and one of the elements that share a slot represents those with its own key. The
    elements that lost their slot to another key each represent themselves, so a few keys are listed more than once.

    Args:
        keys: (elements,) Non-negative integers.

    Returns:
        The positions (representatives,) of the representatives, and the number (elements,) of each element's.
    """
    own, room = ops.arange(ops.length(keys)), 4 * ops.length(keys) + 1
    slots = keys % room
    chosen = ops.take(ops.put(ops.full([room], 0), slots, own), slots)
    chosen = ops.where(ops.take(keys, chosen) == keys, chosen, own)
    return ops.keep(own, chosen == own), ops.take(ops.cumsum(chosen == own) - 1, chosen)


class Batching(NamedTuple):
    """The limits on a batch of sentences.

    Attributes:
        size: The most sentences.
        slack: The most tokens of padding.
        tokens: A batch is also full once it has this many tokens.
    """

    size: int
    slack: int
    tokens: int = 2048


def inverse(order: Array) -> Array:
    """Invert the permutation `order` (count,): the result says where each number stands in it."""
    return ops.put(order, order, ops.arange(ops.length(order)))


def over_sentences(
    bounds: Array,
    function: Callable[[Array, Array], Sequence[Array]],
    empty: Sequence[Array],
    limits: Batching,
) -> list[Array]:
    """Apply a function to batches of sentences of about one length, and put its results back in the order of the text.

    Args:
        bounds: (sentences + 1,) They must describe at least one sentence, and no sentence may be empty.
        function: Takes token numbers (steps, batch), in which a sentence is padded with its last token, and lengths
            (batch,). It gives a list of arrays (steps * batch, ...).
        empty: For each of those, an array (0, ...) of its type.
        limits: The limits on a batch.

    Returns:
        Each of the function's results, as (tokens, ...).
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
    """Do as `over_sentences` does, but keep only some rows, and leave them in the order of the batches.

    The sentences are sorted from the longest to the shortest, and each batch takes as many as its limits allow.

    Args:
        bounds: (sentences + 1,) They must describe at least one sentence, and no sentence may be empty.
        function: As for `over_sentences`, but its first result is flags (steps * batch,) for the rows to keep, or
            None to keep all.
        empty: For each of its other results, an array (0, ...) of its type.
        limits: The limits on a batch.

    Returns:
        The numbers of the kept tokens (kept,), followed by each result's rows (kept, ...).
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
