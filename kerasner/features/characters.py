"""From words to character ids and capitalisation classes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kerasner.text.normal import strip_accents

PADDING = 0
UPPER, LOWER, PUNCTUATION, OTHER = range(4)
CHARACTER_TYPES = 4
ALL_CAPITALS, INITIAL_CAPITAL, LOWER_CASE, MIXED_CASE, NO_CASE = range(5)
CASE_CLASSES = 5
_MAX_ALPHABET = 4000


def character_type(character: str) -> int:
    if character.isupper():
        return UPPER
    if character.islower():
        return LOWER
    return OTHER if character.isalnum() else PUNCTUATION


def case_class(word: str) -> int:
    if word.islower():
        return LOWER_CASE
    if word.isupper():
        return ALL_CAPITALS
    if word[:1].isupper() and word[1:].islower():
        return INITIAL_CAPITAL
    return NO_CASE if word.lower() == word else MIXED_CASE


class Alphabet:
    """Id 0 pads, ids 1 to 4 are unknown characters of each type, and the known characters follow.

    A word longer than `max_length` keeps its two ends.
    """

    def __init__(self, characters: str, max_length: int) -> None:
        self.characters, self.max_length = characters, max_length
        self._ids = {c: number for number, c in enumerate(characters, 1 + CHARACTER_TYPES)}

    @classmethod
    def learn(cls, words: Iterable[str], max_length: int) -> "Alphabet":
        counts = Counter(character for word in words for character in word)
        common = {character for character, n in counts.most_common(_MAX_ALPHABET) if n > 1}
        common |= {other for character in common if len(other := character.swapcase()) == 1}
        return cls("".join(sorted(common - {"\0"})), max_length)

    @property
    def types(self) -> list[int]:
        """The type of each id."""
        return [OTHER, *range(CHARACTER_TYPES), *map(character_type, self.characters)]

    def ids(self, words: Sequence[str]) -> NDArray[np.int32]:
        """(words, characters), padded on the right."""
        limit = self.max_length
        short = [w if len(w) <= limit else w[: limit - limit // 2] + w[-(limit // 2) :] for w in words]
        text = np.array(short, str)
        codes = text.view(np.uint32).reshape(len(short), text.itemsize // 4)
        ids: NDArray[np.int32] = self._ascii.take(codes, mode="clip")
        if (rare := codes > 127).any():
            distinct, index = np.unique(codes[rare], return_inverse=True)
            ids[rare] = np.array([self._id(chr(code)) for code in distinct.tolist()])[index]
        return ids

    @cached_property
    def _ascii(self) -> NDArray[np.int32]:
        return np.array([PADDING, *(self._id(chr(code)) for code in range(1, 128))], np.int32)

    def _id(self, character: str) -> int:
        known = self._ids.get(character) or self._ids.get(strip_accents(character))
        return known or 1 + character_type(character)
