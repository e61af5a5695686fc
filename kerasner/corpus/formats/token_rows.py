"""Tables with named columns and a row for each token, from a file or from a frame."""

import re
from collections.abc import Sequence
from typing import Any

from kerasner.corpus.formats.parts import DOCUMENT_MARKER, Input, Part, Record, Tagged
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError

# In order of preference, as `plain_names` spells them.
TAG = (
    "nertag", "nertags", "ner", "netag", "ne", "nerlabel", "nerlabels", "biotag", "biotags", "iobtag", "tag",
    "tags", "label", "labels", "wordlabels", "entity", "iob", "bio",
)  # fmt: skip
TOKEN = ("word", "words", "token", "tokens", "form", "text", "sentence")
_SENTENCE = (
    "sentence#", "sentenceid", "sentenceidx", "sentenceindex", "sentenceno", "sentencenumber", "sentencenum",
    "sentid", "sent", "sentence",
)  # fmt: skip
_DOCUMENT = ("documentid", "document", "docid", "doc")
_LONGEST_LIKELY = 200

Row = tuple[int, list[str]]
"""A row's line, or its index in memory, and its cells."""


def plain_names(names: Sequence[str]) -> list[str]:
    """Spell column names in lower case and without spaces or punctuation."""
    return [re.sub(r"[\s_.:\"-]", "", name).casefold() for name in names]


def find_column(names: list[str], wanted: Sequence[str]) -> int | None:
    """Give the position of the first of the `wanted` names that is there."""
    return next((names.index(name) for name in wanted if name in names), None)


def chosen_column(tag_column: str, names: Sequence[str], width: int, where: Place) -> int:
    """Give the position of the column that the user named, or numbered from 1."""
    if (at := find_column(plain_names(names), plain_names([tag_column]))) is not None:
        return at
    if tag_column.isdecimal() and 1 <= int(tag_column) <= width:
        return int(tag_column) - 1
    known = f", or one of {', '.join(names)}" if names else ""
    raise KerasnerError(f"{where}: there is no column '{tag_column}'; give a number from 1 to {width}{known}")


def is_mine(fields: dict[str, Any]) -> bool:
    """Claim a record that is one word and one tag."""
    if fields.keys().isdisjoint(TOKEN[:5]):
        return False
    names = plain_names([key for key, value in fields.items() if not isinstance(value, list | tuple | dict)])
    return find_column(names, TOKEN[:5]) is not None and find_column(names, TAG) is not None


def read(file: Input, records: list[Record]) -> Part:
    """Read such records as the rows of a table."""
    names = list(records[0].fields)
    rows = [
        (number, ["" if fields.get(name) is None else str(fields[name]) for name in names])
        for number, (_, fields) in enumerate(records)
    ]
    part = read_rows(file, records[0].place, names, rows)
    for sentence in part.sentences:
        sentence.record = records[sentence.lines[0]].place.record
        sentence.lines = [records[number].place.line for number in sentence.lines]
    return part


def read_rows(file: Input, header: Place, columns: list[str], rows: list[Row]) -> Part:
    """Gather rows into sentences by their ids, or else by the empty rows between them."""
    names = plain_names(columns)
    token = find_column(names, TOKEN) or 0
    tag = (
        chosen_column(file.tag_column, columns, len(columns), header)
        if file.tag_column
        else _tag(names, rows)
    )
    sentence = find_column([name if at != token else "" for at, name in enumerate(names)], _SENTENCE)
    document = find_column(names, _DOCUMENT)
    sentences = [Tagged()]
    sentence_id = document_id = ""
    for number, cells in rows:
        # An empty id means "as above": Kaggle's sets name a sentence on its first row only.
        if document is not None and cells[document] not in ("", document_id):
            document_id = cells[document]
            sentences.append(Tagged(number))
        if sentence is not None and cells[sentence] not in ("", sentence_id):
            sentence_id = cells[sentence]
            sentences.append(Tagged(sentences[-1].document))
        if cells[token] == DOCUMENT_MARKER:
            sentences.append(Tagged(number))
        elif cells[token] or cells[tag]:
            sentences[-1].add(number, cells[token], cells[tag])
        elif sentence is None and sentences[-1].tokens:
            sentences.append(Tagged(sentences[-1].document))
    sentences = [found for found in sentences if found.tokens]
    if len(sentences) == 1:
        words = sentences[0].tokens
        if not sentence_id if sentence is not None else len(words) > _LONGEST_LIKELY or "." in words[:-2]:
            raise KerasnerError(
                f"{header}: nothing shows where sentences end; number them in a column 'sentence_id'"
            )
    return Part(file.name, "table", sentences)


def _tag(names: list[str], rows: list[Row]) -> int:
    """Of the columns named like tags prefer one that says O, since another may hold parts of speech."""
    named = [names.index(name) for name in TAG if name in names]
    return next((at for at in named if any(cells[at] == "O" for _, cells in rows)), named[0] if named else -1)
