"""Writing files atomically and without overwriting a command's inputs, and checking the versions of stored files."""

import errno
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kerasner.errors import KerasnerError

PARTIAL = ".partial-"
"""How the name of a file starts while it is being written."""

Inputs = Iterable[str | os.PathLike[str] | None]

_RUN_FILES = ("config.toml", "model.keras", "model.onnx", "metrics.json", "report.html", "dev.jsonl")
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def check_output(path: Path, inputs: Inputs = ()) -> None:
    """Check that a command may write to a path.

    Every write makes this check. Call it before long work too, so that a refusal comes at once.

    Args:
        path: The file to be written.
        inputs: What the command reads. A folder stands for the files in it, and `-` for the file that standard
            input comes from. None is ignored.

    Raises:
        IsADirectoryError: If `path` is a folder.
        KerasnerError: If `path` is one of the inputs, or a file of a finished run.
    """
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "this is a folder; name a file to write", str(path))
    if not path.is_file():
        return
    real = path.resolve()
    folders = {*real.parents, *(path.parent.resolve() / path.name).parents}
    for source in filter(None, inputs):
        with suppress(OSError):
            same = os.path.samestat(real.stat(), os.stat(0 if source == "-" else source))
            if same or Path(source).resolve() in folders:
                raise KerasnerError(f"{path} is an input of this command; choose another file to write")
    if real.name in _RUN_FILES and all(
        real.with_name(name).exists() for name in ("metrics.json", "config.toml")
    ):
        raise KerasnerError(f"{path} belongs to a finished run; choose another file to write")


@contextmanager
def replacing(path: Path, inputs: Inputs = ()) -> Iterator[Path]:
    """Write a file atomically: a crash leaves the old content or the new, never a part.

    An existing file keeps its permissions, a symbolic link keeps pointing at the file, and a pipe or device is
    written to instead of replaced. Missing parent folders are created.

    Args:
        path: The file to write.
        inputs: What the command reads, as for `check_output`.

    Yields:
        A temporary path with the same suffix. If the `with` block succeeds, its content becomes that of `path`.

    Raises:
        KerasnerError: If `check_output` refuses the path.
    """
    check_output(path, inputs)
    # The shell may have opened a file as standard output, to append to it or to write more after us.
    if (path.exists() and not path.is_file()) or os.path.abspath(path).startswith(_DESCRIPTORS):
        with tempfile.TemporaryDirectory() as folder:
            yield (scratch := Path(folder, path.name))
            with scratch.open("rb") as source, path.open("ab") as target:
                shutil.copyfileobj(source, target)
        return
    real = Path(os.path.realpath(path))
    real.parent.mkdir(parents=True, exist_ok=True)
    # Forty characters keep the suffix, and are within the 255 bytes that a name may have.
    scratch = real.with_name(f"{PARTIAL}{os.urandom(4).hex()}-{path.name[-40:]}")
    try:
        # A private file's new content is private from its first byte.
        scratch.touch(0o600 if real.exists() else 0o666, exist_ok=False)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if real.exists():
            copy_access(real, scratch)
        scratch.replace(real)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def copy_access(old: Path, new: Path) -> None:
    """Give `new` the permissions of `old`, and also its group and owner as far as this user is allowed to."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)
    shutil.copymode(old, new)


def write_text(path: Path, text: str, inputs: Inputs = ()) -> None:
    """Write a text file atomically, in UTF-8 and with its line ends as they are.

    Args:
        path: The file to write.
        text: Its content.
        inputs: What the command reads, as for `check_output`.
    """
    with replacing(path, inputs) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def write_json(path: Path, value: Any, inputs: Inputs = ()) -> None:
    """Write an indented JSON file atomically.

    Args:
        path: The file to write.
        value: Anything that `json.dumps` accepts.
        inputs: What the command reads, as for `check_output`.
    """
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n", inputs)


def check_format(path: str | Path, found: object, supported: int) -> None:
    """Check that this release can read a stored file or folder.

    Args:
        path: The file or folder, for the error message.
        found: The format version that it states.
        supported: The newest version that this release reads.

    Raises:
        KerasnerError: If the version is missing or newer.
    """
    if not isinstance(found, int):
        raise KerasnerError(f"{path} has no format version: it is damaged, or was not written by kerasner")
    if found > supported:
        raise KerasnerError(
            f"{path} has format version {found}, and this release reads up to {supported}: upgrade kerasner"
        )


def read_json(path: Path) -> Any:
    """Read a JSON file.

    Args:
        path: The file.

    Returns:
        The parsed value.

    Raises:
        KerasnerError: If the file is not valid JSON. The message names it.
    """
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise KerasnerError(f"{path}: this is not valid JSON ({error})") from None


def check_empty(folder: Path) -> None:
    """Raise `KerasnerError` if `folder` holds anything but hidden files, since that could be overwritten."""
    if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise KerasnerError(f"{folder} is not empty; choose another folder")
