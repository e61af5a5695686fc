"""Table cells that hold lists, as pandas, NumPy and Label Studio write them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from kerasner.corpus.formats.fields import SPANS, TAG, TEXT, TOKEN, find_column
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError
from kerasner.text.schemes import parse_tag

SPAN_COLUMNS = tuple(name for name in SPANS if name not in TAG)
"""The columns that can only hold spans, and never tags."""
_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
# NumPy prints no commas, so Python would read its strings as one.
_NUMPY = re.compile(rf"\[\s*(?:(?:{_QUOTED}|-?\d+)\s+)*+(?:{_QUOTED}|-?\d+)\s*\]")
_BROKEN_LIST = re.compile(r"""^\S*\[['"].*['"],?\s+['"]""", re.DOTALL)
_ITEM = re.compile(rf"{_QUOTED}|-?\d+")


def parse_cell(cell: str) -> Any:
    """Read a list or an object as JSON, Python or NumPy prints it. Any other cell stays as it is.

    Args:
        cell: The cell's text. Nothing in it is run.

    Returns:
        The list or object, or else the cell.
    """
    if not (bare := cell.strip()).startswith(("[", "{")):
        return cell
    with suppress(RecursionError, ValueError):
        return json.loads(bare)
    with (
        suppress(MemoryError, RecursionError, SyntaxError, TypeError, ValueError),
        warnings.catch_warnings(action="ignore"),
    ):
        if _NUMPY.fullmatch(bare):
            return list(map(ast.literal_eval, _ITEM.findall(bare)))
        return ast.literal_eval(bare)
    return cell


def row_record(place: Place, columns: list[str], cells: list[str]) -> dict[str, Any]:
    """Turn a row that holds a sentence or a text into a record.

    Args:
        place: The record's place, for messages.
        columns: The names in the header.
        cells: One cell for each column.

    Returns:
        The record, with its lists parsed. It is empty for an empty row.

    Raises:
        KerasnerError: A list of tokens was cut short when it was printed.
    """
    record = {column: parse_cell(cell) for column, cell in zip(columns, cells, strict=True)}
    if not any(cell.strip() for cell in cells):
        return {}
    words, tags = find_column(columns, (*TOKEN, "text", "sentence")), find_column(columns, TAG)
    for column, cell in zip(columns, cells, strict=True):
        # A text may look like a list by chance, as "[1]" does.
        if not isinstance(record[column], str) and column.lower() in TEXT:
            value = record[column]
            record[column] = value if value and all(isinstance(word, str) for word in value) else cell
    if (spans := find_column(columns, SPAN_COLUMNS)) is not None and not cells[spans].strip():
        record[columns[spans]] = []  # People leave the cell empty for a text without entities.
    if words is None or tags is None or find_column(columns, ("annotation_id", *SPAN_COLUMNS)) is not None:
        return record
    tokens, labels = record[columns[words]], record[columns[tags]]
    if isinstance(tokens, str) and isinstance(labels, list) and _BROKEN_LIST.search(tokens):
        raise KerasnerError(
            f"{place}: {tokens[:40]!r} is not a whole list; was it cut short when it was printed?"
        )
    if isinstance(labels, str):
        labels = labels.replace(",", " ").split()
        if not all(parse_tag(label)[0] for label in labels) and len(labels) == 1 and " " in str(tokens):
            return record  # This is the class of a whole text.
    if isinstance(labels, list) and labels and isinstance(labels[0], str | int):
        return record | {"tokens": tokens.split() if isinstance(tokens, str) else tokens, "ner_tags": labels}
    return record
