"""The table of layouts that a record can have, whether it came from JSON, a table or memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from kerasner.corpus.formats.fields import RECORDS, TEXT, field_name
from kerasner.corpus.formats.parts import Input, Part, Record
from kerasner.corpus.formats.records import (
    bioc,
    entity_rows,
    label_studio,
    text_spans,
    token_rows,
    token_spans,
    token_tags,
)
from kerasner.corpus.formats.unknown_layout import unknown_layout
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError

_JOINED_TAGS = {"tags", "ner_tags", "labels"}


class Layout(NamedTuple):
    """A layout's test of whether a record's fields are its own, and its reader of all such records.

    Attributes:
        is_mine: Says whether a record is in this layout.
        read: Reads all such records of a file.
    """

    is_mine: Callable[[dict[str, Any]], bool]
    read: Callable[[Input, list[Record]], Part]


# The first that claims a record reads it.
LAYOUTS = (
    Layout(bioc.is_mine, bioc.read),
    Layout(label_studio.is_mine, label_studio.read),
    Layout(token_tags.is_mine, token_tags.read),
    Layout(token_spans.is_mine, token_spans.read),
    Layout(token_rows.is_mine, token_rows.read),
    Layout(lambda _: True, text_spans.read),
)


def read(file: Input, values: Iterable[tuple[Place, Any]]) -> list[Part]:
    """Read records, each given with its place. There is a part for each layout among them.

    Args:
        file: The file, with the user's choices for reading it.
        values: Each record, or object that holds records, with its place.

    Returns:
        The parts, in the order in which their layouts first appear.

    Raises:
        KerasnerError: A record is in no known layout, or cannot be read.
    """
    records = [record for place, value in values for record in _unwrapped(place, value)]
    # One row cannot show whether it is an entity or a token, so this layout is told from many.
    if column := entity_rows.text_column(
        [record.fields for record in records[: entity_rows.SAMPLE]], file.tag_column
    ):
        return [entity_rows.read(file, records, column)]
    groups: dict[Layout, list[Record]] = defaultdict(list)
    for record in records:
        groups[next(layout for layout in LAYOUTS if layout.is_mine(record.fields))].append(record)
    return [layout.read(file, own) for layout, own in groups.items()]


def _unwrapped(place: Place, value: Any) -> Iterator[Record]:
    """Yield the records in a value: itself, or those that it only holds together."""
    if value is None:  # NER Annotator writes this for a text that was skipped.
        return
    if isinstance(value, (list, tuple)):
        value = _named(value)
    if not isinstance(value, dict):
        raise unknown_layout(place, found=f"the value {value!r:.60}")
    fields = {field_name(str(key)): item for key, item in value.items()}
    for key in fields.keys() & _JOINED_TAGS:
        # A sentence's tags may stand in one string, unlike the one tag of a row that is one token.
        if isinstance(tags := fields[key], str) and (" " in tags.strip() or not token_rows.is_mine(fields)):
            fields[key] = tags.split() if token_tags.look_like_tags(tags.split() or [""]) else tags
    if (inner := _inner(fields, place)) is not None:
        for number, item in enumerate(inner, 1):
            yield from _unwrapped(place if place.record is not None else place._replace(record=number), item)
    elif any(item is not None and item != "" for item in fields.values()):
        yield Record(place, fields)


def _named(items: list[Any] | tuple[Any, ...]) -> Any:
    """Give names to the parts of spaCy's pair, of tokens paired with tags, or of a list of (token, tag)."""
    first, second = items if len(items) == 2 else (None, None)
    if isinstance(first, str):
        return {"text": first, **(second if isinstance(second, dict) else {"entities": second})}
    if items and all(isinstance(item, dict) and "tag" in item for item in items):
        return token_tags.by_field(items)
    if not all(isinstance(item, (list, tuple)) and item for item in items):
        return items
    if first and second and len(first) == len(second) and token_tags.look_like_tags(second):
        return {"tokens": first, "tags": second}
    return {"tokens": [item[0] for item in items], "tags": [item[-1] for item in items]}


def _inner(fields: dict[str, Any], place: Place) -> list[Any] | None:
    if "sentences" in fields and _is_list_of(sentences := fields["sentences"], dict):
        # spaCy's JSON of version 2 has paragraphs of sentences, and an object for each token.
        return [{**sentence, "document": (place, id(fields))} for sentence in sentences]
    if isinstance(fields.get("text"), str) or label_studio.is_mine(fields) or bioc.is_mine(fields):
        return None
    if any(_is_list_of(fields.get(key), list) for key in ("tokens", "words")):
        columns = {key: value for key, value in fields.items() if _is_list_of(value, list)}
        if len(set(map(len, columns.values()))) > 1:
            raise KerasnerError(f"{place}: the lists under {', '.join(columns)} differ in length")
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if any(isinstance(fields.get(key), str) for key in TEXT) or "tokens" in fields:
        return None
    for key in RECORDS:
        if isinstance(value := fields.get(key), (list, dict)):
            return value if isinstance(value, list) else [value]
    lists = [value for value in fields.values() if _is_list_of(value, dict)]
    return (
        lists[0]
        if len(lists) == 1 and text_spans.text_of(lists[0][0]) is not None and len(fields) == 1
        else None
    )


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)
