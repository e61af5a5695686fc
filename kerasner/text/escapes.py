"""Finding HTML escapes and the backslash escapes of JSON and other string literals, as array code."""

from functools import cache
from html.entities import name2codepoint
from string import hexdigits
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import HashTable, hash_between
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, bounds_at
from kerasner.text.unicode import DIGIT, LOWER, look_up

BACKSLASH = ord("\\")

_LONGEST_HTML_NAME = 16
_HIGH_SURROGATES, _LOW_SURROGATES, _SURROGATES_OF_A_KIND = 0xD800, 0xDC00, 0x400
_HEX_PLACES = np.array([4096, 256, 16, 1])[:, None]


def _ascii_table(values: dict[str, int], default: int = 0) -> Array:
    return np.array([values.get(chr(code), default) for code in range(128)], np.int64)


_MEANINGS = _ascii_table({"n": 10, "r": 13, "t": 9} | {mark: ord(mark) for mark in "\"'/"})
# One character that is not a hexadecimal digit makes the whole number negative.
_HEX_VALUES = _ascii_table({digit: int(digit, 16) for digit in hexdigits}, default=-0x10000)
_IS_IN_FILE_NAMES = _ascii_table(dict.fromkeys("._-", 1)) > 0


class Replacements(NamedTuple):
    """Stretches of a text, each of which is to be read as a single character. All arrays are (replacements,).

    Attributes:
        starts: The position of each stretch's first character.
        codes: The code point that takes the stretch's place, or 0 to keep its first character.
        removed: How many characters after the first are removed. An entry with 0 here and in `codes` changes nothing.
    """

    starts: Array
    codes: Array
    removed: Array


def codes_at(codes: Array, positions: Array) -> Array:
    """Look up characters by position, where a position outside the text gives its first or last character.

    Args:
        codes: The text's code points, (characters,).
        positions: Positions of any shape.

    Returns:
        Code points, in the shape of `positions`.
    """
    return ops.take(codes, ops.minimum(ops.maximum(positions, 0), ops.length(codes) - 1))


def html_escapes(codes: Array, sums: Array, ampersands: Array) -> Replacements:
    """Find escapes such as `&amp;` and `&#39;`.

    The stretch from each ampersand to the next semicolon is looked up in a table, which holds the names of HTML 4 and
    the numbers of Latin letters and common punctuation.

    Args:
        codes: The text's code points, (characters,).
        sums: Their `running_hashes`.
        ampersands: The positions at which an escape may start. There must be at least one.

    Returns:
        An entry for each of `ampersands`.
    """
    following = codes_at(codes, ampersands + np.arange(1, _LONGEST_HTML_NAME + 1)[:, None])
    ends = ops.minimum(ampersands + 2 + (following == ord(";")).argmax(0), ops.length(codes))
    meant = _html_table().values(hash_between(sums, ampersands, ends))
    return Replacements(ampersands, meant, ops.where(meant > 0, ends - ampersands - 1, 0))


def backslash_escapes(codes: Array) -> Replacements:
    r"""Find escapes such as `\n`, `\"` and `\u00e9`, but leave alone paths such as `C:\new\temp`.

    A run of backslashes counts as one, so that a string which was escaped twice is read too. `\uXXXX`, a surrogate
    pair of those, `\xXX`, `\"`, `\'` and `\/` are always escapes.

    `\n`, `\r` and `\t` might instead start a folder's name, a user's name or a TeX command. They are *ambiguous* when
    a lower-case letter, a digit or one of `._-` follows. They are judged by their *field*, which is the stretch between
    the nearest line ends or unescaped double quotes:

    1. A field is a path if a single backslash in it stands before a letter or digit that no escape starts with, or if
       an ambiguous escape follows a drive such as `C:`. In a path, none of the three is an escape.
    2. Elsewhere, one that is not ambiguous is an escape.
    3. An ambiguous one is an escape if it has a single backslash, and its field either has quotes at both ends or
       holds another escape that is not ambiguous.

    Args:
        codes: The text's code points, (characters,). They start and end with a page break, and hold a backslash.

    Returns:
        An entry for each run of backslashes.
    """
    is_backslash = codes == BACKSLASH
    firsts = ops.nonzero(is_backslash & ~before(is_backslash))
    lasts = ops.nonzero(is_backslash & ~after(is_backslash))
    is_single = firsts == lasts

    def following(steps: int) -> Array:
        return codes_at(codes, lasts + steps)

    letter = following(1)
    meant = ops.take(_MEANINGS, ops.minimum(letter, 127))
    numeric, numeric_size = _numeric_escapes(codes, lasts)
    is_space = (meant > 0) & (meant < ord(" "))
    next_kind = look_up("kind", following(2))
    in_name = (next_kind == LOWER) | (next_kind == DIGIT)
    is_ambiguous = is_space & (in_name | ops.take(_IS_IN_FILE_NAMES, ops.minimum(following(2), 127)))
    is_clear = (numeric > 0) | ((meant > 0) & ~is_ambiguous)

    is_line_end = (codes >= ord("\n")) & (codes <= ord("\r"))
    is_edge = is_line_end | ((codes == ord('"')) & ~before(is_backslash))
    edges, fields = ops.keep(codes, is_edge), ops.take(ops.cumsum(is_edge), lasts)

    def anywhere_in_field(flags: Array) -> Array:
        counts = ops.put(0 * bounds_at(is_edge), fields, flags.astype(np.int64), "add")
        return ops.take(counts, fields) > 0

    is_quoted = (ops.take(edges, fields - 1) == ord('"')) & (ops.take(edges, fields) == ord('"'))
    follows_drive = (
        (following(-1) == ord(":"))
        & (look_up("kind", following(-2)) >= LOWER)
        & (look_up("kind", following(-3)) < DIGIT)
    )
    is_no_escape = (look_up("kind", letter) >= DIGIT) & (meant + numeric == 0)
    in_path = anywhere_in_field(is_single & (is_no_escape | (is_ambiguous & follows_drive)))
    is_supported = is_ambiguous & is_single & (is_quoted | anywhere_in_field(is_clear))
    is_escape = (is_clear | is_supported) & ~(is_space & in_path)
    removed = lasts - firsts + ops.where(numeric > 0, numeric_size, 1)
    return Replacements(firsts, ops.where(is_escape, meant + numeric, 0), ops.where(is_escape, removed, 0))


def _numeric_escapes(codes: Array, backslashes: Array) -> tuple[Array, Array]:
    r"""Read the `\xXX`, `\uXXXX` or surrogate pair at each backslash.

    Returns:
        Each escape's code point, or 0 where there is none, and how many characters it has after the backslash.
    """
    # The second half of a surrogate pair would start six characters on, so both places are read at once.
    starts = ops.concat([backslashes, backslashes + 6])
    digits = ops.take(_HEX_VALUES, ops.minimum(codes_at(codes, starts + np.arange(2, 6)[:, None]), 127))
    letter = ops.where(codes_at(codes, starts) == BACKSLASH, codes_at(codes, starts + 1), 0)
    is_short = letter == ord("x")
    numbers = ops.where(is_short, digits[0] * 16 + digits[1], (digits * _HEX_PLACES).sum(0))
    numbers = ops.where((is_short | (letter == ord("u"))) & (numbers > 0), numbers, 0).reshape(2, -1)
    high, low = numbers[0] - _HIGH_SURROGATES, numbers[1] - _LOW_SURROGATES
    is_pair = (high >= 0) & (high < _SURROGATES_OF_A_KIND) & (low >= 0) & (low < _SURROGATES_OF_A_KIND)
    combined = 0x10000 + high * _SURROGATES_OF_A_KIND + low
    sizes = 5 + 6 * is_pair.astype(np.int64) - 2 * is_short.reshape(2, -1)[0].astype(np.int64)
    return ops.where(is_pair, combined, numbers[0]), sizes


@cache
def _html_table() -> HashTable:
    numbers = [*range(32, 127), *range(160, 384), *range(0x2010, 0x2027), 0x20AC, 0x2122]
    named = {f"&{name};": code for name, code in (name2codepoint | {"apos": 39, "AMP": 38}).items()}
    forms = ("&#{};", "&#{:03};", "&#x{:x};", "&#x{:X};")
    return HashTable.of_words(named | {form.format(code): code for code in numbers for form in forms})
