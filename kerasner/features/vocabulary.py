"""From words to rows of a vector table."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from kerasner.text.normal import fold_digits, strip_accents

UNKNOWN = 0


class Vocabulary:
    """Row 0 is for unknown words; `words[i]` has row i + 1.

    A table that is not `cased` is searched in lower case. With `folds_digits`, each run of digits becomes 0
    before the search, and not only when the word itself is missing.
    """

    def __init__(self, words: list[str], *, cased: bool, folds_digits: bool = False) -> None:
        self.words, self.cased, self.folds_digits = words, cased, folds_digits

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(1, len(self.words) + 1), strict=True))

    def rows(self, words: Sequence[str]) -> list[int]:
        """For words already normalised."""
        find = self._rows.get
        return [find(key) or self._nearest(key) for key in self.keys(words)]

    def keys(self, words: Iterable[str]) -> Iterator[str]:
        keys = iter(words) if self.cased else map(str.lower, words)
        return map(fold_digits, keys) if self.folds_digits else keys

    def _nearest(self, key: str) -> int:
        return next(filter(None, map(self._rows.get, spellings(key, cased=self.cased))), UNKNOWN)


def spellings(key: str, *, cased: bool) -> Iterator[str]:
    """What to try, in order, for a word that a table lacks."""
    for form in (key, strip_accents(key)):
        yield form
        if cased:
            yield from (form.title(), form.lower(), form.upper())
    yield fold_digits(key)
