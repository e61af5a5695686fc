"""BLAKE2b (RFC 7693) as array code.

Model files of format 1 hold their lexicons only as BLAKE2b hashes, from which the names cannot be recovered. A
migrated model must therefore compute the same hash inside its graph. New models use `Words.keys` instead.
"""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.text.utf8 import encode
from kerasner.text.words import Words

_BLOCK = 128
_INITIAL_VECTOR = np.array(
    [0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1,
     0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179], np.uint64,
).view(np.int64)  # fmt: skip
_PARAMETERS = np.array([0x01010008, 0, 0, 0, 0, 0, 0, 0])
_PERMUTATIONS = (
    "0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d 2c6a0b834d75fe19 "
    "c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0 0123456789abcdef ea489fd61c02b753"
)
# Each round mixes the state's columns, and then its diagonals, which shifting its rows makes into columns.
_MESSAGES = np.array([int(digit, 16) for digit in _PERMUTATIONS.replace(" ", "")]).reshape(24, 4, 2)
_ROW_SHIFTS = np.array(
    [[(np.arange(4) + direction * row) % 4 for row in (1, 2, 3)] for direction in (1, -1) * 12]
)


def blake2b(words: Words) -> Array:
    """Hash each word's UTF-8 bytes with unkeyed BLAKE2b and a digest size of eight bytes.

    A word fills one block of 128 bytes, padded with zeros, which is read as 16 little-endian 64-bit integers. The
    state is a 4 x 4 matrix of such integers with rows a, b, c and d. Rows a and b start as the initial vector xor-ed
    with the parameter block. Rows c and d start as the initial vector, with the word's length and the final-block
    flag xor-ed into d. Each of 12 rounds applies the function G to the four columns and then to the four diagonals.
    G takes two message integers m, chosen by the round's permutation, and for each of them computes

        a += b + m;  d = (d ^ a) >>> r1;  c += d;  b = (b ^ c) >>> r2

    with the rotations (r1, r2) = (32, 24) and then (16, 63). The digest is a[0] ^ c[0] ^ the initial a[0].

    Here all four columns of all words are mixed at once, and rotating rows b, c and d turns the diagonals into
    columns, so the rounds become one loop of 24 equal steps. Only one block is hashed, so a word of over 128 bytes
    does not get its true digest, and matches nothing.

    Args:
        words: The words to hash.

    Returns:
        The digests as signed little-endian integers, as (words,).
    """
    data, offsets = encode(words.codes)
    starts, ends = ops.take(offsets, words.starts), ops.take(offsets, words.ends)
    message: Array = 0
    for byte in range(8):
        places = starts + np.arange(byte, _BLOCK, 8)[:, None]
        message = (
            message
            + ops.take(ops.concat([[0], data]), (places + 1) * (places < ends).astype(np.int64)) * 256**byte
        )
    zero, first = 0 * starts, _INITIAL_VECTOR ^ _PARAMETERS
    counted = (_INITIAL_VECTOR[4:] ^ [0, 0, -1, 0])[:, None] ^ np.array([[1], [0], [0], [0]]) * (
        ends - starts
    )
    state = [*(rows[:, None] + zero for rows in (first[:4], first[4:], _INITIAL_VECTOR[:4])), counted]

    def mix(a: Array, b: Array, c: Array, d: Array, chosen: Array, shifts: Array) -> list[Array]:
        for half, (far, near) in enumerate(((32, 24), (16, 63))):
            a = a + b + ops.take(message, chosen[:, half])
            d = _rotated(d ^ a, far)
            c = c + d
            b = _rotated(b ^ c, near)
        b, c, d = (ops.take(rows, shifts[at]) for at, rows in enumerate((b, c, d)))
        return [a, b, c, d, a[0] ^ c[0]]

    return ops.scan(mix, state, [_MESSAGES, _ROW_SHIFTS])[0][-1] ^ first[0]


def _rotated(values: Array, bits: int) -> Array:
    """Rotate 64-bit integers to the right."""
    unsigned = values.astype(np.uint64)
    return (unsigned >> bits).astype(np.int64) | (unsigned << 64 - bits).astype(np.int64)
