"""Tables with a row for each entity, which repeats its text and gives the entity's offsets or its words."""

import re
from collections.abc import Sequence
from typing import Any

from kerasner.corpus.formats.fields import TEXT, TOKEN, TYPE, field_name, span_fields
from kerasner.corpus.formats.parts import Input, LabelledText, Part, Record
from kerasner.corpus.formats.records.span_fields import read_spans
from kerasner.errors import KerasnerError

SAMPLE = 200
"""How many rows are enough to tell the layout."""


def text_column(rows: Sequence[dict[str, Any]], tag_column: str | None) -> str | None:
    """Tell whether rows each hold one entity, as against one token or a whole record.

    They do if they have a type, and most have offsets or words that lie within the longest of their texts.

    Args:
        rows: The first rows of a table, with names as `field_name` spells them.
        tag_column: The column of types, if the user named one.

    Returns:
        The name of the column of texts, or None if the rows are in another layout.
    """
    rows = [_with_type_from(tag_column, row) for row in rows]
    names = dict.fromkeys(name for row in rows for name in row)
    sizes = {
        name: sum(len(row[name]) for row in rows if isinstance(row.get(name), str))
        for name in TEXT
        if name in names
    }
    if not sizes:
        return None
    column = max(sizes, key=sizes.__getitem__)
    keys = span_fields(tuple(name for name in names if name != column))
    labels = [row.get(keys.type or "") for row in rows]
    if not keys.type or not all(_is_one_label(label) for label in labels):
        return None
    if "O" in labels and not names.keys().isdisjoint(TOKEN):
        return None
    fits = []
    for row, label in zip(rows, labels, strict=True):
        if label and isinstance(text := row.get(column), str) and text.strip():
            words = [str(row.get(key) or "").strip().casefold() for key in keys.quotes + keys.likely_quotes]
            has_offsets = any(row.get(key or "") not in (None, "") for key in (keys.start, *keys.pairs))
            is_inside = any(word and word != text.casefold() and word in text.casefold() for word in words)
            fits.append(is_inside or (has_offsets and _is_more_than_the_entity(text, row)))
    return column if fits and sum(fits) >= len(fits) / 2 else None


def read(file: Input, records: list[Record], column: str) -> Part:
    """Gather the rows of each text into one text with spans.

    An empty text means "as above", as merged cells give it. A row with only a text says that it has no entities.

    Args:
        file: The table, whose `tag_column` may name the column of types.
        records: Its rows.
        column: The column of texts.

    Returns:
        The texts in the order of their first rows.

    Raises:
        KerasnerError: A row has no text, or only a part of an entity.
    """
    texts: dict[str, LabelledText] = {}
    text = ""
    for place, fields in records:
        if file.tag_column and field_name(file.tag_column) not in fields:
            raise KerasnerError(f"{place}: there is no column '{file.tag_column}'; found {', '.join(fields)}")
        fields = _with_type_from(file.tag_column, fields)
        cells = {name: cell for name, cell in fields.items() if cell is not None and str(cell).strip()}
        if not (text := str(cells.pop(column, text))):
            raise KerasnerError(f"{place}: the row has no text under '{column}'")
        own = texts.setdefault(" ".join(text.split()), LabelledText(place, text, []))
        keys = span_fields(tuple(name for name in fields if name != column))
        if not any(key in cells for key in (keys.start, *keys.pairs, *keys.quotes, *keys.likely_quotes)):
            if str(cells.get(keys.type or "", "O")).casefold() in ("o", "none", "-"):
                continue
            raise KerasnerError(f"{place}: the row has a type, but neither offsets nor the entity's words")
        for key in set(keys.pairs).difference(keys.likely_quotes).intersection(cells):
            cells[key] = re.findall(
                r"\d+", str(cells[key])
            )  # One cell may hold both offsets, as "0-10" does.
        spans = read_spans(place, text, [cells | {keys.type or "label": cells.get(keys.type or "", "")}])
        if text != own.text:  # The spaces differ from the first row's, so the offsets may too.
            spans = [span._replace(quote=span.quote or text[span.start : span.end]) for span in spans]
        own.spans.extend(span._replace(line=place.line) for span in spans)
    return Part(file.name, "a row for each entity", texts=list(texts.values()))


def _with_type_from(tag_column: str | None, row: dict[str, Any]) -> dict[str, Any]:
    """Move the column that the user named to the most preferred name for a type."""
    if not tag_column or (chosen := field_name(tag_column)) not in row:
        return row
    return {name: cell for name, cell in row.items() if name != chosen} | {TYPE[0]: row[chosen]}


def _is_one_label(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.lstrip().startswith(("[", "{")))


def _is_more_than_the_entity(text: str, row: dict[str, Any]) -> bool:
    """Tell a text from a token or an entity that is listed with its offsets in some other text."""
    keys = span_fields(tuple(row))
    try:
        start = float(row[keys.start or ""])
        size = float(row[keys.end]) - start if keys.end else float(row[keys.length or ""])
    except (KeyError, TypeError, ValueError):
        return " " in text.strip()
    return len(text) > size + 1 or (len(text) < size and " " in text)
