"""WebAnno TSV 3, which WebAnno and INCEpTION export."""

import re
from bisect import bisect_left
from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.token_rows import chosen_column
from kerasner.corpus.formats.token_spans import add_document
from kerasner.corpus.types import Note, Place
from kerasner.errors import KerasnerError, place
from kerasner.text.tags import Span

_ROW = re.compile(r"(\d{1,9})-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
_ANNOTATION = re.compile(r"((?:\\.|[^|\\\[])+)(?:\[(\d+)\])?")
_NOT_ENTITIES = re.compile(r"\.api\.(?:lexmorph|segmentation|syntax|transform|semantics|anomaly)\.")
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
    """Claim a file by its first line."""
    return file.lines[0].startswith("#FORMAT=WebAnno TSV 3")


def read(file: Input) -> list[Part]:
    """Read one feature of one span layer, as the entities of one document."""
    part, rows = Part(file.name, "WebAnno TSV 3", scheme="spans"), []
    for number, line in enumerate(file.lines, 1):
        if m := _ROW.fullmatch(line):
            rows.append(
                _Row(number, m[1], bool(m[2]), int(m[3]), int(m[4]), _unescaped(m[5]), m[6].split("\t"))
            )
        elif line.strip() and not line.startswith("#"):
            raise KerasnerError(
                f"{place(file.name, number)}: expected a token's number, its offsets and its text"
            )
    # A row such as 1-2.1 holds the annotations of a piece of the token above, which is cut there.
    cuts = sorted({edge for row in rows if row.is_piece for edge in (row.start, row.end)})
    words: list[str] = []
    lines, firsts, covers = [], [], []
    column, untyped = _column(file, rows, part.notes)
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
        cell = row.cells[column].strip() if column < len(row.cells) else "_"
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


def _column(file: Input, rows: list[_Row], notes: list[Note]) -> tuple[int, str]:
    """Give the position of the types among the annotations' cells, and the type of a span that has none."""
    layers = [line[6:].strip().split("|") for line in file.lines if line.startswith("#T_SP=")]
    columns = [(layer, feature) for layer, *features in layers for feature in features or [""]]
    names = [f"{layer.rpartition('.')[2]}.{feature}".strip(".") for layer, feature in columns]
    used = [
        any(re.search(r"[^_*|\[\]\d\s]", "".join(r.cells[at : at + 1])) for r in rows)
        for at in range(len(names))
    ]
    ranks = {
        at: (layer.endswith(".NamedEntity"), feature.lower() in _TYPE_FEATURES, used[at])
        for at, (layer, feature) in enumerate(columns)
        if not _NOT_ENTITIES.search(layer)
    }
    if file.tag_column:
        wanted = [name for name in names if file.tag_column.lower() in name.lower().split(".")]
        choice = max(wanted, key=lambda name: ranks.get(names.index(name), ()), default=file.tag_column)
        chosen = (
            chosen_column(choice, ["id", "offsets", "token", *names], len(names) + 3, Place(file.name, 1)) - 3
        )
        if chosen < 0:
            raise KerasnerError(
                f"{place(file.name, 1)}: the annotations are in columns 4 and up: {', '.join(names)}"
            )
    elif not ranks:
        raise KerasnerError(f"{place(file.name, 1)}: this WebAnno file has no layer of entities")
    else:
        chosen = max(ranks, key=lambda at: (used[at] and ranks[at][1], *ranks[at]))
        if others := [names[at] for at in ranks if used[at] and columns[at][0] != columns[chosen][0]]:
            detail = f"{names[chosen]} is read; --tag-column picks one of {', '.join(others)}"
            notes.append(Note("several columns of tags", place(file.name, 1), detail))
    return chosen, "" if used[chosen] else names[chosen].partition(".")[0]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(->|[\\\[\]|_;*])", r"\1", text)
