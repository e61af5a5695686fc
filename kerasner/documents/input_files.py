"""Finding and opening the files of a collection."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from kerasner.documents.compressed import open_compressed
from kerasner.documents.kinds import SAMPLE
from kerasner.errors import KerasnerError

_BINARY_FORMATS = {
    (b"%PDF-",): "a PDF, which cannot be read as plain text",
    (b"PK\3\4",): "an office document or a zip archive; save it as .docx, .xlsx or PDF, or unpack it",
    (b"\xd0\xcf\x11\xe0",): "an office document in an old format; save it as .docx, .xlsx or PDF",
    (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*"): "an image; run OCR on it first",
    (b"\x1f\x8b\x08",): "compressed with gzip; unpack it, or end its name with .gz",
    (b"SQLite format 3\0", b"PAR1\x15"): "a database or a Parquet table; export its texts as JSON Lines",
}
"""The first bytes of files that people mistake for text, with what each file is and what to do about it."""


def list_files(path: str) -> list[str]:
    """List the files that a path on the command line stands for.

    Hidden files, links to folders, pipes and the file that standard output goes to are left out of a folder. A
    folder or link that cannot be read is listed, so that it is reported when reading reaches it.

    Args:
        path: A file, a folder, or `-` for standard input.

    Returns:
        A folder's files at any depth, sorted by name, or else `path` alone.

    Raises:
        KerasnerError: If `path` is itself the file that standard output goes to.
    """
    if path == "-" or not os.path.isdir(path):
        if _is_output(path):
            raise KerasnerError(f"{path} is both an input and the output of this command")
        return [path]
    found: list[str] = []
    walk = os.walk(path, onerror=lambda error: found.append(error.filename))
    for folder, folders, names in walk:
        folders[:] = [name for name in folders if not name.startswith(".")]
        files = (os.path.join(folder, name) for name in names if not name.startswith("."))
        found += [f for f in files if (os.path.isfile(f) or not os.path.exists(f)) and not _is_output(f)]
    return sorted(found, key=lambda file: file.split(os.sep))


def file_size(path: str) -> int:
    """Return a file's size in bytes, or 0 if that cannot be known, as for standard input."""
    with suppress(OSError):
        return 0 if path == "-" else os.path.getsize(path)
    return 0


def may_wait(path: str) -> bool:
    """Tell whether `path` can be read only once and may keep its reader waiting, as a pipe does."""
    return path == "-" or not stat.S_ISREG(os.stat(path).st_mode)


@contextmanager
def open_input(path: str, *, text_only: bool = True) -> Iterator[IO[bytes]]:
    """Open a file to read its bytes.

    Args:
        path: A plain or compressed file, or `-` for standard input.
        text_only: Whether to call `check_is_text`.

    Yields:
        A binary stream of the decompressed content.

    Raises:
        KerasnerError: If the file is an archive, or in a well-known binary format such as PDF.
    """
    if path.lower().endswith((".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")):
        raise KerasnerError(f"{path} is an archive: unpack it, and give the folder")
    # Python aborts if it exits while a thread waits on `sys.stdin` itself.
    with (
        open(sys.stdin.fileno(), "rb", closefd=False) if path == "-" else open_compressed(Path(path)) as file
    ):
        if text_only:
            check_is_text(path, first_bytes(file))
        yield file


def first_bytes(file: IO[bytes]) -> bytes:
    """Look at the start of a stream from `open_input`, without consuming it. A pipe gives only what has arrived."""
    return cast(io.BufferedReader, file).peek(SAMPLE)


def check_is_text(path: str, start: bytes) -> None:
    """Raise a `KerasnerError` if the first bytes, `start`, of the file at `path` are those of a known binary format."""
    for signatures, advice in _BINARY_FORMATS.items():
        if start.startswith(signatures):
            raise KerasnerError(f"{'standard input' if path == '-' else path} is not text: it is {advice}")


def _is_output(path: str) -> bool:
    with suppress(OSError):
        output = os.fstat(1)
        return stat.S_ISREG(output.st_mode) and os.path.samestat(output, os.stat(0 if path == "-" else path))
    return False
