"""Loading word vectors by name or by path."""

import importlib.util
import math
from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.types import Source
from kerasner.data.download import check_available, locate
from kerasner.data.locations import folders_for
from kerasner.data.remotes import SENNA_TERMS, VECTORS
from kerasner.data.spacy_vectors import spacy_rows
from kerasner.data.vector_files import Row, file_rows, senna_rows
from kerasner.errors import KerasnerError

_TERMS = {
    "glove": "GloVe 6B, Pennington, Socher and Manning 2014; PDDL",
    "senna": SENNA_TERMS,
    "en_core_web_lg": "Explosion's vectors; CC0",
}
_ADVICE = "; or use --vectors PATH for a file of your own, --vectors en, or --vectors none"


class Vectors(NamedTuple):
    """A table of word vectors.

    Attributes:
        words: The words, in the order of the file.
        matrix: Their vectors, as float32 (words, dimensions).
        source: The table's name and terms of use, which a model trained with it records.
    """

    words: list[str]
    matrix: NDArray[np.float32]
    source: Source


def check_vectors(name: str) -> None:
    """Check that a value of `--vectors` names a table, without reading or downloading it.

    Args:
        name: Any name that `load_vectors` takes, or "en" or "none".

    Raises:
        KerasnerError: No such table is on this machine, and none can be downloaded.
    """
    if name not in ("en", "none"):
        _reader(name)


def load_vectors(
    name: str, *, limit: Callable[[int], float] = lambda size: math.inf, wanted: Container[str] = ()
) -> Vectors:
    """Read a table of word vectors, or the most useful part of one.

    Vector files list the most frequent words first, so the first rows are the ones kept. Of a repeated word, the
    first vector counts. A word that is empty or holds a line end is left out, since no token can match it.

    Args:
        name: "glove", "senna", the name of an installed spaCy model, or the path of a file or of a SENNA or spaCy
            folder.
        limit: Given the number of dimensions, says how many of the first words to keep. By default all are kept.
        wanted: Words to keep even when they come after that limit, such as the words of the training set.

    Returns:
        The kept words and their vectors.

    Raises:
        KerasnerError: The table cannot be found, is malformed or is empty.
    """
    table: dict[str, NDArray[np.float32]] = {}
    max_words = math.inf
    for word, vector in _reader(name)():
        is_kept = word not in table and (len(table) < max_words or word in wanted)
        if is_kept and word and "\n" not in word and "\r" not in word:
            table[word] = vector()
            max_words = limit(len(table[word]))
    if not table:
        raise KerasnerError(f"{name}: no vectors found")
    source = Source("vectors", Path(name).name, _TERMS.get(name, "supplied by the user"))
    return Vectors(list(table), np.stack(list(table.values())), source)


def _reader(name: str) -> Callable[[], Iterator[Row]]:
    """Find a table, and give the function that reads it."""
    if name in VECTORS:
        check_available(name, [VECTORS[name]], _ADVICE)
        read: Callable[..., Iterator[Row]] = senna_rows if name == "senna" else file_rows
        return lambda: read(*locate(name, [VECTORS[name]], _ADVICE).values())
    path = Path(name).expanduser()
    if path.is_file():
        return partial(file_rows, path)
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    installed = map(Path, package.submodule_search_locations or []) if package else ()
    for folder in filter(Path.is_dir, (path, *folders_for(name), *installed)):
        keys, words, rows = (next(folder.rglob(n), None) for n in ("key2row", "words.lst", "embeddings.txt"))
        if keys:
            return partial(spacy_rows, keys.parent)
        if words and rows:
            return partial(senna_rows, words, rows)
        if len(files := list(folder.iterdir())) == 1:
            return partial(file_rows, files[0])
    raise KerasnerError(
        f"no vectors named '{name}': give a file, a SENNA or spaCy folder, an installed spaCy model "
        f"(python -m spacy download en_core_web_lg), {', '.join(VECTORS)}, en or none"
    )
