"""Words as arrays of characters, and the spellings under which they are looked up."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import HashTable, as_keys, code_points, hash_between, running_hashes
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, bounds_of, spread
from kerasner.text.unicode import DIGIT, LOWER, MARK, for_each, look_up, table

_CODES = 2**21
_SIGMA, _FINAL_SIGMA = map(ord, "Σς")
# Korean syllables compose by arithmetic: 19 leading consonants, 21 vowels and 27 final consonants.
_SYLLABLES, _LEADS, _VOWELS, _FINALS = 0xAC00, 0x1100, 0x1161, 0x11A7


class Words(NamedTuple):
    """Words as stretches of one array of code points. Every method but `of` and `strings` is array code.

    Attributes:
        codes: (characters,) Code points. They may include characters that belong to no word.
        starts: (words,) Each word's first character.
        ends: (words,) The character after its last.
    """

    codes: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, words: Sequence[str]) -> "Words":
        """Take `words` that are Python strings."""
        bounds = bounds_of(np.fromiter(map(len, words), np.int64, len(words)))
        return cls(code_points("".join(words)), bounds[:-1], bounds[1:])

    @classmethod
    def joined(cls, lists: Sequence["Words"]) -> "Words":
        """Give several `lists` of words as one, in order."""
        offsets = accumulate(ops.length(words.codes) for words in lists[:-1])
        moved = (cls(w.codes, w.starts + at, w.ends + at) for w, at in zip(lists[1:], offsets, strict=True))
        return cls(*(ops.concat([*parts]) for parts in zip(lists[0], *moved, strict=True)))

    def select(self, numbers: Array) -> "Words":
        """Give the words with these `numbers` (count,), laid end to end with no other characters."""
        starts = ops.take(self.starts, numbers)
        bounds = bounds_of(ops.take(self.ends, numbers) - starts)
        owners, places = spread(bounds)
        return Words(ops.take(self.codes, ops.take(starts, owners) + places), bounds[:-1], bounds[1:])

    def strings(self) -> list[str]:
        """Give the words back to Python."""
        text = self.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    @property
    def sizes(self) -> Array:
        """Each word's number of characters."""
        return self.ends - self.starts

    @property
    def is_inner(self) -> Array:
        """Whether each character starts no word."""
        return ops.put(ops.full([ops.length(self.codes) + 1], True), self.starts, False)[:-1]

    def keys(self) -> Array:
        """Give each word's key for a `HashTable`."""
        return hash_between(running_hashes(self.codes), self.starts, self.ends)

    def normalised(self) -> "Words":
        """Give one spelling for typographic variants: straight quotes, plain dashes, and Unicode's NFKC."""

        def plain() -> Words:
            counts = look_up("part_count", self.codes)
            owners, places = spread(bounds_of(counts))
            parts = ops.take(table("parts"), ops.take(look_up("first_part", self.codes), owners) + places)
            words = self._with(parts + ops.take(ops.where(counts == 1, self.codes, 0), owners), counts)
            return Words(*ops.when(_may_compose(words.codes), lambda: ops.repeat(_compose, [*words]), words))

        return Words(*ops.rarely(self.codes > 127, plain, self))

    def lower(self) -> "Words":
        """Give the words in lower case."""
        lower = self._moved("to_lower")

        def with_final_sigmas() -> list[Array]:
            is_last = self.is_inner & before(self._is_cased) & ~after(self.is_inner & self._is_cased)
            return [ops.where((self.codes == _SIGMA) & is_last, _FINAL_SIGMA, lower.codes)]

        return self._replace(codes=ops.rarely(self.codes == _SIGMA, with_final_sigmas, [lower.codes])[0])

    def recased(self) -> list["Words"]:
        """Give the words with a capital at the start of each run of letters, in lower case, and in capitals."""
        lower, upper = self.lower(), self._moved("to_upper")
        follows = self.is_inner & before(self._is_cased)
        return [self._replace(codes=ops.where(follows, lower.codes, upper.codes)), lower, upper]

    def without_accents(self) -> "Words":
        """Give the words without accents."""
        return self._moved("to_bare").keeping(look_up("is_accent", self.codes) == 0)

    def digits_folded(self) -> "Words":
        """Give the words with each run of digits as one 0."""
        digit = for_each(lambda codes: look_up("kind", codes) == DIGIT, self.codes)
        zeroed = self._replace(codes=ops.where(digit, ord("0"), self.codes))
        return zeroed.keeping(~(digit & before(digit) & self.is_inner))

    def keeping(self, flags: Array) -> "Words":
        """Give the words with only those characters whose `flags` (characters,) are true."""
        return self._with(ops.keep(self.codes, flags), flags)

    @property
    def _is_cased(self) -> Array:
        return for_each(lambda codes: look_up("kind", codes) >= LOWER, self.codes)

    def _moved(self, column: str) -> "Words":
        return self._replace(codes=for_each(lambda codes: codes + look_up(column, codes), self.codes))

    def _with(self, codes: Array, counts: Array) -> "Words":
        """The same words in other `codes`, of which each present character has become `counts`."""
        bounds = bounds_of(counts)
        return Words(codes, ops.take(bounds, self.starts), ops.take(bounds, self.ends))


def _may_compose(codes: Array) -> Array:
    return (look_up("kind", codes) == MARK) | ((codes >= _VOWELS) & (codes < _FINALS + 28))


def _compose(codes: Array, starts: Array, ends: Array) -> list[Array]:
    """Join each pair of characters that has a composed form. Say whether to look again."""
    words, first = Words(codes, starts, ends), before(codes)
    composed = _pairs().values(as_keys(first * _CODES + codes))
    lead, vowel, final, syllable = first - _LEADS, codes - _VOWELS, codes - _FINALS, first - _SYLLABLES
    opens = (lead >= 0) & (lead < 19) & (vowel >= 0) & (vowel < 21)
    closes = (syllable >= 0) & (syllable < 19 * 21 * 28) & (syllable % 28 == 0) & (final > 0) & (final < 28)
    composed = ops.where(
        opens, _SYLLABLES + (lead * 21 + vowel) * 28, ops.where(closes, first + final, composed)
    )
    joins = (composed > 0) & words.is_inner
    joins = joins & ~before(joins)
    joined = words._replace(codes=ops.where(after(joins), after(composed), codes)).keeping(~joins)
    return [ops.length(joined.codes) < ops.length(codes), *joined]


@cache
def _pairs() -> HashTable:
    first, second, composed = table("pairs").T
    keys = as_keys(first * _CODES + second)
    return HashTable(np.sort(keys), composed[keys.argsort()])
