"""Tables with named columns and a row for each token, from a file or from a frame."""

from typing import Any

from kerasner.corpus.formats.column_roles import best_tag_column, chosen_column
from kerasner.corpus.formats.fields import DOCUMENT_ID, SENTENCE_ID, TAG, TOKEN, find_column
from kerasner.corpus.formats.parts import DOCUMENT_MARKER, Input, Part, Record, TaggedSentence
from kerasner.corpus.formats.unknown_layout import are_texts, unknown_layout
from kerasner.corpus.types import Note, Place
from kerasner.errors import KerasnerError

_LONGEST_LIKELY = 200

Row = tuple[int, list[str]]
"""A row's line, or its index in memory, and its cells."""


def is_mine(fields: dict[str, Any]) -> bool:
    """Tell whether the record with these `fields` is in this format.

    This accepts a record that is one word and one tag.
    """
    if fields.keys().isdisjoint(TOKEN):
        return False
    names = [key for key, value in fields.items() if not isinstance(value, list | tuple | dict)]
    return find_column(names, TOKEN) is not None and find_column(names, TAG) is not None


def read(file: Input, records: list[Record]) -> Part:
    """Read such records as the rows of a table.

    Args:
        file: The file, with the user's choices for reading it.
        records: The records that this layout claims.

    Returns:
        The sentences with their tags.
    """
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
    """Gather rows into sentences by their ids, or else by the empty rows between them.

    Args:
        file: The file, with the user's choices for reading it.
        header: The header's place, for messages.
        columns: The names in the header.
        rows: Each row's line and its cells, one for each column.

    Returns:
        The sentences with their tags.

    Raises:
        KerasnerError: The rows are not tokens, the column of tags is ambiguous, or nothing shows where
            sentences end.
    """
    notes: list[Note] = []
    token = find_column(columns, (*TOKEN, "text", "sentence"))
    named = {columns[at]: at for name in TAG if (at := find_column(columns, [name])) is not None}
    if (
        token is None
        or not (named or file.tag_column)
        or are_texts([cells[token] for _, cells in rows[:500]])
    ):
        raise unknown_layout(header, columns)
    if file.tag_column:
        tag = chosen_column(file.tag_column, columns, len(columns), header)
    else:
        values = {name: [cells[at] for _, cells in rows] for name, at in named.items()}
        tag = named[best_tag_column(values, header, notes)]
    if sum(" " in cells[token] for _, cells in rows) > len(rows) / 2 and all(
        cells[tag] != "O" for _, cells in rows
    ):
        raise unknown_layout(header, columns)
    sentence = find_column([name if at != token else "" for at, name in enumerate(columns)], SENTENCE_ID)
    document = find_column(columns, DOCUMENT_ID)
    sentences = [TaggedSentence()]
    sentence_id = document_id = ""
    for number, cells in rows:
        # An empty id means "as above": Kaggle's sets name a sentence on its first row only.
        if document is not None and cells[document] not in ("", document_id):
            document_id = cells[document]
            sentences.append(TaggedSentence(number))
        if sentence is not None and cells[sentence] not in ("", sentence_id):
            sentence_id = cells[sentence]
            sentences.append(TaggedSentence(sentences[-1].document))
        if cells[token] == DOCUMENT_MARKER:
            sentences.append(TaggedSentence(number))
        elif cells[token] or cells[tag]:
            sentences[-1].add(number, cells[token], cells[tag])
        elif sentence is None and sentences[-1].tokens:
            sentences.append(TaggedSentence(sentences[-1].document))
    sentences = [found for found in sentences if found.tokens]
    if len(sentences) == 1:
        words = sentences[0].tokens
        if not sentence_id if sentence is not None else len(words) > _LONGEST_LIKELY or "." in words[:-2]:
            raise KerasnerError(
                f"{header}: nothing shows where sentences end; number them in a column 'sentence_id'"
            )
    return Part(file.name, "table", sentences, notes=notes)
