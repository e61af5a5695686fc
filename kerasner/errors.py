"""The error for mistakes that a user can mend."""

import os


class KerasnerError(ValueError):
    """Bad input or settings. The command line prints the message without a traceback."""


def place(path: str | os.PathLike[str], line: int) -> str:
    """How every message names a position in a file."""
    return f"{os.fspath(path)}, line {line}"
