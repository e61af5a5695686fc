"""Lexicon matching after Chiu and Nichols, as array code.

A lexicon is a table of hashes of n-grams. It holds every n-gram that matches, and every beginning of one, so a search
that starts at each token can stop as soon as it leaves the table.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays import ops
from kerasner.arrays.hashing import HashTable, as_keys
from kerasner.arrays.ops import Array, Computed
from kerasner.arrays.segments import bounds_of, spread, totals
from kerasner.lexicon.blake2b import blake2b
from kerasner.text.flat import Text
from kerasner.text.words import Words

Matching = Literal["exact", "partial", "collobert"]
Encoding = Literal["bioes", "yn"]

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
# The ways an n-gram can match a category; of several, the highest counts.
NONE, SUFFIX, PREFIX, EXACT = range(4)
MULTIPLIER = 0x9E3779B97F4A7C15 - 2**64


def matched_form(words: Words, folds_digits: bool) -> Words:
    """Give normalised words as a lexicon compares them."""
    return words.lower().digits_folded() if folds_digits else words.lower()


@dataclass(frozen=True, eq=False)
class Lexicon:
    """`ways[rows[i], c]` is how the n-gram with `keys[i]` matches category `c`. The keys are sorted.

    `blake2b` says that tokens were hashed as in format 1. `name` is what a model file stores it under.
    """

    categories: tuple[str, ...]
    encoding: Encoding
    folds_digits: bool
    keys: NDArray[np.int64]
    rows: NDArray[Any]
    ways: NDArray[np.uint8]
    blake2b: bool = False
    name: str = ""

    def codes(self, text: Text) -> NDArray[np.uint8]:
        """Give what `match` gives, for sentences that Python holds."""
        if not len(text.tokens):
            return np.zeros((0, len(self.categories)), np.uint8)
        return np.asarray(
            self.match(Words.of(text.words).normalised(), text.tokens, bounds_of(text.lengths)), np.uint8
        )

    def match(self, words: Words, tokens: Array, sentences: Array) -> Array:
        """Give codes (tokens, categories) for `tokens`, which point at normalised `words`. `sentences` are bounds."""
        form, count, width = matched_form(words, self.folds_digits), ops.length(tokens), len(self.categories)
        hashes = ops.take(blake2b(form) if self.blake2b else form.keys(), tokens)
        starts, sizes, rows = self._search(hashes, ops.take(sentences[1:], spread(sentences)[0]))
        ways = ops.take(Computed.as_stored(self.name, ways=self.ways), rows).reshape(-1).astype(np.int64)
        found = ops.nonzero(ways != NONE)
        # Each category has its own stretch of the codes, so all are settled together.
        starts = ops.take(starts, found // width) + found % width * count
        state = [
            ops.full([width * count], OUTSIDE),
            starts,
            ops.take(sizes, found // width),
            ops.take(ways, found),
        ]
        codes = ops.repeat(_claim, state)[0].reshape(width, count).transpose(1, 0)
        return codes if self.encoding == "bioes" else ops.minimum(codes, 1)

    def _search(self, hashes: Array, limits: Array) -> list[Array]:
        """The start, size and row of every n-gram that is in the table."""

        def longer(starts: Array, grams: Array, size: Array) -> list[Array]:
            rows = self._table.values(as_keys(grams)) - 1
            starts, grams, rows = (ops.keep(values, rows >= 0) for values in (starts, grams, rows))
            found = starts, 0 * starts + size, rows
            room = ops.nonzero(starts + size < ops.take(limits, starts))
            starts = ops.take(starts, room)
            grams = ops.take(grams, room) * MULTIPLIER + ops.take(hashes, starts + size)
            return [ops.length(room) > 0, starts, grams, size + 1, *found]

        first = [ops.arange(ops.length(hashes)), hashes, np.int64(1)]
        return list(ops.collect(longer, first, [np.zeros(0, np.int64)] * 3))

    @cached_property
    def _table(self) -> HashTable:
        return HashTable(self.keys, self.rows.astype(np.int64) + 1, self.name, len(self.ways) + 1)


def _claim(codes: Array, starts: Array, sizes: Array, ways: Array) -> list[Array]:
    """Write the matches that overlap no better one, and drop those that overlap these. Say whether any are left."""
    bounds = bounds_of(sizes)
    owners, places = spread(bounds)
    tokens, way = ops.take(starts, owners) + places, ops.take(ways, owners)
    # Exact comes before partial, then longer, then earlier.
    merit = ops.take((ways == EXACT).astype(np.int64) * 2**60 + sizes * 2**40 - starts, owners)
    is_beaten = ops.take(ops.put(0 * codes, tokens, merit, "max"), tokens) > merit
    wins = ops.take((totals(is_beaten, bounds) == 0).astype(np.int64), owners)
    begins, ends = (places == 0) & (way != SUFFIX), (places + 1 == ops.take(sizes, owners)) & (way != PREFIX)
    own = ops.where(ends, ops.where(begins, SINGLE, END), ops.where(begins, BEGIN, INSIDE))
    codes = ops.put(codes, tokens, own * wins, "max")
    left = ops.nonzero(totals(ops.take(codes, tokens), bounds) == 0)
    return [ops.length(left) > 0, codes, *(ops.take(values, left) for values in (starts, sizes, ways))]
