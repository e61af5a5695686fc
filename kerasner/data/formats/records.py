"""JSON Lines and JSON arrays, holding either tokens with tags or text with character spans."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kerasner.data.corpus import Corpus
from kerasner.data.formats import annotations
from kerasner.data.formats.tagged import Tagged, to_corpus
from kerasner.data.lines import read_lines
from kerasner.errors import KerasnerError, place

_TOKENS = ("tokens", "words")
_TAGS = ("ner_tags", "tags", "labels", "ner", "ner_labels", "ner_tags_str", "label")
_NAMES = ("tag_names", "label_names", "ner_tags_names", "names", "id2label", "features")
_SIDECARS = ("labels.txt", "labels.json", "label.json", "dataset_info.json")
_GAP = re.compile(r"[\s,]*")


def is_json(path: str, lines: list[str]) -> bool:
    start = "".join(lines[:50])[:2000]
    return path.lower().endswith((".json", ".jsonl")) or bool(re.match(r'\s*(\{\s*"\w|\[\s*\{\s*")', start))


def read(path: str, lines: list[str]) -> Corpus:
    records = list(_records(path, "\n".join(lines)))
    if not any(_tags(record) for _, record in records):
        return annotations.read(path, records)
    names: dict[int, str] = {}
    rows = []
    for line, record in records:
        names = next(filter(None, (_names_in(record.get(key)) for key in _NAMES)), names)
        tokens, tags = next((record[key] for key in _TOKENS if key in record), None), _tags(record)
        if tokens is None and record.keys() & _NAMES:
            continue
        if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
            raise KerasnerError(f'{place(path, line)}: "tokens" must be a list of strings')
        if len(tokens) != len(tags):
            raise KerasnerError(f"{place(path, line)}: {len(tokens)} tokens but {len(tags)} tags")
        row = Tagged(genre=str(record.get("genre", "")))
        row.document = hash(str(record.get("document", record.get("document_id"))))
        for token, tag in zip(tokens, tags, strict=True):
            if not isinstance(tag, str):
                names = names or _names_beside(path, line)
                if tag not in names:
                    raise KerasnerError(f"{place(path, line)}: tag {tag} is not among the {len(names)} names")
                tag = names[tag]
            row.add(path, line, token, tag.strip())
        rows.append(row)
    return to_corpus(path, "JSON with tokens", rows)


def _records(path: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with the line it starts on, whether they stand one after another or in an array."""
    decoder = json.JSONDecoder()
    opening = re.match(r"\s*\[", text)
    end = len(text.rstrip().removesuffix("]")) if opening else len(text)
    position, counted, line = opening.end() if opening else 0, 0, 1
    while (gap := _GAP.match(text, position)) and gap.end() < end:
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            record, position = decoder.raw_decode(text, counted)
        except (json.JSONDecodeError, RecursionError) as error:
            raise KerasnerError(f"{place(path, line)}: this is not valid JSON ({error})") from None
        if not isinstance(record, dict):
            raise KerasnerError(f"{place(path, line)}: expected a JSON object")
        yield line, {key.strip().lower(): value for key, value in record.items()}


def _tags(record: dict[str, Any]) -> list[Any]:
    """The record's tag for each token; names are preferred to numbers."""
    if ("spans" in record and "text" in record) or not record.keys() & _TOKENS:
        return []
    lists = [value for key in _TAGS if isinstance(value := record.get(key), list) and value]
    for kind in (str, int | float):
        for value in lists:
            if all(isinstance(tag, kind) for tag in value):
                return value
    return []


def _names_in(value: Any) -> dict[int, str]:
    """Names from a list, from a mapping in either direction, or from Hugging Face's feature description."""
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return dict(enumerate(value))
    if not isinstance(value, dict):
        return {}
    for key in ("features", *_TAGS, "feature", *_NAMES):
        if key in value:
            return _names_in(value[key])
    if all(isinstance(number, int) for number in value.values()):
        return {number: name for name, number in value.items()}
    return {int(number): str(name) for number, name in value.items() if number.isdigit()}


def _names_beside(path: str, line: int) -> dict[int, str]:
    for file in (Path(path).with_name(name) for name in _SIDECARS):
        if file.exists():
            lines = [name.strip() for name in read_lines(file) if name.strip()]
            try:
                return _names_in(lines if file.suffix == ".txt" else json.loads("\n".join(lines)))
            except json.JSONDecodeError as error:
                raise KerasnerError(f"{place(file, error.lineno)}: this is not valid JSON") from None
    raise KerasnerError(
        f"{place(path, line)}: the tags are numbers; put their names beside the file, "
        "one a line in labels.txt, or in Hugging Face's dataset_info.json"
    )
