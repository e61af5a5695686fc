"""A teacher's answers in the user's cache, so that an interrupted or repeated command asks nothing twice."""

import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from kerasner.data.locations import cache_folder
from kerasner.documents.input_files import list_files


class AnswerCache:
    """One teacher's answers, in an SQLite file. Several threads and processes may write to it at once.

    Inputs and answers are JSON values. An input is stored only as its hash.

    Args:
        identity: A JSON value that changes whenever the teacher does. Each identity has a file of its own.
    """

    def __init__(self, identity: object) -> None:
        path = cache_folder() / "teachers" / f"v1-{_digest(identity)}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # A chat model's answers quote the user's text.
        self._store, self._lock = sqlite3.connect(path, timeout=60, check_same_thread=False), threading.Lock()
        self._store.execute("CREATE TABLE IF NOT EXISTS opinions (sentence TEXT PRIMARY KEY, opinion TEXT)")

    def missing(self, inputs: Sequence[Any]) -> list[Any]:
        """Give the distinct `inputs` that have no stored answer, in order."""
        known = {key for (key,) in self._store.execute("SELECT sentence FROM opinions")}
        return list({key: text for text in inputs if (key := _digest(text)) not in known}.values())

    def put(self, answers: Iterable[tuple[Any, Any]]) -> None:
        """Store `answers`, which are pairs of an input and its answer, in one transaction."""
        rows = [(_digest(text), json.dumps(answer)) for text, answer in answers]
        with self._lock, self._store:
            self._store.executemany("INSERT OR REPLACE INTO opinions VALUES (?, ?)", rows)

    def get(self, text: Any) -> Any:
        """Give the stored answer for the input `text`, as it reads back from JSON."""
        query = "SELECT opinion FROM opinions WHERE sentence = ?"
        return json.loads(self._store.execute(query, (_digest(text),)).fetchone()[0])

    def forget_failures(self) -> None:
        """Delete the answers that are None, so that their inputs are asked about again."""
        with self._lock, self._store:
            self._store.execute("DELETE FROM opinions WHERE opinion = 'null'")

    def close(self) -> None:
        """Close the file."""
        self._store.close()


def folder_identity(folder: str) -> list[tuple[str, int]]:
    """Identify a teacher that is stored in a folder, where it may be trained again under the same name.

    Args:
        folder: The teacher's folder.

    Returns:
        The path and modification time of every file in it at any depth, hidden files aside.
    """
    return [(os.path.realpath(file), os.stat(file).st_mtime_ns) for file in list_files(folder)]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
