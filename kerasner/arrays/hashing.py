"""Hashing stretches of a text, and tables that are searched by those hashes, as array code.

ONNX has no fast operations on strings, so a word is known only by a number. This is the polynomial rolling hash of
Karp and Rabin, in int64 arithmetic, which wraps around modulo 2⁶⁴. With the code points c and an odd base B,

    sums[n]    = Σ_{i < n} (c[i] + 1) · Bⁱ
    hash(a, b) = (sums[b] - sums[a]) · B⁻ᵃ

where B⁻¹ is the inverse of B modulo 2⁶⁴. The hash of a stretch does not depend on where it stands, and after one
running sum over the text, any stretch costs two look-ups and a product. The powers of B come from two tables of 4,096
entries each: Bⁱ = high[i // 4096] · low[i % 4096]. A hash is finally scrambled and reduced to a *key* of 43 bits. Among
a million words, a new word has about one chance in nine million of sharing a key with one of them.
"""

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
    """Give the sums (characters + 1,) of the code points `codes` (characters,), for `hash_between`."""
    count = ops.length(codes)
    if ops.on_shortcut(codes):
        return bounds_of((codes + 1) * ops.value_of(_LOW, codes)[:count])
    high = ops.take(_HIGH, ops.arange(count // _HALF + 1))
    return bounds_of((codes + 1) * (high[:, None] * ops.value_of(_LOW, codes)).reshape(-1)[:count])


def hash_between(sums: Array, starts: Array, ends: Array) -> Array:
    """Hash stretches of a text.

    Args:
        sums: The text's `running_hashes`.
        starts: (stretches,) The first character of each.
        ends: (stretches,) The character after its last.

    Returns:
        Their keys (stretches,).
    """
    if ops.on_shortcut(sums):
        back = ops.take(_LOW_INVERSE, starts)
    else:
        back = ops.take(_HIGH_INVERSE, starts // _HALF) * ops.take(_LOW_INVERSE, starts & _HALF - 1)
    return as_keys((ops.take(sums, ends) - ops.take(sums, starts)) * back)


def as_keys(hashes: Array) -> Array:
    """Scramble int64 `hashes`, and reduce them to keys of `KEY_BITS` bits, in the same shape."""
    return hashes * (_BASE - 2**64) % _PRIME


def code_points(text: str) -> NDArray[np.int64]:
    """Give the code points (characters,) of a `text`. Lone surrogates are kept."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def keys_of(words: Sequence[str]) -> NDArray[np.int64]:
    """Give the keys (words,) of `words`, exactly as they are written."""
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
    """A fixed set of keys, each with a small value, that array code can search for many keys at once.

    The keys are sorted, and a key's high bits choose its *bucket*. An entry holds only the key's other bits and then
    the value's, so most tables take four bytes for both. A search reads as many entries, from the start of the key's
    bucket, as the fullest bucket has, and compares them all at once. It thus needs no loop that depends on the data.

    Args:
        keys: (entries,) Sorted, distinct keys.
        values: (entries,) Non-negative integers.
        name: If it is given, a graph stores the table under this name, and `read` can take it back out.
        limit: A number that all values are below. A table that is to be read back needs one.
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
        """Make a table from a mapping of words, exactly as they are written, to their `values`."""
        keys, firsts = np.unique(keys_of(list(values)), return_index=True)
        return cls(keys, np.array(list(values.values()), np.int64)[firsts])

    @staticmethod
    def read(tensors: Mapping[str, NDArray[Any]], name: str, limit: int) -> tuple[Array, Array]:
        """Read a table back out of a model file.

        Args:
            tensors: The file's named constants.
            name: The name that the table was made with.
            limit: The limit that it was made with.

        Returns:
            Its keys (entries,) and its values (entries,).
        """
        counts, entries = tensors[f"{name}/counts"], tensors[f"{name}/entries"]
        buckets = spread(bounds_of(counts.astype(np.int64)))[0]
        rests, values = np.divmod(
            entries.view(f"u{entries.itemsize}")[: len(buckets)], 2 ** (limit - 1).bit_length()
        )
        return buckets * (2**KEY_BITS // len(counts)) + rests.astype(np.int64), values.astype(np.int64)

    def positions(self, keys: Array) -> Array:
        """Give the position of each of the `keys` (count,) in the table, counted from 1, or 0 if it is missing."""
        places, _, is_found = self._search(keys)
        return (is_found.astype(np.int32) * (places + 1)).max(0).astype(np.int64)

    def values(self, keys: Array) -> Array:
        """Give the value of each of the `keys` (count,), which must be under 2³¹, or 0 if it is missing."""
        _, differences, is_found = self._search(keys)
        return (is_found.astype(np.int32) * differences.astype(np.int32)).max(0).astype(np.int64)

    def _search(self, keys: Array) -> tuple[Array, Array, Array]:
        """Compare each key with the entries that could hold it. All three results are (width, keys).

        They are the entries' positions, each entry's XOR with its key, and whether the two match. At a match, the
        XOR is the value. The positions run on into the next buckets, where a chance match is about as unlikely
        as two words with one key.
        """
        places = self._places(keys)
        entries = ops.take(self._entries, places)
        differences = entries ^ ((keys & self._bucket - 1) * self._unit).astype(entries.dtype)
        return places, differences, (differences & -self._unit) == 0

    def _places(self, keys: Array) -> Array:
        """Give the positions (width, keys) of each key's bucket, or of the part that is left after bisecting it."""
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
