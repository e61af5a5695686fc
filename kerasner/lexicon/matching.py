"""Lexicon matching after Chiu and Nichols, for whole batches at once.

A lexicon is a sorted table of 64-bit hashes of n-grams. It holds every n-gram that matches, and every
beginning of one, so a search that starts at each token can stop as soon as it leaves the table.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kerasner.text.normal import fold_digits, normalise

Matching = Literal["exact", "partial", "collobert"]
Encoding = Literal["bioes", "yn"]
Hashes = NDArray[np.uint64]

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
# The ways an n-gram can match a category; of several, the highest counts.
_NONE, _SUFFIX, _PREFIX, _EXACT = range(4)
_PERSONS = ("per", "person", "persons", "people")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """`ways[rows[i], c]` is how the n-gram with hash `keys[i]` matches category `c`."""

    categories: tuple[str, ...]
    encoding: Encoding
    folds_digits: bool
    keys: Hashes
    rows: NDArray[np.uint32]
    ways: NDArray[np.uint8]

    def match(
        self, words: Sequence[str], index: NDArray[np.intp], lengths: NDArray[np.intp]
    ) -> NDArray[np.uint8]:
        """Codes (tokens, categories) for the tokens `words[index]`, which are sentences of `lengths`."""
        codes = np.zeros((len(self.categories), len(index)), np.uint8)
        found = self._search(_hashes(words, self.folds_digits)[index], np.repeat(lengths.cumsum(), lengths))
        flat = codes.reshape(-1)
        for exact in (True, False):
            for size, starts, ways in reversed(found):
                # Each category has its own stretch of `flat`, so all are settled together.
                category, which = np.nonzero(
                    (ways == _EXACT if exact else (ways != _EXACT) & (ways != _NONE)).T
                )
                if len(which):
                    _claim(flat, category * len(index) + starts[which], size, ways[which, category])
        return codes.T if self.encoding == "bioes" else np.minimum(codes.T, 1)

    def _search(
        self, tokens: Hashes, limits: NDArray[np.intp]
    ) -> list[tuple[int, NDArray[np.intp], NDArray[np.uint8]]]:
        found: list[tuple[int, NDArray[np.intp], NDArray[np.uint8]]] = []
        starts, grams = np.arange(len(tokens)), tokens
        while len(starts):
            size = len(found) + 1
            # Sorted queries walk a large table with far fewer cache misses.
            order = grams.argsort()
            slots = np.empty(len(grams), np.intp)
            slots[order] = np.minimum(self.keys.searchsorted(grams[order]), len(self.keys) - 1)
            present = self.keys[slots] == grams
            starts, grams = starts[present], grams[present]
            found.append((size, starts, self.ways[self.rows[slots[present]]]))
            room = starts + size < limits[starts]
            starts = starts[room]
            grams = grams[room] * _MULTIPLIER + tokens[starts + size]
        return found


def _claim(codes: NDArray[np.uint8], starts: NDArray[np.intp], size: int, ways: NDArray[np.uint8]) -> None:
    """Write the matches of one size that overlap neither a better match nor an earlier one."""
    free = ~codes[starts[:, None] + np.arange(size)].any(axis=1)
    starts, ways = starts[free], ways[free]
    keep = np.ones(len(starts), bool)
    reach = 0
    for at in (np.flatnonzero(np.diff(starts) < size) + 1).tolist():
        if keep[at - 1]:
            reach = starts[at - 1] + size
        keep[at] = starts[at] >= reach
    starts, ways = starts[keep], ways[keep]
    codes[starts[:, None] + np.arange(size)] = INSIDE
    codes[starts[ways != _SUFFIX]] = BEGIN
    codes[starts[ways != _PREFIX] + size - 1] = END
    if size == 1:
        codes[starts[ways == _EXACT]] = SINGLE


def compile_lexicon(
    entries: Mapping[str, Iterable[Sequence[str]]],
    *,
    matching: Matching = "exact",
    encoding: Encoding = "bioes",
    folds_digits: bool = False,
) -> Lexicon:
    """From each category's names, as tokens."""
    tables = [_category_table(name, names, matching, folds_digits) for name, names in entries.items()]
    keys = np.sort(np.concatenate([own for own, _ in tables]))
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    rows, ways = np.zeros(len(keys), np.int64), np.zeros((1, 0), np.uint8)
    for own, own_ways in tables:
        rows *= 4
        rows[keys.searchsorted(own)] += own_ways
        used = np.bincount(rows) > 0
        rows, kinds = (used.cumsum() - 1)[rows], np.flatnonzero(used)
        ways = np.column_stack([ways[kinds // 4], kinds % 4]).astype(np.uint8)
    encoding = "yn" if matching == "collobert" else encoding
    return Lexicon(tuple(entries), encoding, folds_digits, keys, rows.astype(np.uint32), ways)


def _category_table(
    category: str, names: Iterable[Sequence[str]], matching: Matching, folds_digits: bool
) -> tuple[Hashes, NDArray[np.uint8]]:
    numbers: dict[str, int] = {}
    by_size: dict[int, list[int]] = defaultdict(list)
    for name in names:
        by_size[len(name)].extend(numbers.setdefault(token, len(numbers)) for token in name)
    hashes = _hashes(list(numbers), folds_digits)
    shortest = 1 if category.casefold() in _PERSONS else 2
    parts = [
        part
        for size, tokens in by_size.items()
        if size
        for part in _grams(hashes[tokens].reshape(-1, size), matching, max(shortest, (size + 1) // 2))
    ]
    keys = np.concatenate([np.zeros(0, np.uint64), *(grams for grams, _ in parts)])
    ways = np.repeat(np.array([way for _, way in parts], np.uint8), [len(grams) for grams, _ in parts])
    order = np.lexsort((ways, keys))
    keys, ways = keys[order], ways[order]
    best = np.ones(len(keys), bool)
    best[:-1] = keys[1:] != keys[:-1]
    return keys[best], ways[best]


def _grams(names: Hashes, matching: Matching, shortest: int) -> Iterator[tuple[Hashes, int]]:
    """The table's n-grams for names of one size, with how each matches."""
    size = names.shape[1]
    for first in range(max(size - shortest, 0) + 1 if matching == "partial" else 1):
        grams = np.zeros(len(names), np.uint64)
        for last in range(first, size):
            grams = grams * _MULTIPLIER + names[:, last]
            if last == size - 1:
                yield grams, _SUFFIX if first else _EXACT
            elif matching == "collobert":
                yield grams, _EXACT
            else:
                yield (
                    grams,
                    _PREFIX if matching == "partial" and not first and last >= shortest - 1 else _NONE,
                )


def _hashes(words: Sequence[str], folds_digits: bool) -> Hashes:
    keys = (normalise(word).lower() for word in words)
    digests = (
        blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest()
        for key in (map(fold_digits, keys) if folds_digits else keys)
    )
    return np.frombuffer(b"".join(digests), "<u8")
