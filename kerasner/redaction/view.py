"""Redacting a file that the model cannot read as it is stored, such as a page or a mail.

Such a file is taken apart into *sections*, each a string that is replaced as a whole. The model reads one plain text,
the *view*, made of all their passages, so a name that is found in one place is hidden in every other. The spans to
hide are then carried back into the sections.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from kerasner.redaction.fields import Columns, json_fields
from kerasner.redaction.key import Key
from kerasner.redaction.markup import BRACKETS, html_passages
from kerasner.redaction.passages import Passage
from kerasner.redaction.placeholders import ENCODED
from kerasner.redaction.spans import Span, clipped, merged
from kerasner.redaction.structure import STRUCTURES, Format
from kerasner.runtime.tagger import Entity
from kerasner.text.pieces import Piece


class Section(NamedTuple):
    """A string in a file, such as a page's source, a mail's subject or the text of an attachment.

    Attributes:
        text: The string, without any transfer encoding.
        format: The format to keep valid.
        context: Words for the model to read first.
        label: The type of the whole string, if its place in the file tells that.
        is_whole: Whether all of the string must be hidden if any of it is.
        is_hint: Whether the string is in no copy, and only helps the model to find values that stand elsewhere.
    """

    text: str
    format: Format = "text"
    context: str = ""
    label: str | None = None
    is_whole: bool = False
    is_hint: bool = False


class View:
    """The plain text of some sections.

    Args:
        sections: The sections.

    Attributes:
        text: What the model is to read.
    """

    def __init__(self, sections: list[Section]) -> None:
        self._sections = sections
        self._passages: list[list[tuple[int, Passage]]] = []
        self._labelled: list[Span] = []
        self._layout: list[Span] = []
        parts: list[str] = []
        length = 0
        for section in sections:
            self._passages.append([])
            for passage in html_passages(section.text) if section.format == "html" else [_passage(section)]:
                start = length + len(passage.context)
                parts += (passage.context, *passage.parts, "\n\n")
                length = start + passage.length + 2
                self._passages[-1].append((start, passage))
                self._labelled += (
                    Span(start + first, start + last, label)
                    for first, last, label, _ in merged(passage.labelled)
                    if first < last
                )
                if passage.is_layout:
                    self._layout.append(Span(start, length, ""))
        self.text = "".join(parts)

    def corrected(self, window: Piece, entities: list[Entity], types: frozenset[str]) -> list[Entity]:
        """Add to the model's entities what the file's structure tells, and drop its guesses about layout.

        Args:
            window: A window of the view's text.
            entities: What the model found in it.
            types: The types to hide.

        Returns:
            The entities, of which only the offsets, labels and scores are to be used.
        """
        first, last = window.offset, window.offset + len(window.text)
        return [
            Entity(max(start, first), min(end, last), label, "", score)
            for start, end, label, score in _touching(self._labelled, first, last)
            if label in types or label == ENCODED
        ] + [
            entity
            for entity in entities
            if entity.label in ("EMAIL", "URL") or not _touching(self._layout, entity.start, entity.end)
        ]

    def spans(self, stretches: Iterable[tuple[str, list[Span], object]]) -> list[list[Span]]:
        """Turn the decision on the view, as `Document.stretches` gives it, into what to hide in each section."""
        hidden: list[Span] = []
        offset = 0
        for text, spans, _ in stretches:
            hidden += (span._replace(start=offset + span.start, end=offset + span.end) for span in spans)
            offset += len(text)
        result = []
        for section, passages in zip(self._sections, self._passages, strict=True):
            found: list[Span] = []
            for start, passage in passages:
                if passage.length and (own := _touching(hidden, start, start + passage.length)):
                    found += passage.in_source(section.text, clipped(own, start, start + passage.length))
            if found and section.is_whole:
                found = [found[0]._replace(start=0, end=len(section.text))]
            result.append([] if section.is_hint else merged(found))
        return result

    def substitute(self, key: Key, spans: list[list[Span]]) -> list[str]:
        """Give each section's text with placeholders in place of its `spans`, and add the values to `key`."""
        return [
            key.substitute(section.text, own, BRACKETS if section.format == "html" else "<>")
            for section, own in zip(self._sections, spans, strict=True)
        ]


def _passage(section: Section) -> Passage:
    text = section.text
    passage = Passage(section.context, STRUCTURES[section.format])
    passage.add(text, (0, len(text)))
    if section.label:
        passage.labelled.append(Span(0, len(text), section.label))
    elif section.format != "text":
        passage.labelled += json_fields(text) if section.format == "json" else Columns().read(text, 0, True)
    return passage


def _touching(spans: list[Span], start: int, end: int) -> list[Span]:
    """Give those of some sorted and separate spans that overlap the stretch from `start` to `end`."""
    first = bisect_right(spans, start, key=lambda span: span.end)
    return spans[first : bisect_left(spans, end, key=lambda span: span.start)]
