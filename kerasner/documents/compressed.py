"""Files that may be compressed, told by their suffix."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from kerasner.errors import KerasnerError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ALWAYS_ALLOWED = 256 * 2**20
_LARGEST_RATIO = 100
_CHUNK = 2**22


def check_expansion(name: str | Path, packed: int, unpacked: int) -> None:
    """Refuse an archive that unpacks to more than 256 MiB and to more than 100 times its own size.

    Text shrinks by a factor of about 3 to 20, so such an archive is a mistake, and would only exhaust the memory.

    Args:
        name: The archive, for the message.
        packed: Its size in bytes.
        unpacked: The bytes that it holds, or that have come out of it so far.

    Raises:
        KerasnerError: The archive is past the limit.
    """
    if unpacked > (limit := max(_ALWAYS_ALLOWED, _LARGEST_RATIO * packed)):
        raise KerasnerError(
            f"{name}: it unpacks to more than {limit / 2**20:,.0f} MiB, over {_LARGEST_RATIO} times its own size; "
            "if that is right, unpack it yourself and pass the result"
        )


def read_whole(path: Path) -> bytes:
    """Read all of a file that may be compressed, stopping as soon as it expands past the limit.

    Args:
        path: A file that `open_compressed` opens.

    Returns:
        The unpacked content.

    Raises:
        KerasnerError: The file is damaged, or `check_expansion` refuses it.
    """
    if path.suffix.lower() not in (*_OPENERS, ".zip"):
        return path.read_bytes()
    content, packed = io.BytesIO(), path.stat().st_size
    with open_compressed(path) as file:
        while chunk := file.read(_CHUNK):
            check_expansion(path, packed, content.tell() + len(chunk))
            content.write(chunk)
    return content.getvalue()


@contextmanager
def open_compressed(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain file, a .gz, .bz2 or .xz file, or a .zip of one file, to read its content.

    Args:
        path: The file.

    Yields:
        A stream of the unpacked bytes.

    Raises:
        KerasnerError: The file is damaged, or a zip does not hold exactly one file.
    """
    try:
        with ExitStack() as stack:
            if path.suffix.lower() != ".zip":
                yield stack.enter_context(_OPENERS.get(path.suffix.lower(), open)(path, "rb"))
                return
            archive = stack.enter_context(zipfile.ZipFile(path))
            names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if len(names) != 1:
                raise KerasnerError(f"{path} holds {', '.join(names) or 'nothing'}: unpack the one to use")
            member: Any = stack.enter_context(archive.open(names[0]))
            yield io.BufferedReader(member)
    except (EOFError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise KerasnerError(f"{path}: the file is damaged or cut short ({error})") from None
