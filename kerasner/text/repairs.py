"""Undoing what layout did to words: HTML escapes, and hyphens at the ends of lines."""

from functools import cache
from html.entities import name2codepoint
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import HashTable, hash_between, running_hashes
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, bounds_at, bounds_of, spread
from kerasner.text.unicode import DIGIT, LINE, LOWER, SPACE, TAB, look_up

_REACH = np.arange(1, 17)[:, None]
_SOFT_HYPHEN = 0xAD
# A hyphen at the end of a line is the word's own if one of these comes before it, or after it.
_FIRST_HALVES = (
    "al all anti eight eighty el ex fifty five forty four half nine ninety non one self seven seventy six sixty "
    "thirty three twenty two well"
)
_SECOND_HALVES = (
    "area backed based born bound brokered built controlled day era free funded held hour known led like listed made "
    "member minute month occupied old owned ranked registered related ruled run speaking sponsored style week wide year"
)


class Repaired(NamedTuple):
    """A text's characters after repairs.

    `origins` holds where each stood before, and then the old length. `folds` marks those that ended a line which
    has been joined to the next.
    """

    codes: Array
    origins: Array
    folds: Array


def repair(codes: Array) -> Repaired:
    """Make `&amp;` one character, and join a word that a hyphen breaks over two lines."""
    count = ops.length(codes)
    follower = after(codes)
    is_escape = (codes == ord("&")) & (follower > ord('"'))
    is_break = ((codes == ord("-")) | (codes == _SOFT_HYPHEN)) & (follower <= ord("\r"))

    def near(places: Array) -> Array:
        return ops.take(codes, ops.minimum(ops.maximum(places, 0), count - 1))

    def run(flags: Array) -> Array:
        """How many of each column's first flags are true, or 0 if all are."""
        return (~flags).argmax(0)

    def mended() -> Repaired:
        # Each list gets an entry that changes nothing, so that neither is empty.
        escapes, breaks = (ops.concat([ops.nonzero(flags), [0]]) for flags in (is_escape, is_break))
        sums = running_hashes(codes)
        ends = ops.minimum(escapes + 2 + run(near(escapes + _REACH) != ord(";")), count)
        meant = _escapes().values(hash_between(sums, escapes, ends))

        line_end = 1 + ((near(breaks + 1) == 13) & (near(breaks + 2) == 10)).astype(np.int64)
        indent = look_up("kind", near(breaks + line_end + _REACH))
        goes_on = ops.minimum(breaks + line_end + 1 + run((indent == SPACE) | (indent == TAB)), count)
        left, right = look_up("kind", near(breaks - _REACH)), look_up("kind", near(goes_on - 1 + _REACH))
        is_broken = (left[0] >= DIGIT) & (right[0] >= DIGIT) & (look_up("kind", near(breaks + 1)) == LINE)
        edges = [breaks - run(left >= DIGIT), goes_on], [breaks, goes_on + run(right >= DIGIT)]
        halves = _halves().values(hash_between(sums, *map(ops.concat, edges))).reshape(2, -1)
        first, second = halves[0], halves[1]
        is_soft = is_broken & (left[0] == LOWER) & (right[0] == LOWER) & (first != 1) & (second != 2)

        places = ops.concat([escapes, breaks])
        new = ops.concat([meant, is_soft.astype(np.int64) * _SOFT_HYPHEN])
        lost = ops.concat(
            [ops.where(meant > 0, ends - escapes - 1, 0), ops.where(is_broken, goes_on - breaks - 1, 0)]
        )
        owners, steps = spread(bounds_of(lost))
        everything = ops.full([count], True)
        origins = bounds_at(ops.put(everything, ops.take(places, owners) + steps + 1, False))
        changed = ops.put(codes, places, ops.where(new > 0, new, ops.take(codes, places)))
        folds = ops.put(~everything, breaks, is_broken)
        return Repaired(ops.take(changed, origins[:-1]), origins, ops.take(folds, origins[:-1]))

    return Repaired(*ops.rarely(is_escape | is_break, mended, (codes, ops.arange(count + 1), is_break)))


@cache
def _escapes() -> HashTable:
    numbers = [*range(32, 127), *range(160, 384), *range(0x2010, 0x2027), 0x20AC, 0x2122]
    named = {f"&{name};": code for name, code in (name2codepoint | {"apos": 39, "AMP": 38}).items()}
    forms = ("&#{};", "&#{:03};", "&#x{:x};", "&#x{:X};")
    return HashTable.of_words(named | {form.format(code): code for code in numbers for form in forms})


@cache
def _halves() -> HashTable:
    firsts = [*_FIRST_HALVES.split(), *_FIRST_HALVES.title().split()]
    return HashTable.of_words(dict.fromkeys(firsts, 1) | dict.fromkeys(_SECOND_HALVES.split(), 2))
