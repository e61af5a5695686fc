"""What the front end knows about each character. `tools/make_unicode.py` writes the table."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array, Computed

# The kinds of character. Glue, such as a soft hyphen, belongs to a word only when it is inside one.
INVISIBLE, SPACE, TAB, LINE, PARAGRAPH, GLUE, MARK, SYMBOL, DIGIT, CASELESS, LOWER, UPPER = range(12)

CHARACTERS = 0x33500
"""Code points from here on are private, unassigned or invisible."""

COLUMNS = (
    "kind",
    "type",
    "to_lower",
    "to_upper",
    "to_bare",
    "is_accent",
    "is_separator",
    "part_count",
    "first_part",
)
"""A `to_` column holds what to add to the code point. The parts are the character's plain spelling."""


@cache
def table(name: str) -> Array:
    """Load one of the stored arrays.

    Args:
        name: One of the `COLUMNS`, which have a row for each class of characters that behave alike; `parts`, the
            characters of all plain spellings; or `pairs`, the characters that compose to a third.

    Returns:
        The array, as int64.
    """
    with np.load(Path(__file__).with_suffix(".npz")) as arrays:
        return arrays[name].astype(np.int64)


@cache
def _rows() -> Computed:
    def expand(gaps: Array, steps: Array, zero: Array) -> Array:
        return ops.cumsum(ops.put(ops.full([CHARACTERS], zero), ops.cumsum(gaps), steps))

    return Computed(expand, gaps=table("gaps"), steps=table("steps").astype(np.int32), zero=np.int32(0))


def look_up(column: str, codes: Array) -> Array:
    """Look up a property of characters.

    Args:
        column: One of the `COLUMNS`.
        codes: Code points, of any shape.

    Returns:
        The property of each, in the shape of `codes`.
    """
    return for_each(
        lambda own: ops.take(table(column), ops.take(_rows(), ops.minimum(own, CHARACTERS - 1))), codes
    )


def for_each(function: Callable[[Array], Array], codes: Array) -> Array:
    """Apply a function of single code points. On the shortcut, whose text is ASCII, that is one look-up.

    Args:
        function: Array code that maps each code point to a value, whatever its neighbours are.
        codes: Code points, of any shape.

    Returns:
        The value for each, in the shape of `codes`.
    """
    return ops.take(function(np.arange(128)), codes) if ops.on_shortcut(codes) else function(codes)
