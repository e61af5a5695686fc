"""The many spellings of a list of spans in a record."""

from collections.abc import Iterator
from typing import Any

from kerasner.corpus.formats.parts import Mark
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError

SPANS = (
    "label",
    "labels",
    "spans",
    "annotation",
    "annotations",
    "ner",
    "entities",
    "ents",
    "tags",
    "entity_mentions",
)
"""The fields that hold spans, with those that people fill before those that a tagger adds."""

_EDGES = (
    ("start", "end"), ("start_offset", "end_offset"), ("begin", "end"), ("start_char", "end_char"),
    ("start_idx", "end_idx"), ("start_index", "end_index"), ("start_pos", "end_pos"), ("startoffset", "endoffset"),
    ("beginoffset", "endoffset"), ("start_position", "end_position"), ("token_start", "token_end"),
)  # fmt: skip
_LABELS = ("labels", "label", "taxonomy", "type", "entity_type", "entity_group", "tag", "entity", "category")


def span_lists(fields: dict[str, Any], tag_column: str | None) -> dict[str, list[Any]]:
    """Give the record's lists of spans by field, empty ones too. A list of a document's classes is none."""
    lists = {}
    for key in filter(fields.__contains__, [tag_column.lower()] if tag_column else SPANS):
        value = fields[key]
        if isinstance(value, dict):
            value = _from_mapping(value)
        if isinstance(value, (list, tuple)) and (not value or isinstance(value[0], (dict, list, tuple))):
            lists[key] = list(value)
    return lists


def marks_of(place: Place, text: str, spans: list[Any]) -> list[Mark]:
    """Read spans given as objects or as lists. Those rejected in Prodigy, or labelled O, mark nothing."""
    marks: list[Mark] = []
    for span in spans:
        try:
            marks += _from_object(span) if isinstance(span, dict) else [_from_list(text, span)]
        except KerasnerError as error:
            raise KerasnerError(f"{place}: {error}") from None
        except (LookupError, OverflowError, StopIteration, TypeError, ValueError):
            raise KerasnerError(
                f"{place}: each span needs a start, an end and a label, unlike {span!r:.80}"
            ) from None
    return [mark for mark in marks if mark.label != "O"]


def _from_mapping(value: dict[str, Any]) -> Any:
    columns = list(value.values())
    if all(isinstance(names, dict) and all(isinstance(v, list) for v in names.values()) for names in columns):
        # CLUENER maps each type to its names, and each name to its inclusive offsets.
        return [
            {"label": label, "points": [{"text": name} | _edges(edges)]}
            for label, names in value.items()
            for name, places in names.items()
            for edges in places
        ]
    if not all(isinstance(column, list) for column in columns):
        return value.get("entities", [value] if value.keys() & {"start", "start_offset"} else None)
    if value.keys() & {start for start, _ in _EDGES} and len(set(map(len, columns))) == 1:
        # Hugging Face stores a list of objects as an object of lists.
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    return value.get("entities", value.get("sc"))


def _edges(pair: Any) -> dict[str, Any]:
    return dict(zip(("start", "end"), pair, strict=False)) if isinstance(pair, list) else {}


def _from_object(span: dict[str, Any]) -> list[Mark]:
    span = {str(key).strip().lower(): value for key, value in span.items()}
    if span.get("answer") in ("reject", "ignore"):
        return []
    labels = list(_labels(next((span[key] for key in _LABELS if span.get(key) is not None), None)))
    if "points" in span:  # Dataturks counts the last character as the end.
        edges = [(_offset(p["start"]), _offset(p["end"]) + 1, p["text"]) for p in span["points"]]
    else:
        start, end = next(keys for keys in _EDGES if keys[0] in span and keys[1] in span)
        edges = [(_offset(span[start]), _offset(span[end]), span.get("text"))]
    return [
        Mark(start, end, label, quote if isinstance(quote, str) and quote else None)
        for start, end, quote in edges
        for label in labels or [""]
    ]


def _from_list(text: str, span: Any) -> Mark:
    match span:
        case [int(start), int(end), str(label)]:
            return Mark(start, end, label.strip())
        case str():
            raise TypeError
    items = list(span)
    at = next(at for at, item in enumerate(items) if not isinstance(item, str) or item.isdigit())
    start, end = _offset(items[at]), _offset(items[at + 1])
    names = items[at + 2 :] + items[:at]
    # A longer list holds the span's text too, before or after its label.
    (label,) = _labels(next((name for name in names if name != text[start:end]), names[0]))
    return Mark(start, end, label)


def _labels(value: Any) -> Iterator[str]:
    if value is None:
        raise TypeError
    for label in value if isinstance(value, list) else [value]:
        label = label[-1] if isinstance(label, list) else label  # A taxonomy gives the path to its leaf.
        if not isinstance(label, str):
            raise KerasnerError(f"a span's label is {label!r:.40}; give each label by its name")
        yield label.strip()


def _offset(value: Any) -> int:
    if isinstance(value, bool) or int(value) != float(value) or abs(int(value)) > 2**40:
        raise ValueError
    return int(value)
