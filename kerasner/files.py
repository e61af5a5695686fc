"""Writing files so that a crash leaves the old content or the new, never a part."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kerasner.errors import KerasnerError

PARTIAL = ".partial-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{PARTIAL}{os.getpid()}-{path.name}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def check_format(path: str | Path, found: object, supported: int) -> None:
    """Refuse a stored thing whose format version this release does not know."""
    if not isinstance(found, int) or found > supported:
        raise KerasnerError(
            f"{path} has format version {found}, and this release reads up to {supported}: upgrade kerasner"
        )


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise KerasnerError(f"{path}: this is not valid JSON ({error})") from None


def check_empty(folder: Path) -> None:
    """Refuse a folder with something in it that could be written over."""
    if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise KerasnerError(f"{folder} is not empty; choose another folder")
