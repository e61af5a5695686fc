"""Files with a token on each line and a blank line between sentences."""

import re
from collections import Counter
from itertools import islice

from kerasner.corpus.formats.column_roles import Roles, find_roles
from kerasner.corpus.formats.fields import TOKEN, find_column
from kerasner.corpus.formats.parts import DOCUMENT_MARKER, Input, Part, TaggedSentence
from kerasner.corpus.formats.unknown_layout import are_texts, unknown_layout
from kerasner.corpus.types import Place
from kerasner.documents.lines import split_row
from kerasner.errors import KerasnerError, place
from kerasner.text.schemes import parse_tag

_COMMENT = re.compile(r"#+(?:$|[ \t]*[^ \t]+[ \t=:]|[ \t]+[^ \t])")
_GENRE = re.compile(r"#\s*genre\s*=\s*(.*)")
_NEW_DOCUMENT = re.compile(r"#+\s*(?:newdoc|[\w:]*document_id\s*=)")
_NAMES = re.compile(r"#\s*global\.columns\s*=\s*(.*)")
_SAMPLE = 500
_NARROW = 4


def read(file: Input) -> list[Part]:
    """Read the tokens and the tags, whose columns are found by their content.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        One part, of sentences with tags.

    Raises:
        KerasnerError: The file is in no known layout, or a row has too few or too many cells.
    """
    part = Part(file.name, "columns", [TaggedSentence()])
    separator = _separator(file.lines)
    rows = [_cells(line, separator) for line in file.lines]
    markers = {
        at for at, line in enumerate(file.lines) if DOCUMENT_MARKER in line.upper() and _is_marker(rows[at])
    }
    names = _take_names(file.lines, rows)
    if separator == "\t":
        _mend_spaced(file.lines, rows)
    data = [cells for at, cells in enumerate(rows) if cells and at not in markers]
    if not data:
        return [part]
    first = Place(file.name, next(number for number, cells in enumerate(rows, 1) if cells))
    data = [row for row in data if row[0][:1] != "#"] or data
    _check_layout(file, first, data[:_SAMPLE])
    roles = find_roles(data, names, file, first, part.notes)
    # Label Studio starts its export with one marker, whatever the number of texts.
    marked = bool(markers - {first.line - 1})
    has_breaks = any(not cells for cells in rows[first.line : len(rows) - 2])
    sentences, group = part.sentences, ""
    for number, (line, cells) in enumerate(zip(file.lines, rows, strict=True), 1):
        current = sentences[-1]
        if not cells:
            sentences.append(TaggedSentence(current.document))
        elif number - 1 in markers:
            sentences.append(TaggedSentence(number if marked else None))
        elif line[0] == "#" and _is_comment(line, cells, roles):
            if not current.tokens:
                current.document = number if _NEW_DOCUMENT.match(line) else current.document
                current.genre = match[1] if (match := _GENRE.match(line)) else current.genre
        elif not (roles.numbered and not cells[0].isdecimal() and re.fullmatch(r"\d+[-.]\d+", cells[0])):
            if len(cells) != roles.width:
                _check_width(
                    place(file.name, number), cells, roles, ragged="\t" in line and separator == "\t"
                )
            if roles.group is not None and cells[roles.group] not in ("", group):
                # Where blank lines end the sentences, an id can only be a document's.
                group = cells[roles.group]
                sentences.append(TaggedSentence(number if has_breaks else current.document, current.genre))
            sentences[-1].add(number, cells[roles.token], cells[roles.tag])
            if names and "EndOfSentence" in cells[-1]:  # HIPE has blank lines between documents only.
                sentences.append(TaggedSentence(sentences[-1].document))
    return [part]


def _check_layout(file: Input, first: Place, rows: list[list[str]]) -> None:
    """Refuse rows that are not tokens with labels. This reader is the last resort, so it gets every unknown file.

    The rows pass if one column often holds a tag, or if they are narrow and even and their last cells repeat.
    """
    tags = Counter(
        position
        for cells in rows
        if len(cells) > 1
        for at, cell in enumerate(cells)
        if cell in ("O", "o") or (len(cells) <= _NARROW and cell == "0") or _is_prefixed(cell, len(cells))
        for position in (at, at - len(cells))
    )
    width, even = Counter(map(len, rows)).most_common(1)[0]
    repeats = len({cells[-1] for cells in rows}) <= len(rows) * 0.7
    has_labels = max(tags.values(), default=0) >= 0.3 * len(rows)
    has_labels = has_labels or (
        width > 1 and even >= 0.9 * len(rows) and repeats and (width <= _NARROW or bool(tags))
    )
    if has_labels and not are_texts([max(cells, key=len) for cells in rows if len(cells) <= _NARROW + 1]):
        return
    line = file.lines[first.line - 1]
    names = max((split_row(line, separator) for separator in "\t,;|"), key=len)
    is_header = len(names) > 1 and all(name.count(" ") < 2 and len(name) < 40 for name in names)
    raise unknown_layout(first, names if is_header else (), found=f"lines such as {line[:60]!r}")


def _is_prefixed(cell: str, width: int) -> bool:
    """Say whether a cell is a tag such as B-PER. In a long row, "I" and "e-mail" are more likely words."""
    prefix = parse_tag(cell)[0]
    return prefix not in ("", "O") and (width <= _NARROW or (len(cell) > 2 and not cell.islower()))


def _cells(line: str, separator: str) -> list[str]:
    if separator != "\t":
        cells = split_row(line, separator)
    elif "\t" in line.rstrip(" \t"):
        cells = [cell.strip(" ") for cell in line.split("\t")]
        # Several tabs may stand between a token and its label, to line the labels up.
        if len(cells) > 2 and not any(cells[1:-1]):
            cells = [cells[0], cells[-1]]
    else:
        cells = line.replace("\t", " ").split(" ")
        if "" in cells:
            cells = list(filter(None, cells))
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _separator(lines: list[str]) -> str:
    """Give the one that sets a tag apart on the most lines. Tabs win a tie: tokens may then hold spaces."""
    sample = list(islice((line for line in lines if line.strip() and not line.startswith("#")), _SAMPLE))

    def fit(separator: str) -> int:
        rows = (_cells(line, separator) for line in sample)
        return sum(len(cells) > 1 and any(parse_tag(cell)[0] for cell in cells) for cells in rows)

    return max("\t,;|", key=fit)


def _take_names(lines: list[str], rows: list[list[str]]) -> list[str]:
    """Give the columns' names from CoNLL-U Plus's comment, or from a first row, which is then emptied."""
    if match := _NAMES.match(lines[0]):
        return match[1].split()
    names = rows[0]
    if (
        len(names) > 2
        and find_column(names[:2], (*TOKEN, "text", "sentence")) is not None
        and not any(parse_tag(n)[0] for n in names)
    ):
        rows[0] = []
        return names
    return []


def _mend_spaced(lines: list[str], rows: list[list[str]]) -> None:
    """Where spaces set columns apart, rejoin a type that holds one, and give a blank token its cell."""
    widths = Counter(
        len(row) for row in rows if len(row) > 1 and row[-1] == "O" and row[0] != DOCUMENT_MARKER
    )
    width = widths.most_common(1)[0][0] if widths else 0
    for line, cells in zip(lines, rows, strict=True):
        if len(cells) == width or not cells or not width or "\t" in line.strip():
            continue
        if len(cells) == width - 1 and line[0].isspace() and parse_tag(cells[-1])[0]:
            cells.insert(0, "")
        elif len(cells) > width and line[0] != "#":
            prefixes = [parse_tag(cell)[0] for cell in cells[width - 1 :]]
            if prefixes[0] not in ("", "O") and not any(prefixes[1:]):
                cells[width - 1 :] = [" ".join(cells[width - 1 :])]


def _is_marker(cells: list[str]) -> bool:
    return any(cell[:1] == "-" and cell.upper().split(" ")[0] == DOCUMENT_MARKER for cell in cells[:2])


def _is_comment(line: str, cells: list[str], roles: Roles) -> bool:
    if not _COMMENT.match(line):
        return False
    tag = cells[roles.tag] if len(cells) == roles.width and roles.token == 0 else ""
    return not (tag in roles.labels or parse_tag(tag)[0] or ("\t" in line and tag))


def _check_width(where: str, cells: list[str], roles: Roles, *, ragged: bool) -> None:
    if len(cells) <= max(roles.tag, roles.token):
        raise KerasnerError(f"{where}: '{' '.join(cells)[:60]}' has no label in column {roles.tag + 1}")
    if not ragged:
        raise KerasnerError(
            f"{where}: {len(cells)} columns where the file has {roles.width}; "
            "start a title with #, and separate columns by tabs if tokens hold spaces"
        )
