"""Keeping JSON, JSON Lines and CSV valid while parts of them are hidden.

Such a file is never parsed and written again. The model reads its source, in which field names are useful context, and
the spans are then fitted around the punctuation that carries the structure. So the layout survives byte for byte, and
a file of any size, or a damaged one, is redacted too. examples/web/tagger/redaction/structure.js has the same rules.
"""

import re
from collections.abc import Iterator
from typing import Literal, get_args

from kerasner.errors import KerasnerError
from kerasner.redaction.placeholders import JSON_NUMBER
from kerasner.redaction.spans import Span, merged, trimmed

Format = Literal["auto", "text", "json", "csv", "html"]

_SUFFIX = re.compile(r"\.(?:(json|jsonl|ndjson|geojson|ipynb|har)|(csv|tsv))(?:\.(?:gz|bz2|xz|zip))?$", re.I)
_JSON_START = re.compile(r'\ufeff?\s*(?:(?:\[\s*)*\{\s*["}]|\[\s*["\[])')
_QUOTED = re.compile(r'"[^"]*"')
_CELL = re.compile(r'(?:[^,;|\t\r\n"\\]|\\(?!"))+')
_IN_CODE = re.compile(r"""(?:[^"'`\\\r\n]|\\(?!["'])|(?<=\w)'(?=\w))+""")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|[ -~])")
_IN_ESCAPE = "\0"
_BETWEEN_QUOTES = re.compile(r'[^"\n]+')
_PUNCTUATION = ' \t\r\n,:[]{}"'
_BARE_VALUE = re.compile(f"[^{re.escape(_PUNCTUATION)}]+")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def format_of(name: str, start: str) -> Format:
    """Tell a document's format from its file's suffix or, failing that, from how it starts.

    A wrong guess exposes no letter or digit. At worst, one value gets several placeholders.

    Args:
        name: The file's name, or "" if there is none.
        start: The document, or its first few thousand characters.

    Returns:
        "json", which includes JSON Lines, "csv", which includes other separators, or "text".
    """
    if found := _SUFFIX.search(name):
        return "json" if found[1] else "csv"
    if _JSON_START.match(start):
        return "json"
    lines = _QUOTED.sub("", start[:4000]).split("\n")[: -1 if len(start) > 4000 else None]
    rows = [line for line in lines if line.strip()][:10]
    for separator in ",;\t" if len(rows) > 1 else "":
        counts = {row.count(separator) for row in rows}
        # Prose has a space after each comma.
        if (
            len(counts) == 1
            and counts != {0}
            and f"{separator} " not in rows[0]
            and rows[0].strip()[-1] != ","
        ):
            return "csv"
    return "text"


def check_format_name(name: str) -> None:
    """Raise `KerasnerError` unless `name` is one of the formats."""
    if name not in get_args(Format):
        raise KerasnerError(f"there is no format {name!r}; choose from {', '.join(get_args(Format))}")


class Structure:
    """The structure of plain text, which puts no limit on spans, and the base of the other formats."""

    def fit(self, text: str, spans: list[Span]) -> list[Span]:
        """Change spans so that replacing them leaves the document valid.

        Args:
            text: The next stretch of the document. All its stretches must be given, in order.
            spans: What to hide in that stretch, sorted and not overlapping.

        Returns:
            Such spans again, which still cover every letter and digit of the values.
        """
        return spans


class CsvStructure(Structure):
    """Splits spans at quotation marks, line ends and every usual separator, so that any dialect of CSV stays valid."""

    def fit(self, text: str, spans: list[Span]) -> list[Span]:
        return [
            part
            for span in spans
            for cell in _CELL.finditer(text, span.start, span.end)
            for part in trimmed(text, span, *cell.span())
        ]


class CodeStructure(Structure):
    """Splits spans at quotation marks and line ends, so that the strings in a script or a style stay closed."""

    def fit(self, text: str, spans: list[Span]) -> list[Span]:
        return [
            part
            for span in spans
            for found in _IN_CODE.finditer(text, span.start, span.end)
            for part in trimmed(text, span, *found.span())
        ]


class JsonStructure(Structure):
    """Keeps spans inside strings with their escapes whole, and hides a number as a whole.

    A position is inside a string if an odd number of unescaped quotation marks precede it on its line.
    """

    _is_in_string = False

    def fit(self, text: str, spans: list[Span]) -> list[Span]:
        masked = _ESCAPE.sub(lambda found: "\\".ljust(len(found[0]), _IN_ESCAPE), text)
        fitted: list[Span] = []
        done = 0
        for span in spans:
            for part in _BETWEEN_QUOTES.finditer(masked, span.start, span.end):
                start, end = part.span()
                self._advance(masked, done, start)
                done = start
                if self._is_in_string:
                    fitted += (_with_whole_escapes(masked, one) for one in trimmed(text, span, start, end))
                else:
                    fitted += _bare_values(masked, span._replace(start=start, end=end))
        self._advance(masked, done, len(masked))
        return merged(fitted)

    def _advance(self, masked: str, start: int, end: int) -> None:
        if (line_end := masked.rfind("\n", start, end)) >= 0:
            self._is_in_string, start = False, line_end
        self._is_in_string ^= masked.count('"', start, end) % 2 == 1


def _with_whole_escapes(masked: str, span: Span) -> Span:
    start, end = span[:2]
    while start and masked[start] == _IN_ESCAPE:
        start -= 1
    while masked.startswith(_IN_ESCAPE, end):
        end += 1
    return Span(start, end, span.label, span.score)


def _bare_values(masked: str, span: Span) -> Iterator[Span]:
    """Give the numbers that a span outside any string touches, and what it covers of text that is not JSON."""
    for found in _BARE_VALUE.finditer(masked, span.start, span.end):
        start, end = found.span()
        while start > max(found.start() - 100, 0) and masked[start - 1] not in _PUNCTUATION:
            start -= 1
        while end < min(found.end() + 100, len(masked)) and masked[end] not in _PUNCTUATION:
            end += 1
        if _NUMBER.fullmatch(masked, start, end):
            yield Span(start, end, JSON_NUMBER, span.score)
        elif masked[start:end] not in ("true", "false", "null", "NaN", "\ufeff"):
            yield Span(*found.span(), span.label, span.score)


STRUCTURES = {"text": Structure, "json": JsonStructure, "csv": CsvStructure}
