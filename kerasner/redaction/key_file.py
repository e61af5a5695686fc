"""A key's file, which several processes can read and extend at the same time.

The file is JSON, with one entry on each line:

    {"format": 1, "placeholders": {
    "<PERSON_1>": "Ada Byron",
    "<ADDRESS_1>": null
    }}

New entries are written over the closing braces, under a lock. Earlier entries are never written again, so saving takes
time only for what is new, and a crash can damage nothing but the last line, which reading then ignores.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from kerasner.errors import KerasnerError
from kerasner.files import check_format
from kerasner.redaction.key import Key, is_entry

FORMAT = 1

_OPENING = b'{"format": %d, "placeholders": {' % FORMAT
_CLOSING = b"\n}}\n"
_WHOLE_LINES = re.compile(rb'(?:,?\n"<\w+>": (?:null|"(?:[^"\\\n]++|\\.)*+"))*+')


class KeyFile:
    """Keeps a key in step with its file.

    Args:
        path: The file.
        key: An empty key, which is filled from the file.
    """

    def __init__(self, path: Path, key: Key) -> None:
        self.path, self.key = path, key
        self._end = 0  # The offset after the last entry that has been read or written.

    def refresh(self) -> None:
        """Read the entries that the file has gained.

        Raises:
            KerasnerError: If the file is not a key, or is of a newer format.
            OSError: If the file cannot be read.
        """
        with self.path.open("rb") as file:
            _lock(file)
            self._read(file)

    @contextmanager
    def extending(self) -> Iterator[None]:
        """Bring the key up to date, and afterwards save what the `with` block added. Other processes wait meanwhile.

        A missing file is created. The file's mode becomes 0600.

        Raises:
            KerasnerError: If the file is not a key, or is of a newer format.
            OSError: If the file cannot be written.
        """
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "r+b", opener=_create_private) as file:
            _lock(file)
            self._read(file)
            stored = len(self.key.entries)
            yield
            lines = [f'\n"{name}": {json.dumps(value)}' for name, value in self.key.entries[stored:]]
            if lines or not self._end:
                if os.fstat(file.fileno()).st_mode & 0o077:
                    self.path.chmod(0o600)
                file.seek(self._end)
                file.write(b"," if stored else b"" if self._end else _OPENING)
                file.write(",".join(lines).encode())
                self._end = file.tell()
                file.write(_CLOSING)
                file.truncate()

    def sync(self) -> None:
        """Wait until the file has reached the disk."""
        with self.path.open("r+b") as file:
            os.fsync(file.fileno())

    def _read(self, file: IO[bytes]) -> None:
        if os.fstat(file.fileno()).st_size < self._end:
            raise KerasnerError(f"{self.path} was replaced or deleted while it was in use")
        if self._end:
            file.seek(self._end)
        data = file.read()
        if self._end or data.startswith(_OPENING + b"\n"):
            start = 0 if self._end else len(_OPENING)
            lines = found[0] if (found := _WHOLE_LINES.match(data, start)) else b""
            rest = data[start + len(lines) :]
            # What follows is the closing braces, or one line that a crash cut short.
            if rest.count(b'"<') <= 1 and rest.count(b"\n") <= _CLOSING.count(b"\n"):
                self._add(self._parse(b"{%s}" % lines.removeprefix(b",")))
                self._end += start + len(lines)
                return
        if data:  # Another program, such as the JavaScript module, may have laid the JSON out in another way.
            whole = self._parse(data)
            if not isinstance(whole, dict) or "format" not in whole:
                raise self._not_a_key()
            check_format(self.path, whole["format"], FORMAT)
            if list(whole)[-1] != "placeholders":
                raise self._not_a_key()
            self._add(whole["placeholders"])
            self._end = len(data.rstrip()[:-1].rstrip()[:-1].rstrip())

    def _parse(self, data: bytes) -> Any:
        try:
            return json.loads(data)
        except (ValueError, RecursionError):  # The error itself would carry the file's content.
            pass
        raise self._not_a_key()

    def _add(self, entries: Any) -> None:
        if not isinstance(entries, dict) or not all(is_entry(*entry) for entry in entries.items()):
            raise self._not_a_key()
        self.key.add(entries.items(), str(self.path))

    def _not_a_key(self) -> KerasnerError:
        return KerasnerError(f"{self.path} is not a kerasner key, or is damaged; it was left as it is")


def _create_private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)


def _lock(file: IO[bytes]) -> None:
    """Wait for a lock on an open file. The system lifts it when the file is closed, also if the process is killed."""
    if sys.platform == "win32":
        import msvcrt

        while True:
            with suppress(OSError):  # Each attempt waits for ten seconds.
                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                break
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)
