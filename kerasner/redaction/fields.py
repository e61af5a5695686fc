"""Finding the values of CSV columns and JSON fields whose names say that they are personal.

The model sees a column's header only near the top of a table, and further down nothing marks "09.07.1984" as a date
of birth or "sunshine" as a password. examples/web/tagger/redaction/fields.js has the same rules.
"""

import re
from collections.abc import Iterator
from functools import cache

from kerasner.redaction.spans import Span

_NAMES = {
    "SECRET": "password|passwd|pwd|passcode|^pin|secret|(?:api|access|auth|refresh|secret|private) ?(?:key|token)",
    "EMAIL": "e ?mail(?: address)?",
    "ID": "ip(?: address)?|ssn|iban|mrn|passport|social security|credit card|(?:tax|national) id"
    "|(?:card|account|licen[cs]e|policy|passport|social security|insurance) ?(?:no|num|number)",
    "PHONE": "(?:phone|telephone|tel|mobile|fax) ?(?:no|number)?",
    "USERNAME": "user ?name|screen ?name|^login",
    "PERSON": "(?:first|last|middle|given|family|full|maiden|nick|sur|fore|customer|patient|employee|contact) ?name",
    "BIRTH_DATE": "dob|date of birth|birth ?date|birthday",
    "ADDRESS": "address(?: line)?|street|zip ?(?:code)?|post(?:al)? ?code",
}
"""For each type, how the name of a field ends, in lower case and with spaces between words. The first match wins."""

_ENDINGS = [(label, re.compile(f"(?:^| )(?:{names})$")) for label, names in _NAMES.items()]
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NO_VALUE = frozenset({"null", "none", "nan", "n/a", "na", "unknown", "true", "false", "yes", "no", "0", "1"})
_JSON_FIELD = re.compile(
    r'"([A-Za-z][A-Za-z0-9_. -]{1,40})"\s*:\s*(?:"((?:[^"\\\n]|\\.)*)"|(-?[0-9][0-9.]*))'
)
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATORS = ",;\t|"
_LONGEST_CELL = 1 << 16


def field_type(name: str) -> str | None:
    """Give the type of the values under a name such as "billingAddress2", or None if the name does not tell."""
    words = " ".join(_WORD.findall(name)).lower() if len(name) <= 50 else ""
    return next((label for label, ending in _ENDINGS if ending.search(words)), None)


def json_fields(text: str, offset: int = 0) -> Iterator[Span]:
    """Find the personal strings and numbers in JSON by their fields' names. `offset` is added to the spans."""
    type_of = cache(field_type)  # The cache ends with this call, so that a server keeps nothing of the text.
    for found in _JSON_FIELD.finditer(text):
        if label := type_of(found[1]):
            group = found.lastindex or 0
            yield from _value(found[group], offset + found.start(group), label)


class Columns:
    """Finds the cells of one table's personal columns, as its text arrives.

    The separator is the commonest one in the first ten lines. The header is the first of those lines with over
    half as many filled cells as any other, which passes over a title. A column that is just called "name" counts as
    people's names if the table has another personal column.
    """

    def __init__(self) -> None:
        self._cell: re.Pattern[str] | None = None
        self._labels: dict[int, str] = {}
        self._column = 0
        self._rest = ""

    def read(self, text: str, offset: int, is_last: bool) -> list[Span]:
        """Take the next part of the table.

        Args:
            text: The part.
            offset: Where it starts in its document.
            is_last: Whether it ends a row for certain.

        Returns:
            The personal cells that end in this part, with offsets into the document.
        """
        text, offset = self._rest + text, offset - len(self._rest)
        if self._cell is None and text.strip():
            start = self._read_header(text)
            text, offset = text[start:], offset + start
        self._rest = ""
        if self._cell is None or not self._labels:
            return []
        spans: list[Span] = []
        for cell in self._cell.finditer(text):
            if not cell[2] and not is_last and len(cell[1]) < _LONGEST_CELL:
                self._rest = cell[1]
                break
            if label := self._labels.get(self._column):
                spans += _value(cell[1], offset + cell.start(), label)
            self._column = self._column + 1 if cell[2] and cell[2] in _SEPARATORS else 0
        return spans

    def _read_header(self, text: str) -> int:
        """Choose the separator and the personal columns, and give the offset after the header."""
        lines = list(filter(lambda line: line[0].strip(), re.finditer(r"[^\r\n]+", text[:8000])))[:10]
        unquoted = _QUOTED.sub("", "".join(line[0] for line in lines))
        separator = max(_SEPARATORS, key=unquoted.count)
        self._cell = re.compile(rf'((?: *"[^"]*(?:"|\Z))*[^{separator}\r\n]*)([{separator}\r\n]|\Z)')
        rows = [[cell[1] for cell in self._cell.finditer(line[0])] for line in lines]
        filled = [sum(bool(name.strip('" ')) for name in row) for row in rows]
        for line, names, count in zip(lines, rows, filled, strict=True):
            if count > max(filled) / 2:
                self._labels = {n: label for n, name in enumerate(names) if (label := field_type(name))}
                for number, name in enumerate(names):
                    if self._labels and name.strip('\ufeff" ').lower() == "name":
                        self._labels[number] = "PERSON"
                return line.end()
        return 0


def _value(text: str, start: int, label: str) -> list[Span]:
    value = text.strip('" ')
    if value.lower() in _NO_VALUE or not any(map(str.isalnum, value)):
        return []
    start += text.index(value)
    return [Span(start, start + len(value), label)]
