"""Lexicon matching after Chiu and Nichols (2016), as array code that runs both in training and in the model file.

Matching has two steps:

1. **Search.** A lexicon is a hash table of n-grams, with hash(t₁ … tₙ) = hash(t₁ … tₙ₋₁) · MULTIPLIER + hash(tₙ)
   modulo 2⁶⁴. The table holds every n-gram that matches and every prefix of one, so it works as a trie. A search
   starts at every token at once, and each grows by one token per step until it leaves the table or its sentence.
2. **Resolving overlaps.** Within a category, an exact match is preferred to a partial one, then a longer match,
   and then an earlier one. The paper takes matches one by one in that order. Here each round accepts every match
   that outranks all those that it overlaps, and discards the matches that overlap an accepted one. That gives the
   same result in a few vectorised rounds.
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
# The kinds of match between an n-gram and a category. If an n-gram has several, the highest counts.
NONE, SUFFIX, PREFIX, EXACT = range(4)
MULTIPLIER = 0x9E3779B97F4A7C15 - 2**64


def matched_form(words: Words, folds_digits: bool) -> Words:
    """Give the spelling in which a lexicon compares words. This is array code.

    Args:
        words: Normalised words.
        folds_digits: Whether each run of digits becomes "0".

    Returns:
        The words in lower case, with their digits folded if asked.
    """
    return words.lower().digits_folded() if folds_digits else words.lower()


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A compiled lexicon, which `compile_lexicon` builds from lists of names.

    Attributes:
        categories: The names of the categories.
        encoding: "bioes" marks a token's position in the matched name, and "yn" only whether it matched.
        folds_digits: Whether each run of digits is compared as "0".
        keys: The sorted hashes of the n-grams, as (n-grams,).
        rows: Each n-gram's row in `match_kinds`, as (n-grams,).
        match_kinds: The distinct combinations of `NONE`, `SUFFIX`, `PREFIX` and `EXACT`, as (combinations,
            categories). The n-gram with `keys[i]` matches category `c` with the kind `match_kinds[rows[i], c]`.
            A model file stores this array under the name "ways".
        blake2b: Whether tokens are hashed with BLAKE2b, as they are in model files of format 1.
        name: The name under which a model file stores this lexicon.
    """

    categories: tuple[str, ...]
    encoding: Encoding
    folds_digits: bool
    keys: NDArray[np.int64]
    rows: NDArray[Any]
    match_kinds: NDArray[np.uint8]
    blake2b: bool = False
    name: str = ""

    def codes(self, text: Text) -> NDArray[np.uint8]:
        """Match the lexicon against tokenised sentences, on NumPy.

        Args:
            text: The sentences.

        Returns:
            The codes that `match` describes, as (tokens, categories).
        """
        if not len(text.tokens):
            return np.zeros((0, len(self.categories)), np.uint8)
        return np.asarray(
            self.match(Words.of(text.words).normalised(), text.tokens, bounds_of(text.lengths)), np.uint8
        )

    def match(self, words: Words, tokens: Array, sentences: Array) -> Array:
        """Match the lexicon against sentences. This is array code.

        Args:
            words: The normalised words that occur in the sentences.
            tokens: Each token's index into `words`, as (tokens,).
            sentences: The index of each sentence's first token and then the number of tokens, as (sentences + 1,).

        Returns:
            A code for each token in each category, as (tokens, categories). With the "bioes" encoding it is `OUTSIDE`,
            `BEGIN`, `INSIDE`, `END` or `SINGLE`, by the token's position in the lexicon's name, so a matched suffix
            has no `BEGIN` and a matched prefix has no `END`. With "yn" it is 1 for a matched token and otherwise 0.
        """
        form, count, width = matched_form(words, self.folds_digits), ops.length(tokens), len(self.categories)
        hashes = ops.take(blake2b(form) if self.blake2b else form.keys(), tokens)
        starts, sizes, rows = self._search(hashes, ops.take(sentences[1:], spread(sentences)[0]))
        combinations = Computed.as_stored(self.name, ways=self.match_kinds)
        kinds = ops.take(combinations, rows).reshape(-1).astype(np.int64)
        found = ops.nonzero(kinds != NONE)
        # The categories are laid end to end, so that the overlaps in all of them are resolved together.
        starts = ops.take(starts, found // width) + found % width * count
        state = [
            ops.full([width * count], OUTSIDE),
            starts,
            ops.take(sizes, found // width),
            ops.take(kinds, found),
        ]
        codes = ops.repeat(_resolve_overlaps, state)[0].reshape(width, count).transpose(1, 0)
        return codes if self.encoding == "bioes" else ops.minimum(codes, 1)

    def _search(self, hashes: Array, limits: Array) -> list[Array]:
        """Find every n-gram of the text that is in the table.

        Args:
            hashes: Each token's hash, as (tokens,).
            limits: For each token, the index just past the end of its sentence, as (tokens,).

        Returns:
            The first token, the length and the row in `match_kinds` of each n-gram found, each as (found,).
        """

        def extend(starts: Array, grams: Array, size: Array) -> list[Array]:
            rows = self._table.values(as_keys(grams)) - 1
            starts, grams, rows = (ops.keep(values, rows >= 0) for values in (starts, grams, rows))
            found = starts, 0 * starts + size, rows
            extensible = ops.nonzero(starts + size < ops.take(limits, starts))
            starts = ops.take(starts, extensible)
            grams = ops.take(grams, extensible) * MULTIPLIER + ops.take(hashes, starts + size)
            return [ops.length(extensible) > 0, starts, grams, size + 1, *found]

        first = [ops.arange(ops.length(hashes)), hashes, np.int64(1)]
        return list(ops.collect(extend, first, [np.zeros(0, np.int64)] * 3))

    @cached_property
    def _table(self) -> HashTable:
        return HashTable(self.keys, self.rows.astype(np.int64) + 1, self.name, len(self.match_kinds) + 1)


def _resolve_overlaps(codes: Array, starts: Array, sizes: Array, kinds: Array) -> list[Array]:
    """Run one round of resolving overlaps: accept each match that has the highest priority on all of its tokens.

    Args:
        codes: The codes so far, with the categories laid end to end, as (categories * tokens,).
        starts: Each undecided match's first position in `codes`, as (matches,).
        sizes: Its number of tokens, as (matches,).
        kinds: Its match kind, as (matches,).

    Returns:
        Whether any match is still undecided, and then the four arguments for the next round.
    """
    bounds = bounds_of(sizes)
    match_of, positions = spread(bounds)
    tokens, kind = ops.take(starts, match_of) + positions, ops.take(kinds, match_of)
    # Exact comes before partial, then longer, then earlier.
    priority = ops.take((kinds == EXACT).astype(np.int64) * 2**60 + sizes * 2**40 - starts, match_of)
    is_beaten = ops.take(ops.put(0 * codes, tokens, priority, "max"), tokens) > priority
    wins = ops.take((totals(is_beaten, bounds) == 0).astype(np.int64), match_of)
    begins, ends = (
        (positions == 0) & (kind != SUFFIX),
        (positions + 1 == ops.take(sizes, match_of)) & (kind != PREFIX),
    )
    new_codes = ops.where(ends, ops.where(begins, SINGLE, END), ops.where(begins, BEGIN, INSIDE))
    codes = ops.put(codes, tokens, new_codes * wins, "max")
    undecided = ops.nonzero(totals(ops.take(codes, tokens), bounds) == 0)
    return [
        ops.length(undecided) > 0,
        codes,
        *(ops.take(values, undecided) for values in (starts, sizes, kinds)),
    ]
