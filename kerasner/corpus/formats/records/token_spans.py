"""Records whose spans count tokens, as SciERC, SpERT and GLiNER write them."""

from itertools import accumulate, chain, pairwise
from operator import eq
from typing import Any

from kerasner.corpus.formats.parts import Input, LabelledText, Part, RawSpan, Record, TaggedSentence
from kerasner.corpus.formats.records import text_spans
from kerasner.corpus.formats.records.span_fields import read_spans, span_lists
from kerasner.corpus.formats.records.token_tags import tokens_of
from kerasner.corpus.formats.spans.offsets import misfit
from kerasner.corpus.formats.spans.prefixes import find_prefixes, join_prefixed
from kerasner.corpus.formats.spans.repairs import outermost
from kerasner.corpus.formats.unknown_layout import unknown_layout
from kerasner.corpus.types import Note, Place
from kerasner.errors import KerasnerError
from kerasner.text.tags import Span, to_iob2

_ENOUGH_SPANS = 20


def is_mine(fields: dict[str, Any]) -> bool:
    """Tell whether the record with these `fields` is in this format.

    This accepts a list of sentences, or a list of tokens, beside which there can only be spans by now.
    """
    if isinstance(fields.get("sentences"), list):
        return True
    tokens = tokens_of(fields)
    return isinstance(tokens, (list, tuple)) and bool(tokens) and isinstance(tokens[0], str)


def read(file: Input, records: list[Record]) -> Part:
    """Read the spans, deciding for the whole file whether an end is the last token or the one after it.

    Args:
        file: The file, with the user's choices for reading it.
        records: The records that this layout claims.

    Returns:
        Sentences with tags, or raw texts with spans if the spans turn out to count characters.

    Raises:
        KerasnerError: A span lies outside its tokens.
    """
    if any(_has_strings(record, file.tag_column) for record in records[:_ENOUGH_SPANS]):
        return text_spans.read(file, [Record(place, own | {"text": _text(own)}) for place, own in records])
    if _count_characters(records, file.tag_column):
        return text_spans.read(file, records)
    part = Part(file.name, "tokens with spans", scheme="spans")
    found = [(record.place, *_sentences_and_marks(record, file.tag_column)) for record in records]
    ends = [(mark, sum(map(len, sentences))) for _, sentences, marks in found for mark in marks]
    inclusive = any(mark.start == mark.end for mark, _ in ends)
    # Among many spans, one of a single token would have shown inclusive ends. Among few, the layout decides.
    if 0 < len(ends) < _ENOUGH_SPANS and not inclusive and not any(mark.end == size for mark, size in ends):
        inclusive = "ner" in records[0].fields or "token_end" in repr(records)
        detail = f"each is read as {'the last token' if inclusive else 'the token after the last'}"
        part.notes.append(Note("ends of spans could be read in two ways", str(found[0][0]), detail))
    prefixes = find_prefixes(mark.label for mark, _ in ends)
    for number, (place, sentences, marks) in enumerate(found):
        words = list(chain.from_iterable(sentences))
        spans = [Span(start, end + inclusive, label) for start, end, label, *_ in marks if label]
        for start, end, _ in spans:
            if not 0 <= start < end <= len(words):
                raise KerasnerError(
                    f"{place}: the span {start}-{end - inclusive} is not among {len(words)} tokens"
                )
        spans = join_prefixed(sorted(spans), prefixes, eq) if prefixes else spans
        firsts = list(accumulate(map(len, sentences), initial=0))
        add_document(part, number if len(sentences) > 1 else None, place, words, firsts, spans)
    return part


def add_document(
    part: Part,
    document: int | None,
    place: Place,
    words: list[str],
    firsts: list[int],
    spans: list[Span],
    lines: list[int] | None = None,
) -> None:
    """Add tokens laid end to end to a part, cut at `firsts` except inside an entity. Outer spans are kept.

    Args:
        part: Gains the sentences, and notes on overlapping spans.
        document: The document's key, or None for a lone sentence.
        place: The record's place, for messages.
        words: All the document's tokens.
        firsts: The position of each sentence's first token, and last the number of tokens.
        spans: The entities, as positions in `words`.
        lines: Each token's line. The default is the record's line.
    """
    lines = lines or [place.line] * len(words)
    placed = {span: lines[span.start] for span in spans}
    tags = to_iob2(
        outermost(placed, lambda s: " ".join(words[s.start : s.end]), place, part.notes), len(words)
    )
    for first, last in pairwise(at for at in firsts if at == len(words) or tags[at][0] != "I"):
        part.sentences.append(
            TaggedSentence(document, "", words[first:last], tags[first:last], lines[first:last], place.record)
        )


def _text(fields: dict[str, Any]) -> str:
    return text_spans.text_of(fields) or " ".join(map(str, tokens_of(fields) or ()))


def _has_strings(record: Record, tag_column: str | None) -> bool:
    """Say whether a record gives its entities as strings, which are then looked for in its text."""
    place, fields = record
    spans = [] if "sentences" in fields else next(filter(None, span_lists(fields, tag_column).values()), [])
    return not all(span.has_offsets for span in read_spans(place, _text(fields), spans))


def _count_characters(records: list[Record], tag_column: str | None) -> bool:
    """Say whether records that have a raw text too count in it: their spans fit it, or pass the last token."""
    fit = True
    for place, fields in records:
        if "sentences" in fields or (text := text_spans.text_of(fields)) is None:
            return False
        marks = read_spans(place, text, next(filter(None, span_lists(fields, tag_column).values()), []))
        if any(mark.end > len(tokens_of(fields)) for mark in marks):
            return True
        fit = fit and not misfit(LabelledText(place, text, marks))
    return fit


def _sentences_and_marks(record: Record, tag_column: str | None) -> tuple[list[Any], list[RawSpan]]:
    place, fields = record
    nested = isinstance(fields.get("sentences"), list)
    sentences = fields["sentences"] if nested else [tokens_of(fields)]
    if not all(isinstance(s, (list, tuple)) and all(isinstance(word, str) for word in s) for s in sentences):
        raise KerasnerError(f"{place}: each sentence must be a list of strings")
    if not (lists := span_lists(fields, tag_column)):
        raise unknown_layout(place, fields)
    spans = next(filter(None, lists.values()), [])
    if all(isinstance(span, dict) and {"token_start", "token_end"} <= span.keys() for span in spans):
        spans = [span | {"start": span["token_start"], "end": span["token_end"]} for span in spans]
    by_sentence = all(
        isinstance(own, list) and (not own or isinstance(own[0], (list, dict))) for own in spans
    )
    if not (nested and by_sentence):
        return sentences, read_spans(place, "", spans)
    firsts = accumulate(map(len, sentences), initial=0)
    found = [
        (first, mark)
        for first, own in zip(firsts, spans, strict=False)
        for mark in read_spans(place, "", own)
    ]
    # SciERC counts from the document's first token. Others count from each sentence's.
    local = any(mark.start < first for first, mark in found)
    return sentences, [RawSpan(m.start + first * local, m.end + first * local, m.label) for first, m in found]
