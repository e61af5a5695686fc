"""Reading text in blocks and lines as it arrives, so that no line has to be held whole in memory."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, cast

UNDECODABLE = "\udfff\uffff\udfff"
"""What stands in the text for bytes that could not be decoded, so that reading can go on after them."""

_BLOCK = 1 << 18
_MARKING = "kerasner.mark"


def _mark(error: UnicodeError) -> tuple[str | bytes, int]:
    """Handle a decoding error by putting `UNDECODABLE` in place of the bad bytes."""
    assert isinstance(error, UnicodeDecodeError)
    try:
        # Lone surrogates are bad UTF-8, but some programs write them, and they do no harm here.
        return codecs.lookup_error("surrogatepass")(error)
    except UnicodeDecodeError as failure:
        return UNDECODABLE, failure.end


codecs.register_error(_MARKING, _mark)


def read_blocks(file: IO[bytes], encoding: str, advance: Callable[[int], object] = int) -> Iterator[str]:
    """Decode a stream as it arrives, and leave its line ends as they are.

    Args:
        file: A buffered binary stream.
        encoding: Its text encoding.
        advance: Called with each number of bytes read.

    Yields:
        Consecutive blocks of text, with `UNDECODABLE` in place of any bytes that are invalid in the encoding.
    """
    decoder = codecs.getincrementaldecoder(encoding)(_MARKING)
    while True:
        data = cast(io.BufferedIOBase, file).read1(_BLOCK)
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError:  # UTF-16 without its byte-order mark fails as a whole
            yield UNDECODABLE
            return
        yield text
        if not data:
            return
        advance(len(data))


def split_lines(
    blocks: Iterable[str], *, pauses: bool, keep_ends: bool = False
) -> Iterator[Iterable[str] | None]:
    """Split a stream of text into lines, at LF, CRLF or CR.

    Args:
        blocks: Consecutive blocks of text.
        pauses: Whether to yield None whenever the complete lines that have arrived are used up.
        keep_ends: Whether to split only at LF and leave the line ends in place, so that the lines add up to the text.

    Yields:
        Each line, as an iterable of consecutive strings. That iterable is valid only until
        the next line is asked for.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=not keep_ends)
    end = "\n" if keep_ends else ""

    def parts() -> Iterator[tuple[str, bool] | None]:
        for block in blocks:
            *whole, rest = newlines.decode(block).split("\n")
            yield from ((line + end, True) for line in whole)
            if pauses:
                yield None
            if rest:
                yield rest, False
        if last := newlines.decode("", final=True):
            yield last if keep_ends else "", True

    def remainder() -> Iterator[str]:
        for text, is_end in filter(None, stream):
            yield text
            if is_end:
                return

    stream = parts()
    for part in stream:
        if part is None:
            yield None
        elif part[1]:
            yield [part[0]]
        else:
            rest = remainder()
            yield chain([part[0]], rest)
            for _ in rest:
                pass
