"""Passages: the text that a reader sees in some source, with the way back from its offsets to the source's."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kerasner.redaction.spans import Span, trimmed
from kerasner.redaction.structure import Structure


class Run(NamedTuple):
    """A stretch of a passage, and the stretch of the source that spells it. An escape is longer in the source."""

    start: int
    end: int
    source_start: int
    source_end: int


@dataclass
class Passage:
    """Text that is read in one go, such as the visible text of a page, an attribute's value or a mail header.

    Attributes:
        context: Words for the model to read first, such as the header's name.
        structure: Makes the `Structure` that spans in this passage must leave valid.
        is_layout: Whether this is CSS or the like, in which the model would take odd words for names.
        labelled: Spans that are personal because of where they stand, whatever the model makes of them.
        parts: The text, as consecutive strings.
        runs: Where the text comes from, in order. A separator that stands for a tag has no run.
        length: The length of the text.
    """

    context: str = ""
    structure: Callable[[], Structure] = Structure
    is_layout: bool = False
    labelled: list[Span] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    length: int = 0

    def add(self, text: str, source: tuple[int, int] | None = None) -> None:
        """Append text, with the start and end of its spelling in the source if it has one."""
        if source and source[0] < source[1]:
            self.runs.append(Run(self.length, self.length + len(text), *source))
        if text:
            self.parts.append(text)
            self.length += len(text)

    def in_source(self, source: str, spans: list[Span]) -> Iterator[Span]:
        """Find the source of some spans.

        Args:
            source: The source.
            spans: Spans of this passage, sorted and not overlapping.

        Yields:
            Spans of the source. A span that markup interrupts gives one for each part, and an escape is never split.
        """
        for span in self.structure().fit("".join(self.parts), spans):
            parts: list[list[int]] = []
            index = bisect_right(self.runs, span.start, key=lambda run: run.end)
            while index < len(self.runs) and (run := self.runs[index]).start < span.end:
                start, end = run.source_start, run.source_end
                if end - start == run.end - run.start:
                    start, end = start + max(span.start - run.start, 0), end - max(run.end - span.end, 0)
                if parts and parts[-1][1] == start:
                    parts[-1][1] = end
                else:
                    parts.append([start, end])
                index += 1
            for start, end in parts:
                if len(parts) == 1:
                    yield span._replace(start=start, end=end)
                else:
                    yield from trimmed(source, span._replace(start=-1), start, end)
