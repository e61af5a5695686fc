"""Laying out the grammar's fields as forms, tables, JSON and other records."""

import random

from grammar import Grammar, Piece, text_of

_PAIRS = [
    # What stands before a record, before a key, between it and its value, after the value, between pairs, and last.
    *[("", "", ": ", "", "\n", "")] * 4,
    *[("{", '"', '": "', '"', ", ", "}")] * 2,
    ("{", '"', '":"', '"', ",", "}"),
    ("{\n", '  "', '": "', '"', ",\n", "\n}"),
    ("{", "'", "': '", "'", ", ", "}"),
    ("", "", ":\t", "", "\n", ""),
    ("", "", "\t", "", "\n", ""),
    ("", "", ":     ", "", "\n", ""),
    ("", "", "      ", "", "\n", ""),
    ("", "", ":\n", "", "\n\n", ""),
    ("", "", "\n", "", "\n", ""),
    ("", "", ": ", "", ", ", ""),
    ("", "", ": ", "", " ", ""),
    ("", "", ": ", "", " | ", ""),
    ("", "- ", ": ", "", "\n", ""),
    ("", "**", ":** ", "", "\n", ""),
    ("", "| ", " | ", " |", "\n", ""),
    ("", "", "=", "", " ", ""),
    ("", "", " = ", "", "\n", ""),
    ("Record(", "", '="', '"', ", ", ")"),
]
_ROWS = [
    # What stands before a row, between its cells, and after it.
    *[("", ",", "")] * 4,
    ('"', '","', '"'),
    ("", ";", ""),
    ("", ", ", ""),
    *[("", "\t", "")] * 2,
    ("| ", " | ", " |"),
    ("", "|", ""),
    ("", "    ", ""),
    ("<tr><td>", "</td><td>", "</td></tr>"),
]
_SPELLINGS = [
    *[str.capitalize] * 3,
    str.title,
    str.upper,
    lambda key: key.replace(" ", "_"),
    lambda key: key[0] + key.title().replace(" ", "")[1:],
]
_PERSONAL_SHARE = 0.55


def record(grammar: Grammar) -> list[Piece]:
    """Write a few fields as pairs of key and value, as XML, or as a table's row with or without its header."""
    rng = grammar.rng
    spelt = rng.choice(_SPELLINGS)
    fields = [_field(grammar) for _ in range(rng.randint(1, 5))]
    fields = [(spelt(key), value) for key, value in fields]
    layout = rng.random()
    if layout < 0.3:
        return _table(fields, rng)
    if layout < 0.35:
        tags = [(key.replace(" ", ""), value) for key, value in fields]
        return [piece for tag, value in tags for piece in (Piece(f"<{tag}>"), *value, Piece(f"</{tag}>\n"))]
    first, opening, middle, closing, between, last = rng.choice(_PAIRS)
    pairs = [[Piece(opening + key + middle), *value, Piece(closing)] for key, value in fields]
    return [Piece(first), *_joined(pairs, between), Piece(last)]


def _field(grammar: Grammar) -> tuple[str, list[Piece]]:
    pieces = grammar.symbols["personal_field" if grammar.rng.random() < _PERSONAL_SHARE else "plain_field"]()
    arrow = next(at for at, piece in enumerate(pieces) if "=>" in piece.text)
    key, rest = text_of(pieces[: arrow + 1]).split("=>", 1)
    return key, [Piece(rest), *pieces[arrow + 1 :]]


def _table(fields: list[tuple[str, list[Piece]]], rng: random.Random) -> list[Piece]:
    first, between, last = rng.choice(_ROWS)
    keys, values = [key for key, _ in fields], [value for _, value in fields]
    header = first + between.join(keys) + last + "\n"
    if rng.random() < 0.6:
        # Without a header, nothing tells a date of birth from another date.
        header = ""
        values = [[Piece(text, label.removeprefix("BIRTH_")) for text, label in value] for value in values]
        values = [[Piece(str(rng.randint(1, 300)))]] * rng.randint(0, 1) + values
    return [Piece(header + first), *_joined(values, between), Piece(last)]


def _joined(groups: list[list[Piece]], between: str) -> list[Piece]:
    return [piece for group in groups for piece in (Piece(between), *group)][1:]
