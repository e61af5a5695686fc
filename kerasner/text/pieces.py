"""Cutting a text of any length into pieces that can be tagged on their own."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from kerasner.text.sentences import sentence_starts
from kerasner.text.tokens import Tokenizer

PIECE = 1 << 16
MAX_TOKEN = 1 << 20
"""Characters. A longer token is read as several."""

_GROUP = 80_000
_SHORTEST = 16
_TAIL = 2048
_CONTEXT = 256
"""Characters on each side that can change whether a sentence starts."""


class Piece(NamedTuple):
    """Part of a document, starting at `offset`. `record` is the caller's own, and comes back with it."""

    text: str
    offset: int = 0
    is_last: bool = True
    record: Any = None


def cut_document(blocks: Iterable[str], tokenizer: Tokenizer, record: Any = None) -> Iterator[Piece]:
    """At least one piece. They end where sentences do, whatever the size of the blocks."""
    buffer, start, offset = "", 0, 0
    for block in chain(blocks, [None]):
        if block:
            buffer, offset, start = buffer[start:] + block, offset + start, 0
        while len(buffer) - start > (PIECE if block is None else MAX_TOKEN):
            if (end := _cut(buffer, start, tokenizer)) >= len(buffer):
                break
            yield Piece(buffer[start:end], offset + start, False, record)
            start = end
    yield Piece(buffer[start:], offset + start, True, record)


def cut_texts(texts: Iterable[str], tokenizer: Tokenizer) -> Iterator[Piece]:
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        if len(text) <= PIECE:
            yield Piece(text)
        else:
            yield from cut_document([text], tokenizer)


def in_groups(pieces: Iterable[Piece | None]) -> Iterator[list[Piece]]:
    """Enough text at a time to fill batches. None says that no more is ready, and ends a group early."""
    group: list[Piece] = []
    size = 0
    for piece in pieces:
        if piece is not None:
            group.append(piece)
            size += len(piece.text) + _SHORTEST
        if group and (piece is None or size > _GROUP):
            yield group
            group, size = [], 0
    if group:
        yield group


def _cut(text: str, start: int, tokenizer: Tokenizer) -> int:
    """The last sentence start in a piece's room; failing that, a token's start."""
    for first in (start + PIECE - _TAIL, start):
        window = text[first : start + PIECE]
        tokens = tokenizer(window)
        for numbers in (sentence_starts(window, tokens)[:-1], slice(None if first == start else 0)):
            cuts = tokens.starts[numbers]
            cuts = cuts[(cuts > _CONTEXT) & (cuts < len(window) - _CONTEXT)]
            if len(cuts):
                return first + int(cuts[-1])
    starts = tokenizer(text[start : start + MAX_TOKEN]).starts
    later = starts[starts > _CONTEXT]
    return start + (int(later[0]) if len(later) else MAX_TOKEN)
