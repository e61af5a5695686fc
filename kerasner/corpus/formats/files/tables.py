"""CSV and TSV files with a header: a row for each token, sentence, entity or labelled text."""

import csv
import io
import re
from contextlib import suppress
from typing import NamedTuple

from kerasner.corpus.formats.fields import SPANS, TAG, TEXT, TOKEN, TYPE, field_name, find_column
from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.records import entity_rows, layouts, token_rows
from kerasner.corpus.formats.records.cells import row_record
from kerasner.corpus.formats.records.token_rows import Row
from kerasner.corpus.types import Place
from kerasner.documents.lines import split_row
from kerasner.errors import KerasnerError, place

_TITLE_LINES = 30
_MOST_SPACED_NAMES = 8
_NAME = re.compile(r"[\w#:-]*")
_MANY = re.compile(r"\s*(?:[\[{]|(?:O|[BISU]-\S+?)[ ,] ?(?:O\b|[BIESLU]-))")


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file with a row of column names near its top.
    """
    return _header(file) is not None


def read(file: Input) -> list[Part]:
    """Read a table. If a row holds more than one token, it is a record like those of JSON.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        A part for each layout among the rows.

    Raises:
        KerasnerError: A row has more cells than the header, or the columns are in no known layout.
    """
    header = _header(file)
    assert header is not None
    names, rows = header.names, []
    width = len(names)
    for number, cells in _rows(file, header):
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise KerasnerError(
                    f"{place(file.name, number)}: {len(cells)} cells under a header of {width}; "
                    f"put a token that holds '{header.separator}' in quotation marks"
                )
            cells = (cells + [""] * width)[:width]
        # Joined files repeat the header.
        if cells[-1].strip() != header.names[-1] or list(map(str.strip, cells[1:])) != header.names[1:]:
            rows.append((number, cells))
    keys = list(map(field_name, names))
    if entity_rows.text_column(
        [dict(zip(keys, cells, strict=True)) for _, cells in rows[: entity_rows.SAMPLE]], file.tag_column
    ):
        return layouts.read(
            file, [(Place(file.name, n), dict(zip(keys, cells, strict=True))) for n, cells in rows]
        )
    labels = [at for at, name in enumerate(names) if find_column([name], (*TAG, *SPANS)) is not None]
    has_lists = any(map(_MANY.match, {cells[at] for at in labels for _, cells in rows}))
    if has_lists or "annotation_id" in keys or not (labels or file.tag_column):
        placed = [(Place(file.name, number), cells) for number, cells in rows]
        return layouts.read(file, [(where, row_record(where, names, cells)) for where, cells in placed])
    rows = [(number, [cell.strip(" \t") for cell in cells]) for number, cells in rows]
    return [token_rows.read_rows(file, Place(file.name, header.line), header.names, rows)]


def _header(file: Input) -> _Header | None:
    for number, line in enumerate(file.lines[:_TITLE_LINES], 1):
        for separator in "\t,;| " if len(line) < 2000 else "":
            if separator == " " and (number > 1 or line.startswith("#")):
                continue
            cells = split_row(line, separator)
            if len(cells) < 2 or any(cell == "O" or cell.startswith(("B-", "I-")) for cell in cells):
                continue
            has_text = find_column(cells, (*TOKEN, *TEXT)) is not None
            has_labels = find_column(cells, (*TAG, *SPANS, *TYPE, file.tag_column or TAG[0])) is not None
            if separator == " ":  # A line of prose has such words too.
                has_labels = (
                    has_labels and len(cells) <= _MOST_SPACED_NAMES and all(map(_NAME.fullmatch, cells))
                )
            # In a .csv file a column of texts is enough, since the texts may hold their labels as markup.
            is_csv = number == 1 and separator != " " and file.name.lower().endswith(".csv")
            is_label_studio = all(
                find_column(cells, [name]) is not None for name in ("annotation_id", "annotator")
            )
            if (
                (has_text and has_labels)
                or (is_csv and find_column(cells, TEXT) is not None)
                or is_label_studio
            ):
                return _Header(number, separator, cells)
    return None


def _rows(file: Input, header: _Header) -> list[Row]:
    """Split the rows under the header. A quoted cell may hold line ends, unless quotation marks are tokens."""
    separator = header.separator
    spaced = separator == " " or f"{separator} " in file.lines[header.line - 1]
    reader = csv.reader(
        io.StringIO(file.text.removeprefix("\ufeff").replace("\r\r\n", "\r\n"), newline=""),
        delimiter=separator,
        strict=True,
        skipinitialspace=spaced,
    )
    swallowed = re.compile(rf"(?:^|[{separator}])(?:O|[BI]-\w+)(?:[{separator}]|\r?$)", re.MULTILINE)
    limit = csv.field_size_limit(2**31 - 1)
    try:
        with suppress(csv.Error):
            rows, line = [], 1
            for cells in reader:
                if reader.line_num > line and any(_holds_rows(cell, separator, swallowed) for cell in cells):
                    break
                rows += [(line, cells)] if line > header.line else []
                line = reader.line_num + 1
            else:
                return rows
        return [(n, split_row(line, separator)) for n, line in enumerate(file.lines, 1) if n > header.line]
    finally:
        csv.field_size_limit(limit)


def _holds_rows(cell: str, separator: str, row: re.Pattern[str]) -> bool:
    return separator in cell and bool(re.search("[\r\n]", cell) and row.search(cell))
