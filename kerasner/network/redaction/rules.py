"""Applying the `patterns`, and the rule for scripts that the network cannot read, to the parts of a text."""

from functools import cache

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, bounds_at, bounds_of, since, spread, sums_between, totals
from kerasner.network.redaction.automata import ALPHABET, MOST_STEPS, Automata
from kerasner.network.redaction.patterns import CODES, DISTINCTIVE, HARMLESS, Rule
from kerasner.text.unicode import CASELESS, PARAGRAPH, SPACE, SYMBOL, look_up

LABELS = ["", "PERSON", *(rule.label for rule in CODES + DISTINCTIVE)]
"""The label for each number that `apply_rules` gives. 0 is for no rule, and 1 for an unknown script."""

_SIGNS = "0123456789@=:/\\_[("
"""Every pattern has one of these in its first two words, so ordinary prose is not searched at all."""
_SPACES = " \t\n\r\f"
_BATCH = 2048
_LONG_MATCH = MOST_STEPS - 32
_BLANK = ord("~")
_GREEK, _HEBREW = 0x370, 0x590
_MORE_LATIN = (0x1D00, 0x1F00), (0x2100, 0x2150), (0xFB00, 0xFB07)
_UNSPACED = (
    (0xE01, 0xE3F),
    (0xE40, 0xE4F),
    (0x3005, 0x3008),
    (0x3041, 0xA000),
    (0xF900, 0xFB00),
    (0x20000, 0x33500),
)
"""Thai, kana and Han, whose letters the tokeniser takes for symbols."""
_POUND_TO_YEN, _CURRENCIES = (0xA3, 0xA6), (0x20A0, 0x20C1)
_FULL_WIDTH, _DASHES, _MINUS = (0xFF01, 0xFF5F), (0x2010, 0x2016), 0x2212


def apply_rules(codes: Array, starts: Array, ends: Array) -> Array:
    """Find the parts of a text that a rule hides. This is array code.

    Args:
        codes: (characters,) The text, with a page break at each end.
        starts: (parts,) The first character of each part, in order.
        ends: (parts,) The character after its last.

    Returns:
        (parts,) For each part, the highest position in `LABELS` of a rule that matches any of its characters.
    """
    kinds = look_up("kind", codes)
    # Patterns do not see accents and invisible characters, so that a zero-width space cannot break a number.
    is_seen = (kinds >= SYMBOL) | ((kinds >= SPACE) & (kinds <= PARAGRAPH)) | (codes < 128)
    is_wide = codes > 127

    def beyond_ascii() -> list[Array]:
        return [_letters(codes, kinds), _is_unknown_script(codes, kinds, starts, ends).astype(np.int64)]

    letters, scripts = ops.when(is_wide, beyond_ascii, [codes, 0 * starts])
    found, seen = _matched(ops.keep(letters, is_seen)), bounds_of(is_seen)
    places = ops.nonzero(found > 0)
    # A character belongs to the last part that starts at or before it. White space in a match follows a part of it.
    owners = ops.cumsum(ops.put(0 * found, ops.take(seen, starts), 1 + 0 * starts, "add")) - 1
    return ops.put(scripts, ops.take(owners, places), ops.take(found, places), "max")


def _matched(letters: Array) -> Array:
    """Give each character's position in `LABELS`, by both passes of the patterns."""
    is_space = _is_in(letters, _SPACES)
    starts_word = after(~is_space) & is_space
    has_sign = ops.concat([[False], totals(_is_in(letters, _SIGNS), bounds_at(starts_word)) > 0])
    is_edge = ops.take(np.array([not letter.isalnum() for letter in ALPHABET]), letters)
    origins = ops.nonzero(is_edge & ops.take(has_sign | after(has_sign), ops.cumsum(starts_word)))
    digits = bounds_of(_is_in(letters, "0123456789"))

    first = _last_matches(
        (*(Rule("", pattern) for pattern in HARMLESS), *DISTINCTIVE), letters, origins, digits
    )
    second = _last_matches(tuple(CODES), ops.where(first > 0, _BLANK, letters), origins, digits)
    numbers = [number * bool(rule.label) for number, rule in enumerate(DISTINCTIVE, 2 + len(CODES))]
    of_first = ops.take(np.array([0] * (1 + len(HARMLESS)) + numbers), first)
    return ops.where(second > 0, second + 1, of_first)


def _last_matches(rules: tuple[Rule, ...], letters: Array, origins: Array, digits: Array) -> Array:
    """Give each character the number, from 1, of the last of the `rules` that matches it, or else 0.

    `digits` (characters + 1,) counts the digits before each character. The origins are searched in batches, because in
    a long row of numbers every one of them starts a long match.
    """
    least = np.array([rule.digits for rule in rules])

    def batch(first: Array, marks: Array, cut_short: Array) -> list[Array]:
        last = first + _BATCH
        found = _automata(rules).find(letters, origins[first:last])
        counts = ops.take(digits, found.ends) - ops.take(digits, found.starts)
        has_digits = counts >= ops.take(least, found.patterns)
        starts, ends, patterns = (ops.keep(values, has_digits) for values in found)
        owners, places = spread(bounds_of(ends - starts))
        marks = ops.put(marks, ops.take(starts, owners) + places, ops.take(patterns + 1, owners), "max")
        cut_short = ops.put(
            cut_short, ends - 1, ops.where(ends - starts > _LONG_MATCH, patterns + 1, 0), "max"
        )
        return [last < ops.length(origins), last, marks, cut_short]

    _, marks, cut_short = ops.repeat(batch, [0 * ops.length(origins), 0 * letters, 0 * letters])

    def with_tails() -> list[Array]:
        """An automaton stops in the middle of a very long key, whose rest is taken up to the next space or quote."""
        is_cut, is_stop = cut_short > 0, _is_in(letters, _SPACES + "\"'<")
        carried = ops.take(ops.concat([[0], ops.keep(cut_short, is_cut)]), ops.cumsum(is_cut))
        return [ops.where(since(is_cut, is_stop), ops.maximum(carried, marks), marks)]

    return ops.when(cut_short > 0, with_tails, [marks])[0]


@cache
def _automata(rules: tuple[Rule, ...]) -> Automata:
    return Automata([rule.pattern for rule in rules])


def _letters(codes: Array, kinds: Array) -> Array:
    """Give each character's position in `ALPHABET`. Spaces, dashes, digits and full-width forms become ASCII."""
    by_kind = np.array([*b"  \t\n\n~~~5", *[len(ALPHABET) - 1] * 3])
    letters = ops.where(_within(codes, _DASHES) | (codes == _MINUS), ord("-"), ops.take(by_kind, kinds))
    letters = ops.where(_within(codes, _FULL_WIDTH), codes - (_FULL_WIDTH[0] - ord("!")), letters)
    letters = ops.where(_within(codes, _POUND_TO_YEN) | _within(codes, _CURRENCIES), ord("$"), letters)
    return ops.where(codes < 128, codes, letters)


def _is_unknown_script(codes: Array, kinds: Array, starts: Array, ends: Array) -> Array:
    """Flag the parts with letters that are not Latin. A lone Greek or Cyrillic letter is taken for a symbol."""
    is_unknown = (kinds >= CASELESS) & (codes >= _GREEK)
    for limits in _MORE_LATIN:
        is_unknown = is_unknown & ~_within(codes, limits)
    for limits in _UNSPACED:
        is_unknown = is_unknown | _within(codes, limits)
    weights = is_unknown.astype(np.int64) + (is_unknown & (codes >= _HEBREW)).astype(np.int64)
    return sums_between(weights, starts, ends) > 1


def _within(codes: Array, limits: tuple[int, int]) -> Array:
    return (codes >= limits[0]) & (codes < limits[1])


def _is_in(letters: Array, characters: str) -> Array:
    return ops.take(np.array([letter in characters for letter in ALPHABET]), letters)
