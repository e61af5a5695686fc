"""From UTF-8 bytes to code points and back, as array code."""

from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, bounds_at, bounds_of, sizes_of, spread

_REPLACEMENT = 0xFFFD
_FIRST_OF_SIZE = np.array([0, 0, 0x80, 0x800, 0x10000])
_LEAD_MARKS = np.array([0, 0, 0xC0, 0xE0, 0xF0])
_PLACES = 64 ** np.arange(5)


class Decoded(NamedTuple):
    """A decoded text.

    Attributes:
        codes: (characters,) Its code points.
        bytes: (characters + 1,) The offset in bytes of each character, and of the text's end.
        utf16: (characters + 1,) The same offsets in UTF-16 code units.
    """

    codes: Array
    bytes: Array
    utf16: Array


def decode(data: Array) -> Decoded:
    """Decode UTF-8. A broken sequence or a stray byte becomes one U+FFFD, and surrogates are let through.

    A byte continues a character if it has the form 10xxxxxx and a lead byte within the last three promises it. Every
    other byte starts a character. The characters beyond ASCII are then assembled from their bytes, all at once.

    Args:
        data: (bytes,) The bytes, as integers.

    Returns:
        The code points, with their offsets.
    """

    def beyond_ascii() -> Decoded:
        follows = (data & 0xC0) == 0x80
        earlier = (before(data, 2) >= 0xE0) | (before(follows, 2) & (before(data, 3) >= 0xF0))
        bounds = bounds_at(~(follows & ((before(data) >= 0xC0) | (before(follows) & earlier))))
        codes = ops.take(data, bounds[:-1])
        wide = ops.nonzero(codes > 127)
        first, size = ops.take(bounds, wide), ops.take(sizes_of(bounds), wide)
        tail = sum((ops.take(after(data, n), first) & 63) * 64 ** (3 - n) for n in (1, 2, 3))
        lead = ops.take(data, first) - ops.take(_LEAD_MARKS, size)
        code = (lead * 64**3 + tail) // ops.take(_PLACES, 4 - size)
        is_whole = (size > 1) & (lead * ops.take(2 ** np.arange(5), size) < 128)
        is_valid = is_whole & (code >= ops.take(_FIRST_OF_SIZE, size)) & (code < 0x110000)
        codes = ops.put(codes, wide, ops.where(is_valid, code, _REPLACEMENT))
        return Decoded(codes, bounds, bounds_of((codes > 0xFFFF).astype(np.int64) + 1))

    offsets = ops.arange(ops.length(data) + 1)
    return Decoded(*ops.rarely(data > 127, beyond_ascii, (data, offsets, offsets)))


def encode(codes: Array) -> tuple[Array, Array]:
    """Give the UTF-8 bytes (bytes,) of `codes` (characters,), and the bounds (characters + 1,) of each one's bytes."""
    sizes = sum((codes >= first).astype(np.int64) for first in _FIRST_OF_SIZE[1:].tolist())
    owners, places = spread(bounds_of(sizes))
    size = ops.take(sizes, owners)
    bits = ops.take(codes, owners) // ops.take(_PLACES, size - 1 - places)
    return ops.where(places == 0, bits + ops.take(_LEAD_MARKS, size), (bits & 63) + 0x80), bounds_of(sizes)
