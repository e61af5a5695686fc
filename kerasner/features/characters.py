"""From words to character ids and capitalisation classes.

*Array code* runs on NumPy in training, and is traced into the ONNX graph at export. See `kerasner.arrays`.
"""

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
"""Accents are taken off characters up to here, which covers Latin, Greek and Cyrillic, and signs such as ≠."""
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
    types, is_upper_type = look_up("type", words.codes), np.arange(CHARACTER_TYPES) == UPPER
    weights = is_upper_type + _LOWER_CASE_WEIGHT * (np.arange(CHARACTER_TYPES) == LOWER)
    counts = sums_between(ops.take(weights, types), words.starts, words.ends)
    capitals, has_lower_case = counts & (_LOWER_CASE_WEIGHT - 1), counts >= _LOWER_CASE_WEIGHT
    # The added type is there for a last word that is empty.
    first_type = ops.take(ops.concat([types, [OTHER]]), words.starts)
    # Capitals count double unless the word starts with one, so only a single initial capital gives 1.
    pattern = ops.minimum(capitals * ops.take(np.where(is_upper_type, 1, 2), first_type), 2)
    classes = np.array(
        [
            [NO_CASE, ALL_CAPITALS, ALL_CAPITALS],  # without a lower-case letter, for each pattern
            [LOWER_CASE, INITIAL_CAPITAL, MIXED_CASE],  # with one
        ]
    )
    return ops.take(classes.ravel(), 3 * has_lower_case.astype(np.int64) + pattern)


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
            words: Words after `Words.normalised`, which gives typographic variants one spelling.

        Returns:
            The same words, with ids in place of code points in `codes`.
        """

        def ids(codes: Array) -> Array:
            near = ops.take(self._ids, ops.minimum(codes, len(self._ids) - 1))
            return ops.where(near > 0, near, 1 + look_up("type", codes))

        # `for_each` turns `ids` into one look-up where the text is known to be ASCII.
        return words._replace(codes=for_each(ids, words.codes))

    def grid(self, spelled: Words) -> Array:
        """Pad words into the matrix that the character CNN reads. This is array code.

        Args:
            spelled: The result of `spell`. The words may all be empty, but `codes` may not.

        Returns:
            The ids as (positions, words), with `PADDING` after the end of each word. `positions` is the length of
            the longest word, up to `max_length`.
        """
        sizes = ops.minimum(spelled.sizes, self.max_length)
        positions = ops.arange(ops.maximum(sizes.max(), 1))[:, None]
        # The second half of the positions reads the end of a long word, and so skips its middle.
        is_tail = positions >= self.max_length - self.max_length // 2
        skipped = is_tail.astype(np.int64) * (spelled.sizes - sizes)
        inside = (positions < sizes).astype(np.int64)
        # Past a word's end, the first `inside` keeps the index in range, and the second writes `PADDING`.
        return ops.take(spelled.codes, (spelled.starts + positions + skipped) * inside) * inside

    @cached_property
    def _ids(self) -> Array:
        """The id of each code point, or of its unaccented form, or else 0. The last entry covers all higher ones."""
        known = code_points(self.characters)
        codes = np.arange(max(known.max(initial=0), _LAST_ACCENTED) + 2)
        ids = ops.put(0 * codes, known, np.arange(len(known)) + 1 + CHARACTER_TYPES)
        # "to_bare" is what to add to a code point to take its accent off.
        bare = ids[np.minimum(codes + look_up("to_bare", codes), codes[-1])]
        return np.append(np.where(ids > 0, ids, bare)[:-1], 0)
