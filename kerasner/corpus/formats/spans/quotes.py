"""Finding spans by their words: entities given as strings, and spans whose offsets miss the text they quote.

A span's *quote* is the copy of its text that the file gives, with or in place of its offsets.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from typing import Literal

import regex

from kerasner.corpus.formats.parts import LabelledText, RawSpan
from kerasner.corpus.types import Note
from kerasner.errors import KerasnerError

NOT_FOUND = "entity not found in its text"
# A letter, digit or accent. Han, Thai and the other scripts that are taken out here have no spaces between words, or
# join particles to names, so in them a word may end anywhere.
_WORD_CHARACTER = (
    r"[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]]"
)
_INSIDE_WORD_OR_NUMBER = regex.compile(
    rf"(?<={_WORD_CHARACTER}){_WORD_CHARACTER}|(?<=\d)[.,]\d|(?<=\d[.,])\d", regex.V1
)
_PIECES = re.compile(r"\w+|\S")
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_FEWEST_TO_REFUSE = 10

Stretch = tuple[int, int]
"""The start of some characters, and the offset after their end."""


def occurrences(text: str, quote: str, *, inside_words: bool = False) -> list[Stretch]:
    """Find every place where a string stands in a text as whole words.

    An exact match is tried first. Without one, letter case, the style of quotation marks and the spaces between
    words and punctuation may differ, since a language model that lists entities often changes those.

    Args:
        text: The text to search.
        quote: The string to find.
        inside_words: Whether to fall back on exact matches inside words.

    Returns:
        The matches in order, which do not overlap.
    """
    if not (quote := quote.strip()):
        return []
    # An accent may be a character of its own in one of the two, and part of its letter in the other.
    if not quote.isascii() and quote not in text:
        quote = next(
            filter(text.__contains__, (unicodedata.normalize(form, quote) for form in _FORMS)), quote
        )
    exact, at = [], text.find(quote)
    while at >= 0:
        exact.append((at, at + len(quote)))
        at = text.find(quote, at + len(quote))
    if whole := _whole_words(text, exact):
        return whole
    pieces = ("['‘’\"“”]" if piece in "'‘’\"“”" else re.escape(piece) for piece in _PIECES.findall(quote))
    loose = [match.span() for match in re.finditer(r"\s*".join(pieces), text, re.IGNORECASE)]
    return _whole_words(text, loose) or (exact if inside_words else [])


def matches_quote(text: str, span: RawSpan) -> bool:
    """Say whether a span covers the text that the file quotes for it, whatever the spaces and the case.

    Args:
        text: The text that the offsets point into.
        span: A span with a quote.

    Returns:
        True if it does.
    """
    found = text[max(span.start, 0) : span.end]
    return found == span.quote or _bare(found) == _bare(span.quote or "")


def place_strings(texts: list[LabelledText], notes: list[Note]) -> list[LabelledText]:
    """Give offsets to the entities that have only their words.

    Every occurrence of a string is marked, except inside a longer entity. If a string is listed once for each of its
    occurrences, they take its types in order. Otherwise they all take its first type.

    Args:
        texts: Texts whose spans may lack offsets.
        notes: A note is appended for each string that is not found, and for each that has several types.

    Returns:
        The texts, with offsets in code points for all their spans.

    Raises:
        KerasnerError: Most strings are not found, so they cannot belong to these texts.
    """
    strings = sum(not span.has_offsets for text in texts for span in text.spans)
    if not strings:
        return texts
    own_notes: list[Note] = []
    texts = [place_in_text(text, own_notes) for text in texts]
    missing = [note for note in own_notes if note.kind == NOT_FOUND]
    if len(missing) >= _FEWEST_TO_REFUSE and len(missing) > strings / 2:
        raise KerasnerError(
            f"{missing[0].place}: {missing[0].detail}. In all, {len(missing):,} of the file's {strings:,} "
            "entities are not found; each must be copied from its text"
        )
    notes += own_notes
    return texts


def move_to_quotes(text: LabelledText, notes: list[Note]) -> LabelledText:
    """Move each span whose offsets miss its quoted words to their nearest occurrence.

    An occurrence that no other span covers is preferred, if one is left.

    Args:
        text: A text whose offsets count code points.
        notes: A note is appended for each span that is moved.

    Returns:
        The text with its spans moved. A span whose words stand nowhere stays as it is.
    """
    wrong = [
        span for span in text.spans if span.quote and span.has_offsets and not matches_quote(text.text, span)
    ]
    if not wrong:
        return text
    taken = {(span.start, span.end) for span in set(text.spans).difference(wrong)}
    found = {
        quote: occurrences(text.text, quote or "", inside_words=True) for quote in {s.quote for s in wrong}
    }
    free = {quote: [place for place in places if place not in taken] for quote, places in found.items()}
    moved = {}
    for span in sorted(set(wrong), key=lambda span: (span.start, span.end, span.label)):
        if places := free[span.quote] or found[span.quote].copy():
            after = bisect_left(places, (span.start, 0))
            neighbours = range(max(after - 1, 0), min(after + 1, len(places)))
            start, end = places.pop(min(neighbours, key=lambda at: abs(places[at][0] - span.start)))
            moved[span] = span._replace(start=start, end=end, quote=text.text[start:end])
            detail = (
                f"the offsets {span.start}-{span.end} cover {text.text[span.start : span.end][:60]!r}, "
                f"but the span quotes {span.quote!r:.60}, which stands at {start}-{end}"
            )
            notes.append(Note("span moved to its own text", text.place_of(span), detail, repair=True))
    return text._replace(spans=[moved.get(span, span) for span in text.spans])


def place_in_text(text: LabelledText, notes: list[Note]) -> LabelledText:
    """Do what `place_strings` does for one `text`, however many of its strings are not found, and add to `notes`."""
    listed: dict[str, list[RawSpan]] = defaultdict(list)
    for span in text.spans:
        if not span.has_offsets:
            listed[span.quote or ""].append(span)
    spans = [span for span in text.spans if span.has_offsets]
    covered = {at for span in spans for at in range(max(span.start, 0), min(span.end, len(text.text)))}
    for quote in sorted(listed, key=len, reverse=True):
        own, found = listed[quote], occurrences(text.text, quote)
        if not found:
            detail = f"{quote[:60]!r} ({own[0].label}) is not in the text as whole words"
            notes.append(Note(NOT_FOUND, text.place_of(own[0]), detail, repair=True))
            continue
        # A string that stands only inside longer entities gets one span all the same. Entities cannot overlap, so it is
        # dropped when the spans are aligned with tokens, and that step tells the user.
        free = [place for place in found if covered.isdisjoint(range(*place))] or found[:1]
        is_one_for_each = len(own) == len(free)
        if len(labels := dict.fromkeys(span.label for span in own)) > 1:
            outcome = "they are taken in order" if is_one_for_each else "the first is taken"
            detail = f"{quote[:60]!r} is listed as {' and '.join(labels)}; {outcome}"
            notes.append(Note("one string with several types", text.place_of(own[0]), detail, repair=True))
        sources = own if is_one_for_each else own[:1] * len(free)
        for span, (start, end) in zip(sources, free, strict=True):
            spans.append(span._replace(start=start, end=end, quote=text.text[start:end]))
            covered.update(range(start, end))
    return text._replace(spans=spans)


def _whole_words(text: str, places: list[Stretch]) -> list[Stretch]:
    return [place for place in places if not any(_INSIDE_WORD_OR_NUMBER.match(text, at) for at in place)]


def _bare(text: str) -> str:
    # Label Studio writes a line end in a span's text as a backslash and an n.
    return "".join(text.replace("\\n", "").replace("\\r", "").casefold().split())
