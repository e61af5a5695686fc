"""Splitting tokens at their digits, and normalising a word that is a Python string."""

from collections.abc import Sequence

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import before, bounds_at, bounds_of, spread
from kerasner.text.unicode import DIGIT, look_up
from kerasner.text.words import Words


def normalise(word: str) -> str:
    """Give the one spelling that `word` shares with its typographic variants, as `Words.normalised` does."""
    return word if word.isascii() else Words.of([word]).normalised().strings()[0]


def digit_parts(codes: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """Split tokens before and after each digit, as Chiu and Nichols do for OntoNotes. This is array code.

    Args:
        codes: (characters,) The text's code points.
        starts: (tokens,) Each token's first character.
        ends: (tokens,) The character after its last. An empty token stays as one empty part.

    Returns:
        The parts' starts (parts,), their ends (parts,), and the bounds (tokens + 1,) of each token's parts.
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
    """Do as `digit_parts` does, for Python strings.

    Args:
        words: The words.

    Returns:
        All their parts, end to end, and the bounds of each word's parts.
    """
    codes, starts, ends = Words.of(words)
    starts, ends, firsts = digit_parts(np.append(codes, 0), starts, ends)
    return Words(codes, starts, ends).strings(), firsts.tolist()
