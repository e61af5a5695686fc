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
_LOWER_CASE_WEIGHT = 2**32


def case_classes(words: Words) -> Array:
    """Classify words by their capitalisation, as Collobert et al. (2011) do. This is array code.

    Two facts decide the class: whether the word has a lower-case letter, and whether it has no capital, a single
    capital at its start, or any other capitals. One pass counts both kinds of letter, by summing 1 for a capital
    and 2³² for a lower-case letter.

    Args:
        words: The words to classify.

    Returns:
        `ALL_CAPITALS`, `INITIAL_CAPITAL`, `LOWER_CASE`, `MIXED_CASE` or `NO_CASE` for each word, as (words,).
    """
    types = look_up("type", words.codes)
    # One sum counts both: lower-case letters in its high bits, and capitals in its low ones.
    counts = sums_between(ops.take(np.array([1, _LOWER_CASE_WEIGHT, 0, 0]), types), words.starts, words.ends)
    first = ops.take(ops.concat([types, [OTHER]]), words.starts)
    # This is 0 for no capital, 1 for a single one at the start, and else 2.
    uppers = ops.minimum((counts & _LOWER_CASE_WEIGHT - 1) * ops.take(np.array([1, 2, 2, 2]), first), 2)
    classes = np.array([NO_CASE, ALL_CAPITALS, ALL_CAPITALS, LOWER_CASE, INITIAL_CAPITAL, MIXED_CASE])
    return ops.take(classes, 3 * (counts >= _LOWER_CASE_WEIGHT).astype(np.int64) + uppers)


@dataclass(frozen=True)
class Alphabet:
    """The mapping from characters to the ids that the character CNN embeds.

    Id 0 is padding. Ids 1 to 4 stand for unknown characters of each type (upper case, lower case, punctuation and
    other), and the known characters follow. An unknown accented letter takes the id of its unaccented form.

    Attributes:
        characters: The known characters, in the order of their ids.
        max_length: The most characters that are read of a word. A longer word loses its middle.
    """

    characters: str
    max_length: int

    @classmethod
    def learn(cls, words: Iterable[str], max_length: int) -> "Alphabet":
        """Build the alphabet of a training set.

        Args:
            words: The distinct words of the training set.
            max_length: The most characters to read of a word.

        Returns:
            An alphabet of the characters that occur more than once (at most the 4,000 most frequent), each in both
            letter cases.
        """
        counts = Counter(character for word in words for character in word)
        ranked = sorted(counts, key=lambda character: (-counts[character], character))
        common = {character for character in ranked[:_MAX_ALPHABET] if counts[character] > 1}
        common |= {other for character in common if len(other := character.swapcase()) == 1}
        return cls("".join(sorted(common - {"\0"})), max_length)

    @property
    def types(self) -> list[int]:
        """The character type of each id: `UPPER`, `LOWER`, `PUNCTUATION` or `OTHER`."""
        return [OTHER, *range(CHARACTER_TYPES), *look_up("type", code_points(self.characters)).tolist()]

    def spell(self, words: Words) -> Words:
        """Replace the characters of words with their ids. This is array code.

        Args:
            words: Normalised words.

        Returns:
            The same words, with ids in place of code points in `codes`.
        """

        def ids(codes: Array) -> Array:
            near = ops.take(self._ids, ops.minimum(codes, len(self._ids) - 1))
            return ops.where(near > 0, near, 1 + look_up("type", codes))

        return words._replace(codes=for_each(ids, words.codes))

    def grid(self, spelled: Words) -> Array:
        """Pad words into the matrix that the character CNN reads. This is array code.

        Args:
            spelled: The result of `spell`. At least one of the words must have a character.

        Returns:
            The ids as (positions, words), with `PADDING` after the end of each word. `positions` is the length of
            the longest word, up to `max_length`.
        """
        sizes = ops.minimum(spelled.sizes, self.max_length)
        positions = ops.arange(ops.maximum(sizes.max(), 1))[:, None]
        is_tail = positions >= self.max_length - self.max_length // 2
        skipped = is_tail.astype(np.int64) * (spelled.sizes - sizes)
        inside = (positions < sizes).astype(np.int64)
        return ops.take(spelled.codes, (spelled.starts + positions + skipped) * inside) * inside

    @cached_property
    def _ids(self) -> Array:
        """The id of each code point, or of its unaccented form, or else 0. The last entry covers all higher ones."""
        known = code_points(self.characters)
        codes = np.arange(max(known.max(initial=0), _LAST_ACCENTED) + 2)
        ids = ops.put(0 * codes, known, np.arange(len(known)) + 1 + CHARACTER_TYPES)
        bare = ids[np.minimum(codes + look_up("to_bare", codes), codes[-1])]
        return np.append(np.where(ids > 0, ids, bare)[:-1], 0)
