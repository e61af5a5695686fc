"""Detecting copies and near copies of texts.

A text is reduced to its set of word bigrams, including one for its start and one for its end. Text A is a near copy
of text B if B contains at least 70% of A's bigrams. An inverted index from bigrams to texts finds such a B without
comparing A with every text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

import regex

_WORD = regex.compile(r"\p{Han}|\p{Hiragana}|\p{Katakana}|\p{Thai}|[\p{L}\p{M}]+|\d+(?:[.,:/-]\d+)*")
_MIN_CONTAINMENT = 0.7
"""A text is a near copy of another that contains this share of its bigrams."""
_MAX_POSTINGS = 50
"""The index lists at most this many texts for a bigram, so that common bigrams do not make a lookup slow."""


def words_of(text: str) -> list[str]:
    """Normalise a text for comparison.

    Args:
        text: Any text.

    Returns:
        Its words in lower case, without punctuation, and with every number as "0". In scripts without spaces, each
        character is a word.
    """
    return ["0" if word[0].isdigit() else word for word in _WORD.findall(text.casefold())]


def key_of(words: list[str]) -> int:
    """Hash a text so that its copies share a key, however they were split into tokens.

    Args:
        words: The result of `words_of`.

    Returns:
        A hash that is valid only within this process.
    """
    return hash("".join(words))


class SeenTexts:
    """An index of texts in which near copies can be looked up.

    Args:
        texts: The first texts to index, each as its `words_of`.

    Attributes:
        words: The document frequency of each word: the number of indexed texts that have it.
    """

    def __init__(self, texts: Iterable[list[str]] = ()) -> None:
        self.words: Counter[str] = Counter()
        self._keys: set[int] = set()
        self._postings: dict[int, list[int]] = defaultdict(list)
        for words in texts:
            self.add(words)

    def add(self, words: list[str]) -> None:
        """Add a text to the index, unless an exact copy is there already.

        Args:
            words: The text's `words_of`.
        """
        if (key := key_of(words)) in self._keys:
            return
        self._keys.add(key)
        self.words.update(set(words))
        for bigram in _bigrams(words):
            if len(self._postings[bigram]) < _MAX_POSTINGS:
                self._postings[bigram].append(key)

    def has_near_copy(self, words: list[str]) -> bool:
        """Look a text up.

        Args:
            words: The text's `words_of`.

        Returns:
            Whether it is a copy or a near copy of an indexed text.
        """
        if key_of(words) in self._keys:
            return True
        bigrams = _bigrams(words)
        postings = list(filter(None, map(self._postings.get, bigrams)))
        enough = _MIN_CONTAINMENT * len(bigrams)
        return len(postings) >= enough and max(Counter(chain.from_iterable(postings)).values()) >= enough


def _bigrams(words: list[str]) -> set[int]:
    return set(map(hash, zip(["", *words], [*words, ""], strict=True)))
