"""WebAnno TSV 3, which WebAnno and INCEpTION export."""

import re
from bisect import bisect_left
from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

from kerasner.corpus.formats.column_roles import chosen_column
from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.records.token_spans import add_document
from kerasner.corpus.types import Note, Place
from kerasner.errors import KerasnerError, place
from kerasner.text.tags import Span

_ROW = re.compile(r"(\d{1,9})-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
_ANNOTATION = re.compile(r"((?:\\.|[^|\\\[])+)(?:\[(\d+)\])?")
_NOT_ENTITIES = re.compile(r"\.api\.(?:lexmorph|segmentation|syntax|transform|semantics|anomaly)\.")
_HAS_TYPE = re.compile(r"[^_*|\[\]\d\s]")
_TYPE_FEATURES = ("value", "label", "entity", "type", "tag", "category")


class _Row(NamedTuple):
    line: int
    sentence: str
    is_piece: bool
    start: int
    end: int
    word: str
    cells: list[str]


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file by its first line.
    """
    return "#FORMAT=WebAnno TSV 3" in file.data[:100].replace(b"\0", b"").decode("latin-1").partition("\n")[0]


def read(file: Input) -> list[Part]:
    """Read one feature of one span layer, as the entities of one document.

    Args:
        file: A file whose `layer` was set by `choose_layer`.

    Returns:
        One part, of sentences with tags.

    Raises:
        KerasnerError: A row is malformed.
    """
    part, rows = Part(file.name, "WebAnno TSV 3", scheme="spans"), _rows(file)
    # A row such as 1-2.1 holds the annotations of a piece of the token above, which is cut there.
    cuts = sorted({edge for row in rows if row.is_piece for edge in (row.start, row.end)})
    words: list[str] = []
    lines, firsts, covers = [], [], []
    layer, has_types = file.layer
    features = _features(file)
    column = features.index(layer) if layer in features else None
    untyped = "" if has_types else _short(layer).partition(".")[0]
    edges: list[int] = []
    for at, row in enumerate(rows):
        if row.is_piece:
            first = len(words) - len(edges) + 1
            covers.append((first + bisect_left(edges, row.start), first + bisect_left(edges, row.end)))
            continue
        firsts += [len(words)] if not at or row.sentence != rows[at - 1].sentence else []
        edges = [row.start, *cuts[bisect_left(cuts, row.start + 1) : bisect_left(cuts, row.end)], row.end]
        pieces = [
            row.word[a - row.start : b - row.start if b < row.end else None] for a, b in pairwise(edges)
        ]
        covers.append((len(words), len(words) + len(pieces)))
        words += pieces
        lines += [row.line] * len(pieces)
    spans: dict[Hashable, Span] = {}
    for row, (start, end) in zip(rows, covers, strict=True):
        cell = row.cells[column].strip() if column is not None and column < len(row.cells) else "_"
        for label, key in _ANNOTATION.findall(cell) if cell != "_" and 0 <= start < end <= len(words) else ():
            label = untyped if label == "*" else _unescaped(label)
            old = spans.get(key or (row.line, label), Span(start, end, label))
            spans[key or (row.line, label)] = Span(min(start, old.start), max(end, old.end), label)
    for start, end, _ in (span for span in spans.values() if not span.label):
        where, detail = place(file.name, lines[start]), repr(" ".join(words[start:end]))
        part.notes.append(Note("span without a word or a type dropped", where, detail, repair=True))
    typed = [span for span in spans.values() if span.label]
    add_document(part, 0, Place(file.name, 1), words, [*firsts, len(words)], typed, lines)
    return [part]


def choose_layer(files: list[Input], notes: list[Note]) -> None:
    """Choose one layer and feature for all the WebAnno files of a folder, and store it in each one's `layer`.

    INCEpTION leaves a layer out of a document that has none of its annotations, so no single file can decide. A
    feature that holds types is preferred, and then the built-in layer of named entities.

    Args:
        files: The folder's files. Those in other formats are passed over.
        notes: Gains a note if other layers have annotations too.

    Raises:
        KerasnerError: No file has a layer of entities, or the one that `tag_column` names.
    """
    files = list(filter(is_mine, files))
    if not files:
        return
    used: dict[str, bool] = {}
    for file in sorted(files, key=lambda file: -len(_features(file))):
        rows = _rows(file)
        for at, feature in enumerate(_features(file)):
            cells = ("".join(row.cells[at : at + 1]) for row in rows)
            used[feature] = used.get(feature, False) or any(map(_HAS_TYPE.search, cells))
    ranks = {}
    for feature in used:
        layer, _, name = feature.partition("|")
        if not _NOT_ENTITIES.search(layer):
            names_types = name.lower() in _TYPE_FEATURES
            ranks[feature] = (
                used[feature] and names_types,
                layer.endswith(".NamedEntity"),
                names_types,
                used[feature],
            )
    first, tag_column = Place(files[0].name, 1), files[0].tag_column
    if tag_column:
        names = list(map(_short, used))
        wanted = [feature for feature in used if tag_column.lower() in _short(feature).lower().split(".")]
        choice = _short(max(wanted, key=lambda feature: ranks.get(feature, ()))) if wanted else tag_column
        at = chosen_column(choice, ["id", "offsets", "token", *names], len(names) + 3, first) - 3
        if at < 0:
            raise KerasnerError(f"{first}: the annotations are in columns 4 and up: {', '.join(names)}")
        chosen = list(used)[at]
    elif not ranks:
        raise KerasnerError(f"{first}: this WebAnno file has no layer of entities")
    else:
        chosen = max(ranks, key=ranks.__getitem__)
        if others := [
            _short(f) for f in ranks if used[f] and f.partition("|")[0] != chosen.partition("|")[0]
        ]:
            detail = f"{_short(chosen)} is read; --tag-column picks one of {', '.join(others)}"
            notes.append(Note("several columns of tags", str(first), detail))
    for file in files:
        file.layer = (chosen, used[chosen])


def _features(file: Input) -> list[str]:
    """Name the file's columns of span annotations in order, each as `layer|feature`."""
    layers = [line[6:].strip().split("|") for line in file.lines if line.startswith("#T_SP=")]
    return [f"{layer}|{feature}" for layer, *features in layers for feature in features or [""]]


def _short(feature: str) -> str:
    """Name a column as users do, such as `NamedEntity.value`."""
    layer, _, name = feature.partition("|")
    return f"{layer.rpartition('.')[2]}.{name}".strip(".")


def _rows(file: Input) -> list[_Row]:
    rows = []
    for number, line in enumerate(file.lines, 1):
        if m := _ROW.fullmatch(line):
            rows.append(
                _Row(number, m[1], bool(m[2]), int(m[3]), int(m[4]), _unescaped(m[5]), m[6].split("\t"))
            )
        elif line.strip() and not line.startswith("#"):
            raise KerasnerError(
                f"{place(file.name, number)}: expected a token's number, its offsets and its text"
            )
    return rows


def _unescaped(text: str) -> str:
    return re.sub(r"\\(->|[\\\[\]|_;*])", r"\1", text)
