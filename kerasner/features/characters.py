"""From words to character ids and capitalisation classes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import code_points
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import sums_between
from kerasner.text.unicode import for_each, look_up
from kerasner.text.words import Words

PADDING = 0
UPPER, LOWER, PUNCTUATION, OTHER = range(4)
CHARACTER_TYPES = 4
ALL_CAPITALS, INITIAL_CAPITAL, LOWER_CASE, MIXED_CASE, NO_CASE = range(5)
CASE_CLASSES = 5
_MAX_ALPHABET = 4000
_LAST_ACCENTED = 0x22FF
_MANY = 2**32


def case_classes(words: Words) -> Array:
    """Give each word's capitalisation class."""
    types = look_up("type", words.codes)
    # One sum counts both: lower-case letters in its high bits, and capitals in its low ones.
    counts = sums_between(ops.take(np.array([1, _MANY, 0, 0]), types), words.starts, words.ends)
    first = ops.take(ops.concat([types, [OTHER]]), words.starts)
    # This is 0 for no capital, 1 for a single one at the start, and else 2.
    uppers = ops.minimum((counts & _MANY - 1) * ops.take(np.array([1, 2, 2, 2]), first), 2)
    classes = np.array([NO_CASE, ALL_CAPITALS, ALL_CAPITALS, LOWER_CASE, INITIAL_CAPITAL, MIXED_CASE])
    return ops.take(classes, 3 * (counts >= _MANY).astype(np.int64) + uppers)


@dataclass(frozen=True)
class Alphabet:
    """Id 0 pads, ids 1 to 4 are unknown characters of each type, and the known characters follow.

    A word longer than `max_length` keeps its two ends.
    """

    characters: str
    max_length: int

    @classmethod
    def learn(cls, words: Iterable[str], max_length: int) -> "Alphabet":
        """Take the characters that come more than once, in both letter cases."""
        counts = Counter(character for word in words for character in word)
        ranked = sorted(counts, key=lambda character: (-counts[character], character))
        common = {character for character in ranked[:_MAX_ALPHABET] if counts[character] > 1}
        common |= {other for character in common if len(other := character.swapcase()) == 1}
        return cls("".join(sorted(common - {"\0"})), max_length)

    @property
    def types(self) -> list[int]:
        """The type of each id."""
        return [OTHER, *range(CHARACTER_TYPES), *look_up("type", code_points(self.characters)).tolist()]

    def spell(self, words: Words) -> Words:
        """Give the words with ids in place of code points."""

        def ids(codes: Array) -> Array:
            near = ops.take(self._ids, ops.minimum(codes, len(self._ids) - 1))
            return ops.where(near > 0, near, 1 + look_up("type", codes))

        return words._replace(codes=for_each(ids, words.codes))

    def grid(self, spelled: Words) -> Array:
        """Give the ids (places, words) that a model reads, with padding after each word. There must be a character."""
        sizes = ops.minimum(spelled.sizes, self.max_length)
        places = ops.arange(ops.maximum(sizes.max(), 1))[:, None]
        is_tail = places >= self.max_length - self.max_length // 2
        skipped = is_tail.astype(np.int64) * (spelled.sizes - sizes)
        inside = (places < sizes).astype(np.int64)
        return ops.take(spelled.codes, (spelled.starts + places + skipped) * inside) * inside

    @cached_property
    def _ids(self) -> Array:
        """The id of each code point, or of its form without accents, up to a last entry that is 0."""
        known = code_points(self.characters)
        codes = np.arange(max(known.max(initial=0), _LAST_ACCENTED) + 2)
        ids = ops.put(0 * codes, known, np.arange(len(known)) + 1 + CHARACTER_TYPES)
        bare = ids[np.minimum(codes + look_up("to_bare", codes), codes[-1])]
        return np.append(np.where(ids > 0, ids, bare)[:-1], 0)
