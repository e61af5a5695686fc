"""A lock that lets only one process at a time work in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kerasner.errors import KerasnerError
from kerasner.files import PARTIAL


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Lock a folder for the length of a `with` block. The system releases the lock if the process dies.

    Args:
        folder: It is created if it is missing. Half-written files that an interrupted process left in it are deleted.

    Raises:
        KerasnerError: If another process holds the lock.
    """
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise KerasnerError(f"another process is working in {folder}") from None
    with lock:
        for leftover in folder.glob(f"{PARTIAL}*"):
            leftover.unlink()
        yield
