"""One line of JSON Lines as a document to tag."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeGuard

from kerasner.errors import KerasnerError

MAX_RECORD = 200_000_000
"""Bytes in a line of JSON, which has to be held whole. Plain text has no limit."""

_LONG = 1 << 20
_STAND_IN = "\0the long string\0"
_STRING = re.compile(rb'"((?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+)"?')
# Whole characters only: neither UTF-8 sequences nor escaped surrogate pairs are cut.
_STRETCH = re.compile(
    rb"(?:[^\\]{1,256}+[\x80-\xbf]*+|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.){1,256}+"
)


def read_record(where: str, parts: Iterable[str]) -> tuple[Iterable[str], dict[str, Any]] | None:
    """The text in blocks, and the other fields. None for a blank line."""
    line = bytearray()
    for part in parts:
        line += part.encode(errors="surrogatepass")
        if len(line) > MAX_RECORD:
            raise KerasnerError(f"{where}: a JSON record may have {MAX_RECORD:,} bytes; use a plain file")
    try:
        if len(line) > _LONG and (long := _with_long_text(line)):
            return long
        text = line.decode(errors="surrogatepass").removeprefix("\ufeff")
        if not text or text.isspace():
            return None
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise KerasnerError(f"{where}: this is not valid JSON ({error})") from None
    if not isinstance(record, dict) or not (
        isinstance(record["text"], str) if "text" in record else is_tokens(record.get("tokens"))
    ):
        raise KerasnerError(f'{where}: expected an object with a string under "text"')
    return [record.pop("text") if "text" in record else " ".join(record["tokens"])], record


def is_tokens(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(token, str) for token in value)


def _with_long_text(line: bytearray) -> tuple[Iterator[str], dict[str, Any]] | None:
    """If the longest string is the text, decode it bit by bit: one emoji makes a str four times its size."""
    spans = (string.span(1) for string in _STRING.finditer(line))
    start, end = max(spans, key=lambda span: span[1] - span[0], default=(0, 0))
    if end - start < _LONG // 2:
        return None
    record = json.loads(line[:start] + json.dumps(_STAND_IN)[1:-1].encode() + line[end:])
    if not isinstance(record, dict) or record.pop("text", None) != _STAND_IN:
        return None
    stretches = (stretch[0].decode(errors="surrogatepass") for stretch in _STRETCH.finditer(line, start, end))
    return (json.loads(f'"{stretch}"') for stretch in stretches), record
