"""Unlabelled documents, streamed from plain files, standard input or JSON Lines."""

import codecs
import io
import json
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, TypeGuard

from kerasner.data.lines import check_encoding, wrong_encoding
from kerasner.errors import KerasnerError, place
from kerasner.text.pieces import PIECE, Piece, cut_document
from kerasner.text.sentences import split_sentences
from kerasner.text.tokens import Tokenizer

MAX_RECORD = 110_000_000
"""Characters in a line of JSON, which has to be held whole. Plain text has no limit."""

_BLOCK = 1 << 18


def read_pieces(
    path: str,
    tokenizer: Tokenizer,
    *,
    lines: bool = False,
    jsonl: bool = False,
    encoding: str = "utf-8",
    advance: Callable[[float], None] = lambda size: None,
) -> Iterator[Piece | None]:
    """A file's documents in pieces; `-` is standard input. None comes when more input would mean waiting."""
    blocks = _blocks(path, encoding, advance)
    jsonl = jsonl or path.lower().endswith((".jsonl", ".ndjson"))
    if not (lines or jsonl):
        yield from cut_document(blocks, tokenizer)
        return
    number = 0
    for parts in _lines(blocks):
        if parts is None:
            yield None
            continue
        number += 1
        if not jsonl:
            yield from cut_document(parts, tokenizer)
        elif record := _record(place(path, number), parts):
            text = record.pop("text") if "text" in record else " ".join(record["tokens"])
            yield from cut_document([text], tokenizer, record)


def read_sentences(
    paths: Iterable[str], tokenizer: Tokenizer, encoding: str = "utf-8"
) -> Iterator[list[str]]:
    """Sentences as tokens. A JSON record with "tokens" is one sentence, already split."""
    for path in paths:
        for piece in filter(None, read_pieces(path, tokenizer, encoding=encoding)):
            tokens = (piece.record or {}).get("tokens")
            if _is_tokens(tokens) and len(piece.text) < PIECE and piece.text == " ".join(tokens):
                yield from filter(None, [tokens])
            else:
                yield from split_sentences(piece.text, tokenizer)


def _blocks(path: str, encoding: str, advance: Callable[[float], None]) -> Iterator[str]:
    """Line ends stay as they are. An empty block comes before a read that would wait."""
    check_encoding(encoding)
    # Lone surrogates are bad UTF-8, but some programs write them, and they do no harm here.
    decoder = codecs.getincrementaldecoder(encoding)("surrogatepass")
    line = 1
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        assert isinstance(file, io.BufferedIOBase)
        while True:
            if sys.platform != "win32" and not select.select([file], [], [], 0.05)[0]:
                yield ""
            data = file.read1(_BLOCK)
            try:
                yield decoder.decode(data, final=not data)
            except UnicodeError as error:
                raise wrong_encoding(
                    path, line + data.count(b"\n", 0, getattr(error, "start", 0)), encoding
                ) from None
            if not data:
                return
            line += data.count(b"\n")
            advance(len(data))


def _lines(blocks: Iterator[str]) -> Iterator[Iterable[str] | None]:
    """Each line as its parts, which must be used up before the next line is asked for."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)

    def parts() -> Iterator[tuple[str, bool] | None]:
        for block in blocks:
            if not block:
                yield None
            *whole, rest = newlines.decode(block).split("\n")
            yield from ((line, True) for line in whole)
            if rest:
                yield rest, False
        if newlines.decode("", final=True):
            yield "", True

    def remainder() -> Iterator[str]:
        for text, is_end in filter(None, stream):
            yield text
            if is_end:
                return

    stream = parts()
    for part in stream:
        yield part and ([part[0]] if part[1] else chain([part[0]], remainder()))


def _record(where: str, parts: Iterable[str]) -> dict[str, Any]:
    """Empty for a blank line."""
    line = ""
    for part in parts:
        line += part
        if len(line) > MAX_RECORD:
            raise KerasnerError(
                f"{where}: a JSON record may have {MAX_RECORD:,} characters; use a plain file"
            )
    if not line or line.isspace():
        return {}
    try:
        record = json.loads(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise KerasnerError(f"{where}: this is not valid JSON ({error})") from None
    if not isinstance(record, dict) or not (
        isinstance(record["text"], str) if "text" in record else _is_tokens(record.get("tokens"))
    ):
        raise KerasnerError(f'{where}: expected an object with a string under "text"')
    return record


def _is_tokens(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(token, str) for token in value)
