"""Telling what kind of document a file is, and extracting the text of the binary kinds."""

import re
from pathlib import PurePath
from typing import Literal

from kerasner.errors import KerasnerError

Kind = Literal["text", "html", "mail", "mbox", "csv", "tsv", "pdf", "word", "excel"]

SAMPLE = 4096
"""How many of a file's first bytes are enough for `kind_of`."""

_SUFFIXES: dict[str, Kind] = {
    ".html": "html", ".htm": "html", ".xhtml": "html", ".eml": "mail", ".mbox": "mbox", ".csv": "csv", ".tsv": "tsv",
    ".pdf": "pdf", ".docx": "word", ".docm": "word", ".dotx": "word", ".xlsx": "excel", ".xlsm": "excel",
}  # fmt: skip
_PLAIN_SUFFIXES = (".txt", ".md", ".jsonl", ".ndjson")
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zip)$")
_HTML = re.compile(
    rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*<(!doctype\s+html|html[\s>])"
)
_HEADERS = re.compile(rb"([!-9;-~]+:.*\n([ \t].*\n)*){2,}")
_MAIL_HEADER = re.compile(rb"(?im)^(message-id|received|mime-version|return-path):")

MBOX_SEPARATOR = re.compile(rb"From \S+ .*\d:\d\d.*\d{4}")
"""The line that starts each message of an mbox file: "From", the sender, and a time with its year."""


def kind_of(name: str, start: bytes) -> Kind:
    """Tell a file's kind from its first bytes and its name.

    The signature of a PDF, Word or Excel file decides first, and then the suffix. A file whose suffix says nothing is
    HTML or mail if it starts as those do.

    Args:
        name: The file's name or path. A last suffix that only says how it was compressed is ignored.
        start: Its first `SAMPLE` bytes or more, after decompression.

    Returns:
        The kind. "text" stands for every other file, which may yet turn out to be binary.
    """
    suffix = PurePath(_COMPRESSED.sub("", name.lower())).suffix
    named, start = _SUFFIXES.get(suffix), start[:SAMPLE]
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith(b"PK\3\4") and named not in ("word", "excel"):
        return "word" if b"word/" in start else "excel" if b"xl/" in start else "text"
    if suffix in _PLAIN_SUFFIXES:
        return "text"
    if named in (None, "mail") and MBOX_SEPARATOR.match(start):
        return "mbox"
    if named:
        return named
    if _HTML.match(start):
        return "html"
    headers = _HEADERS.match(start)
    return "mail" if headers and _MAIL_HEADER.search(headers[0]) else "text"


def extracted_text(name: str, data: bytes) -> str:
    """Give all the text of a PDF, Word or Excel file as one string.

    Args:
        name: The file's name or path, for its suffix and for messages.
        data: Its content.

    Returns:
        The text, with a blank line between paragraphs. A workbook gives each sheet's title, and then a line for each
        row, with tabs between the cells.

    Raises:
        KerasnerError: The file is of another kind, or is encrypted, damaged, past a limit or without text, or the
            `documents` extra is not installed.
    """
    from kerasner.documents.extracts import check_size
    from kerasner.documents.office import read_sheets, read_word
    from kerasner.documents.pdf import read_pdf

    check_size(name, len(data))
    match kind_of(name, data):
        case "pdf":
            return read_pdf(name, data).text + "\n"
        case "word":
            return read_word(name, data).text + "\n"
        case "excel":
            return "\n".join(
                f"{title}\n\n" + "".join("\t".join(row) + "\n" for row in rows if any(row))
                for title, rows in read_sheets(name, data).items()
            )
    raise KerasnerError(f"{name} is not a PDF, Word or Excel file")
