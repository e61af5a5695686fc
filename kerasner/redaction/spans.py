"""Stretches of a text that are to be hidden, and the set operations on them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of a text, from `start` up to `end` in code points, with its type and the model's score."""

    start: int
    end: int
    label: str
    score: float = 1.0


def merged(spans: Iterable[Span]) -> list[Span]:
    """Join the spans that overlap. A joined span has the type and score of its longest part, or of the first such.

    Args:
        spans: Spans in any order.

    Returns:
        Spans that cover the same characters, sorted and not overlapping.
    """
    result: list[Span] = []
    longest = 0
    for span in sorted(spans, key=lambda span: span.start):
        size = span.end - span.start
        if not result or span.start >= result[-1].end:
            result.append(span)
            longest = size
        elif span.end > result[-1].end:
            _, _, label, score = span if size > longest else result[-1]
            result[-1] = Span(result[-1].start, span.end, label, score)
            longest = max(longest, size)
    return result


def clipped(spans: Iterable[Span], start: int, end: int) -> list[Span]:
    """Give the parts of `spans` that lie between `start` and `end`, with offsets that count from `start`."""
    return [
        Span(first - start if first > start else 0, (last if last < end else end) - start, label, score)
        for first, last, label, score in spans
        if first < end and last > start
    ]


def trimmed(text: str, span: Span, start: int, end: int) -> list[Span]:
    """Give the part of `span` from `start` to `end` without white space around it, or nothing if it is punctuation."""
    if (start, end) == span[:2]:
        return [span]
    part = text[start:end]
    if not any(map(str.isalnum, part)):
        return []
    return [span._replace(start=end - len(part.lstrip()), end=start + len(part.rstrip()))]


def uncovered(
    text: str, spans: Iterable[Span], holes: list[Span], whole_words: bool = False
) -> Iterator[Span]:
    """Cut holes out of spans.

    Args:
        text: The text that the offsets point into.
        spans: The spans to cut.
        holes: The stretches to cut out, sorted and not overlapping.
        whole_words: Whether to ignore a hole inside a longer string, so that leaving "Acme" visible does not expose a
            part of "jo@acme.com".

    Yields:
        What is left of each span.
    """
    for span in spans:
        start = span.start
        index = bisect_right(holes, start, key=lambda hole: hole.end)
        while index < len(holes) and (hole := holes[index]).start < span.end:
            opens = hole.start <= span.start or text[hole.start - 1].isspace()
            closes = hole.end >= span.end or text[hole.end].isspace() or text[hole.end] in ",'’"
            if (opens and closes) or not whole_words:
                yield from trimmed(text, span, start, max(hole.start, start))
                start = min(hole.end, span.end)
            index += 1
        yield from trimmed(text, span, start, span.end)
