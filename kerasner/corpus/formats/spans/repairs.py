"""Mending the label errors in one text's spans. Each repair leaves a note."""

from collections.abc import Callable
from itertools import pairwise

import regex

from kerasner.corpus.formats.parts import LabelledText, RawSpan
from kerasner.corpus.formats.spans.quotes import matches_quote
from kerasner.corpus.types import Note, Place
from kerasner.text.tags import Span

_CASELESS = r"[\p{Lo}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
# A change from letters to digits, or to a capital, is a fair place for a span to end.
_CASED = r"(?<=[\p{Ll}\p{Lu}]\p{M}*)\p{Ll}|(?<=\p{Lu})\p{Lu}(?!\p{Ll})|(?<=\d)\d"
INSIDE_CASED_WORD = regex.compile(_CASED)
INSIDE_WORD = regex.compile(
    rf"{_CASED}|(?<={_CASELESS}\p{{M}}*){_CASELESS}|(?<=[\p{{L}}\p{{M}}])\p{{M}}", regex.V1
)
UNUSABLE = "record with wrong offsets left out"
_LETTERS_MISSED = 2
_FARTHEST_SHIFT = 200


def cuts_word(text: str, start: int, end: int, inside: "regex.Pattern[str]" = INSIDE_WORD) -> bool:
    """Say whether either edge of a span is `inside` a word. Most have a space beside them, which is quick to see.

    Args:
        text: The text.
        start: The span's first character.
        end: The offset after its last.
        inside: A pattern that matches at the positions inside words.

    Returns:
        True if either edge is.
    """
    return bool(
        (text[start - 1 : start] != " " and inside.match(text, start))
        or (text[end : end + 1] != " " and inside.match(text, end))
    )


def join_fragments(
    text: str, edges: list[int], label: str, quote: str | None, place: Place, notes: list[Note]
) -> RawSpan:
    """Make one span of the fragments that brat and BioC allow, from the first fragment to the last.

    Args:
        text: The text that the offsets point into.
        edges: The start and the end of every fragment.
        label: The entity's type.
        quote: The words that the file gives for the span.
        place: Where the span stands in its file.
        notes: Gains a repair if words lie between the fragments. Fragments that only a line end parts need none.

    Returns:
        The joined span.
    """
    edges = sorted(edges)
    if len(edges) > 2 and quote:
        # The joined span quotes nothing, so offsets that miss the words must be mended before it is joined.
        for shift in sorted(range(-_FARTHEST_SHIFT, _FARTHEST_SHIFT + 1), key=abs):
            fragments = (text[a + shift : b + shift] for a, b in zip(edges[::2], edges[1::2], strict=True))
            if edges[0] + shift >= 0 and " ".join(fragments).split() == quote.split():
                edges = [edge + shift for edge in edges]
                break
    if any(text[end:start].strip() for end, start in zip(edges[1:-1:2], edges[2::2], strict=True)):
        detail = f"{quote!r:.60} is read as {text[edges[0] : edges[-1]]!r:.80}"
        notes.append(Note("discontinuous span joined", str(place), detail, repair=True))
        quote = None
    return RawSpan(edges[0], edges[-1], label, quote or None, place.line)


def repair(labelled: LabelledText, notes: list[Note]) -> list[Span] | None:
    """Give a text's entities, in order and apart. None means that a span fits nowhere, so the text is unusable.

    Args:
        labelled: A text whose offsets count code points. Its spans are trimmed, widened to their words if they
            miss one or two letters, and dropped if they are empty or overlap a longer one.
        notes: Gains a note for whatever is noticed or repaired.

    Returns:
        The entities, or None.
    """
    text = labelled.text
    starts, ends = {span.start for span in labelled.spans}, {span.end for span in labelled.spans}

    def note(kind: str, detail: str) -> None:
        notes.append(Note(kind, str(_on_line(labelled.place, line)), detail, repair=True))

    spans: dict[Span, int] = {}
    for raw in dict.fromkeys(labelled.spans):
        start, end, label, quote, line = raw
        if quote is not None and quote.strip() and not matches_quote(text, raw):
            note(UNUSABLE, f"the span {start}-{end} quotes {quote[:60]!r}, which is nowhere in the text")
            return None
        if not 0 <= start <= end <= len(text) + _LETTERS_MISSED:
            detail = f"the span {start}-{end} does not lie in a text of {len(text)} characters"
            note(UNUSABLE, detail)
            return None
        covered = text[start:end]
        if not (core := covered.strip()) or not label:
            note("span without a word or a type dropped", f"{start}-{end} {covered[:60]!r} {label}".strip())
            continue
        if len(core) != end - start:
            note("span trimmed", f"{start}-{end} {covered[:60]!r}")
            start += len(covered) - len(covered.lstrip())
            end = start + len(core)
        if cuts_word(text, start, end):
            start, end = _widened(text, start, end, starts & ends, note)
        spans.setdefault(Span(start, end, label), line)
    return outermost(spans, lambda span: text[span.start : span.end], labelled.place, notes)


def outermost(
    spans: dict[Span, int], text_of: Callable[[Span], str], place: Place, notes: list[Note]
) -> list[Span]:
    """Of spans that overlap keep the longest, and of equally long ones the first. Each comes with its line, or 0.

    Args:
        spans: Each span with its line.
        text_of: Gives a span's words, for the notes.
        place: The record's place, for messages.
        notes: Gains a repair for each span that is dropped.

    Returns:
        The kept spans, in order.
    """
    ordered = sorted(spans)
    if all(before.end <= after.start for before, after in pairwise(ordered)):
        return ordered
    kept = []
    owners: dict[int, Span] = {}
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        # No span that is already kept is shorter, so any that overlaps this one holds one of its two ends.
        if outer := owners.get(span.start) or owners.get(span.end - 1):
            detail = f"{text_of(span)[:60]!r} ({span.label}) overlaps {text_of(outer)[:60]!r} ({outer.label})"
            notes.append(
                Note("overlapping span dropped", str(_on_line(place, spans[span])), detail, repair=True)
            )
        else:
            kept.append(span)
            owners.update(dict.fromkeys(range(span.start, span.end), span))
    return sorted(kept)


def _widened(
    text: str, start: int, end: int, touching: set[int], note: Callable[[str, str], None]
) -> tuple[int, int]:
    """Move each edge out to its word's edge if that is near, unless another span goes on from there."""
    edges = []
    for edge, step in ((start, -1), (end, 1)):
        outer = edge
        while abs(outer - edge) < 40 and INSIDE_WORD.match(text, outer):
            outer += step
        missed = text[min(edge, outer) : max(edge, outer)]
        widen = sum(map(str.isalnum, missed)) <= _LETTERS_MISSED and edge not in touching
        if missed:
            covered = text[start:end][:60]
            shown = f"{missed}|{covered}" if step < 0 else f"{covered}|{missed}"
            note("span widened to its word" if widen else "word split by a span", repr(shown))
        edges.append(outer if widen else edge)
    return edges[0], edges[1]


def _on_line(place: Place, line: int) -> Place:
    return place._replace(line=line or place.line)
