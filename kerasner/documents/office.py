"""The text of Word and Excel files. No macro or formula is run, and no link is followed."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kerasner.documents.compressed import check_expansion
from kerasner.documents.extracts import Extract, check_size, damaged, encrypted, needs_extra
from kerasner.errors import KerasnerError

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""The first bytes of an office file that is encrypted, or in a format from before 2007."""

_LAST_ROW = 2**20
_WORD_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WORD_UNREAD = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
"""Formatting, text that a tracked change removed, and the second copy of each text box."""
_WORD_PARTS = ("header", "footer", "footnotes", "endnotes", "comments")


def read_word(name: str, data: bytes) -> Extract:
    """Extract a Word file's text as one document, with tracked changes accepted.

    Args:
        name: The file's name, for messages.
        data: Its content.

    Returns:
        The paragraphs of the body, with its tables and text boxes, and then those of the headers, footers, notes and
        comments. A blank line follows each paragraph.

    Raises:
        KerasnerError: The file is encrypted, damaged, past a limit or without text, or python-docx is not installed.
    """
    try:
        from docx.opc.package import OpcPackage
        from docx.oxml.parser import parse_xml
    except ImportError:
        raise needs_extra(name, "a Word file") from None
    with _opening(name, data, "Word file"):
        # Links are told by the end of their type, which the Strict and Transitional forms of the format share.
        package: Any = OpcPackage.open(io.BytesIO(data))
        (main,) = (
            link.target_part for link in package.rels.values() if link.reltype.endswith("/officeDocument")
        )
        links = [link for link in main.rels.values() if not link.is_external]
        others = [
            link.target_part for kind in _WORD_PARTS for link in links if link.reltype.endswith(f"/{kind}")
        ]
        texts = []
        for part in (main, *others):
            paragraphs: list[list[str]] = []
            _collect(part.element if hasattr(part, "element") else parse_xml(part.blob), [], paragraphs)
            texts.append("\n\n".join(filter(None, ("".join(runs).strip() for runs in paragraphs))))
    if not any(texts):
        raise KerasnerError(
            f"{name}: this Word file has no text; if it holds scanned pages, run OCR on it first"
        )
    return Extract("\n\n".join(filter(None, dict.fromkeys(texts))))


def _collect(element: Any, runs: list[str], paragraphs: list[list[str]]) -> None:
    """Add the text under `element` to the current paragraph's `runs`, and each paragraph in it to `paragraphs`."""
    for child in element:
        tag = str(child.tag).rpartition("}")[2]
        if tag == "t":
            runs.append(child.text or "")
        elif tag in _WORD_MARKS:
            runs.append(_WORD_MARKS[tag])
        elif tag == "p":
            paragraphs.append([])
            _collect(child, paragraphs[-1], paragraphs)
        elif tag not in _WORD_UNREAD:
            _collect(child, runs, paragraphs)


def read_sheets(name: str, data: bytes) -> dict[str, list[list[str]]]:
    """Read the cells of an Excel workbook as text. A formula gives its stored result.

    Args:
        name: The file's name, for messages.
        data: Its content.

    Returns:
        Each sheet's rows from the first, by the sheet's title. Hidden sheets are included.

    Raises:
        KerasnerError: The file is encrypted, damaged or past a limit, or openpyxl is not installed.
    """
    try:
        import openpyxl
    except ImportError:
        raise needs_extra(name, "an Excel file") from None
    sheets: dict[str, list[list[str]]] = {}
    size = 0
    with _opening(name, data, "Excel file"):
        book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the sheet short.
            rows = sheets[sheet.title] = []
            for row in sheet.iter_rows(values_only=True):
                rows.append(list(map(_cell_text, row)))
                # Cells can share one string, so the text may be far larger than the unpacked file.
                size += 8 * len(row) + sum(map(len, rows[-1]))
                check_size(name, size)
                if len(rows) > _LAST_ROW:
                    raise damaged(name, "Excel file", f"a sheet has more than {_LAST_ROW:,} rows")
    return sheets


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value)


@contextmanager
def _opening(name: str, data: bytes, kind: str) -> Iterator[None]:
    """Check that an office file can be unpacked within the limit, and turn any failure to parse it into our error."""
    if data.startswith(COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise encrypted(name, kind)
        raise KerasnerError(
            f"{name}: this {kind} is in the format from before 2007; save it as .docx or .xlsx"
        )
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        check_expansion(name, len(data), sum(member.file_size for member in members))
        check_size(name, sum(member.file_size for member in members if member.filename.endswith(".xml")))
        with warnings.catch_warnings(action="ignore"):
            yield
    except KerasnerError:
        raise
    except Exception as error:  # The libraries let through whatever their zip and XML parsers raise.
        raise damaged(name, kind, error) from None
