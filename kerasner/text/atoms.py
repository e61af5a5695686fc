"""The smallest parts of a text: runs of letters and digits, and single marks. Tokens are made by joining them."""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import HashTable, hash_between
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, bounds_at, sums_between
from kerasner.text.cues import Cue
from kerasner.text.unicode import (
    DIGIT,
    GLUE,
    INVISIBLE,
    LINE,
    LOWER,
    MARK,
    PARAGRAPH,
    SYMBOL,
    TAB,
    UPPER,
    for_each,
    look_up,
)

LONGEST_FOOTNOTE = 3
"""The most digits that a footnote's number may have."""

_TAB = 2**32
_WEIGHTS = np.zeros(UPPER + 1, np.int64)
_WEIGHTS[[LINE, PARAGRAPH, TAB]] = 1, 2, _TAB


class Atoms:
    """Facts about each atom of a text. Every attribute and property is an array of shape (atoms,).

    The properties are worked out where they are used, so that a graph pays for one only in the branch that needs it.

    Args:
        codes: The text's code points, (characters,). They start and end with a paragraph break, and hold an atom.
        sums: Their `running_hashes`.
        cues: The `cue_table` of the tokeniser.
        footnotes: Whether a footnote's number is an atom apart from the word before it.

    Attributes:
        starts: The position of the atom's first character.
        ends: The position after its last character.
        size: Its number of characters.
        gap: The number of characters between it and the atom before.
        tight: Whether there are no such characters.
        code: Its first character.
        first: The kind of its first character.
        word: Whether it is a run of letters and digits.
    """

    def __init__(self, codes: Array, sums: Array, cues: HashTable, *, footnotes: bool = False) -> None:
        kinds = _with_marks(look_up("kind", codes))
        self._codes, self._kinds = codes, kinds
        in_word, visible = kinds >= DIGIT, kinds >= MARK
        may_repeat = for_each(lambda own: (own == ord("-")) | (own == ord(".")), codes)
        goes_on = (in_word & before(in_word)) | (may_repeat & (codes == before(codes)))
        parts = ~(goes_on if ops.on_shortcut(codes) else goes_on | (kinds == MARK))
        if footnotes:
            parts = _with_footnotes(kinds, parts)
        places = ops.arange(ops.length(codes))
        self.starts, self.ends = (ops.keep(places, flags & parts) for flags in (visible, before(visible)))
        self.size, self.gap = self.ends - self.starts, self.starts - before(self.ends)
        self.code, self.first = ops.take(codes, self.starts), ops.take(kinds, self.starts)
        self.tight, self.word = self.gap == 0, self.first >= DIGIT
        self._cues = cues.values(hash_between(sums, self.starts, self.ends))

    @property
    def lines(self) -> Array:
        """The number of line ends between each atom and the one before."""
        return self._spacing & _TAB - 1

    @property
    def tabbed(self) -> Array:
        """Whether there is a tab between each atom and the one before."""
        return self._spacing >= _TAB

    @property
    def last_code(self) -> Array:
        """Each atom's last character."""
        return ops.take(self._codes, self.ends - 1)

    @property
    def last(self) -> Array:
        """The kind of each atom's last character."""
        return ops.take(self._kinds, self.ends - 1)

    @property
    def capital(self) -> Array:
        """Whether each atom starts with a capital."""
        return self.first == UPPER

    @property
    def titled(self) -> Array:
        """Whether each atom starts with a capital and then a small letter."""
        return self.capital & (ops.take(self._kinds, self.starts + 1) == LOWER)

    @property
    def capitals(self) -> Array:
        """Whether each atom starts with one capital and ends with another."""
        return self.capital & (self.last == UPPER) & (self.size > 1)

    @property
    def before_word(self) -> Array:
        """Whether each atom touches a word on its right."""
        return after(self.tight & self.word)

    @property
    def between_words(self) -> Array:
        """Whether each atom touches a word on both sides."""
        return self.tight & before(self.word) & self.before_word

    @property
    def never(self) -> Array:
        """False for each atom."""
        return self.size == 0

    def has(self, cue: Cue) -> Array:
        """Say which atoms have a cue.

        Args:
            cue: One cue, or a union of cues of which any will do.

        Returns:
            A flag for each atom, (atoms,).
        """
        return (self._cues & int(cue)).astype(bool)

    def is_one_of(self, characters: str) -> Array:
        """Say which atoms consist of a single one of the given characters.

        Args:
            characters: The characters to look for.

        Returns:
            A flag for each atom, (atoms,).
        """
        found = self.code == ord(characters[0])
        for character in characters[1:]:
            found = found | (self.code == ord(character))
        return found & (self.size == 1)

    @property
    def _spacing(self) -> Array:
        weights = ops.take(_WEIGHTS, self._kinds)
        if not ops.on_shortcut(weights):  # CRLF is one line end.
            weights = weights - ((self._codes == 10) & (before(self._codes) == 13)).astype(np.int64)
        passed = ops.take(ops.cumsum(weights), self.starts)
        return passed - before(passed)


def _with_footnotes(kinds: Array, is_boundary: Array) -> Array:
    """Add a boundary between a capitalised word and a footnote's number, as in `Haddad12`.

    The word must end in a lower-case letter, and the number must be all the digits of the run and end it.
    """
    is_digit = kinds == DIGIT
    is_candidate = is_digit & before(kinds == LOWER)

    def added() -> list[Array]:
        numbers, bounds = ops.nonzero(is_candidate), bounds_at(is_boundary)
        runs = ops.take(ops.cumsum(is_boundary), numbers)
        starts, ends = ops.take(bounds, runs - 1), ops.take(bounds, runs)
        size = ends - numbers
        is_number = (sums_between(is_digit, numbers, ends) == size) & (size <= LONGEST_FOOTNOTE)
        is_word = (sums_between(is_digit, starts, numbers) == 0) & (ops.take(kinds, starts) == UPPER)
        return [ops.put(is_boundary, numbers, is_word & is_number)]

    return ops.when(is_candidate, added, [is_boundary])[0]


def _with_marks(kinds: Array) -> Array:
    """Accents, and glue inside a word, take the kind of their letter. On a symbol they are marks."""
    attached = (kinds == MARK) | (kinds == GLUE)

    def attach() -> list[Array]:
        others, passed = ops.keep(kinds, ~attached), ops.cumsum(~attached)
        base, following = ops.take(others, passed - 1), ops.take(after(others), passed - 1)
        in_word = (base >= DIGIT) & ((kinds == MARK) | (following >= DIGIT))
        return [
            ops.where(attached, ops.where(in_word, base, ops.where(base == SYMBOL, MARK, INVISIBLE)), kinds)
        ]

    return ops.rarely(attached, attach, [kinds])[0]
