"""What an export's offsets count, decided once from all its spans, and whether they can be right at all."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from kerasner.corpus.formats.parts import LabelledText, RawSpan
from kerasner.corpus.formats.spans.quotes import matches_quote
from kerasner.corpus.formats.spans.repairs import INSIDE_CASED_WORD, INSIDE_WORD, cuts_word
from kerasner.corpus.types import Note
from kerasner.errors import KerasnerError

_ASTRAL = r"[\U00010000-\U0010ffff]"
# Each unit has the pattern of the text that it counts differently, and the size that it gives such text.
_UNITS: dict[str, tuple[re.Pattern[str], Callable[[str], int]]] = {
    "UTF-16 units": (re.compile(_ASTRAL), lambda _: 2),
    "characters, with CRLF as one": (re.compile("\r\n"), lambda _: 1),
    "UTF-16 units, with CRLF as one": (re.compile(f"{_ASTRAL}|\r\n"), lambda found: 3 - len(found)),
    "UTF-8 bytes": (re.compile(r"[^\0-\x7f]"), lambda found: len(found.encode("utf-8", "surrogatepass"))),
}
_SHIFTS = {
    (0, 1): "the ends seem to be inclusive; add 1 to each",
    (-1, 0): "the starts seem to count from 1; take 1 from each",
    (-1, -1): "the offsets seem to count from 1; take 1 from each",
    (1, 1): "the offsets seem to be 1 too low; add 1 to each",
}


def in_code_points(texts: list[LabelledText], notes: list[Note], *, from_browser: bool) -> list[LabelledText]:
    """Convert the spans from the unit that fits their own text and the words' edges best.

    Where two fit equally well, the tool decides: one that counts in the browser counts UTF-16 units.

    Args:
        texts: All the texts of one export. For each unit they are converted on trial, and the unit that lowers
            their total `misfit` most is taken.
        notes: Gains a note if the unit is not code points.
        from_browser: Whether the tool counts offsets in JavaScript.

    Returns:
        The texts, with offsets in code points.
    """
    best, chosen, changed = 0.0, "", {}
    unusual = [(at, text) for at, text in enumerate(texts) if not text.text.isascii() or "\r" in text.text]
    for unit in _UNITS:
        moved = {at: new for at, old in unusual if (new := _converted(old, unit)).spans != old.spans}
        gain: float = sum(misfit(texts[at]) - misfit(new) for at, new in moved.items())
        gain += 0.5 if from_browser and unit == "UTF-16 units" else 0
        # No labelling tool counts bytes, so that takes more than one span's evidence.
        if moved and gain > best + (4 if unit == "UTF-8 bytes" else 0):
            best, chosen, changed = gain, unit, moved
    if changed:
        detail = f"this file's offsets count {chosen}, and are read so"
        notes.append(Note("offsets are not code points", str(texts[min(changed)].place), detail))
    return [changed.get(at, text) for at, text in enumerate(texts)]


def count_off(text: LabelledText) -> int:
    """Count the spans that lie outside the text, differ from their own text, or without one cut a word.

    Args:
        text: A text whose offsets count code points.

    Returns:
        The number of such spans.
    """
    return sum(_is_off(text.text, span) for span in text.spans)


def is_too_many(off: int, spans: int, share: float) -> bool:
    """Say whether `off` of `spans` are more than imprecise selections explain.

    Args:
        off: The number of spans that miss their words.
        spans: The number of all spans.
        share: The largest share that is tolerated.

    Returns:
        True if at least three are off, and more than that share.
    """
    return off >= 3 and off > share * spans


def check_offsets(texts: list[LabelledText], off: list[int]) -> None:
    """Refuse an export with so many spans off that its offsets must be wrong. `off` has each text's count.

    Args:
        texts: All the texts of one export.
        off: The result of `count_off` for each text.

    Raises:
        KerasnerError: Over 30% of the spans are off. The message names the likely cause.
    """
    spans = [(text, span) for text in texts for span in text.spans]
    if not is_too_many(sum(off), len(spans), share=0.3):
        return
    cause = "the texts may have been changed after labelling, such as in their spaces or line ends"
    if all(span.end <= len(text.text.split()) + 1 for text, span in spans):
        cause = "they seem to count tokens; give the tokens as a list under 'tokens', in place of the text"
    elif all(re.match(r"(?:https?|s3|gs)://\S+$|/data/\S+$", text.text) for text in texts):
        cause = "the export holds the texts' addresses; put each text in place of its address"
    for (left, right), advice in _SHIFTS.items():
        shifted = [(t.text, m._replace(start=m.start + left, end=m.end + right)) for t, m in spans]
        if sum(_span_misfit(*pair) > 0 for pair in shifted) < sum(off) / 4:
            cause = advice
    text, (start, end, *_) = next((text, span) for text, span in spans if _is_off(text.text, span))
    raise KerasnerError(
        f"{text.place}: the span {start}-{end} covers {text.text[start:end][:40]!r}, and {sum(off):,} of "
        f"{len(spans):,} spans miss their words like it, so the offsets must be wrong: {cause}"
    )


def _converted(text: LabelledText, unit: str) -> LabelledText:
    pattern, size = _UNITS[unit]
    if not text.spans or not (found := list(pattern.finditer(text.text))):
        return text
    shifts = list(accumulate((size(match[0]) - len(match[0]) for match in found), initial=0))
    ends = [match.end() + shift for match, shift in zip(found, shifts[1:], strict=True)]

    def convert(offset: int) -> int:
        return offset - shifts[bisect_right(ends, offset)]

    return text._replace(spans=[m._replace(start=convert(m.start), end=convert(m.end)) for m in text.spans])


def misfit(text: LabelledText) -> int:
    """Sum the evidence that a text's spans do not count its code points.

    Args:
        text: The text with its spans.

    Returns:
        For each span, 6 if it misses its quote or the text, and else 2 for each cut word and 1 for each space
        at an edge.
    """
    return sum(_span_misfit(text.text, span) for span in text.spans)


def _span_misfit(text: str, span: RawSpan) -> int:
    """Weigh the evidence against a span: its own text counts most, then cut words, then spaces at its edges."""
    start, end, _, quote, _ = span
    if not 0 <= start < end <= len(text) or (quote is not None and not matches_quote(text, span)):
        return 6
    cuts = bool(INSIDE_WORD.match(text, start)) + bool(INSIDE_WORD.match(text, end))
    return 2 * cuts + text[start].isspace() + text[end - 1].isspace()


def _is_off(text: str, span: RawSpan) -> bool:
    if span.quote is not None:
        return not matches_quote(text, span)
    # Hebrew, Arabic and Korean join particles to names, so a cut in a script without case shows nothing.
    outside = not 0 <= span.start <= span.end <= len(text)
    return outside or cuts_word(text, span.start, span.end, INSIDE_CASED_WORD)
