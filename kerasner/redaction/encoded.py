"""Finding base64 and other encoded content in a text. No model can read it, so it must not be passed on.

examples/web/tagger/redaction/encoded.js has the same rules.
"""

import re
from collections.abc import Iterator

from kerasner.redaction.placeholders import ENCODED
from kerasner.redaction.spans import Span

_DIGIT = "[A-Za-z0-9+/]"
_LINE_END = r"(?:\r?\n|(?:\\r)?\\n)"
_MAIL_PART = re.compile(
    r"content-transfer-encoding:[ \t]*base64[ \t]*\r?\n(?:[^\r\n]+\r?\n){0,20}(?:\r?\n)+"
    rf"({_DIGIT}+={{0,2}}(?:[ \t]*\r?\n{_DIGIT}+={{0,2}}(?![^\s]))*)",
    re.IGNORECASE | re.ASCII,
)
_MAIL_HEADER = re.compile(r"(=\?[A-Za-z0-9_*-]{1,40}\?[BbQq]\?[!->@-~]{1,400}\?=)")
_DATA_URL = re.compile(rf";base64,({_DIGIT}+={{0,2}})")
_LONG_RUN = re.compile(
    rf"(?<!{_DIGIT}){_DIGIT}{{60,}}(?:{_LINE_END}{_DIGIT}{{60,}})*"
    rf"(?:{_LINE_END}{_DIGIT}+(?=={{0,2}}(?![^\r\n\\\"])))?={{0,2}}"
)
_SHORTEST_RUN = 120


def find_encoded(text: str) -> Iterator[Span]:
    """Find the encoded content in a text.

    That is a mail part that is declared as base64, an encoded word in a mail header (RFC 2047), the content of a
    `data:` URL, and any run of 120 base64 characters in lines of at least 60 that has both capitals and small letters.

    Args:
        text: Any text.

    Yields:
        Spans of the type `ENCODED`, in no order. They may overlap.
    """
    for clue, expression in (("64", _MAIL_PART), ("?=", _MAIL_HEADER), (";base64,", _DATA_URL)):
        if clue in text:
            yield from (Span(*found.span(1), ENCODED) for found in expression.finditer(text))
    if len(text) >= _SHORTEST_RUN:
        for found in _LONG_RUN.finditer(text):
            run = found[0]
            if len(run) >= _SHORTEST_RUN and run != run.lower() and run != run.upper():
                yield Span(*found.span(), ENCODED)
