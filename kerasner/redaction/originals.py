"""Reading the files that are redacted or restored, each by its kind."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from kerasner.documents.compressed import open_compressed
from kerasner.documents.extracts import LARGEST_FILE, check_size
from kerasner.documents.kinds import SAMPLE, kind_of
from kerasner.documents.lines import wrong_encoding
from kerasner.documents.streams import UNDECODABLE, read_blocks
from kerasner.errors import KerasnerError
from kerasner.redaction.extracted import EXTRACTED, extracted_sections
from kerasner.redaction.view import Section

_CHARSET = re.compile(rb"""(?i)<meta\s[^<>]*charset\s*=\s*["']?([\w-]+)""")
_REDACTED_MAIL = re.compile(rb"(From .*\n)?X-Kerasner-Redacted: 1\r?\n")


class Original(NamedTuple):
    """A file that is held whole and taken apart into sections.

    Attributes:
        sections: The sections.
        write: Gives the copy, from the new text of each section.
        encoding: The copy's text encoding.
        is_extract: Whether the copy is only the file's text, and so must not have its suffix.
        dropped: The number of attachments that the copy lacks.
    """

    sections: list[Section]
    write: Callable[[Sequence[str]], str] = "\n".join
    encoding: str = "utf-8"
    is_extract: bool = False
    dropped: int = 0


class _Resumed(io.RawIOBase):
    """A pipe from its beginning, although its first bytes have been read."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = io.BytesIO(start), cast(io.BufferedIOBase, rest)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._start.readinto(buffer) or self._rest.readinto1(buffer)


def open_bytes(path: str) -> AbstractContextManager[IO[bytes]]:
    """Open a file of any kind that may be compressed, or standard input for `-`."""
    # Python aborts if it exits while a thread waits on `sys.stdin` itself.
    return open(sys.stdin.fileno(), "rb", closefd=False) if path == "-" else open_compressed(Path(path))


def original_kind(path: str, start: bytes, format: str) -> str | None:
    """Tell whether a file is to be taken apart, and as what.

    Args:
        path: The file, or `-`.
        start: Its first `SAMPLE` bytes.
        format: The value of `--format`.

    Returns:
        "html", "mail", "pdf", "word" or "excel", or None for a file whose source is redacted as it streams by.
    """
    kind = kind_of(path, start)
    if kind in EXTRACTED:
        return kind
    chosen = kind if format == "auto" else format
    return {"html": "html", "mail": "mail", "mbox": "mail"}.get(chosen) if start else None


def copy_kind(path: str, start: bytes) -> str | None:
    """Do as `original_kind` does for a file to restore. Only mail that `redact` built is taken apart again."""
    if _REDACTED_MAIL.match(start):
        return "mail"
    return "html" if kind_of(path, start) == "html" and _declared_encoding(start) else None


def read_original(
    path: str, kind: str, start: bytes, rest: IO[bytes], encoding: str, is_restoring: bool = False
) -> Original:
    """Read a file whole, and take it apart.

    Args:
        path: The file, or `-`.
        kind: Its kind, as `original_kind` gives it.
        start: The bytes that have been read from it.
        rest: The file, open after those bytes.
        encoding: The text encoding of a page or a mail that declares no other.
        is_restoring: Whether the file is a redacted copy.

    Returns:
        The file's sections, and the way to put it together again.

    Raises:
        KerasnerError: If the file is too large, damaged, encrypted or without text, or needs the `documents` extra.
    """
    check_size(path, len(data := start + rest.read(LARGEST_FILE + 1)))
    if kind == "mail":
        from kerasner.redaction.mail import Mail

        mail = Mail(path, data, mark=not is_restoring, encoding=encoding)
        return Original(mail.sections, mail.write, dropped=mail.dropped)
    if kind == "html":
        return _page(path, data, encoding)
    return Original(extracted_sections(path, data), is_extract=True)


def text_blocks(path: str, file: IO[bytes], encoding: str, start: bytes = b"") -> Iterator[str]:
    """Decode a file as it arrives, beginning with the bytes `start` that have been read from it already.

    Raises:
        KerasnerError: At the first bytes that are not text in `encoding`.
    """
    line = 1
    for block in read_blocks(io.BufferedReader(_Resumed(start, file)) if start else file, encoding):
        if UNDECODABLE in block:
            raise wrong_encoding(path, line + block.count("\n", 0, block.index(UNDECODABLE)), encoding)
        line += block.count("\n")
        yield block


def _page(path: str, data: bytes, encoding: str) -> Original:
    # Pages that were saved again as UTF-8 often still declare their old encoding.
    is_utf8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    if codecs.lookup(encoding).name == "utf-8" and not is_utf8:
        encoding = _declared_encoding(data) or encoding
    source = "".join(text_blocks(path, io.BytesIO(data), encoding))
    if "\0" in source:
        raise KerasnerError(f"{path}: this is not {encoding} text. It has NUL bytes; try --encoding utf-16")

    def write(texts: Sequence[str]) -> str:
        if encoding.lower().startswith("utf"):
            return texts[0]
        return texts[0].encode(encoding, "xmlcharrefreplace").decode(encoding)

    return Original([Section(source, "html")], write, encoding)


def _declared_encoding(data: bytes) -> str | None:
    """Give the encoding that a page's meta tag names, as browsers take it, unless that is Unicode or unknown."""
    found = _CHARSET.search(data, 0, SAMPLE)
    try:
        name = codecs.lookup(found[1].decode()).name if found else "utf-8"
        "".encode(name)  # Some codecs are not for text.
    except LookupError:
        return None
    return None if name.startswith("utf") else "cp1252" if name in ("ascii", "iso8859-1") else name
