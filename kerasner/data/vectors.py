"""Word vectors in the usual formats. Files list the commonest words first, so the first rows are kept."""

import importlib.util
import math
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.data.compressed import open_compressed
from kerasner.data.corpus import Source
from kerasner.data.download import Remote, locate
from kerasner.data.locations import folders_for
from kerasner.data.spacy_vectors import spacy_rows
from kerasner.errors import KerasnerError, place

SENNA_URL = "http://ronan.collobert.com/senna/senna-v3.0.tgz"
SENNA_TERMS = "Collobert et al. 2011, NEC Labs America; non-commercial use only"
REMOTES = {
    "glove": Remote(
        "https://huggingface.co/stanfordnlp/glove/resolve/main/glove.6B.zip",
        "6471382cdd837544bf3ac72497a38715e845897d265b2b424b4761832009c837",
        ("glove.6B.50d.txt",),
        in_part=True,
    ),
    "senna": Remote(SENNA_URL, None, ("words.lst", "embeddings.txt")),
}
_TERMS = {
    "glove": "GloVe 6B, Pennington, Socher and Manning 2014; PDDL",
    "senna": SENNA_TERMS,
    "en_core_web_lg": "Explosion's vectors; CC0",
}
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

Row = tuple[str, Callable[[], NDArray[np.float32]]]
"""A word, and a function that gives its vector: most rows of a large file are never converted."""


class Vectors(NamedTuple):
    words: list[str]
    matrix: NDArray[np.float32]
    source: Source


def load_vectors(
    name: str, *, limit: Callable[[int], float] = lambda size: math.inf, wanted: Container[str] = ()
) -> Vectors:
    """A named table or a path: its first `limit(vector size)` words, and any later ones that are `wanted`."""
    path = Path(name).expanduser()
    terms = _TERMS.get(name, "supplied by the user")
    table: dict[str, NDArray[np.float32]] = {}
    room = math.inf
    for word, vector in _rows(name, path):
        if word not in table and (len(table) < room or word in wanted):
            table[word] = vector()
            room = limit(len(table[word]))
    if not table:
        raise KerasnerError(f"{name}: no vectors found")
    return Vectors(list(table), np.stack(list(table.values())), Source("vectors", path.name, terms))


def _rows(name: str, path: Path) -> Iterator[Row]:
    if name in REMOTES:
        advice = "; or use --vectors PATH for a file of your own, or --vectors none"
        files = list(locate(name, (REMOTES[name],), advice).values())
        return _senna_rows(*files) if name == "senna" else _file_rows(files[0])
    if path.is_file():
        return _file_rows(path)
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    installed = map(Path, package.submodule_search_locations or []) if package else ()
    for folder in filter(Path.is_dir, (path, *folders_for(name), *installed)):
        if keys := next(folder.rglob("key2row"), None):
            return spacy_rows(keys.parent)
        if (words := next(folder.rglob("words.lst"), None)) and (
            rows := next(folder.rglob("embeddings.txt"), None)
        ):
            return _senna_rows(words, rows)
        if len(files := list(folder.iterdir())) == 1:
            return _file_rows(files[0])
    raise KerasnerError(
        f"no vectors named '{name}': give a file, a SENNA or spaCy folder, an installed spaCy model "
        f"(python -m spacy download en_core_web_lg), {', '.join(REMOTES)} or none"
    )


def _file_rows(path: Path) -> Iterator[Row]:
    with open_compressed(path) as file:
        start = file.read(4096)
        file.seek(0)
        if start.startswith(_FASTTEXT_MAGIC):
            from gensim.models.fasttext import load_facebook_vectors

            model = load_facebook_vectors(str(path))
            yield from ((word, row.copy) for word, row in zip(model.index_to_key, model.vectors, strict=True))
        elif re.match(rb"\d+ \d+\n\S+ ", start) and not _is_text(start):
            yield from _binary_rows(path, file)
        else:
            yield from _text_rows(path, file)


def _is_text(start: bytes) -> bool:
    """Whether a number, and not raw floats, ends the line after word2vec's header."""
    line = start.split(b"\n")[1].split()
    return len(line) > 1 and all(map(_NUMBER.fullmatch, line[-2:-1] if len(line) > 2 else line[-1:]))


def _binary_rows(path: Path, file: IO[bytes]) -> Iterator[Row]:
    count, size = map(int, file.readline().split())
    for number in range(1, count + 1):
        word = b"".join(iter(lambda: file.read(1).strip(b" "), b"")).lstrip(b"\n")
        data = file.read(4 * size)
        if len(data) < 4 * size:
            raise KerasnerError(f"{path}: cut short at vector {number} of {count}")
        yield word.decode(errors="replace"), np.frombuffer(data, "<f4").copy


def _senna_rows(words: Path, rows: Path) -> Iterator[Row]:
    names, numbers = words.read_bytes().splitlines(), rows.read_bytes().splitlines()
    if len(names) != len(numbers):
        raise KerasnerError(f"{words} has {len(names)} lines but {rows} has {len(numbers)}")
    return _text_rows(rows, (name + b" " + row for name, row in zip(names, numbers, strict=True)))


def _text_rows(path: Path, file: Iterable[bytes]) -> Iterator[Row]:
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
