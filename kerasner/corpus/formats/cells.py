"""Table cells that hold lists, as pandas, NumPy and Label Studio write them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from kerasner.corpus.formats.token_rows import TAG, TOKEN, find_column
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError

SPAN_COLUMNS = ("entities", "spans", "annotation", "annotations", "ents")
_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
# NumPy prints no commas, so Python would read its strings as one.
_NUMPY = re.compile(rf"\[\s*(?:(?:{_QUOTED}|-?\d+)\s+)*+(?:{_QUOTED}|-?\d+)\s*\]")
_BROKEN_LIST = re.compile(r"""^\S*\[['"].*['"],?\s+['"]""", re.DOTALL)
_ITEM = re.compile(rf"{_QUOTED}|-?\d+")


def parse_cell(cell: str) -> Any:
    """Read a list or an object as JSON, Python or NumPy prints it. Any other cell stays as it is."""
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


def row_record(place: Place, columns: list[str], names: list[str], cells: list[str]) -> dict[str, Any]:
    """Turn a row that holds a sentence or a text into a record. `names` are the plain names of `columns`."""
    record = {column: parse_cell(cell) for column, cell in zip(columns, cells, strict=True)}
    if not any(cell.strip() for cell in cells):
        return {}
    words, tags = find_column(names, TOKEN), find_column(names, TAG)
    for column, cell in zip(columns, cells, strict=True):
        # A text may look like a list by chance, as "[1]" does.
        if not isinstance(record[column], str) and column.lower() in ("text", "sentence", "content"):
            value = record[column]
            record[column] = value if value and all(isinstance(word, str) for word in value) else cell
    if "annotationid" in names or words is None or tags is None or set(names) & set(SPAN_COLUMNS):
        return record
    tokens, labels = record[columns[words]], record[columns[tags]]
    if isinstance(tokens, str) and isinstance(labels, list) and _BROKEN_LIST.search(tokens):
        raise KerasnerError(
            f"{place}: {tokens[:40]!r} is not a whole list; was it cut short when it was printed?"
        )
    if isinstance(labels, str):
        labels = labels.replace(",", " ").split()
    if isinstance(labels, list) and labels and isinstance(labels[0], str | int):
        return record | {"tokens": tokens.split() if isinstance(tokens, str) else tokens, "ner_tags": labels}
    return record
