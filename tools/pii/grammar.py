"""Generating labelled text from the model-written grammar in the folder `grammar`.

A line `== name` or `== name LABEL` starts a symbol, and each further line is one way to write it, with an optional
weight before a times sign. All that a symbol with a label gives is one entity. A line may hold:

    {name}  {name:lower:dash}   a symbol, with any of the `CHANGES`, or with a label in capitals
    ((one|two|))                one of several choices
    {1-28}  {01-12}             a number from a range
    {#4}  {#5-9}                digits; `A`, `a`, `x`, `X` and `w` in place of `#` draw from other `CHARACTERS`
    ¶  →                        a line end and a tab
"""

import random
import re
import string
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from faker.decode import unidecode


class Piece(NamedTuple):
    """A stretch of generated text, and its entity type, which is empty for ordinary text."""

    text: str
    label: str = ""


Maker = Callable[[], list[Piece]]

CHARACTERS = {
    "#": string.digits,
    "A": string.ascii_uppercase,
    "a": string.ascii_lowercase,
    "x": "0123456789abcdef",
    "X": string.ascii_uppercase + string.digits * 2,
    "w": string.ascii_letters + string.digits,
}
CHANGES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
    "initial": lambda text: text[:1],
    "short": lambda text: text[:4],
    "slug": lambda text: re.sub(r"[^a-z0-9]", "", unidecode(text).lower()),
    "ascii": unidecode,
    "line": lambda text: text.replace("\n", ", "),
    "flat": lambda text: text.replace("\n", " ").replace(",", ""),
    "tight": lambda text: text.replace(" ", ""),
    "under": lambda text: text.replace(" ", "_"),
    "dash": lambda text: text.replace(" ", "-"),
    "dot": lambda text: text.replace(" ", "."),
    "plus": lambda text: text.replace(" ", "+"),
    "percent": lambda text: text.replace(" ", "%20"),
}
# In an odd run of brackets, the first is text.
_SYNTAX = re.compile(r"(\{[\w#:-]+\}|\(\((?=(?:\(\()*(?!\())|\)\)(?=(?:\)\))*(?!\)))|\|)")
_WHITE_SPACE = str.maketrans("¶→", "\n\t")


class Grammar:
    """The symbols of the grammar's files, and those that code supplies.

    Args:
        supplied: A function for each symbol that the files do not define.
        rng: The source of all choices.
    """

    def __init__(self, supplied: Mapping[str, Maker], rng: random.Random) -> None:
        self.symbols, self.rng = dict(supplied), rng
        for path in sorted(Path(__file__).with_suffix("").glob("*.txt")):
            for section in re.split(r"(?m)^== ", path.read_text(encoding="utf-8"))[1:]:
                head, *lines = filter(None, section.split("\n"))
                name, *label = head.split()
                weighted = (re.fullmatch(r"(?:(\d+)× )?(.*)", line).groups("1") for line in lines)
                ways = [way for weight, line in weighted for way in [self.compile(line)] * int(weight)]
                self.symbols[name] = _changed(self._any_of(ways), label)

    def compile(self, line: str) -> Maker:
        """Give a function that writes one line of the grammar afresh at each call."""
        open_choices: list[list[list[Maker]]] = [[[]]]
        for item in filter(None, _SYNTAX.split(line.translate(_WHITE_SPACE))):
            if item == "((":
                open_choices.append([[]])
            elif item == "|" and len(open_choices) > 1:
                open_choices[-1].append([])
            elif item == "))" and len(open_choices) > 1:
                choice = self._any_of(list(map(_in_turn, open_choices.pop())))
                open_choices[-1][-1].append(choice)
            else:
                open_choices[-1][-1].append(self._item(item))
        if len(open_choices) > 1:
            raise ValueError(f"a choice is not closed in: {line}")
        return _in_turn(open_choices[0][0])

    def _any_of(self, ways: list[Maker]) -> Maker:
        return lambda: self.rng.choice(ways)()

    def _item(self, item: str) -> Maker:
        if not re.fullmatch(r"\{[\w#:-]+\}", item):
            return lambda: [Piece(item)]
        name, *changes = item[1:-1].split(":")
        rng = self.rng
        if limits := re.fullmatch(r"(\d+)-(\d+)", name):
            least, most, width = int(limits[1]), int(limits[2]), len(limits[1])
            return _changed(lambda: [Piece(str(rng.randint(least, most)).zfill(width))], changes)
        if run := re.fullmatch(r"([#AaxXw])(\d+)(?:-(\d+))?", name):
            letters, sizes = CHARACTERS[run[1]], range(int(run[2]), int(run[3] or run[2]) + 1)
            return _changed(lambda: [Piece("".join(rng.choices(letters, k=rng.choice(sizes))))], changes)
        return _changed(lambda: self.symbols[name](), changes)


def text_of(pieces: list[Piece]) -> str:
    """Join the pieces' text."""
    return "".join(piece.text for piece in pieces)


def _in_turn(makers: list[Maker]) -> Maker:
    return makers[0] if len(makers) == 1 else lambda: [piece for maker in makers for piece in maker()]


def _changed(maker: Maker, changes: list[str]) -> Maker:
    if not changes:
        return maker
    inner, last = _changed(maker, changes[:-1]), changes[-1]
    if last.isupper():
        return lambda: [Piece(text_of(inner()), last)]
    change = CHANGES[last]
    return lambda: [Piece(change(text), label) for text, label in inner()]
