"""Texts with character spans, as Doccano, Prodigy, Dataturks and spaCy give them."""

from typing import Any

from kerasner.corpus.formats.parts import Input, Marked, Part, Record
from kerasner.corpus.formats.span_fields import marks_of, span_lists
from kerasner.corpus.formats.unknowns import as_unknown, is_unknown, listed_unknown, read_binary_answers
from kerasner.corpus.types import Note
from kerasner.errors import KerasnerError

DOCCANO = "Doccano"
TEXTS = ("text", "content", "data", "sentence", "document", "source_text", "full_text", "raw")


def read(file: Input, records: list[Record]) -> Part:
    """Read records that each hold a text and a list of spans."""
    part = Part(file.name, _tool(records))
    missing, scored, binary = [], [], []
    for place, fields in records:
        text = text_of(fields)
        if text is None and fields.get("text", "") is None and not _chosen(fields, file.tag_column):
            part.notes.append(Note("record left out", str(place), "its text is null"))
            continue
        if text is None:
            found = ", ".join(list(fields)[:8])
            raise KerasnerError(
                f'{place}: expected "tokens" with "tags", or a string "text" with spans; found {found}'
            )
        if fields.get("_view_id") == "ner":
            binary.append(Record(place, fields | {"text": text}))
            continue
        if fields.get("answer") in ("reject", "ignore"):
            part.notes.append(Note("record left out", str(place), "it was rejected or skipped"))
            continue
        spans = _chosen(fields, file.tag_column)
        if spans is None and isinstance(fields.get("entities"), list):
            raise KerasnerError(f'{place}: "entities" must be spans with offsets, or tags beside "words"')
        if spans is None:
            missing.append(place)
            continue
        if _is_predicted(spans):
            scored.append(place)
        marks = marks_of(place, text, spans)
        unknown = listed_unknown(place, fields) + [as_unknown(*m[:3]) for m in marks if is_unknown(m.label)]
        task = str(fields["id"]) if part.format == DOCCANO and "id" in fields else None
        part.texts.append(Marked(place, text, [m for m in marks if not is_unknown(m.label)], task, unknown))
    read_binary_answers(binary, part)
    if missing and not part.texts:
        expected = file.tag_column or "label, entities or spans"
        raise KerasnerError(f"{missing[0]}: the text has no list of spans; expected one under {expected}")
    part.notes += [Note("record left out", str(place), "it was never labelled") for place in missing]
    if scored:
        detail = "the spans have scores, so a model may have made them, and a score against them says little"
        part.notes.append(Note("labels from a model", str(scored[0]), detail))
    return part


def text_of(fields: dict[str, Any]) -> str | None:
    """Give a record's raw text, if it has one."""
    for key in TEXTS:
        if isinstance(text := fields.get(key), str):
            return text
    return None


def _tool(records: list[Record]) -> str:
    keys = {key for record in records for key in record.fields}
    if keys & {"answer", "_input_hash"}:
        return "Prodigy"
    if {"content", "annotation"} <= keys:
        return "Dataturks"
    lists = (isinstance(record.fields.get(key), list) for record in records for key in ("label", "labels"))
    if keys & {"comments", "annotation_approver"} or {"id", "entities", "relations"} <= keys or any(lists):
        return DOCCANO
    return "text with spans"


def _chosen(fields: dict[str, Any], tag_column: str | None) -> list[Any] | None:
    """Pick the record's list of spans. What `tag` adds to an export never wins over a person's list."""
    lists = span_lists(fields, tag_column)
    if "answer" in fields and not tag_column:
        lists.setdefault("spans", [])  # Prodigy leaves the field out where nothing was marked.
    by_people = [spans for spans in lists.values() if not _is_predicted(spans)] or list(lists.values())
    return next(filter(None, by_people), []) if lists else None


def _is_predicted(spans: list[Any]) -> bool:
    return bool(spans) and all(
        isinstance(span, dict) and "score" in span and not span.keys() & {"token_start", "answer"}
        for span in spans
    )
