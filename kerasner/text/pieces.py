"""Cutting a text of any length into pieces, each of which is one call's worth."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

PIECE = 1 << 15
"""The most UTF-8 bytes that are tagged together."""

_BREAKS = (
    "\n\n", "\n\r\n",  # a blank line
    "wwwwww. ", "wwwwww.\n", "wwwwww.\r\n",  # a full stop after a word too long to be an abbreviation
    "\n",
    "wwww. ", "www. ",  # a full stop after a shorter word, but never after an initial or "St"
    " aaaa",  # a space before a word in lower case, which is seldom part of a name
    " ",
)  # fmt: skip
"""Where a long text may be cut, from the best place to the worst. The cut follows the pattern's white space.

`w` stands for an ASCII letter, a digit or any byte above 127, and `a` for a lower-case ASCII letter. The
same table is in examples/web/tagger/pieces.js, examples/c/tag.c and docs/model-file.md.
"""

_BYTE_CLASSES = {"w": r"[0-9A-Za-z\x80-\xff]", "a": "[a-z]", ".": r"\."}
_OVERHEAD = 8
"""The bytes that each piece counts for beyond its own, which limits the number of empty texts in one call."""


class Piece(NamedTuple):
    """Part of a document, starting at code point `offset`. `record` is the caller's own, and comes back with it."""

    text: str
    offset: int = 0
    is_last: bool = True
    record: Any = None


def utf8(text: str) -> bytes:
    """Encode a text. A lone surrogate takes three bytes, and the model reads it as one character."""
    return text.encode(errors="surrogatepass")


def first_piece_size(data: bytes) -> int:
    """Choose where to cut the first piece off a text that is too long for one call.

    The patterns in `_BREAKS` are tried in order. The first that occurs in the second half of the first `PIECE`
    bytes wins, and the cut is at its last occurrence there. If none occurs, the cut is at the last character
    boundary that keeps the piece within `PIECE` bytes.

    Args:
        data: More than `PIECE` bytes of UTF-8.

    Returns:
        The size of the first piece, in bytes.
    """
    for pattern in _BREAKS:
        # The greedy ".*" makes this find the last occurrence.
        expression = "(?s).*" + "".join(_BYTE_CLASSES.get(symbol, symbol) for symbol in pattern)
        if found := re.compile(expression.encode()).match(data, PIECE // 2, PIECE):
            return found.end() - pattern.count("a")
    return next((at for at in range(PIECE, PIECE - 4, -1) if data[at] & 0xC0 != 0x80), PIECE)


def cut_document(blocks: Iterable[str], record: Any = None) -> Iterator[Piece]:
    """Cut a document that arrives in blocks into one piece or more, the same whatever the size of the blocks."""
    waiting, offset = b"", 0
    for block in blocks:
        for first in range(0, len(block), PIECE):
            waiting += utf8(block[first : first + PIECE])
            while len(waiting) > PIECE:
                size = first_piece_size(waiting)
                text, waiting = waiting[:size].decode(errors="surrogatepass"), waiting[size:]
                yield Piece(text, offset, False, record)
                offset += len(text)
    yield Piece(waiting.decode(errors="surrogatepass"), offset, True, record)


def cut_texts(texts: Iterable[str]) -> Iterator[Piece]:
    """Give the pieces of each text in turn."""
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        if len(text) <= PIECE // 4:
            yield Piece(text)
        else:
            yield from cut_document([text])


def in_groups(pieces: Iterable[Piece | None]) -> Iterator[list[Piece]]:
    """Gather pieces that fit one call together. None says that no more is ready, and ends a group early."""
    group: list[Piece] = []
    room = PIECE
    try:
        for piece in pieces:
            size = 0 if piece is None else len(utf8(piece.text)) + _OVERHEAD
            if group and (piece is None or size > room):
                yield group
                group, room = [], PIECE
            if piece is not None:
                group.append(piece)
                room -= size
    except Exception:
        if group:
            yield group
        raise
    if group:
        yield group


def cut_sentences(documents: Iterable[Sequence[Sequence[str]]]) -> Iterator[list[list[Sequence[str]]]]:
    """Gather documents that are already split into calls. One too long for a call is cut between sentences."""
    group: list[list[Sequence[str]]] = []
    room = PIECE
    for document in documents:
        if any(isinstance(tokens, str) for tokens in document):
            raise TypeError("each sentence must be a list of tokens; use tag or tag_many for raw text")
        sizes = [len(utf8(" ".join(tokens))) + 1 for tokens in document]
        if group and sum(sizes) > room:
            yield group
            group, room = [], PIECE
        group.append([])
        for tokens, size in zip(document, sizes, strict=True):
            if size > room and group[-1]:
                yield group
                group, room = [[]], PIECE
            group[-1].append(tokens)
            room -= size
    if group:
        yield group
