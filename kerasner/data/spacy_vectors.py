"""A spaCy model's vector table, read without spaCy."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_MULTIPLIER = 0xC6A4A7935BD1E995
_MASK = (1 << 64) - 1


def spacy_rows(vocab: Path) -> Iterator[tuple[str, Callable[[], NDArray[np.float32]]]]:
    """Each row's own word, commonest first, and then the rare words that borrow a row."""
    import msgpack

    matrix = np.asarray(np.load(vocab / "vectors", mmap_mode="r", allow_pickle=False), np.float32)
    rows = msgpack.unpackb((vocab / "key2row").read_bytes(), strict_map_key=False)
    words = {string_key(word): word for word in json.loads((vocab / "strings.json").read_bytes())}
    owners: dict[int, int] = {}
    for key, row in rows.items():
        owners.setdefault(row, key)
    for key in sorted(rows, key=lambda key: (owners[rows[key]] != key, rows[key])):
        if key in words:
            yield words[key], matrix[rows[key]].copy


def string_key(word: str) -> int:
    """MurmurHash64A with seed 1, by which spaCy refers to a string."""
    data = word.encode(errors="surrogatepass")
    state = 1 ^ (len(data) * _MULTIPLIER & _MASK)
    for at in range(0, len(data), 8):
        block = int.from_bytes(data[at : at + 8], "little")
        if at + 8 <= len(data):
            block = block * _MULTIPLIER & _MASK
            block = (block ^ block >> 47) * _MULTIPLIER & _MASK
        state = (state ^ block) * _MULTIPLIER & _MASK
    state = (state ^ state >> 47) * _MULTIPLIER & _MASK
    return state ^ state >> 47
