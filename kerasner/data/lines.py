"""Text files as lines."""

import codecs
import csv
import re
from contextlib import suppress
from pathlib import Path

from kerasner.errors import KerasnerError, place

_LINE_END = re.compile(r"\r*\n|\r")


def check_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise KerasnerError(f"unknown encoding '{encoding}'; try utf-8, utf-16, cp1252 or latin-1") from None


def wrong_encoding(path: str | Path, line: int, encoding: str) -> KerasnerError:
    return KerasnerError(
        f"{place(path, line)}: this is not {encoding} text; name the file's encoding, "
        "for example --encoding cp1252 or --encoding utf-16"
    )


def read_lines(path: str | Path, encoding: str = "utf-8") -> list[str]:
    """Lines without their ends. Unlike `splitlines`, this leaves separators that can be part of a token."""
    check_encoding(encoding)
    data = Path(path).read_bytes()
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise wrong_encoding(path, data.count(b"\n", 0, getattr(error, "start", 0)) + 1, encoding) from None
    # Joined files have byte-order marks in the middle too.
    return [line.removeprefix("\ufeff") for line in _LINE_END.split(text)]


def split_row(line: str, separator: str) -> list[str]:
    """One line of a spreadsheet's export. A lone quotation mark is a token, and opens nothing."""
    cells = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
    return [cell.strip(" \t") for cell in cells]
