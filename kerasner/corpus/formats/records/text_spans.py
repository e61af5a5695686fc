"""Records that hold a raw text and its spans, as Doccano, Prodigy, spaCy and language models write them."""

import re
from typing import Any

from kerasner.corpus.formats import markup
from kerasner.corpus.formats.fields import TEXT
from kerasner.corpus.formats.parts import DOCCANO, PRODIGY, Input, LabelledText, Part, Record
from kerasner.corpus.formats.records.span_fields import read_spans, span_lists
from kerasner.corpus.formats.spans.versions import SUGGESTED, summarise_spans
from kerasner.corpus.formats.unknown_layout import unknown_layout
from kerasner.corpus.formats.unknowns import as_unknown, is_unknown, listed_unknown, read_binary_answers
from kerasner.corpus.types import Note
from kerasner.errors import KerasnerError

# Release 0.2.0 marked its suggestions only by a note that names their source.
_SOURCE_NOTE = re.compile(r".*, document \d+(?:, from character \d+)?")


def read(file: Input, records: list[Record]) -> Part:
    """Read records that each hold a text and a list of spans.

    Args:
        file: Their file, whose `tag_column` may name the field of spans.
        records: The records.

    Returns:
        The texts, with a note for each record that was rejected, skipped or never labelled.

    Raises:
        KerasnerError: The records are in no known layout, or a span cannot be read.
    """
    part = Part(file.name, _tool(records))
    missing, scored, binary = [], [], []
    for record in records:
        place, fields = record
        text, spans = text_of(fields), _chosen(fields, file.tag_column)
        if text is None and fields.get("text", "") is None and not spans:
            part.notes.append(Note("record left out", str(place), "its text is null"))
        elif text is None:
            raise unknown_layout(place, fields)
        elif fields.get("_view_id") == "ner":
            binary.append(Record(place, fields | {"text": text}))
        elif fields.get("answer") in ("reject", "ignore") and part.format == PRODIGY:
            part.notes.append(Note("record left out", str(place), "it was rejected or skipped"))
        elif spans is None and isinstance(fields.get("entities"), list):
            raise unknown_layout(
                place, found=f'"entities" without types, among the fields {", ".join(fields)}'
            )
        elif spans is None:
            missing.append(record)
        else:
            scored += [place] * _is_predicted(spans)
            part.texts.append(_labelled_text(record, text, spans, part.format))
    read_binary_answers(binary, part)
    if missing and not part.texts:
        return _with_labels_inside(file, missing)
    part.notes += [Note("record left out", str(place), "it was never labelled") for place, _ in missing]
    if part.format == DOCCANO and all(_is_as_imported(text) for text in part.texts):
        part.texts = [text._replace(unchecked=True) for text in part.texts]
    if part.format != PRODIGY and any(_is_prodigy_task(fields) for _, fields in records):
        detail = "the records look like Prodigy's but have no 'answer', so nobody may have checked them"
        part.notes.append(Note("labels may be unchecked", str(records[0].place), detail))
    if scored:
        detail = "the spans have scores, so a model may have made them, and a score against them says little"
        part.notes.append(Note("labels from a model", str(scored[0]), detail))
    return part


def text_of(fields: dict[str, Any]) -> str | None:
    """Give a record's raw text, or None if it has none.

    Args:
        fields: The record.

    Returns:
        The string under the most preferred name for a text.
    """
    for key in TEXT:
        if isinstance(text := fields.get(key), str):
            return text
    return None


def _labelled_text(record: Record, text: str, given: list[Any], tool: str) -> LabelledText:
    place, fields = record
    spans = read_spans(place, text, given)
    unknown = listed_unknown(place, fields) + [as_unknown(*s[:3]) for s in spans if is_unknown(s.label)]
    task = fields.get({DOCCANO: "id", PRODIGY: "_input_hash"}.get(tool, ""))
    suggested = fields.get(SUGGESTED)
    if suggested is None and task is None and _SOURCE_NOTE.fullmatch(str(fields.get("note"))):
        suggested = summarise_spans(spans)
    return LabelledText(
        place,
        text,
        [span for span in spans if not is_unknown(span.label)],
        task=None if task is None else str(task),
        unknown=unknown,
        suggested=suggested if isinstance(suggested, str) else None,
        unchecked=tool == PRODIGY and "answer" not in fields,
    )


def _is_prodigy_task(fields: dict[str, Any]) -> bool:
    """Say whether a record has an object for each token beside its spans. Published gold data has this shape too."""
    tokens = fields.get("tokens")
    return "spans" in fields and isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], dict)


def _is_as_imported(text: LabelledText) -> bool:
    """Say whether a text has its pre-labels still, and lacks the id that Doccano gives everything it imports."""
    return text.task is None and text.suggested == summarise_spans(text.spans)


def _with_labels_inside(file: Input, records: list[Record]) -> Part:
    """Read records without spans, whose texts may hold their labels as markup."""
    place, fields = records[0]
    if file.tag_column:
        raise KerasnerError(
            f"{place}: there are no spans under '{file.tag_column}'; found {', '.join(fields)}"
        )
    part = markup.read_texts(file.name, [(place, text_of(fields) or "") for place, fields in records])
    if not any(text.spans for text in part.texts):
        raise unknown_layout(place, fields)
    return part


def _tool(records: list[Record]) -> str:
    """Name the tool that wrote the records, since each has its own habits."""
    keys = {key for record in records for key in record.fields}
    answered = any(record.fields.get("answer") in ("accept", "reject", "ignore") for record in records)
    if answered or keys & {"_input_hash", "_task_hash"} or {"tokens", "spans", "meta"} <= keys:
        return PRODIGY
    if {"content", "annotation"} <= keys:
        return "Dataturks"
    lists = (isinstance(record.fields.get(key), list) for record in records for key in ("label", "labels"))
    if keys & {"comments", "annotation_approver"} or {"id", "entities", "relations"} <= keys or any(lists):
        return DOCCANO
    return "text with spans"


def _chosen(fields: dict[str, Any], tag_column: str | None) -> list[Any] | None:
    """Pick the record's list of spans. What `tag` adds to an export never wins over a person's list."""
    lists = span_lists(fields, tag_column)
    if fields.get("answer") == "accept" and not tag_column:
        lists.setdefault("spans", [])  # Prodigy leaves the field out where nothing was marked.
    by_people = [spans for spans in lists.values() if not _is_predicted(spans)] or list(lists.values())
    return next(filter(None, by_people), []) if lists else None


def _is_predicted(spans: list[Any]) -> bool:
    return bool(spans) and all(
        isinstance(span, dict) and "score" in span and not span.keys() & {"token_start", "answer"}
        for span in spans
    )
