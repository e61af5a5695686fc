"""Where named data sets, vectors and lexicons are looked for."""

import os
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Give the folder for downloads.

    Returns:
        `$KERASNER_CACHE` if it is set, and otherwise the system's cache folder for this user. It may not exist yet.
    """
    return Path(os.environ.get("KERASNER_CACHE") or user_cache_path("kerasner")).expanduser()


def folders_for(name: str) -> list[Path]:
    """List the folders in which a named resource may be, in the order in which they are searched.

    Args:
        name: The name of a data set, a vector table or a lexicon.

    Returns:
        `name` under each folder of `$KERASNER_DATA` and then under the cache, whether or not these exist.
    """
    roots = [
        Path(root).expanduser() for root in os.environ.get("KERASNER_DATA", "").split(os.pathsep) if root
    ]
    return [root / name for root in (*roots, cache_folder())]


def find_files(name: str, files: Sequence[str]) -> dict[str, Path] | None:
    """Find the first of `folders_for(name)` that holds all of a resource's files, at any depth.

    Args:
        name: The resource's name.
        files: The names of its files.

    Returns:
        The path of each file by its name, or None if no one folder has them all.
    """
    for folder in folders_for(name):
        found = {file: path for file in files if (path := _visible(folder, file))}
        if len(found) == len(files):
            return found
    return None


def _visible(folder: Path, file: str) -> Path | None:
    """Find a file outside hidden folders, which hold unfinished downloads."""
    for path in folder.rglob(file):
        if not any(part.startswith(".") for part in path.relative_to(folder).parts):
            return path
    return None
