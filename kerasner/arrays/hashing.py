"""Hashes of stretches of characters, and tables that are searched by them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays import ops
from kerasner.arrays.ops import Array, Computed
from kerasner.arrays.segments import bounds_of, spread

KEY_BITS = 43
_PRIME = 2**KEY_BITS - 57
_BASE = 0xD1342543DE82EF95
_DIGIT = 64
_HALF = _DIGIT**2
_FEW_BUCKET_BITS, _MANY_BUCKET_BITS = 12, 19
_WIDE, _NARROW = 20, 4
"""A bucket of more than `_WIDE` entries is bisected until at most `_NARROW` are left."""


def _powers(base: int) -> Computed:
    """The first 4,096 powers of a number, modulo 2⁶⁴."""

    def first(step: int) -> NDArray[np.int64]:
        return np.array([pow(base, step * n, 2**64) for n in range(_DIGIT)], np.uint64).view(np.int64)

    return Computed(lambda high, low: (high[:, None] * low).reshape(-1), high=first(_DIGIT), low=first(1))


_LOW, _HIGH, _LOW_INVERSE, _HIGH_INVERSE = (_powers(pow(_BASE, n, 2**64)) for n in (1, _HALF, -1, -_HALF))
MAX_CHARACTERS = _HALF**2 - 1
"""The longest text that can be hashed at once."""


def running_hashes(codes: Array) -> Array:
    """Give the running sums of a polynomial hash, from which `hash_between` gets that of any stretch."""
    count = ops.length(codes)
    if ops.on_shortcut(codes):
        return bounds_of((codes + 1) * ops.value_of(_LOW, codes)[:count])
    high = ops.take(_HIGH, ops.arange(count // _HALF + 1))
    return bounds_of((codes + 1) * (high[:, None] * ops.value_of(_LOW, codes)).reshape(-1)[:count])


def hash_between(sums: Array, starts: Array, ends: Array) -> Array:
    """Give the keys of stretches, which do not depend on where those stand."""
    if ops.on_shortcut(sums):
        back = ops.take(_LOW_INVERSE, starts)
    else:
        back = ops.take(_HIGH_INVERSE, starts // _HALF) * ops.take(_LOW_INVERSE, starts & _HALF - 1)
    return as_keys((ops.take(sums, ends) - ops.take(sums, starts)) * back)


def as_keys(hashes: Array) -> Array:
    """Shorten hashes to the keys of a `HashTable`."""
    return hashes * (_BASE - 2**64) % _PRIME


def code_points(text: str) -> NDArray[np.int64]:
    """Give a text's code points."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def keys_of(words: Sequence[str]) -> NDArray[np.int64]:
    """Give the keys of words exactly as they are written."""
    keys = [np.zeros(0, np.int64)]
    for first in range(0, len(words), 20_000):
        some = words[first : first + 20_000]
        bounds = bounds_of(np.fromiter(map(len, some), np.int64))
        keys.append(hash_between(running_hashes(code_points("".join(some))), bounds[:-1], bounds[1:]))
    return np.concatenate(keys)


# This is no lambda, so that a table can be sent to another process.
def _bucket_bounds(counts: Array) -> Array:
    """The counts are widened last, since a runtime holds each step's result while it loads."""
    return ops.cumsum(ops.concat([np.zeros(1, counts.dtype), counts]).astype(np.int32))


def _bucket_bits(keys: int, value_bits: int) -> int:
    """A small table gets more buckets, which makes searches shorter.

    A huge one gets fewer, which saves memory, as long as an entry still fits four bytes.
    """
    bits = keys.bit_length()
    usual = max(bits - 2, min(bits + 2, _FEW_BUCKET_BITS))
    return min(usual, max(bits - 4, _MANY_BUCKET_BITS, KEY_BITS + value_bits - 32))


class HashTable:
    """Sorted, distinct keys, each with a small value.

    A key's high bits choose a bucket, and only its other bits are stored, so that most tables take four bytes for a key
    and its value. With a `name`, and a `limit` that all values are below, `read` can take it back out of a model file.
    """

    def __init__(self, keys: NDArray[np.int64], values: NDArray[Any], name: str = "", limit: int = 0) -> None:
        value_bits = int(limit - 1 if limit else values.max(initial=0)).bit_length()
        bucket_bits = _bucket_bits(len(keys), value_bits)
        self._bucket, self._unit = 2 ** (KEY_BITS - bucket_bits), 2**value_bits
        counts = np.bincount(keys // self._bucket, minlength=2**bucket_bits)
        self._width = max(int(counts.max()), 1)
        entries = np.r_[
            keys % self._bucket * self._unit + values, np.full(self._width, self._bucket * self._unit - 1)
        ]
        fits = self._bucket * self._unit <= 2**32
        self._entries = Computed.as_stored(name, entries=entries.astype(np.int32 if fits else np.int64))
        self._bounds = Computed(_bucket_bounds, name, counts=counts.astype(np.min_scalar_type(self._width)))

    @classmethod
    def of_words(cls, values: Mapping[str, int]) -> "HashTable":
        """Make a table for words exactly as they are written."""
        keys, firsts = np.unique(keys_of(list(values)), return_index=True)
        return cls(keys, np.array(list(values.values()), np.int64)[firsts])

    @staticmethod
    def read(tensors: Mapping[str, NDArray[Any]], name: str, limit: int) -> tuple[Array, Array]:
        """Give the keys and values of a stored table."""
        counts, entries = tensors[f"{name}/counts"], tensors[f"{name}/entries"]
        buckets = spread(bounds_of(counts.astype(np.int64)))[0]
        rests, values = np.divmod(
            entries.view(f"u{entries.itemsize}")[: len(buckets)], 2 ** (limit - 1).bit_length()
        )
        return buckets * (2**KEY_BITS // len(counts)) + rests.astype(np.int64), values.astype(np.int64)

    def positions(self, keys: Array) -> Array:
        """Give each key's position counted from 1, or 0 if it is missing."""
        places, _, is_found = self._search(keys)
        return (is_found.astype(np.int32) * (places + 1)).max(0).astype(np.int64)

    def values(self, keys: Array) -> Array:
        """Give each key's value, which must be under 2³¹, or 0 if it is missing."""
        _, differences, is_found = self._search(keys)
        return (is_found.astype(np.int32) * differences.astype(np.int32)).max(0).astype(np.int64)

    def _search(self, keys: Array) -> tuple[Array, Array, Array]:
        """The places (width, keys) at which each key could be, its difference from their entries, and where it is.

        There the difference is its value. The places run on into the next buckets, where a chance match is as unlikely
        as one between two keys.
        """
        places = self._places(keys)
        entries = ops.take(self._entries, places)
        differences = entries ^ ((keys & self._bucket - 1) * self._unit).astype(entries.dtype)
        return places, differences, (differences & -self._unit) == 0

    def _places(self, keys: Array) -> Array:
        """All of a key's bucket or, where buckets are wide, the part that is left after bisecting it."""
        buckets, width = keys // self._bucket, self._width
        first = ops.take(self._bounds, buckets)
        if width > _WIDE:
            last = ops.take(self._bounds, buckets + 1) - 1
            beyond = ((keys & self._bucket - 1) + 1) * self._unit
            while width > _NARROW:
                width -= width // 2
                middle = ops.minimum(first + width, last)
                entries = ops.take(self._entries, middle).astype(np.int64) & self._bucket * self._unit - 1
                first = ops.where(entries < beyond, middle, first)
        return first + np.arange(width, dtype=np.int32)[:, None]
