"""A teacher's answers in the user's cache, so that an interrupted or repeated command loses little."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from kerasner.console import progress
from kerasner.data.locations import cache_folder
from kerasner.documents.input_files import list_files

Labeller = Callable[[Sequence[Any]], Sequence[Any]]
"""A loaded teacher: it takes some texts, and gives one answer for each."""


def cached_answers(
    identity: object, texts: Sequence[Any], load: Callable[[], Labeller], block: int
) -> list[Any]:
    """Give a teacher's answer for each text, and ask the teacher only about texts that are not in the cache.

    Args:
        identity: A JSON value that changes whenever the teacher does. Each identity has a cache of its own.
        texts: The teacher's inputs, each a JSON value such as a string or a list of tokens.
        load: Loads the teacher. It is not called if every answer is in the cache.
        block: How many texts are labelled between two writes to the cache.

    Returns:
        One answer for each text, in order, as it reads back from JSON.
    """
    keys = [_digest(text) for text in texts]
    cache = cache_folder() / "teachers" / f"v1-{_digest(identity)}.sqlite"
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache, timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS opinions (sentence TEXT PRIMARY KEY, opinion TEXT)")
        known = {key for (key,) in store.execute("SELECT sentence FROM opinions")}
        missing = list({key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items())
        if missing:
            label = load()
            with progress("labelling", len(missing)) as advance:
                for first in range(0, len(missing), block):
                    block_keys, block_texts = zip(*missing[first : first + block], strict=True)
                    rows = list(zip(block_keys, map(json.dumps, label(block_texts)), strict=True))
                    with store:
                        store.executemany("INSERT OR REPLACE INTO opinions VALUES (?, ?)", rows)
                    advance(len(block_texts))
        query = "SELECT opinion FROM opinions WHERE sentence = ?"
        return [json.loads(store.execute(query, (key,)).fetchone()[0]) for key in keys]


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
