"""Excel workbooks. Each sheet is read as the same table would be read from a TSV file."""

import csv
import io
import warnings
import zipfile
from typing import Any

from kerasner.corpus.formats.files import columns, tables
from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.unknown_layout import UnknownLayoutError
from kerasner.corpus.types import FILE_LEFT_OUT, Note
from kerasner.documents.compressed import check_expansion
from kerasner.errors import KerasnerError


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a zip that holds a workbook.
    """
    return file.data.startswith(b"PK\3\4") and b"xl/workbook.xml" in file.data


def read(file: Input) -> list[Part]:
    """Read every sheet that holds labelled data. Formulas are not run; their stored results are read.

    Args:
        file: An .xlsx file.

    Returns:
        The parts of all sheets. A sheet in no known layout, such as one of instructions, is left out with a note.

    Raises:
        KerasnerError: openpyxl is not installed, the workbook is damaged, or no sheet is in a known layout.
    """
    parts, refusals = [], []
    for title, rows in _sheets(file).items():
        name = f"{file.name}, sheet {title}"
        quoted = io.StringIO()
        csv.writer(quoted, delimiter="\t").writerows(rows)
        sheet = Input(name, quoted.getvalue().encode(errors="replace"), tag_column=file.tag_column)
        try:
            if tables.is_mine(sheet):
                parts += tables.read(sheet)
            else:
                plain = "\n".join(map("\t".join, rows)).encode(errors="replace")
                parts += columns.read(Input(name, plain, tag_column=file.tag_column))
        except UnknownLayoutError as error:
            refusals.append(error)
            parts.append(Part(name, "table", notes=[Note(FILE_LEFT_OUT, name, "it is in no known layout")]))
    if refusals and not any(part.texts or any(s.tokens for s in part.sentences) for part in parts):
        raise refusals[0]
    return parts


def _sheets(file: Input) -> dict[str, list[list[str]]]:
    """Give the cells of each sheet as text."""
    try:
        import openpyxl
    except ImportError:
        raise KerasnerError(
            f"{file.name}: an Excel file needs pip install 'kerasner[documents]'; or save it as CSV"
        ) from None
    sheets = {}
    try:
        members = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
        check_expansion(file.name, len(file.data), sum(member.file_size for member in members))
        with warnings.catch_warnings(action="ignore"):
            book: Any = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the sheet short.
                sheets[sheet.title] = [list(map(_as_text, row)) for row in sheet.iter_rows(values_only=True)]
    except KerasnerError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise.
        raise KerasnerError(f"{file.name}: this Excel file is damaged or cut short ({error})") from None
    return sheets


def _as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
