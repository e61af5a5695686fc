"""From words to rows of a vector table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays import ops
from kerasner.arrays.hashing import HashTable, keys_of
from kerasner.arrays.ops import Array
from kerasner.text.words import Words

UNKNOWN = 0
TIERS = 16
FIRST_TIER = 2000
"""Words. With each further tier there are 1.5 times as many in all."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words, known only by their hashes. Row 0 is for unknown words, and the word with `keys[i]` has row `i + 1`.

    A word's tier says roughly how rare it is: each holds more words than the one before. A table that is not `cased` is
    searched in lower case. With `folds_digits`, each run of digits becomes 0 before the search, and not only when the
    word itself is missing. `name` is what a model file stores it under.
    """

    keys: NDArray[np.int64]
    tiers: NDArray[np.uint8]
    cased: bool
    folds_digits: bool = False
    name: str = ""

    @classmethod
    def of_words(cls, words: Sequence[str], *, cased: bool, folds_digits: bool = False) -> "Vocabulary":
        """Take words as a vector file lists them, the commonest first."""
        # The front end gives İ a single character in lower case, where Python gives it two.
        keys = keys_of([word.replace("i\u0307", "i") for word in words])
        return cls(keys, tiers_of_ranks(np.arange(len(words))), cased, folds_digits)

    def __len__(self) -> int:
        return len(self.keys)

    def select(self, numbers: NDArray[np.intp]) -> "Vocabulary":
        """Keep these words, counted from 0, in this order."""
        return replace(self, keys=self.keys[numbers], tiers=self.tiers[numbers])

    def sorting(self) -> NDArray[np.intp]:
        """Give the words in the order of their keys, each once. That order tells nothing of any text."""
        return np.unique(self.keys, return_index=True)[1]

    def form(self, words: Words) -> Words:
        """Give the spelling that is searched for first."""
        words = words if self.cased else words.lower()
        return words.digits_folded() if self.folds_digits else words

    def find(self, words: Words, *, exactly: bool = False) -> Array:
        """Give the rows of normalised words.

        A missing word is tried in other letter cases, without accents and with its digits folded, unless `exactly`.
        """
        form = self.form(words)
        rows = self._look_up(form)

        def with_others() -> list[Array]:
            if ops.on_shortcut(rows):
                return [ops.where(rows == UNKNOWN, self._first_found(self._others(form)), rows)]
            missing = ops.nonzero(rows == UNKNOWN)
            both = Words.joined([own := form.select(missing), own.without_accents()])
            found = self._first_found([both, *self._others(both)]).reshape(2, -1)
            return [ops.put(rows, missing, ops.where(found[0] == UNKNOWN, found[1], found[0]))]

        return rows if exactly else ops.when(rows == UNKNOWN, with_others, [rows])[0]

    def _others(self, words: Words) -> list[Words]:
        return [*(words.recased() if self.cased else ()), words.digits_folded()]

    def _first_found(self, spellings: list[Words]) -> Array:
        """Each word's row in the first of its spellings that has one."""
        found = self._look_up(Words.joined(spellings))
        if len(spellings) == 1:
            return found
        found = found.reshape(len(spellings), -1)
        return ops.take_along(found, (found > UNKNOWN).argmax(0)[None], 0).reshape(-1)

    def _look_up(self, words: Words) -> Array:
        table, rows = self._index
        places = table.positions(words.keys())
        return places if rows is None else ops.take(rows, places)

    @cached_property
    def _index(self) -> tuple[HashTable, NDArray[Any] | None]:
        """The table, and the row for each of its positions unless those are the same."""
        order = self.sorting()
        rows = None if np.array_equal(order, np.arange(len(self))) else np.r_[UNKNOWN, order + 1]
        return HashTable(self.keys[order], self.tiers[order], self.name, TIERS), rows


def tiers_of_ranks(ranks: NDArray[Any]) -> NDArray[np.uint8]:
    """Give the tiers of words with these ranks."""
    return np.asarray(np.searchsorted(FIRST_TIER * 1.5 ** np.arange(TIERS - 1), ranks, "right"), np.uint8)
