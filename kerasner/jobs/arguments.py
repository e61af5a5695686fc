"""Parsing the arguments that callers pass: paths or data in memory, sizes and durations."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kerasner.errors import KerasnerError

StrPath = str | os.PathLike[str]

_SIZES = {"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "k": 1e3, "m": 1e6}
_TIMES = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def paths_in(data: object) -> list[Path]:
    """Tell paths from data that is given in memory.

    Args:
        data: Anything that a caller passed as data or as a model.

    Returns:
        The paths, if `data` is a path or a list or tuple of paths. For anything else the list is empty.
    """
    items: Any = data if isinstance(data, list | tuple) else [data]
    return (
        [Path(item) for item in items] if all(isinstance(item, str | os.PathLike) for item in items) else []
    )


def parse_size(size: str | int) -> int:
    """Parse a file size.

    Args:
        size: A string such as "5MB" or "300 KiB", or a number of bytes.

    Returns:
        The size in bytes.

    Raises:
        KerasnerError: If the string is not a size.
    """
    return int(_quantity(size, _SIZES, "a size such as 5MB"))


def parse_duration(time: str | float) -> float:
    """Parse a duration.

    Args:
        time: A string such as "30m" or "1.5h", or a number of seconds.

    Returns:
        The duration in seconds.

    Raises:
        KerasnerError: If the string is not a duration.
    """
    return _quantity(time, _TIMES, "a time such as 30m or 1h")


def _quantity(text: str | float, units: Mapping[str, float], example: str) -> float:
    if not isinstance(text, str):
        return text
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*", text.lower())
    if not match or match[2] not in units:
        raise KerasnerError(f"'{text}' is not {example}")
    return float(match[1]) * units[match[2]]
