"""Downloading resources into the user's cache, with retries, and checking each against a SHA-256 hash."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import IO

from kerasner.console import progress, say
from kerasner.data.locations import cache_folder, find_files
from kerasner.errors import KerasnerError
from kerasner.files import PARTIAL, replacing

_TIMEOUT = 30
_RETRIES = 3
_BUSY = (429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Remote:
    """A published file, or a published archive from which some files are needed.

    A remote with neither `sha256` nor `file_hashes` is never downloaded, because it could not be checked.

    Attributes:
        url: The address of the file, or of a .zip or .tgz archive.
        sha256: The hash of what `url` serves, if one is known.
        files: The names of the files to keep. In an archive they may be at any depth.
        file_hashes: The SHA-256 of each of `files`, for an archive whose own hash is not known.
    """

    url: str
    sha256: str | None
    files: tuple[str, ...]
    file_hashes: tuple[str, ...] = ()


def check_available(name: str, remotes: Sequence[Remote], advice: str = "") -> None:
    """Check that a resource is either on this machine or safe to download, without downloading it.

    Args:
        name: The resource's name, which is also the name of its folder.
        remotes: Where its files are published.
        advice: Text for the end of the error message, saying what else the user could do.

    Raises:
        KerasnerError: A file is missing, and there is no hash to check a download against.
    """
    for remote in remotes:
        if not (remote.sha256 or remote.file_hashes or find_files(name, remote.files)):
            raise KerasnerError(
                f"{name} is not downloaded for you, because no hash is known to check it against. "
                f"Fetch and unpack {remote.url}. {_by_hand(name, remote.files)}{advice}"
            )


def locate(name: str, remotes: Sequence[Remote], advice: str = "") -> dict[str, Path]:
    """Find the files of a named resource, and download those that are missing.

    Args:
        name: The resource's name, which is also the name of its folder.
        remotes: Where its files are published.
        advice: Text for the end of an error message, saying what else the user could do.

    Returns:
        The path of each file by its name, in the order in which `remotes` lists them.

    Raises:
        KerasnerError: A download failed or could not be checked. The message says where to put the files by hand.
    """
    wanted = [file for remote in remotes for file in remote.files]
    if found := find_files(name, wanted):
        return found
    check_available(name, remotes, advice)
    folder = cache_folder() / name
    folder.mkdir(parents=True, exist_ok=True)
    for remote in remotes:
        try:
            if not all((folder / file).is_file() for file in remote.files):
                say(f"downloading {remote.url}")
                _fetch(remote, folder)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error) as error:
            raise KerasnerError(
                f"could not download {name} from {remote.url} ({error}). {_by_hand(name, wanted)}{advice}"
            ) from None
    return {file: folder / file for file in wanted}


def _by_hand(name: str, files: Sequence[str]) -> str:
    return (
        f"Put {', '.join(files)} in {cache_folder() / name}, or in {name}/ under a folder of $KERASNER_DATA"
    )


def _fetch(remote: Remote, folder: Path) -> None:
    """Download to a scratch folder, and keep only the wanted files, each once it has been checked."""
    import pooch

    with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=folder) as scratch:
        name = PurePosixPath(remote.url).name
        store = pooch.Pooch(Path(scratch), "", {name: remote.sha256}, {name: remote.url}, _RETRIES)
        download = Path(store.fetch(name, downloader=_transfer))
        for file, expected in zip_longest(remote.files, remote.file_hashes):
            with _member(download, file) as source, replacing(folder / file) as copy:
                with copy.open("wb") as target:
                    shutil.copyfileobj(source, target)
                if expected and (found := pooch.file_hash(copy)) != expected:
                    raise ValueError(f"the SHA256 of {file} is {found}, not {expected}")


def _transfer(url: str, target: str, _store: object) -> None:
    """Make one download attempt for pooch, whose own downloader ignores a busy server's Retry-After header."""
    import requests
    from urllib3 import Retry

    retries = Retry(2 * _RETRIES, connect=0, read=0, other=0, backoff_factor=1, status_forcelist=_BUSY)
    with requests.Session() as session:
        session.mount(url.partition(":")[0] + "://", requests.adapters.HTTPAdapter(max_retries=retries))
        try:
            response = session.get(url, stream=True, timeout=_TIMEOUT)
            response.raise_for_status()
        except (requests.HTTPError, requests.exceptions.RetryError) as error:
            # The server has given its answer, and pooch does not try again after a plain OSError.
            raise OSError(str(error)) from None
        size = int(response.headers.get("Content-Length", 0)) or None
        with response, open(target, "wb") as file, progress("downloading", size) as advance:
            for block in response.iter_content(1 << 18):
                advance(file.write(block))


@contextmanager
def _member(download: Path, file: str) -> Iterator[IO[bytes]]:
    """Open the file of this name in an archive, or the download itself if it is not an archive."""

    def among(names: list[str]) -> str:
        for name in names:
            if PurePosixPath(name).name == file:
                return name
        raise OSError(f"the archive has no {file}")

    if download.suffix == ".zip":
        with zipfile.ZipFile(download) as archive, archive.open(among(archive.namelist())) as member:
            yield member
    elif download.suffix == ".tgz":
        with tarfile.open(download) as tar:
            content = tar.extractfile(among([entry.name for entry in tar if entry.isfile()]))
            assert content is not None
            yield content
    else:
        with download.open("rb") as whole:
            yield whole
