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


@contextmanager
def open_compressed(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain file, a .gz, .bz2 or .xz file, or a .zip of one file, to read its content."""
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
