"""A teacher's answers in the user's cache, so that an interrupted or repeated command loses little."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from kerasner.console import progress
from kerasner.data.locations import cache_folder

Reader = Callable[[Sequence[Any]], Sequence[Any]]


def cached_answers(teacher: str, texts: Sequence[Any], load: Callable[[], Reader], block: int) -> list[Any]:
    """Give the answer for each text. What the cache lacks is read in order, and stored a `block` of texts at a time."""
    keys = [_digest(text) for text in texts]
    cache = cache_folder() / "teachers" / f"v1-{_digest(_identity(teacher))}.sqlite"
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache, timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS opinions (sentence TEXT PRIMARY KEY, opinion TEXT)")
        known = {key for (key,) in store.execute("SELECT sentence FROM opinions")}
        if missing := list(
            {key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items()
        ):
            read = load()
            with progress("labelling", len(missing)) as advance:
                for first in range(0, len(missing), block):
                    names, some = zip(*missing[first : first + block], strict=True)
                    fresh = list(zip(names, map(json.dumps, read(some)), strict=True))
                    with store:
                        store.executemany("INSERT OR REPLACE INTO opinions VALUES (?, ?)", fresh)
                    advance(len(some))
        query = "SELECT opinion FROM opinions WHERE sentence = ?"
        return [json.loads(store.execute(query, (key,)).fetchone()[0]) for key in keys]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _identity(teacher: str) -> object:
    """A model in a folder may be trained again under the same name."""
    folder = Path(teacher)
    if not folder.is_dir():
        return teacher
    return [(str(file.resolve()), file.stat().st_mtime_ns) for file in sorted(folder.iterdir())]
