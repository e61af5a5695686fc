"""The many shapes of a list of spans in a record, with offsets or as strings."""

from collections.abc import Iterator
from typing import Any

from kerasner.corpus.formats.fields import SPANS, SpanFields, field_name, span_fields
from kerasner.corpus.formats.parts import NO_OFFSET, RawSpan
from kerasner.corpus.formats.records.cells import parse_cell
from kerasner.corpus.formats.spans.repairs import cuts_word
from kerasner.corpus.formats.unknown_layout import unknown_layout
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError


def span_lists(fields: dict[str, Any], tag_column: str | None) -> dict[str, list[Any]]:
    """Find a record's lists of spans.

    Args:
        fields: The record.
        tag_column: The only field to look in, if the user named one.

    Returns:
        Each list by its field, in order of preference. Empty lists count, and lists of a document's classes do not.
    """
    lists = {}
    for key in filter(fields.__contains__, [field_name(tag_column)] if tag_column else SPANS):
        value = fields[key]
        if isinstance(value, str):  # A language model's answer is often stored as it came.
            value = parse_cell(value.strip().removeprefix("```json").strip("`"))
        if isinstance(value, dict):
            value = _from_mapping(value)
        if isinstance(value, (list, tuple)) and (not value or isinstance(value[0], (dict, list, tuple))):
            lists[key] = list(value)
    return lists


def read_spans(place: Place, text: str, spans: list[Any]) -> list[RawSpan]:
    """Read spans that are given as objects or as lists.

    Args:
        place: The record's place, for messages.
        text: The record's text, which tells a span's words from its type. It is empty if the spans count tokens.
        spans: The spans as the record gives them.

    Returns:
        The spans, but for those that were rejected in Prodigy or are labelled O.

    Raises:
        KerasnerError: A span has no type, or has neither offsets nor words.
    """
    found: list[RawSpan] = []
    for span in spans:
        if isinstance(span, dict) and span and not _has_known_keys(span):
            if (pairs := _as_strings(span)) is None or not any(str(s) in text for p in pairs for s in p):
                raise unknown_layout(place, found=f"a span with the fields {', '.join(map(str, span)):.200}")
            found += read_spans(place, text, pairs)
            continue
        try:
            found += _from_object(text, span) if isinstance(span, dict) else _from_list(text, span)
        except KerasnerError as error:
            raise KerasnerError(f"{place}: {error}") from None
        except (LookupError, OverflowError, StopIteration, TypeError, ValueError):
            raise KerasnerError(
                f"{place}: each span needs a label, and either a start and an end or its words, unlike {span!r:.80}"
            ) from None
    return [span for span in found if span.label != "O"]


def _has_known_keys(span: dict[str, Any]) -> bool:
    keys = span_fields(tuple(span))
    return keys.type is not None and ("points" in span or any(keys[1:]))


def _from_mapping(value: dict[str, Any]) -> Any:
    """Give the list of spans that an object stands for, or None."""
    columns, keys = list(value.values()), span_fields(tuple(value))
    for key in ("entities", "sc"):
        if isinstance(inner := value.get(key), dict | list):
            return _from_mapping(inner) if isinstance(inner, dict) else inner
    if all(isinstance(names, dict) and all(isinstance(v, list) for v in names.values()) for names in columns):
        # CLUENER maps each type to its names, and each name to its inclusive offsets.
        return [
            {"label": label, "points": [{"text": name} | _edges(edges)]}
            for label, names in value.items()
            for name, places in names.items()
            for edges in places
        ]
    if keys.type and (keys.quotes or (keys.start and (keys.end or keys.length))):
        if not all(isinstance(column, list) for column in columns):
            return [value]
        if len(set(map(len, columns))) == 1:  # Hugging Face stores a list of objects as an object of lists.
            return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    return _as_strings(value)


def _as_strings(value: dict[str, Any]) -> list[Any] | None:
    """Read a mapping from types to their entities, or from entities to their types, as a list of spans."""
    spans: list[Any] = []
    for key, items in value.items():
        for item in items if isinstance(items, list) else [items]:
            if isinstance(item, str) and isinstance(items, str):
                spans.append([item, key])
            elif isinstance(item, str):
                spans.append({"label": key, "text": item})
            elif isinstance(item, dict):
                spans.append({"label": key} | item)
            elif isinstance(item, list | tuple):
                spans.append([*item, key])
            elif item is not None:
                return None
    return spans


def _edges(pair: Any) -> dict[str, Any]:
    return dict(zip(("start", "end"), pair, strict=False)) if isinstance(pair, list) else {}


def _from_object(text: str, span: dict[str, Any]) -> list[RawSpan]:
    if span.get("answer") in ("reject", "ignore"):
        return []
    span = {key: value for key, value in span.items() if value is not None}
    keys = span_fields(tuple(span))
    labels = list(_labels(span[keys.type or ""]))
    places: list[tuple[int, int, Any]]
    if "points" in span:  # Dataturks counts the last character as the end.
        places = [(_offset(p["start"]), _offset(p["end"]) + 1, p["text"]) for p in span["points"]]
    elif offsets := _offsets(span, keys):
        places = [(start, end, _quote(text, span, keys, start, end)) for start, end in offsets]
    else:
        given = [span[key] for key in keys.quotes + keys.likely_quotes if isinstance(span[key], str | list)]
        strings = next((value for value in given if isinstance(value, list) or value in text), given[0])
        strings = strings if isinstance(strings, list) else [strings]
        if not all(isinstance(string, str) for string in strings):
            raise TypeError
        places = [(NO_OFFSET, NO_OFFSET, string) for string in strings if string.strip()]
    return [
        RawSpan(start, end, label, quote if isinstance(quote, str) and quote else None)
        for start, end, quote in places
        for label in labels or [""]
    ]


def _offsets(span: dict[str, Any], keys: SpanFields) -> list[tuple[int, int]]:
    """Give the start and the end of each place that a span names. A span of only words names none."""
    if keys.start and keys.end:
        return [(_offset(span[keys.start]), _offset(span[keys.end]))]
    if keys.start and keys.length:
        return [(start := _offset(span[keys.start]), start + _offset(span[keys.length]))]
    for value in (span[key] for key in keys.pairs):
        if isinstance(value, dict):
            return _offsets(value, span_fields(tuple(value)))
        if isinstance(value, list | tuple) and value:
            pairs = value if isinstance(value[0], list | tuple) else [value]
            return [(_offset(start), _offset(end)) for start, end in pairs]
    words = next((span[key] for key in keys.quotes + keys.likely_quotes if isinstance(span[key], str)), None)
    if keys.start and words:
        return [(start := _offset(span[keys.start]), start + len(words))]
    return []


def _quote(text: str, span: dict[str, Any], keys: SpanFields, start: int, end: int) -> Any:
    """Give the words that a span with offsets says it covers, or None."""
    if keys.quotes:
        return span[keys.quotes[0]]
    covered = text[start:end]
    # Rasa's `value` is a synonym of the words, so it overrules only offsets that cannot be right.
    is_sound = (
        0 <= start < end <= len(text) and covered == covered.strip() and not cuts_word(text, start, end)
    )
    likely = [span[key] for key in keys.likely_quotes if not (key == "value" and is_sound)]
    if covered and covered in likely:
        return covered
    return next((words for words in likely if isinstance(words, str) and words in text), None)


def _from_list(text: str, span: Any) -> list[RawSpan]:
    match span:
        case [int(start), int(end), str(label)]:
            return [RawSpan(start, end, label.strip())]
        case [str(words), str(label)]:
            if _looks_like_words(label, text) > _looks_like_words(words, text):
                words, label = label, words
            return [RawSpan(NO_OFFSET, NO_OFFSET, label.strip(), words)] if words.strip() else []
        case str():
            raise TypeError
    # The offsets may be a pair of their own, as in ["Ada", [0, 3], "PER"].
    items = [part for item in span for part in (item if _is_pair_of_numbers(item) else [item])]
    numbers = [at for at, item in enumerate(items) if isinstance(item, int | float)]
    at = (numbers or [at for at, item in enumerate(items) if isinstance(item, str) and item.isdigit()])[0]
    start, end = _offset(items[at]), _offset(items[at + 1])
    names = items[at + 2 :] + items[:at]
    # A longer list holds the span's words too, before or after its label.
    quotes = [name for name in names if isinstance(name, str) and name in text] if len(names) > 1 else []
    quote = text[start:end] if text[start:end] in quotes else max(quotes, key=len, default=None)
    (label,) = _labels(next((name for name in names if name != quote), names[0]))
    return [RawSpan(start, end, label, quote or None)]


def _looks_like_words(string: str, text: str) -> tuple[bool, bool]:
    """Rank how likely a string is to be an entity's words and not its type: it is in the text, and not in capitals."""
    return string.casefold() in text.casefold(), not string.isupper()


def _is_pair_of_numbers(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(isinstance(n, int) for n in value)


def _labels(value: Any) -> Iterator[str]:
    for label in value if isinstance(value, list) else [value]:
        label = label[-1] if isinstance(label, list) else label  # A taxonomy gives the path to its leaf.
        if not isinstance(label, str):
            raise KerasnerError(f"a span's label is {label!r:.40}; give each label by its name")
        yield label.strip()


def _offset(value: Any) -> int:
    number = float(value)
    if isinstance(value, bool) or not number.is_integer() or abs(number) > 2**40:
        raise ValueError
    return int(number)
