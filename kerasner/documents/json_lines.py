"""Parsing one line of JSON Lines as a document to tag."""

import json
import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, TypeGuard

from kerasner.errors import KerasnerError

MAX_RECORD = 200_000_000
"""The most bytes in a line of JSON, which has to be held whole. Plain text has no limit."""

_MAX_DIGITS = 4000
_MAX_DEPTH = 200


def read_record(where: str, parts: Iterable[str]) -> tuple[str, dict[str, Any]] | None:
    """Parse one line of JSON Lines. A record has a string under "text", or else a list of strings under "tokens".

    Args:
        where: The file and line, for error messages.
        parts: The line, as consecutive strings.

    Returns:
        The record's text (or its tokens joined by spaces) and its other fields, or None if the line is blank.

    Raises:
        KerasnerError: If the line is not such a record, is too long, or nests too deeply.
    """
    data = bytearray()
    for part in parts:
        data += (part if data else part.removeprefix("\ufeff")).encode(errors="surrogatepass")
        if len(data) > MAX_RECORD:
            raise KerasnerError(f"{where}: a JSON record may have {MAX_RECORD:,} bytes; use a plain file")
    line = data.decode(errors="surrogatepass")
    del data
    if not line or line.isspace():
        return None
    try:
        record = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise KerasnerError(f"{where}: this is not valid JSON ({error})") from None
    if not isinstance(record, dict) or not (
        isinstance(record["text"], str) if "text" in record else is_tokens(record.get("tokens"))
    ):
        raise KerasnerError(f'{where}: expected an object with a string under "text"')
    if line.count("[") + line.count("{") > _MAX_DEPTH and _depth(record) > _MAX_DEPTH:
        raise KerasnerError(
            f"{where}: this record nests over {_MAX_DEPTH} deep, and could not be written out"
        )
    return record.pop("text") if "text" in record else " ".join(record["tokens"]), record


def is_tokens(value: Any) -> TypeGuard[list[str]]:
    """Tell whether a value is a list of strings."""
    return isinstance(value, list) and all(isinstance(token, str) for token in value)


def _depth(record: dict[str, Any]) -> int:
    """Count the levels of nesting in a record, breadth first so that no depth can overflow the stack."""
    depth = 0
    level: list[Any] = [record]
    while level:
        values = (
            value for outer in level for value in (outer.values() if isinstance(outer, dict) else outer)
        )
        depth, level = depth + 1, [value for value in values if isinstance(value, dict | list)]
    return depth


def _number(text: str) -> float | int:
    """Read a number. One too large for a float becomes an integer, since JSON has no way to write infinity."""
    if math.isfinite(value := float(text)):
        return value
    if len(text.lower().partition("e")[2]) > 9 or Decimal(text).adjusted() > _MAX_DIGITS:
        raise ValueError(f"a number has over {_MAX_DIGITS:,} digits")
    return int(Decimal(text))


# Python writes NaN and Infinity, which are not JSON. They pass through as null.
_DECODER = json.JSONDecoder(parse_float=_number, parse_constant=lambda name: None)
