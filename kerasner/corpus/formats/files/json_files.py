"""Files of records: JSON, JSON Lines, and lists written as Python."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.records import layouts
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError, place

_JSON = re.compile(r'[\s\ufeff]*(?:\{\s*"\w|\[\s*\{\s*"|\[\s*\[\s*["\[]|\[\s*"[^\n]*"\s*,\s*\{)')
_PYTHON = re.compile(
    r"[\s\ufeff]*(?:#.*\s+)*(?:\w+\s*=\s*\[\s*[(\[{]|\[?\s*\(\s*['\"]\S.*['\"]\s*,\s*\{|\[\s*\(\s*['\"]|\[?\s*\{'\w+':)"
)
_GAP = re.compile(r"[\s,\ufeff]*")
# An array of records, as against a first line that is itself a pair or a sentence of (token, tag) pairs.
_ARRAY = re.compile(r'\[(?=\s*(?:[\[{\]]|null|$))(?!\s*\[\s*"(?:[^"\\]|\\.)*"\s*,\s*")')


def is_json(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file by its suffix, or by how it starts.
    """
    return file.name.lower().endswith((".json", ".jsonl")) or bool(_JSON.match(file.text))


def read_json(file: Input) -> list[Part]:
    """Read values that stand one after another or in an array.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        A part for each layout among the records.

    Raises:
        KerasnerError: The file is not valid JSON, or a record cannot be read.
    """
    return layouts.read(file, _placed(file.name, list(_values(file.name, "\n".join(file.lines)))))


def is_python(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a list of records as Python prints it, such as spaCy's `TRAIN_DATA = [(text, {...})]`.
    """
    return bool(_PYTHON.match(file.text))


def read_python(file: Input) -> list[Part]:
    """Read the literals of a file. Nothing in it is run.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        A part for each layout among the records.

    Raises:
        KerasnerError: The file holds more than literals, or a record cannot be read.
    """
    values, line = [], 1
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse("\n".join(file.lines)).body
        for statement in statements:
            line = statement.lineno
            if not isinstance(statement, ast.Assign | ast.Expr):
                raise ValueError("it holds code")
            for node in statement.value.elts if isinstance(statement.value, ast.List) else [statement.value]:
                line = node.lineno
                value = ast.literal_eval(node)
                values.append((line, value[0] if isinstance(value, tuple) and len(value) == 1 else value))
    except (MemoryError, RecursionError, SyntaxError, TypeError, ValueError) as error:
        where = place(file.name, getattr(error, "lineno", None) or line)
        raise KerasnerError(f"{where}: this is neither JSON nor a plain Python list of records") from None
    return layouts.read(file, _placed(file.name, values))


def _placed(path: str, values: list[tuple[int, Any]]) -> list[tuple[Place, Any]]:
    # An export on a single line needs more than the line to find a record by.
    crowded = len({line for line, _ in values}) < len(values)
    return [(Place(path, line, n if crowded else None), value) for n, (line, value) in enumerate(values, 1)]


def _values(path: str, text: str) -> Iterator[tuple[int, Any]]:
    """Yield each record with the line that it starts on. Arrays of records may follow one another."""
    decoder = json.JSONDecoder(strict=False)
    position, counted, line, in_array = 0, 0, 1, False
    while (gap := _GAP.match(text, position)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        if text[start] == "]" if in_array else _ARRAY.match(text, start):
            position, in_array = start + 1, not in_array
            continue
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise KerasnerError(f"{place(path, line)}: this is not valid JSON ({error})") from None
        yield line, value
    if in_array:
        raise KerasnerError(f"{place(path, line)}: the JSON array is never closed; is the file cut short?")
