"""Checked downloads into the user's cache."""

import hashlib
import io
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import IO, Any
from urllib.request import Request, urlopen

from kerasner.console import progress
from kerasner.data.locations import cache_folder, folders_for
from kerasner.errors import KerasnerError
from kerasner.files import replacing

_TIMEOUT = 30


@dataclass(frozen=True)
class Remote:
    """A file, or an archive that holds `files` at any depth.

    With `in_part`, only the wanted members of a zip are fetched where the server allows. The zip's own
    CRC then checks them, since `sha256` covers the whole archive.
    """

    url: str
    sha256: str | None
    files: tuple[str, ...]
    in_part: bool = False


def locate(name: str, remotes: tuple[Remote, ...], advice: str = "") -> dict[str, Path]:
    """Each file of a named resource, downloading them if no folder has them all."""
    wanted = [file for remote in remotes for file in remote.files]
    for folder in folders_for(name):
        found = {file: next(folder.rglob(file), None) for file in wanted}
        if all(found.values()):
            return {file: path for file, path in found.items() if path}
    folder = cache_folder() / name
    folder.mkdir(parents=True, exist_ok=True)
    for remote in remotes:
        try:
            _fetch(remote, folder)
        except (OSError, EOFError, HTTPException, zipfile.BadZipFile, tarfile.TarError, zlib.error) as error:
            raise KerasnerError(
                f"could not download {name} from {remote.url} ({error}). Put {', '.join(wanted)} in {folder}, "
                f"or in {name}/ under a folder of $KERASNER_DATA{advice}"
            ) from None
    return {file: folder / file for file in wanted}


def _fetch(remote: Remote, folder: Path) -> None:
    with _open(remote, folder) as source:
        for file in remote.files:
            source.seek(0)
            with _member(remote.url, source, file) as member, replacing(folder / file) as scratch:  # noqa: SIM117
                with scratch.open("wb") as target, progress(f"fetching {file}", None):
                    shutil.copyfileobj(member, target)


@contextmanager
def _open(remote: Remote, folder: Path) -> Iterator[IO[bytes]]:
    request = Request(remote.url, headers={"Range": "bytes=0-"} if remote.in_part else {})
    with urlopen(request, timeout=_TIMEOUT) as response, tempfile.TemporaryFile(dir=folder) as whole:
        if response.status == 206:
            size = int(response.headers["Content-Range"].rpartition("/")[2])
            response.close()
            with io.BufferedReader(_RangeFile(remote.url, size), buffer_size=1 << 16) as partial:
                yield partial
            return
        digest = hashlib.sha256()
        with progress(f"downloading {remote.url.rpartition('/')[2]}", response.length) as advance:
            while block := response.read(1 << 20):
                digest.update(block)
                advance(whole.write(block))
        if remote.sha256 not in (None, digest.hexdigest()):
            raise OSError(f"its SHA-256 is {digest.hexdigest()}, not {remote.sha256}")
        yield whole


@contextmanager
def _member(url: str, source: IO[bytes], file: str) -> Iterator[IO[bytes]]:
    def among(names: list[str]) -> str:
        for name in names:
            if name.rpartition("/")[2] == file:
                return name
        raise OSError(f"the archive has no {file}")

    if url.endswith(".zip"):
        with zipfile.ZipFile(source) as archive, archive.open(among(archive.namelist())) as member:
            yield member
    elif url.endswith(".tgz"):
        with tarfile.open(fileobj=source) as tar:
            yield tar.extractfile(among(tar.getnames())) or io.BytesIO()
    else:
        yield source


class _RangeFile(io.RawIOBase):
    """A remote file that can seek. Reads that follow one another share a request."""

    def __init__(self, url: str, size: int) -> None:
        self._url, self._size, self._position = url, size, 0
        self._response: Any = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        target = offset + (0, self._position, self._size)[whence]
        if target != self._position:
            self._hang_up()
        self._position = target
        return target

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        if self._response is None:
            request = Request(self._url, headers={"Range": f"bytes={self._position}-"})
            self._response = urlopen(request, timeout=_TIMEOUT)
        count: int = self._response.readinto(buffer)
        self._position += count
        return count

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _hang_up(self) -> None:
        if self._response is not None:
            self._response.close()
            self._response = None
