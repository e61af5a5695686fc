"""The exception for mistakes that a user can correct."""

import os


class KerasnerError(ValueError):
    """Bad input or settings. The command line prints the message without a traceback."""


def place(path: str | os.PathLike[str], line: int) -> str:
    """Name a position in a file as every error message does, such as "train.txt, line 7". Lines count from 1."""
    return f"{os.fspath(path)}, line {line}"
