"""Finding the other occurrences of known values in a text, in time that does not grow with the number of values.

examples/web/tagger/redaction/occurrences.js has the same rules.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import regex

from kerasner.redaction.spans import Span

LONGEST_VALUE = 500
"""The most characters in a value whose other occurrences are found."""

_WORD = regex.compile(r"(\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{N}+|\p{L})")
_ASCII_WORD = re.compile(r"([A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+)")
_ESCAPED_SPACE = re.compile(r"\\[nrt](?=[a-z])|%20")
_BETWEEN_NAMES = re.compile(r"(?:[\s_+.,/()\"-]|%20|\\[nrt])+")
_PEOPLE = ("PERSON", "PER")
_NEVER_ONE_WORD = ("EMAIL", "URL", "PHONE", "ID", "ADDRESS", "BIRTH_DATE")
"""A value of these types that has only letters, such as "http", is a fragment that says nothing about other places."""
_HEAD = 4
_DISTINCTIVE = 8
_LONGEST_GAP = 3
_NOT_NAMES = frozenset(
    """
    a an and are as at be but by for from he her his i if in is it me my no not of on or our she so that the they this
    to us was we with you dear hello hi thanks mr mrs ms miss dr prof sir madam lord lady judge justice president
    saint st jr sr van von der den del della de la le el al bin ibn dos das true false null none
    """.split()
)
"""Function words, titles and particles. One of them inside a hidden name says nothing about its other occurrences."""


class _Value(NamedTuple):
    label: str
    score: float
    word_count: int
    needs_capital: bool
    before: str
    after: str


class Occurrences:
    """A set of values to look for in texts.

    A text is split into words: runs of digits, runs of letters that also end where a capital follows a small letter,
    and single letters of scripts that have no case. A value is known by its words in lower case, joined together. It
    occurs where consecutive words, at most three characters apart, join to the same string. So "Clara Dunn" is found
    in "clara_dunn.pdf" and "ClaraDunn", and a card number however it is spaced. Two limits keep ordinary words visible:

    - A value of under eight letters and digits must be split into the same number of words ("Al So" is not "also").
    - A capitalised word is not found in lower case ("Pace" is not "pace"), except in a path, handle or file name.

    The values are indexed by their first four characters, which give the lengths to try at the start of each word.
    """

    def __init__(self) -> None:
        self._values: dict[str, _Value] = {}
        self._lengths: dict[
            str, tuple[int, ...]
        ] = {}  # Not sets, which a thread could not read while one adds.
        self._head_sizes: set[int] = set()
        self._learnt: set[str] = set()

    @classmethod
    def of_list(cls, strings: Iterable[str], label: str) -> "Occurrences":
        """Index a user's strings, which are found in any letter case and also as JSON escapes them."""
        listed = cls()
        for string in strings:
            for spelling in (string, json.dumps(string)[1:-1]):
                listed._add(spelling, label, 1.0, is_listed=True)
        return listed

    def __bool__(self) -> bool:
        return bool(self._values)

    def learn(self, value: str, label: str, score: float = 1.0) -> None:
        """Add a value that was hidden and, if it is a person's name, each part of that name.

        Args:
            value: The hidden text. A single letter, a number of under four digits or a function word is ignored.
            label: Its type.
            score: The score to give its occurrences.
        """
        if value in self._learnt or len(value) > LONGEST_VALUE:
            return
        if label in _NEVER_ONE_WORD and value.isalpha():
            return
        self._learnt.add(value)
        self._add(value, label, score)
        if label in _PEOPLE:
            for part in _BETWEEN_NAMES.split(value):
                part = part.removesuffix("'s").removesuffix("’s")
                is_name = part[:1].isalpha() and (value.islower() or not part.islower())
                if is_name and len(part) > 2 and part != value:
                    self._add(part, label, score)

    def _add(self, value: str, label: str, score: float, is_listed: bool = False) -> None:
        parts = _split(value)
        words = parts[1::2]
        joined = "".join(map(str.lower, words))
        is_telling = len(joined) >= (4 if joined.isdigit() else 2) and joined not in _NOT_NAMES
        if not joined or not (is_listed or is_telling):
            return
        needs_capital = not is_listed and len(words) == 1 and words[0] != joined
        known = self._values.get(joined)
        if known is None or (known.needs_capital and not needs_capital):
            self._values[joined] = _Value(label, score, len(words), needs_capital, parts[0], parts[-1])
            if len(joined) not in (lengths := self._lengths.get(joined[:_HEAD], ())):
                self._lengths[joined[:_HEAD]] = (*lengths, len(joined))
            self._head_sizes.add(min(len(joined), _HEAD))

    def _find_in(self, text: str, words: "Words", any_case: bool) -> Iterator[Span]:
        joined, starts, parts, lengths = words.joined, words.starts, words.parts, self._lengths
        heads = [
            (first, head)
            for size in sorted(self._head_sizes)
            for first, at in enumerate(starts)
            if (head := joined[at : at + size]) in lengths
        ]
        for first, head in heads:
            for length in lengths[head]:
                at = starts[first]
                if not (value := self._values.get(joined[at : at + length])):
                    continue
                last = words.number_at(at + length)
                if last is None or (last - first != value.word_count and length < _DISTINCTIVE):
                    continue
                if any(len(gap) > _LONGEST_GAP for gap in parts[2 * first + 2 : 2 * last : 2]):
                    continue
                start, end = words.offsets[2 * first], words.offsets[2 * last - 1]
                if value.needs_capital and not any_case and _is_ordinary_word(text, start, end):
                    continue
                start -= len(value.before) * text.endswith(value.before, 0, start)
                end += len(value.after) * text.startswith(value.after, end)
                yield Span(start, end, value.label, value.score)


class Words:
    """A text that is split into words once, to be searched for several sets of values.

    Args:
        text: The text.

    Attributes:
        parts: The gaps and the words in turn, starting and ending with a gap.
        offsets: Where each of the parts ends in the text.
        joined: The words in lower case, joined together.
        starts: Where each word starts in `joined`, followed by the length of `joined`.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self.parts = _split(text)
        self.offsets = list(accumulate(map(len, self.parts)))
        lowered = list(map(str.lower, self.parts[1::2]))
        self.joined = "".join(lowered)
        self.starts = list(accumulate(map(len, lowered), initial=0))
        # In "a\nname" the word may be "name" or "nname", so both readings are searched.
        unescaped = _ESCAPED_SPACE.sub(lambda found: " " * len(found[0]), text)
        self._unescaped = Words(unescaped) if unescaped != text else None

    def number_at(self, position: int) -> int | None:
        """Give the number of the word that starts at a position in `joined`, or None if that is inside a word."""
        number = bisect_left(self.starts, position)
        return number if self.starts[number : number + 1] == [position] else None

    def find(self, values: Occurrences, any_case: bool = False) -> list[Span]:
        """Find the occurrences of some values.

        Args:
            values: The values to look for.
            any_case: Whether a capitalised word is found in lower case too, wherever it stands.

        Returns:
            The occurrences, in no order. They may overlap.
        """
        readings = filter(None, (self, self._unescaped))
        return [span for words in readings for span in values._find_in(self._text, words, any_case)]


def _split(text: str) -> list[str]:
    """Split a text into gaps and words in turn. The standard library's pattern gives the same for ASCII, faster."""
    return _ASCII_WORD.split(text) if text.isascii() else _WORD.split(text)


def _is_ordinary_word(text: str, start: int, end: int) -> bool:
    """Tell whether a word that spells a name is something else: "Don" in "Don't", or "pace" in a sentence."""
    if text.startswith(("'t", "’t"), end):
        return True
    is_in_path = text.endswith(("/", "\\", "_", "@", "=", "~"), 0, start) or text.startswith(("_", "@"), end)
    return text[start].islower() and not is_in_path
