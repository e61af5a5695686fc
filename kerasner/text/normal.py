"""Splitting tokens at digits, and the front end's spellings for callers that hold Python strings."""

from collections.abc import Sequence

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import before, bounds_at, bounds_of, spread
from kerasner.text.unicode import DIGIT, look_up
from kerasner.text.words import Words


def normalise(word: str) -> str:
    """Give one spelling for typographic variants, as `Words.normalised` does."""
    return word if word.isascii() else Words.of([word]).normalised().strings()[0]


def digit_parts(codes: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """Split tokens before and after each digit.

    Give the parts' starts and ends, and the bounds of each token's parts.
    """
    bounds = bounds_of(ops.maximum(ends - starts, 1))
    owners, places = spread(bounds)
    at = ops.take(starts, owners) + places
    digit = look_up("kind", ops.take(codes, at)) == DIGIT
    opens = (places == 0) | digit | before(digit)
    parts = bounds_at(opens)
    part_ends = ops.minimum(ops.take(at, parts[1:] - 1) + 1, ops.take(ends, ops.take(owners, parts[:-1])))
    return ops.take(at, parts[:-1]), part_ends, ops.take(bounds_of(opens), bounds)


def split_digits(words: Sequence[str]) -> tuple[list[str], list[int]]:
    """Split words before and after each digit. Also give each word's first part, then the number of parts."""
    codes, starts, ends = Words.of(words)
    starts, ends, firsts = digit_parts(np.append(codes, 0), starts, ends)
    return Words(codes, starts, ends).strings(), firsts.tolist()
