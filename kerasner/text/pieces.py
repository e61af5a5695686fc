"""Cutting long texts into pieces and packing short ones into groups, to bound the size of each call of a model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

PIECE = 1 << 15
"""The most UTF-8 bytes that are tagged together."""

LARGEST_GROUP = 2 * PIECE
"""The most bytes in one call of the model. In a larger call, getting fresh memory costs more than is saved."""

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
    """A whole document, or a part of a long one, that fits one call of the model.

    Attributes:
        text: The piece's text, of at most `PIECE` bytes in UTF-8.
        offset: The code point of its document at which it starts.
        is_last: Whether it ends its document.
        record: Any value of the caller's, which comes back with the piece's results.
    """

    text: str
    offset: int = 0
    is_last: bool = True
    record: Any = None


def utf8(text: str) -> bytes:
    """Encode a text as UTF-8. A lone surrogate takes three bytes, which the model reads as one character."""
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
    """Cut one document into pieces. The cuts do not depend on how the text is divided into blocks.

    Args:
        blocks: The document's text, as consecutive strings of any size.
        record: The value to attach to each piece.

    Yields:
        At least one piece, even for an empty document. Joined together, the pieces are the document.
    """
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
    """Cut each of several documents into pieces.

    Args:
        texts: The documents.

    Yields:
        The pieces of each document in turn.

    Raises:
        TypeError: If a document is not a string.
    """
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        if len(text) <= PIECE // 4:
            yield Piece(text)
        else:
            yield from cut_document([text])


def in_groups(pieces: Iterable[Piece | None]) -> Iterator[list[Piece]]:
    """Pack consecutive pieces into groups that each fit one call of the model.

    A larger call is faster for each word, since the model embeds a word once however often it occurs in the call. The
    first group holds at most `PIECE` bytes, so that the first results come soon, and each later one at most
    `LARGEST_GROUP`. The grouping never changes a result.

    If `pieces` raises an exception, the unfinished group is yielded first, so that no earlier piece is lost.

    Args:
        pieces: The pieces. None among them means that the input has paused, and ends the current group early.

    Yields:
        Lists of pieces, in order. None of them is empty.
    """
    group: list[Piece] = []
    room = PIECE
    try:
        for piece in pieces:
            size = 0 if piece is None else len(utf8(piece.text)) + _OVERHEAD
            if group and (piece is None or size > room):
                yield group
                group, room = [], LARGEST_GROUP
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
    """Pack tokenised documents into groups that each fit one call of the model.

    A document that is too long for one call is cut between sentences, and its parts are read as separate documents.

    Args:
        documents: Each document as a list of sentences, and each sentence as a list of tokens.

    Yields:
        Lists of documents or parts of documents, in order.

    Raises:
        TypeError: If a sentence is a string instead of a list of tokens.
    """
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
