"""The exception for mistakes that a user can correct."""

import os


class KerasnerError(ValueError):
    """Bad input or settings. The command line prints the message without a traceback."""


def place(path: str | os.PathLike[str], line: int) -> str:
    """Name a `line`, counted from 1, of the file at `path` as every error message does: "train.txt, line 7"."""
    return f"{os.fspath(path)}, line {line}"
