"""Records that hold a sentence's tokens and a tag for each."""

from collections.abc import Sequence
from typing import Any

from kerasner.corpus.formats.column_roles import best_tag_column
from kerasner.corpus.formats.fields import SPANS, TAG, TOKEN, field_name
from kerasner.corpus.formats.parts import Input, Part, Record, TaggedSentence
from kerasner.corpus.formats.records import tag_names
from kerasner.corpus.formats.unknown_layout import unknown_layout
from kerasner.corpus.formats.unknowns import listed_unknown
from kerasner.corpus.types import Note
from kerasner.errors import KerasnerError
from kerasner.text.schemes import parse_tag

_TOKENS = ("tokens", *TOKEN, "sentence", "text")
_TAGS = (*TAG, "entities")


def is_mine(fields: dict[str, Any]) -> bool:
    """Tell whether the record with these `fields` is in this format.

    This accepts tokens beside a list of tags, and a record that only names the tags.
    """
    tokens = tokens_of(fields)
    if tokens is None:
        return not fields.keys().isdisjoint(tag_names.FIELDS) and "text" not in fields
    if isinstance(tokens, str):
        lists = [value for key, value in fields.items() if key in _TAGS and _is_flat(value)]
        return bool(lists) and any(
            len(tags) == len(tokens.split()) and look_like_tags(tags) for tags in lists
        )
    if "spans" in fields and isinstance(fields.get("text"), str):
        return False
    if tokens and isinstance(tokens[0], dict):
        return "start" not in tokens[0] or "ner" in tokens[0]
    return not tokens or any(_is_flat(fields.get(key)) for key in _TAGS) or not _may_hold_spans(fields)


def read(file: Input, records: list[Record]) -> Part:
    """Read the tags from the field that `tag_column` names, or else from the likeliest one.

    Args:
        file: The file, with the user's choices for reading it.
        records: The records that this layout claims.

    Returns:
        The sentences, with names in place of numbered tags.

    Raises:
        KerasnerError: Tokens and tags differ in number, or a numbered tag has no name.
    """
    part = Part(file.name, "tokens with tags")
    records = [Record(place, fields | _token_objects(fields)) for place, fields in records]
    key = field_name(file.tag_column) if file.tag_column else _tag_field(records, part.notes)
    names: dict[int, str] = {}
    for place, fields in records:
        for field in fields.keys() & tag_names.FIELDS:
            names = tag_names.names_in(fields[field], key) or names
        if (tokens := tokens_of(fields)) is None:
            continue
        tokens, tags = tokens.split() if isinstance(tokens, str) else tokens, fields.get(key)
        if set(map(type, tokens)) - {str}:
            raise KerasnerError(f'{place}: "tokens" must be a list of strings')
        if not isinstance(tags, (list, tuple)):
            if not (part.sentences or file.tag_column):
                raise unknown_layout(place, fields)
            raise KerasnerError(f"{place}: there is no list of tags under '{key}'; found {', '.join(fields)}")
        if len(tokens) != len(tags):
            raise KerasnerError(f"{place}: {len(tokens)} tokens but {len(tags)} tags")
        if set(map(type, tags)) - {str}:
            tags = ["-" if tag is None else tag for tag in tags]
            for at, tag in enumerate(tags):
                if not isinstance(tag, str):
                    names = names or tag_names.names_beside(file, key, place)
                    if not isinstance(tag, (int, float)) or tag not in names:
                        raise KerasnerError(f"{place}: tag {tag!r:.40} is not among the {len(names)} names")
                    tags[at] = names[int(tag)]
        document = next((str(fields[k]) for k in ("document", "document_id", "doc_id") if k in fields), None)
        genre, lines = str(fields.get("genre") or ""), [place.line] * len(tags)
        unknown = listed_unknown(place, fields)
        part.sentences.append(
            TaggedSentence(document, genre, [*tokens], [*map(str.strip, tags)], lines, place.record, unknown)
        )
    return part


def tokens_of(fields: dict[str, Any]) -> Any:
    """Give a record's list of tokens, or else its sentence as a string, or else None.

    Args:
        fields: The record.

    Returns:
        A list, a string or None.
    """
    sentence = None
    for key in filter(fields.__contains__, _TOKENS):
        if isinstance(fields[key], (list, tuple)):
            return fields[key]
        if sentence is None and isinstance(fields[key], str):
            sentence = fields[key]
    return sentence


def look_like_tags(values: Sequence[Any]) -> bool:
    """Say whether every value is O or has a prefix such as B-.

    Args:
        values: The values of a field or a row.

    Returns:
        True if they all do. spaCy's dash counts as a tag.
    """
    return set(map(type, values)) <= {str} and all(tag == "-" or parse_tag(tag)[0] for tag in set(values))


def by_field(tokens: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    """Turn an object for each token into a list for each field.

    Args:
        tokens: At least one object, whose first one's keys are used.

    Returns:
        The lists, with the words also under `tokens`.
    """
    lists = {field_name(str(key)): [token.get(key) for token in tokens] for key in tokens[0]}
    words = next((lists[key] for key in ("orth", "token", "word", "text", "form") if key in lists), [None])
    return lists | {"tokens": words}


def _token_objects(fields: dict[str, Any]) -> dict[str, list[Any]]:
    tokens = tokens_of(fields)
    is_objects = isinstance(tokens, list) and tokens and all(isinstance(token, dict) for token in tokens)
    return by_field(tokens) if is_objects else {}


def _tag_field(records: list[Record], notes: list[Note]) -> str:
    """Choose the field of entity tags among those that are named like tags."""
    keys = [key for key in _TAGS if any(_is_flat(fields.get(key)) for _, fields in records[:200])]
    if len(keys) < 2:
        return keys[0] if keys else "tags"
    columns = {
        key: [tag for _, fields in records if _is_flat(fields.get(key)) for tag in fields[key]]
        for key in keys
    }
    return best_tag_column(columns, records[0].place, notes)


def _is_flat(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and bool(value) and not isinstance(value[0], (list, tuple, dict))


def _may_hold_spans(fields: dict[str, Any]) -> bool:
    return any(isinstance(fields.get(key), (list, dict)) for key in (*_TAGS, *SPANS))
