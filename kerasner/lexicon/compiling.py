"""Compiling lists of names into the table of n-gram hashes that a `Lexicon` searches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays.hashing import as_keys
from kerasner.lexicon.matching import (
    EXACT,
    MULTIPLIER,
    NONE,
    PREFIX,
    SUFFIX,
    Encoding,
    Lexicon,
    Matching,
    matched_form,
)
from kerasner.text.words import Words

Hashes = NDArray[np.int64]

_PERSONS = ("per", "person", "persons", "people")
_BLOCK = 20_000


def compile_lexicon(
    entries: Mapping[str, Iterable[Sequence[str]]],
    *,
    matching: Matching = "exact",
    encoding: Encoding = "bioes",
    folds_digits: bool = False,
) -> Lexicon:
    """Build a lexicon from each category's names.

    Each category first gets its own table from n-gram hashes to match kinds. The tables are then merged. Few
    combinations of match kinds over the categories occur, so each n-gram stores only the index of its combination.
    Those indices are built one category at a time: append the category's match kind as a digit in base 4, and then
    renumber the values that occur from 0, so that the index never overflows however many categories there are.

    Args:
        entries: The names of each category, each as a sequence of tokens.
        matching: "exact" matches whole names. "partial" also matches a prefix or suffix that is at least half of
            its name and at least two tokens long (one token, in a category of persons). "collobert" matches whole
            names and all their prefixes alike.
        encoding: "bioes" marks a token's position in the name, and "yn" only whether it matched. Matching by
            "collobert" is always encoded as "yn".
        folds_digits: Whether each run of digits is compared as "0".

    Returns:
        The lexicon, with its categories in the order of `entries`.
    """
    tables = [_category_table(name, names, matching, folds_digits) for name, names in entries.items()]
    keys = np.sort(np.concatenate([category_keys for category_keys, _ in tables]))
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    rows, kinds = np.zeros(len(keys), np.int64), np.zeros((1, 0), np.uint8)
    for category_keys, category_kinds in tables:
        rows *= 4
        rows[keys.searchsorted(category_keys)] += category_kinds
        used = np.bincount(rows) > 0
        rows, combinations = (used.cumsum() - 1)[rows], np.flatnonzero(used)
        kinds = np.column_stack([kinds[combinations // 4], combinations % 4]).astype(np.uint8)
    encoding = "yn" if matching == "collobert" else encoding
    return Lexicon(tuple(entries), encoding, folds_digits, keys, rows.astype(np.uint32), kinds)


def _category_table(
    category: str, names: Iterable[Sequence[str]], matching: Matching, folds_digits: bool
) -> tuple[Hashes, NDArray[np.uint8]]:
    """Give the sorted, distinct keys of one category's n-grams, and the best match kind of each."""
    numbers: dict[str, int] = {}
    by_size: dict[int, list[int]] = defaultdict(list)
    for name in names:
        by_size[len(name)].extend(numbers.setdefault(token, len(numbers)) for token in name)
    hashes = _token_hashes(list(numbers), folds_digits)
    shortest = 1 if category.casefold() in _PERSONS else 2
    parts = [
        part
        for size, tokens in by_size.items()
        if size
        for part in _ngrams(hashes[tokens].reshape(-1, size), matching, max(shortest, (size + 1) // 2))
    ]
    keys = np.concatenate([np.zeros(0, np.int64), *(as_keys(grams) for grams, _ in parts)])
    kinds = np.repeat(np.array([kind for _, kind in parts], np.uint8), [len(grams) for grams, _ in parts])
    order = np.lexsort((kinds, keys))
    keys, kinds = keys[order], kinds[order]
    best = np.ones(len(keys), bool)
    best[:-1] = keys[1:] != keys[:-1]
    return keys[best], kinds[best]


def _ngrams(names: Hashes, matching: Matching, shortest: int) -> Iterator[tuple[Hashes, int]]:
    """List the n-grams that the table needs for names of one length.

    These are the n-grams that match, and all their prefixes. A prefix that is no match itself gets the kind `NONE`,
    and is there only so that the search goes on past it.

    Args:
        names: The hashes of the names' tokens, as (names, tokens).
        matching: The matching rule.
        shortest: The fewest tokens that a partial match may have.

    Yields:
        For each range of token positions, the hashes (names,) of those n-grams and their match kind.
    """
    size = names.shape[1]
    for first in range(max(size - shortest, 0) + 1 if matching == "partial" else 1):
        grams = np.zeros(len(names), np.int64)
        for last in range(first, size):
            grams = grams * MULTIPLIER + names[:, last]
            if last == size - 1:
                yield grams, SUFFIX if first else EXACT
            elif matching == "collobert":
                yield grams, EXACT
            else:
                yield (
                    grams,
                    PREFIX if matching == "partial" and not first and last >= shortest - 1 else NONE,
                )


def _token_hashes(tokens: Sequence[str], folds_digits: bool) -> Hashes:
    """Hash tokens in the spelling in which a lexicon compares them."""
    blocks = (Words.of(tokens[at : at + _BLOCK]).normalised() for at in range(0, len(tokens), _BLOCK))
    return np.concatenate(
        [np.zeros(0, np.int64), *(matched_form(words, folds_digits).keys() for words in blocks)]
    )
