"""Telling the line ends of wrapped prose, which count as spaces, from those that end something."""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, bounds_at, sums_between, totals
from kerasner.text.atoms import Atoms
from kerasner.text.cues import Cue
from kerasner.text.unicode import DIGIT, LOWER

# Widths in characters.
_WIDEST_WRAP = 160
_USUAL_WRAP = 60
_RAGGED = 20
_NARROW = 28
_SHORT = 50
_ITEM_WORDS = 4
"""The most words that a line may have to count as a list's item."""


def unwrapped_starts(atoms: Atoms, stops: Array, line_joins: Array, *, lists: bool) -> Array:
    """Say which atoms start a line that does not go on from the one above.

    A program wraps a line when the next word does not fit, so such a line and that word together are about as wide as
    the lines around them. Prose also shows itself by its `stops`, and by lines that start in lower case. At the
    widths at which text is usually wrapped, the first sign is enough.

    With `lists`, two short lines without stops are items of a list even if they start in lower case, unless one of
    them mixes capitalised and lower-case words as prose does.

    Args:
        atoms: The text's atoms.
        stops: Whether each atom is a mark that ends a sentence, (atoms,).
        line_joins: Whether each character is a hyphen whose line was joined to the next, (characters,).
        lists: Whether to apply the rule for lists.

    Returns:
        A flag for each atom, (atoms,).
    """
    bounds = bounds_at(atoms.lines > 0)
    firsts, lasts = bounds[:-1], bounds[1:] - 1

    def first(flags: Array) -> Array:
        return ops.take(flags, firsts)

    starts, ends = first(atoms.starts), ops.take(atoms.ends, lasts)
    width = (ends - starts) // (1 + sums_between(line_joins, starts, ends))
    next_word = ops.take(bounds_at(~atoms.tight), first(ops.cumsum(~atoms.tight)))
    # From here on, each value is about the line end above a line.
    attached, above = first(atoms.lines) == 1, before(width)
    reach = above + 1 + ops.take(atoms.ends, next_word - 1) - starts
    around = ops.maximum(width, before(above * attached.astype(np.int64)))

    colons = atoms.is_one_of(":") & atoms.tight
    lower = first(atoms.first) == LOWER
    has_stop = totals(stops, bounds) > 0
    signs = has_stop | lower
    is_prose = signs | before(signs) | after(signs & attached) | before(before(signs) & attached)
    is_title = before(totals((atoms.first == LOWER) & ~atoms.has(Cue.UNFINISHED), bounds) == 0)
    is_label = first(atoms.capital & (after(colons) | (after(colons, 2) & atoms.has(Cue.FIELD))))
    is_heading = before(first(atoms.code) == ord("#")) | (before(is_label) & (above < _SHORT) & ~lower)
    numbered = (
        (atoms.first == DIGIT)
        & (atoms.size < 4)
        & after(atoms.tight & (colons | (atoms.is_one_of(".)") & ~atoms.before_word)))
    )
    is_item = first(atoms.has(Cue.BULLET) | numbered) | is_label
    is_opener = first(atoms.has(Cue.OPENER | Cue.LINE_OPENER))

    is_full = (reach > around) & (around >= _NARROW)
    fits = (reach + _RAGGED > around) & (above <= _WIDEST_WRAP)
    is_usual = (reach > around) & (reach > _USUAL_WRAP) & (above <= 2 * _SHORT)
    wrapped = (is_prose & fits & (is_full | ~is_title) & ~(is_opener & (above < _SHORT))) | (
        is_usual & ~is_opener
    )
    is_unfinished = before(ops.take(atoms.has(Cue.UNFINISHED), lasts))
    goes_on = lower & (has_stop | after(has_stop & attached))
    continues = wrapped | goes_on
    if lists:
        is_mixed = (totals(atoms.capital, bounds) > 0) & (totals(atoms.first == LOWER, bounds) > 0)
        is_bare = (totals(~atoms.tight, bounds) <= _ITEM_WORDS) & ~(is_mixed | has_stop)
        continues = continues & ~(is_bare & before(is_bare) & ~after(lower & has_stop & attached))
    ends_here = is_item | is_heading | ~(continues | is_unfinished)
    return ops.put(atoms.never, firsts, ends_here)
