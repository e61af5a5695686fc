"""The file formats of word vectors, each read as a stream of rows."""

import math
import re
import shutil
import struct
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from kerasner.documents.compressed import open_compressed
from kerasner.errors import KerasnerError, place

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

Row = tuple[str, Callable[[], NDArray[np.float32]]]
"""A word, and a function that gives its vector: most rows of a large file are never converted."""


def file_rows(path: Path) -> Iterator[Row]:
    """Read a file of word vectors, telling its format from its first bytes.

    Args:
        path: A file in the format of GloVe, word2vec (text or binary) or fastText, compressed or not.

    Yields:
        Each word in the file's order, with a function that parses its vector (dimensions,).

    Raises:
        KerasnerError: The file is malformed or cut short. The message names the line or the vector.
    """
    with open_compressed(path) as file:
        start = file.read(4096)
        file.seek(0)
        if start.startswith(_FASTTEXT_MAGIC):
            yield from _fasttext_rows(path, file)
        elif re.match(rb"\d+ \d+\n\S+ ", start) and not _is_text(start):
            yield from _binary_rows(path, file)
        else:
            yield from _text_rows(path, file)


def _fasttext_rows(path: Path, file: IO[bytes]) -> Iterator[Row]:
    from gensim.models.fasttext import load_facebook_vectors

    # gensim reads the matrix straight from a file's descriptor, so it needs an uncompressed copy.
    with tempfile.TemporaryDirectory() as folder:
        plain = path
        if path.suffix.lower() != ".bin":
            with (plain := Path(folder, "vectors.bin")).open("wb") as copy:
                shutil.copyfileobj(file, copy)
        try:
            model = load_facebook_vectors(str(plain))
        except (AssertionError, ValueError, MemoryError, NotImplementedError, struct.error) as error:
            raise KerasnerError(
                f"{path}: this fastText model is damaged, cut short or quantised ({error})"
            ) from None
    return ((word, row.copy) for word, row in zip(model.index_to_key, model.vectors, strict=True))


def _is_text(start: bytes) -> bool:
    """Tell whether a number, and not raw floats, ends the line after word2vec's header."""
    line = start.split(b"\n")[1].split()
    return len(line) > 1 and all(map(_NUMBER.fullmatch, line[-2:-1] if len(line) > 2 else line[-1:]))


def _binary_rows(path: Path, file: IO[bytes]) -> Iterator[Row]:
    """Read word2vec's binary format: a header "count size", then each word, a space and `size` float32 values."""
    count, size = map(int, file.readline().split())
    for number in range(1, count + 1):
        word = b"".join(iter(lambda: file.read(1).strip(b" "), b"")).lstrip(b"\n")
        data = file.read(4 * size)
        if len(data) < 4 * size:
            raise KerasnerError(f"{path}: cut short at vector {number} of {count}")
        yield word.decode(errors="replace"), np.frombuffer(data, "<f4").copy


def senna_rows(words: Path, rows: Path) -> Iterator[Row]:
    """Read SENNA's vectors, which are in two files whose lines correspond.

    Args:
        words: `words.lst`, with one word on each line.
        rows: `embeddings.txt`, with that word's numbers on the same line.

    Returns:
        An iterator over the words, each with a function that parses its vector (dimensions,).

    Raises:
        KerasnerError: The files have different numbers of lines.
    """
    names, numbers = words.read_bytes().splitlines(), rows.read_bytes().splitlines()
    if len(names) != len(numbers):
        raise KerasnerError(f"{words} has {len(names)} lines but {rows} has {len(numbers)}")
    return _text_rows(rows, (name + b" " + row for name, row in zip(names, numbers, strict=True)))


def _text_rows(path: Path, file: Iterable[bytes]) -> Iterator[Row]:
    """Read lines that hold a word and its numbers, after word2vec's header "count size" if there is one."""
    lines = ((n, f) for n, line in enumerate(file, 1) if (f := line.removeprefix(b"\xef\xbb\xbf").split()))
    head = list(islice(lines, 50))
    promised = None
    if len(head) > 1 and len(head[0][1]) == 2 and all(map(bytes.isdigit, head[0][1])):
        promised, size = map(int, head.pop(0)[1])
    else:
        # A word may hold spaces, so the numbers are counted from the end of each line.
        sizes = Counter(sum(1 for _ in takewhile(_NUMBER.fullmatch, fields[:0:-1])) for _, fields in head)
        size = sizes.most_common(1)[0][0] if sizes else 0
    count = 0
    for number, fields in chain(head, lines):
        where = len(fields) - size
        if (
            not size
            or where < 1
            or (where > 1 and b"." in fields[where - 1] and _NUMBER.fullmatch(fields[where - 1]))
        ):
            raise KerasnerError(f"{place(path, number)}: expected a word and {size or 'its'} numbers")
        count += 1
        yield (
            b" ".join(fields[:where]).decode(errors="replace"),
            partial(_parse, path, number, fields[where:]),
        )
    if promised is not None and count < promised:
        raise KerasnerError(
            f"{place(path, count + 1)}: the file ends here, but its header promises {promised} words"
        )


def _parse(path: Path, line: int, fields: list[bytes]) -> NDArray[np.float32]:
    try:
        numbers = list(map(float, fields))
        if math.isfinite(sum(numbers)):
            return np.array(numbers, np.float32)
    except ValueError:
        pass
    raise KerasnerError(f"{place(path, line)}: expected a word and {len(fields)} finite numbers")
