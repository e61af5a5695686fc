"""Which column of a file holds the tokens, which the tags, and which an id."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from kerasner.corpus.formats.fields import TOKEN, find_column
from kerasner.corpus.formats.parts import Input
from kerasner.corpus.types import Note, Place
from kerasner.errors import KerasnerError
from kerasner.text.schemes import parse_tag

_PHRASES = frozenset("NP VP PP ADJP ADVP SBAR PRT CONJP INTJ LST UCP NC VC PC".split())
_INDEX = re.compile(r"\d+(?:[-.]\d+)?")
_DIGIT = re.compile(r"\d")
_OUTER_SHARE = 0.9

Column = tuple[str, ...]


class Roles(NamedTuple):
    """What each of a file's columns holds. Positions count from 0.

    Attributes:
        width: The number of columns.
        token: The position of the tokens.
        tag: The position of the tags.
        group: The position of a sentence's or a document's id, if there is one.
        numbered: Whether the first column numbers the words, so that a row such as `3-4` is not a word.
        labels: The values in the column of tags.
    """

    width: int
    token: int
    tag: int
    group: int | None = None
    numbered: bool = False
    labels: frozenset[str] = frozenset()


def find_roles(
    rows: list[list[str]], names: list[str], file: Input, first: Place, notes: list[Note]
) -> Roles:
    """Decide the roles from all rows of the commonest width, and from the columns' names if there are any.

    Args:
        rows: The cells of every row but the comments.
        names: The columns' names, or an empty list.
        file: The file, with the user's choices for reading it.
        first: The place of the first row, for messages.
        notes: Gains a note for whatever is noticed or repaired.

    Returns:
        The position of each role.

    Raises:
        KerasnerError: The column that the user named is missing, or several hold entity tags and none is the
            outer one.
    """
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return Roles(2, 0, 1)
    width = widths.most_common(1)[0][0]
    columns = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
    if file.tag_column:
        tag = chosen_column(file.tag_column, names[:width], width, first)
    else:
        tag = _tag_column(columns, first, notes)
    others = [index for index in range(width) if index != tag]
    numeric = {index for index in others if all(map(_INDEX.fullmatch, columns[index]))}
    group = None
    # Before the token there may be ids of documents, of sentences and of the tokens themselves.
    while len(others) > 1 and not numeric.issuperset(others[1:]):
        column = columns[others[0]]
        if _is_group_id(column, others[0] in numeric):
            group = others[0] if group is None or others[0] in numeric else group
        elif others[0] not in numeric and not _is_token_id(column):
            break
        others.pop(0)
    named = find_column(names[:width], TOKEN)
    token = others[0] if named is None else named
    numbered = token > 0 and 0 in numeric and sum(map(str.isdecimal, columns[0])) > len(columns[0]) / 2
    return Roles(width, token, tag, group, numbered, frozenset(columns[tag]))


def _is_group_id(column: Column, numeric: bool) -> bool:
    """Say whether the values come in runs, as ids do and words do not. An empty cell goes on with its run."""
    if not numeric and len(set(column[:200])) > 100:
        return False
    runs = [value for value, _ in groupby(filter(None, column))]
    if len(runs) >= len(column) * 2 / 3:
        return False
    return len(set(runs)) == len(runs) > 1 or len(runs) < len(column) / 4


def _is_token_id(column: Column) -> bool:
    return len(column) > 3 and all(map(_DIGIT.search, column)) and len({cell[0] for cell in column}) == 1


def _tag_column(columns: list[Column], first: Place, notes: list[Note]) -> int:
    """Find the column of entity tags, told from phrase chunks, parts of speech and offsets."""
    with_entities, with_outside = [], []
    for index, column in enumerate(columns):
        counts = Counter(column)
        tags = {tag: parse_tag(tag) for tag in counts if tag != "0"}
        types = {label for prefix, label in tags.values() if prefix and label}
        share = sum(counts[tag] for tag, (prefix, _) in tags.items() if prefix) / len(column)
        filled = 1 - (counts["_"] + counts["-"]) / len(column) if index else 1
        if types and share > filled / 2 and not types <= _PHRASES:
            with_entities.append(index)
        elif ("O" in counts or "o" in counts) and (index or share > 0.5) and not types & _PHRASES:
            with_outside.append((share, index))
    if len(with_entities) > 1 and with_entities[0] == 0:
        with_entities.pop(0)
    if len({columns[index] for index in with_entities}) > 1:
        return int(outer_column({str(at + 1): columns[at] for at in with_entities}, first, notes)) - 1
    if with_entities and (with_entities[0] or not with_outside):
        return with_entities[0]
    return max(with_outside)[1] if with_outside else len(columns) - 1


def chosen_column(tag_column: str, names: Sequence[str], width: int, where: Place) -> int:
    """Find the column that the user asked for.

    Args:
        tag_column: A column's name, or its number from 1.
        names: The columns' names, if they have any.
        width: The number of columns.
        where: The header's place, for the message.

    Returns:
        The column's position from 0.

    Raises:
        KerasnerError: There is no such column.
    """
    if (at := find_column(names, [tag_column])) is not None:
        return at
    if tag_column.isdecimal() and 1 <= int(tag_column) <= width:
        return int(tag_column) - 1
    known = f", or one of {', '.join(names)}" if names else ""
    raise KerasnerError(f"{where}: there is no column '{tag_column}'; give a number from 1 to {width}{known}")


def best_tag_column(columns: Mapping[str, Sequence[Any]], first: Place, notes: list[Note]) -> str:
    """Choose among the columns or fields that are named like tags, some of which may hold parts of speech or chunks.

    Args:
        columns: The values under each name, in order of preference.
        first: The place of the header or the first record, for messages.
        notes: Gains a note if several columns hold entity tags.

    Returns:
        The name of the column to read.

    Raises:
        KerasnerError: Several columns hold entity tags, and none of them is the outer one.
    """
    ranks = {}
    for name, column in columns.items():
        tags = {
            tag: parse_tag(tag) for tag in {tag for tag in column if isinstance(tag, str)} - {"", "-", "_"}
        }
        types = {label for _, label in tags.values() if label}
        are_tags = "O" in tags or (bool(tags) and all(prefix for prefix, _ in tags.values()))
        ranks[name] = (are_tags and not (types and types <= _PHRASES), are_tags and bool(types))
    best = max(ranks, key=ranks.__getitem__)
    rivals = {name: tuple(columns[name]) for name in ranks if ranks[name] == (True, True)}
    if any(column != rivals[best] for column in rivals.values()):
        return outer_column(rivals, first, notes)
    return best


def outer_column(columns: Mapping[str, Column], first: Place, notes: list[Note]) -> str:
    """Of several columns of entity tags, pick the first whose entities hold nearly all those of the others.

    Args:
        columns: The tags of each column, by its name or number.
        first: The place of the header or the first row, for messages.
        notes: Gains a note that names the choice.

    Returns:
        The name or number of the outer column.

    Raises:
        KerasnerError: The columns are not nested, so only the user can choose.
    """
    inside = {
        name: {at for at, tag in enumerate(column) if tag not in ("O", "o", "_", "-", "")}
        for name, column in columns.items()
    }
    anywhere = set().union(*inside.values())
    names = " and ".join(columns)
    outer = next((name for name in columns if len(inside[name]) >= _OUTER_SHARE * len(anywhere)), None)
    if outer is None:
        raise KerasnerError(
            f"{first}: columns {names} hold entity tags, and none is the outer one; pick one with --tag-column"
        )
    detail = f"of columns {names}, the outer one, {outer}, is read; --tag-column picks another"
    notes.append(Note("several columns of tags", str(first), detail))
    return outer
