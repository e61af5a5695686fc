"""Finding the data that a run saved in its own folder, also after the folder has been moved.

Data that is given in memory is written to the run's `.data` folder, with a hash of its content in the file's name.
The run's config records the absolute path, which a move makes stale. Since the name identifies the content, a file
of the same name beside the config is the same data.
"""

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kerasner.config.settings import Config

_FOLDER = ".data"
_SAVED_FILE = re.compile(r"[/\\]\.data[/\\](\w+-[0-9a-f]{12}\.(?:jsonl|tsv))$")
_SETTINGS = ("train", "dev", "test", "text", "names")


def path_to_save(folder: Path, setting: str, text: str) -> Path:
    """Name the file in which a run saves data that was given in memory.

    Args:
        folder: The run's folder.
        setting: The setting that the data was given for, such as "train".
        text: The content of the file.

    Returns:
        A path that other data never shares, so other data can neither replace the file nor resume its run.
    """
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
    return folder / _FOLDER / f"{setting}-{digest}.{'tsv' if setting == 'names' else 'jsonl'}"


def current_path(path: str, folder: Path) -> str:
    """Follow a saved file to where its run is now.

    Args:
        path: A path from a stored config.
        folder: The folder that holds the config. The run of one seed has its data in the parent folder.

    Returns:
        The file's present path if the run saved it, and otherwise `path` unchanged.
    """
    if match := _SAVED_FILE.search(path):
        for home in (folder.resolve(), folder.resolve().parent):
            if (moved := home / _FOLDER / match[1]).exists():
                return str(moved.resolve())
    return path


def with_current_paths(config: "Config", folder: Path) -> "Config":
    """Apply `current_path` to every setting that names data.

    Args:
        config: A config that was read from a file.
        folder: The folder that holds that file.

    Returns:
        A copy of the config that names the saved data where it is now.
    """
    changes: dict[str, object] = {}
    for name in _SETTINGS:
        stored = getattr(config, name, None)
        if isinstance(stored, list):
            now: object = [current_path(path, folder) for path in stored]
        else:
            now = stored and current_path(stored, folder)
        if now != stored:
            changes[name] = now
    return config.model_copy(update=changes)
