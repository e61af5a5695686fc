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
"""The number of words in tier 0, the most frequent ones."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words of a vector table, which are stored only as hashes.

    Row 0 of the table is for unknown words, and the word with `keys[i]` has row `i + 1`.

    Attributes:
        keys: The hash of each word, as (words,).
        tiers: Each word's frequency tier, as (words,); see `tiers_of_ranks`. A model file sorts its words by hash,
            so the tiers are all that it keeps of their frequencies.
        cased: Whether the table tells letter cases apart. If not, words are looked up in lower case.
        folds_digits: Whether each run of digits becomes "0" before every lookup. If not, that spelling is tried
            only for a word that is missing.
        name: The name under which a model file stores this vocabulary.
    """

    keys: NDArray[np.int64]
    tiers: NDArray[np.uint8]
    cased: bool
    folds_digits: bool = False
    name: str = ""

    @classmethod
    def of_words(cls, words: Sequence[str], *, cased: bool, folds_digits: bool = False) -> "Vocabulary":
        """Build the vocabulary of a vector file.

        Args:
            words: The file's words, the most frequent first.
            cased: Whether the file tells letter cases apart.
            folds_digits: Whether to replace each run of digits with "0" before every lookup.

        Returns:
            A vocabulary in which `words[i]` has row `i + 1`.
        """
        # The front end gives İ a single character in lower case, where Python gives it two.
        keys = keys_of([word.replace("i\u0307", "i") for word in words])
        return cls(keys, tiers_of_ranks(np.arange(len(words))), cased, folds_digits)

    def __len__(self) -> int:
        return len(self.keys)

    def select(self, numbers: NDArray[np.intp]) -> "Vocabulary":
        """Keep some of the words.

        Args:
            numbers: The indices into `keys` of the words to keep, in their new order.

        Returns:
            A vocabulary of those words.
        """
        return replace(self, keys=self.keys[numbers], tiers=self.tiers[numbers])

    def key_order(self) -> NDArray[np.intp]:
        """Give the order in which a model file stores the words, which reveals nothing about the training text.

        Returns:
            The indices that sort `keys`, with a repeated key listed only once.
        """
        return np.unique(self.keys, return_index=True)[1]

    def form(self, words: Words) -> Words:
        """Give the spelling under which words are looked up first. This is array code.

        Args:
            words: Normalised words.

        Returns:
            The words, in lower case unless the table is `cased`, and with digits folded if it `folds_digits`.
        """
        words = words if self.cased else words.lower()
        return words.digits_folded() if self.folds_digits else words

    def find(self, words: Words, *, exactly: bool = False) -> Array:
        """Look words up in the table. This is array code.

        A word that is missing in the spelling of `form` takes the first of these fallbacks that is present: in title
        case, in lower case, in capitals (these three only in a cased table), and with each run of digits as "0".
        After that, all of those spellings are tried without accents.

        Args:
            words: Normalised words.
            exactly: Whether to skip the fallbacks.

        Returns:
            Each word's row, or `UNKNOWN`, as (words,).
        """
        form = self.form(words)
        rows = self._look_up(form)

        def with_fallbacks() -> list[Array]:
            if ops.on_shortcut(rows):
                return [ops.where(rows == UNKNOWN, self._first_found(self._fallback_spellings(form)), rows)]
            missing = ops.nonzero(rows == UNKNOWN)
            both = Words.joined([own := form.select(missing), own.without_accents()])
            found = self._first_found([both, *self._fallback_spellings(both)]).reshape(2, -1)
            return [ops.put(rows, missing, ops.where(found[0] == UNKNOWN, found[1], found[0]))]

        return rows if exactly else ops.when(rows == UNKNOWN, with_fallbacks, [rows])[0]

    def _fallback_spellings(self, words: Words) -> list[Words]:
        return [*(words.recased() if self.cased else ()), words.digits_folded()]

    def _first_found(self, spellings: list[Words]) -> Array:
        """Give each word's row under the first of its spellings that is in the table."""
        found = self._look_up(Words.joined(spellings))
        if len(spellings) == 1:
            return found
        found = found.reshape(len(spellings), -1)
        return ops.take_along(found, (found > UNKNOWN).argmax(0)[None], 0).reshape(-1)

    def _look_up(self, words: Words) -> Array:
        table, rows = self._index
        positions = table.positions(words.keys())
        return positions if rows is None else ops.take(rows, positions)

    @cached_property
    def _index(self) -> tuple[HashTable, NDArray[Any] | None]:
        """The hash table, and the row for each of its positions, or None if positions and rows are the same."""
        order = self.key_order()
        rows = None if np.array_equal(order, np.arange(len(self))) else np.r_[UNKNOWN, order + 1]
        return HashTable(self.keys[order], self.tiers[order], self.name, TIERS), rows


def tiers_of_ranks(ranks: NDArray[Any]) -> NDArray[np.uint8]:
    """Group frequency ranks into tiers that grow geometrically.

    Tier 0 holds the 2,000 most frequent words, and tiers 0 to t together hold 2,000 · 1.5ᵗ words.

    Args:
        ranks: Frequency ranks, with 0 for the most frequent word, as (words,).

    Returns:
        The tiers, from 0 to `TIERS - 1`, as (words,).
    """
    return np.asarray(np.searchsorted(FIRST_TIER * 1.5 ** np.arange(TIERS - 1), ranks, "right"), np.uint8)
