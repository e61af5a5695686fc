"""From words to rows of a vector table."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.text.normal import fold_digits, strip_accents

UNKNOWN = 0
_BLOCK = 1 << 16


class Vocabulary:
    """`text` has a word on each line. Row 0 is for unknown words, and the first line has row 1.

    A table that is not `cased` is searched in lower case. With `folds_digits`, each run of digits becomes 0
    before the search, and not only when the word itself is missing. Words are found by their sorted 64-bit
    hashes, which take a tenth of a dict's memory.
    """

    def __init__(self, text: str, cased: bool, folds_digits: bool = False) -> None:
        self.text, self.cased, self.folds_digits = text, cased, folds_digits

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process hashes strings differently, so the index must not travel.
        return Vocabulary, (self.text, self.cased, self.folds_digits)

    def with_words(self, words: Iterable[str]) -> "Vocabulary":
        return Vocabulary("\n".join(words), self.cased, self.folds_digits)

    def words(self) -> Iterator[str]:
        start = 0
        while start < len(self.text):
            end = self.text.find("\n", start + _BLOCK) % (len(self.text) + 1)
            yield from self.text[start:end].split("\n")
            start = end + 1

    def keys(self, words: Iterable[str]) -> Iterator[str]:
        keys = iter(words) if self.cased else map(str.lower, words)
        return map(fold_digits, keys) if self.folds_digits else keys

    def rows(self, words: Sequence[str]) -> list[int]:
        """For words already normalised."""
        keys = list(self.keys(words))
        rows = self._find(keys)
        others = [
            (at, form)
            for at, key in enumerate(keys)
            if not rows[at]
            for form in spellings(key, cased=self.cased)
            if form != key
        ]
        if others:
            for (at, _), row in zip(others, self._find([form for _, form in others]), strict=True):
                rows[at] = rows[at] or row
        return rows

    def _find(self, keys: list[str]) -> list[int]:
        hashes, rows = self._index
        wanted = np.fromiter(map(hash, keys), np.int64, len(keys))
        slots = hashes.searchsorted(wanted)
        found: list[int] = (rows[slots] * (hashes[slots] == wanted)).tolist()
        return found

    @cached_property
    def _index(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Row 0 gets the largest hash there is, so that every search ends on some entry."""
        hashes = np.r_[np.iinfo(np.int64).max, np.fromiter(map(hash, self.words()), np.int64)]
        order = hashes.argsort()
        return hashes[order], order.astype(np.int32)


def spellings(key: str, *, cased: bool) -> Iterator[str]:
    """What to try, in order, for a word that a table lacks."""
    for form in (key, strip_accents(key)):
        yield form
        if cased:
            yield from (form.title(), form.lower(), form.upper())
    yield fold_digits(key)
