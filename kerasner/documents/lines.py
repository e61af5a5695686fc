"""Text files as lines."""

import csv
import re
from contextlib import suppress
from pathlib import Path

from kerasner.errors import KerasnerError, place

_LINE_END = re.compile(r"\r*\n|\r")


def check_encoding(encoding: str) -> None:
    """Refuse a name that is not a text encoding's.

    Args:
        encoding: The name of the text encoding.

    Raises:
        KerasnerError: Python knows no such text encoding.
    """
    try:
        "".encode(encoding)
    except LookupError:
        raise KerasnerError(f"unknown encoding '{encoding}'; try utf-8, utf-16, cp1252 or latin-1") from None


def wrong_encoding(path: str | Path, line: int, encoding: str) -> KerasnerError:
    """Make the error for bytes that are not text in `encoding`.

    Args:
        path: The file.
        line: The line of the first bad byte, from 1.
        encoding: The name of the text encoding.

    Returns:
        The error, for the caller to raise.
    """
    return KerasnerError(
        f"{place(path, line)}: this is not {encoding} text; name the file's encoding, "
        "for example --encoding cp1252 or --encoding utf-16"
    )


def decode(path: str | Path, data: bytes, encoding: str) -> str:
    """Turn a file's bytes into text, or name the line at which that fails.

    Args:
        path: The file's name, for the message.
        data: Its content.
        encoding: The name of the text encoding.

    Returns:
        The text.

    Raises:
        KerasnerError: The encoding is unknown, or the bytes are not in it.
    """
    check_encoding(encoding)
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise wrong_encoding(path, data.count(b"\n", 0, getattr(error, "start", 0)) + 1, encoding) from None


def split_lines(text: str) -> list[str]:
    """Give the lines without their ends. Unlike `splitlines`, this leaves separators that can be in a token.

    Args:
        text: Text with LF, CRLF or CR line ends.

    Returns:
        The lines, without byte-order marks. A final line end gives a last, empty line.
    """
    lines = _LINE_END.split(text) if "\r" in text else text.split("\n")
    # Joined files have byte-order marks in the middle too.
    return [line.removeprefix("\ufeff") for line in lines] if "\ufeff" in text else lines


def read_lines(path: str | Path, encoding: str = "utf-8") -> list[str]:
    """Read a text file as `split_lines` splits it.

    Args:
        path: The file.
        encoding: The name of the text encoding.

    Returns:
        The lines.

    Raises:
        KerasnerError: The file is not in that encoding.
    """
    return split_lines(decode(path, Path(path).read_bytes(), encoding))


def split_row(line: str, separator: str) -> list[str]:
    """Split one line of a spreadsheet's export. A lone quotation mark is a token, and opens nothing.

    Args:
        line: The line, without its end.
        separator: The character between cells.

    Returns:
        The cells, without quotation marks or spaces around them.
    """
    cells = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
    return [cell.strip(" \t") for cell in cells]
