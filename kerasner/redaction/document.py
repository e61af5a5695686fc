"""Deciding what to hide in one document of any length, in bounded memory.

This takes two passes. In the first, the model reads the document in overlapping windows, so that a value which lies
across the cut between two pieces is seen whole, and the values that it finds are collected. The text waits in a spool.
The second pass adds every other occurrence of those values, earlier or later, and hands the text out in stretches.
"""

import marshal
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from kerasner.redaction.encoded import find_encoded
from kerasner.redaction.fields import Columns, json_fields
from kerasner.redaction.finder import NEARLY
from kerasner.redaction.occurrences import Occurrences, Words
from kerasner.redaction.placeholders import lookalikes, type_name
from kerasner.redaction.spans import Span, clipped, merged, uncovered
from kerasner.redaction.structure import STRUCTURES, Format, Structure, format_of
from kerasner.runtime.tagger import Entity
from kerasner.text.pieces import Piece

OVERLAP = 2048
"""How many characters before a piece the model reads again with it."""

_CONTEXT = 256
"""Entities that end this close before a cut are taken from both windows, since the first lacked what follows them."""
_HELD_BACK = OVERLAP + 512
_SPOOLED_IN_MEMORY = 1 << 24
_BEFORE_CUT = (re.compile(r"(?s).*[\s,]"), re.compile(r"(?s).*[^\\]{6}"), re.compile(r"(?s).*[^\\](?=\\)"))
"""Where a stretch may end, from best to worst: between words, or else anywhere outside a backslash escape."""


class Stretch(NamedTuple):
    """A part of a document, with the final decision on it.

    Attributes:
        text: The original text.
        hidden: What to hide in it, sorted and not overlapping.
        nearly: What the model would hide at a higher recall, if that was asked for.
    """

    text: str
    hidden: list[Span]
    nearly: list[Span]


@dataclass(frozen=True)
class Policy:
    """What the user wants hidden.

    Attributes:
        types: The types to hide, as placeholders spell them.
        always: Strings to hide wherever they are.
        never: Strings to leave visible.
    """

    types: frozenset[str]
    always: Occurrences
    never: Occurrences

    def spans(
        self, text: str, found: list[Span], known: Iterable[Occurrences], any_case: bool = False
    ) -> list[Span]:
        """Decide what to hide in a text.

        Args:
            text: The text.
            found: What the model found in it.
            known: Values that are hidden elsewhere, and so must be hidden here too.
            any_case: Whether a known name is hidden in lower case too.

        Returns:
            The spans to hide, sorted and not overlapping.
        """
        known = list(filter(None, known))
        if known or self.always or self.never:
            words = Words(text)
            repeats = [span for values in known for span in words.find(values, any_case)]
            found = merged([*found, *(span for span in repeats if span.label in self.types)])
            if self.never:
                found = list(uncovered(text, found, merged(words.find(self.never)), whole_words=True))
            found += words.find(self.always) if self.always else []
        return merged([*find_encoded(text), *found])


def in_windows(pieces: Iterable[Piece | None]) -> Iterator[Piece | None]:
    """Put the `OVERLAP` characters that precede each piece of a long document in front of it. None is passed on."""
    before = ""
    for piece in pieces:
        if piece is not None:
            if piece.offset:
                piece = piece._replace(text=before + piece.text, offset=piece.offset - len(before))
            before = piece.text[-OVERLAP:]
        yield piece


@dataclass
class FileState:
    """What the documents of one file share. There are several when each line is a document.

    Attributes:
        name: The file's name, whose suffix may tell the format.
        values: The values that have been found in the file.
        columns: The file's columns, if it is a table.
    """

    name: str = ""
    values: Occurrences = field(default_factory=Occurrences)
    columns: Columns = field(default_factory=Columns)


class Document:
    """One document on its way through the two passes.

    Args:
        policy: What the user wants hidden.
        known: Values that were hidden in earlier texts.
        file: The state of the document's file, which this document adds to.
        format: The document's format.
    """

    def __init__(self, policy: Policy, known: Occurrences, file: FileState, format: Format = "auto") -> None:
        self._policy, self._known, self._file, self._format = policy, known, file, format
        self._length = self._spooled = 0
        self._spool: IO[bytes] | None = None
        self._last: tuple[str, list[Span]] = ("", [])

    def read(self, window: Piece, entities: list[Entity]) -> None:
        """Take the document's next window, as `in_windows` gives them, with the entities that the model found in it."""
        if self._format == "auto":
            self._format = format_of(self._file.name, window.text)
        spans = [
            Span(start, end, label if label.startswith(NEARLY) else type_name(label), score)
            for start, end, label, _, score in entities
            if end > self._length - _CONTEXT
        ]
        text = window.text[self._length - window.offset :]
        if self._format != "text":
            fields = (
                json_fields(window.text, window.offset)
                if self._format == "json"
                else self._file.columns.read(text, self._length, window.is_last)
            )
            # These come first, so that a field's name decides the type where the model found the same span.
            spans = [*(span for span in fields if span.label in self._policy.types), *spans]
        self._learn(window, [span for span in spans if not span.label.startswith(NEARLY)])
        self._length += len(text)
        if window.is_last:
            self._last = text, spans
            return
        if self._spool is None:
            import tempfile

            self._spool = tempfile.SpooledTemporaryFile(_SPOOLED_IN_MEMORY)  # noqa: SIM115
        record = marshal.dumps((text, list(map(tuple, spans))))
        self._spool.write(len(record).to_bytes(8) + record)
        self._spooled += 1

    def stretches(self, types: frozenset[str]) -> Iterator[Stretch]:
        """Make the second pass, once the last window has been read.

        Args:
            types: The types that placeholders may have.

        Yields:
            Consecutive stretches, which together are the document.
        """
        structure = STRUCTURES[self._format]()
        text, offset = "", 0
        waiting: list[Span] = []
        for number, (piece, spans) in enumerate(self._pieces()):
            text += piece
            waiting += clipped(spans, offset, offset + len(text)) if offset else spans
            found = [span for span in waiting if not span.label.startswith(NEARLY)]
            nearly = [span for span in waiting if span.label.startswith(NEARLY)]
            hidden = self._policy.spans(text, found, (self._file.values, self._known))
            if number == self._spooled:
                yield Stretch(text, structure.fit(text, hidden), nearly)
                return
            end = _stretch_end(text, hidden, types)
            yield _first_part(Stretch(text, hidden, nearly), end, structure)
            rest = [span for span in hidden if span.start < end < span.end]
            waiting = clipped([*waiting, *rest], end, len(text))
            text, offset = text[end:], offset + end

    def _learn(self, window: Piece, spans: list[Span]) -> None:
        text = window.text
        spans = clipped(spans, window.offset, window.offset + len(text)) if window.offset else spans
        if spans and self._policy.never:
            spans = list(
                uncovered(text, spans, merged(Words(text).find(self._policy.never)), whole_words=True)
            )
        for start, end, label, score in spans:
            self._file.values.learn(text[start:end], label, score)

    def _pieces(self) -> Iterator[tuple[str, list[Span]]]:
        if self._spool is not None:
            with self._spool as spool:
                spool.seek(0)
                for _ in range(self._spooled):
                    text, rows = marshal.loads(spool.read(int.from_bytes(spool.read(8))))
                    yield text, list(map(Span._make, rows))
        yield self._last


def _first_part(stretch: Stretch, end: int, structure: Structure) -> Stretch:
    text = stretch.text[:end]
    return Stretch(
        text, structure.fit(text, clipped(stretch.hidden, 0, end)), clipped(stretch.nearly, 0, end)
    )


def _stretch_end(text: str, hidden: list[Span], types: frozenset[str]) -> int:
    """Choose how much of the text that has arrived is final.

    The next window can still add spans to the last `OVERLAP` characters, so those are held back. The end is then
    moved past any span or would-be placeholder that it would split. Only a very long span is split, and both of its
    parts are hidden.
    """
    limit = max(len(text) - _HELD_BACK, 0)
    cuts = (expression.match(text, max(limit - 500, 0), limit) for expression in _BEFORE_CUT)
    end = next((cut.end() for cut in cuts if cut), limit)
    whole = [(at + found.start(), at + found.end()) for at, found in lookalikes(text, hidden, types)]
    for first, last in [*whole, *(span[:2] for span in hidden)]:
        if first < end < last <= len(text) - OVERLAP:
            return last
    return end
