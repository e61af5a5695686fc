"""Where named data sets, vectors and lexicons are looked for."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("KERASNER_CACHE") or user_cache_path("kerasner"))


def folders_for(name: str) -> list[Path]:
    """`name` under each folder of $KERASNER_DATA, then under the cache."""
    roots = [
        Path(root).expanduser() for root in os.environ.get("KERASNER_DATA", "").split(os.pathsep) if root
    ]
    return [root / name for root in (*roots, cache_folder())]
