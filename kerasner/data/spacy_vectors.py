"""A spaCy model's vector table, read without loading its pipeline."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kerasner.console import say
from kerasner.data.vector_files import Row

_MULTIPLIER = 0xC6A4A7935BD1E995
_MASK = (1 << 64) - 1
_SYMBOLS = 1 << 16
"""Keys below this are not hashes, but the numbers of spaCy's built-in symbols."""


def spacy_rows(vocab: Path) -> Iterator[Row]:
    """Read the vector table of a spaCy model.

    spaCy stores a matrix (`vectors`), a map from each word's hash to its row (`key2row`) and a list of strings
    (`strings.json`). Several words may share a row: a pruned table maps rare words to their nearest neighbour's.

    Args:
        vocab: The model's `vocab` folder.

    Yields:
        The first word of each row, most frequent first, and then the rare words that share another word's row.
    """
    import msgpack

    matrix = np.asarray(np.load(vocab / "vectors", mmap_mode="r", allow_pickle=False), np.float32)
    rows = msgpack.unpackb((vocab / "key2row").read_bytes(), strict_map_key=False)
    words = {string_key(word): word for word in json.loads((vocab / "strings.json").read_bytes())}
    if symbols := [key for key in rows if key < _SYMBOLS]:
        words |= _symbol_names(len(symbols))
    owners: dict[int, int] = {}
    for key, row in rows.items():
        owners.setdefault(row, key)
    for key in sorted(rows, key=lambda key: (owners[rows[key]] != key, rows[key])):
        if key in words:
            yield words[key], matrix[rows[key]].copy


def _symbol_names(count: int) -> dict[int, str]:
    """Give spaCy's built-in symbols by their keys. A model's strings leave out these words, such as "number"."""
    try:
        from spacy.symbols import IDS
    except ModuleNotFoundError:
        say(f"{count} words of this table can be named only by spaCy, and are left out: pip install spacy")
        return {}
    return {int(key): word for word, key in IDS.items()}


def string_key(word: str) -> int:
    """Hash a string as spaCy does, with MurmurHash64A and seed 1, so that spaCy need not be installed.

    The state starts from the seed and the length. Each block of eight bytes is scrambled (multiply, xor-shift,
    multiply), xor-ed into the state, and the state is multiplied. A shorter last block is not scrambled. A final
    xor-shift, multiply and xor-shift spreads the bits. All arithmetic is modulo 2⁶⁴.

    Args:
        word: The string, which is hashed as UTF-8.

    Returns:
        The unsigned 64-bit key under which spaCy stores the string.
    """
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
