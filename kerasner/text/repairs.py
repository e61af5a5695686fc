"""Undoing what storage and layout did to words: escapes, and hyphens at the ends of lines."""

from functools import cache
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import HashTable, hash_between, running_hashes
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, bounds_at, bounds_of, spread
from kerasner.text.escapes import BACKSLASH, Replacements, backslash_escapes, codes_at, html_escapes
from kerasner.text.unicode import DIGIT, LINE, LOWER, SPACE, TAB, look_up

_WINDOW = np.arange(1, 17)[:, None]
"""The offsets at which the indentation and the two halves of a hyphenated word are looked for."""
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
_FIRST_HALF, _SECOND_HALF = 1, 2


class Repaired(NamedTuple):
    """A text's characters after repairs.

    Attributes:
        codes: The code points, (characters,).
        origins: Where each character stood in the text as given, and then that text's length, (characters + 1,).
        line_joins: Whether each character is a hyphen whose line has been joined to the next, (characters,).
    """

    codes: Array
    origins: Array
    line_joins: Array


def repair(codes: Array) -> Repaired:
    """Read each escape as its character, and join each word that a hyphen breaks over two lines.

    Backslash escapes are undone first, since a JSON string may itself hold HTML or hyphenated lines.

    Args:
        codes: A text's code points, (characters,), with a page break at each end.

    Returns:
        The repaired text, and the way back to the text as given.
    """
    count, is_backslash = ops.length(codes), codes == BACKSLASH
    unchanged = ops.arange(count + 1)

    def repaired() -> Repaired:
        plain, origins = ops.rarely(
            is_backslash, lambda: _replace(codes, backslash_escapes(codes)), (codes, unchanged)
        )
        rest = _repair_html_and_hyphens(plain)
        return rest._replace(origins=ops.take(origins, rest.origins))

    may_change = _may_start_html_escape(codes) | _is_hyphen_at_line_end(codes) | is_backslash
    # Where nothing may change there is no backslash, so those flags serve as line joins that are all false.
    return Repaired(*ops.rarely(may_change, repaired, (codes, unchanged, is_backslash)))


def _may_start_html_escape(codes: Array) -> Array:
    return (codes == ord("&")) & (after(codes) > ord('"'))


def _is_hyphen_at_line_end(codes: Array) -> Array:
    return ((codes == ord("-")) | (codes == _SOFT_HYPHEN)) & (after(codes) <= ord("\r"))


def _repair_html_and_hyphens(codes: Array) -> Repaired:
    # Each list also gets position 0, at which nothing changes, so that neither is empty.
    ampersands, hyphens = (
        ops.concat([ops.nonzero(flags), [0]])
        for flags in (_may_start_html_escape(codes), _is_hyphen_at_line_end(codes))
    )
    sums = running_hashes(codes)
    escapes, line_ends = html_escapes(codes, sums, ampersands), _hyphenations(codes, sums, hyphens)
    both = Replacements(*(ops.concat([*pair]) for pair in zip(escapes, line_ends, strict=True)))
    repaired, origins = _replace(codes, both)
    line_joins = ops.put(ops.full([ops.length(codes)], False), hyphens, line_ends.removed > 0)
    return Repaired(repaired, origins, ops.take(line_joins, origins[:-1]))


def _hyphenations(codes: Array, sums: Array, hyphens: Array) -> Replacements:
    """Remove the line end and the indentation after each hyphen that has a letter or digit on both sides.

    Between two lower-case letters the hyphen becomes a soft one, which is part of its word and is left out when the
    word is looked up. It stays a hyphen where either half is a usual part of compounds, as in `Paris-based`.
    """

    def kinds_at(positions: Array) -> Array:
        return look_up("kind", codes_at(codes, positions))

    def leading(flags: Array) -> Array:
        """Count the true flags at the top of each column, or give 0 if all are true."""
        return (~flags).argmax(0)

    is_crlf = (codes_at(codes, hyphens + 1) == ord("\r")) & (codes_at(codes, hyphens + 2) == ord("\n"))
    line_ends = hyphens + 1 + is_crlf.astype(np.int64)
    indent = kinds_at(line_ends + _WINDOW)
    resumes = ops.minimum(line_ends + 1 + leading((indent == SPACE) | (indent == TAB)), ops.length(codes))
    left, right = kinds_at(hyphens - _WINDOW), kinds_at(resumes - 1 + _WINDOW)
    is_broken = (left[0] >= DIGIT) & (right[0] >= DIGIT) & (kinds_at(hyphens + 1) == LINE)

    starts = ops.concat([hyphens - leading(left >= DIGIT), resumes])
    ends = ops.concat([hyphens, resumes + leading(right >= DIGIT)])
    halves = _compound_halves().values(hash_between(sums, starts, ends)).reshape(2, -1)
    is_compound = (halves[0] == _FIRST_HALF) | (halves[1] == _SECOND_HALF)
    is_soft = is_broken & (left[0] == LOWER) & (right[0] == LOWER) & ~is_compound
    removed = ops.where(is_broken, resumes - hyphens - 1, 0)
    return Replacements(hyphens, is_soft.astype(np.int64) * _SOFT_HYPHEN, removed)


def _replace(codes: Array, replacements: Replacements) -> list[Array]:
    """Give the code points after the replacements, and their origins as in `Repaired`."""
    starts, new, removed = replacements
    owners, steps = spread(bounds_of(removed))
    is_kept = ops.put(ops.full([ops.length(codes)], True), ops.take(starts, owners) + steps + 1, False)
    changed = ops.put(codes, starts, ops.where(new > 0, new, ops.take(codes, starts)))
    return [ops.keep(changed, is_kept), bounds_at(is_kept)]


@cache
def _compound_halves() -> HashTable:
    firsts = dict.fromkeys([*_FIRST_HALVES.split(), *_FIRST_HALVES.title().split()], _FIRST_HALF)
    return HashTable.of_words(firsts | dict.fromkeys(_SECOND_HALVES.split(), _SECOND_HALF))
