"""Files with a token on each line and a blank line between sentences."""

import re
from collections import Counter
from itertools import islice, pairwise
from typing import NamedTuple

from kerasner.data.corpus import Corpus
from kerasner.data.formats.tagged import DOCUMENT_MARKER, Tagged, to_corpus
from kerasner.data.lines import split_row, wrong_encoding
from kerasner.errors import KerasnerError, place
from kerasner.text.schemes import parse_tag

_PHRASES = frozenset("NP VP PP ADJP ADVP SBAR PRT CONJP INTJ LST UCP NC VC PC".split())  # noqa: SIM905
_COMMENT = re.compile(r"#+(?:$|[ \t]*[^ \t]+[ \t=:]|[ \t]+[^ \t])")
_GENRE = re.compile(r"#\s*genre\s*=\s*(.*)")
_INDEX = re.compile(r"\d+(?:[-.]\d+)?")


class _Layout(NamedTuple):
    width: int
    token: int
    tag: int
    sentence: int | None
    labels: frozenset[str]


def read(path: str, lines: list[str]) -> Corpus:
    if "\0" in lines[0][:2]:
        raise wrong_encoding(path, 1, "UTF-8")
    separator = _separator(lines)
    rows = [_cells(line, separator) for line in lines]
    data = [cells for cells in rows if cells and not _is_marker(cells)]
    if not data:
        return to_corpus(path, "columns", [])
    layout = _layout(path, [cells for cells in data if not cells[0].startswith("#")] or data)
    sentences = [Tagged()]
    sentence_id = None
    for number, (line, cells) in enumerate(zip(lines, rows, strict=True), 1):
        current = sentences[-1]
        if not cells:
            sentences.append(Tagged(current.document))
        elif _is_marker(cells):
            sentences.append(Tagged(current.document + 1))
        elif _is_comment(line, cells, layout):
            if not current.tokens:
                current.document += line.lstrip("# ").startswith("newdoc")
                current.genre = match[1] if (match := _GENRE.match(line)) else current.genre
        else:
            _check_width(place(path, number), cells, layout, ragged="\t" in line and separator == "\t")
            if layout.sentence is not None and cells[layout.sentence] != sentence_id:
                sentence_id = cells[layout.sentence]
                sentences.append(Tagged(current.document))
            sentences[-1].add(path, number, cells[layout.token], cells[layout.tag])
    return to_corpus(path, "columns", sentences)


def _cells(line: str, separator: str) -> list[str]:
    if separator in ",;|":
        cells = split_row(line, separator)
    elif separator == "\t" and "\t" in line.rstrip(" \t"):
        cells = [cell.strip(" ") for cell in line.split("\t")]
        cells = cells[:1] + [cell for cell in cells[1:] if cell] if _is_aligned(cells) else cells
    else:
        cells = [cell for cell in line.replace("\t", " ").split(" ") if cell]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _is_aligned(cells: list[str]) -> bool:
    """Whether several tabs stand between a token and its label, to line the labels up."""
    return len(cells) > 2 and not any(cells[1:-1])


def _separator(lines: list[str]) -> str:
    """The one that sets a tag apart on the most lines. Tabs win a tie: tokens may then hold spaces."""
    sample = list(islice((line for line in lines if line.strip() and not line.startswith("#")), 500))

    def fit(separator: str) -> int:
        rows = (_cells(line, separator) for line in sample)
        return sum(len(cells) > 1 and any(parse_tag(cell)[0] for cell in cells) for cells in rows)

    return max("\t,;|", key=fit)


def _is_marker(cells: list[str]) -> bool:
    return any(cell.upper().split(" ")[0] == DOCUMENT_MARKER for cell in cells[:2])


def _is_comment(line: str, cells: list[str], layout: _Layout) -> bool:
    if not line.startswith("#") or not _COMMENT.match(line):
        return False
    tag = cells[layout.tag] if len(cells) == layout.width and layout.token == 0 else ""
    return not (tag in layout.labels or parse_tag(tag)[0] or ("\t" in line and tag))


def _check_width(where: str, cells: list[str], layout: _Layout, *, ragged: bool) -> None:
    if len(cells) <= max(layout.tag, layout.token):
        raise KerasnerError(f"{where}: '{' '.join(cells)[:60]}' has no label in column {layout.tag + 1}")
    if len(cells) != layout.width and not ragged:
        raise KerasnerError(
            f"{where}: {len(cells)} columns where the file has {layout.width}; "
            "start a title with #, and separate columns by tabs if tokens hold spaces"
        )


def _layout(path: str, rows: list[list[str]]) -> _Layout:
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return _Layout(2, 0, 1, None, frozenset())
    width = widths.most_common(1)[0][0]
    columns = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
    tag = _tag_column(path, columns)
    others = [index for index in range(width) if index != tag]
    sentence = None
    # Numbers before the token count either tokens or sentences.
    numeric = {index for index in others if all(map(_INDEX.fullmatch, columns[index]))}
    while others[0] in numeric and not numeric.issuperset(others):
        numbers = columns[others[0]]
        repeats = sum(a == b for a, b in pairwise(numbers))
        if repeats > len(numbers) / 3 and len(set(numbers)) == len(numbers) - repeats > 1:
            sentence = others[0]
        others.pop(0)
    return _Layout(width, others[0], tag, sentence, frozenset(columns[tag]))


def _tag_column(path: str, columns: list[tuple[str, ...]]) -> int:
    """The column of entity tags, told from phrase chunks, parts of speech and offsets."""
    with_entities, with_outside = [], []
    for index, column in enumerate(columns):
        counts = Counter(column)
        tags = {tag: parse_tag(tag) for tag in counts if tag != "0"}
        types = {label for prefix, label in tags.values() if prefix and label}
        share = sum(counts[tag] for tag, (prefix, _) in tags.items() if prefix) / len(column)
        if types and share > 0.5 and not types <= _PHRASES:
            with_entities.append(index)
        elif ("O" in counts or "o" in counts) and (index or share > 0.5) and not types & _PHRASES:
            with_outside.append((share, index))
    if len(with_entities) > 1 and with_entities[0] == 0:
        with_entities.pop(0)
    if len({columns[index] for index in with_entities}) > 1:
        names = " and ".join(str(index + 1) for index in with_entities)
        raise KerasnerError(f"{path}: columns {names} all hold entity tags; keep only the one to learn")
    if with_entities and (with_entities[0] or not with_outside):
        return with_entities[0]
    return max(with_outside)[1] if with_outside else len(columns) - 1
