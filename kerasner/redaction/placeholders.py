"""How placeholders such as `<PERSON_1>` are spelt, and how they are recognised after a language model respelt them.

examples/web/tagger/redaction/placeholders.js has the same rules.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from kerasner.redaction.spans import Span

LISTED = "HIDDEN"
"""The type of the strings that the user asked always to hide."""
ENCODED = "ENCODED"
"""The type of base64 and similar content, which the model cannot read."""
LITERAL = "LITERAL"
"""The type of original text that would otherwise be mistaken for one of the key's placeholders."""
JSON_NUMBER = "JSON_NUMBER"
"""The type of a number in JSON. Its placeholder stands in quotation marks, which restoring removes again."""

STANDARD_TYPES = frozenset(
    {LISTED, ENCODED, LITERAL, JSON_NUMBER}
    | set("PERSON USERNAME EMAIL PHONE ADDRESS ID SECRET BIRTH_DATE URL ORG LOC DATE".split())
)
EXACT = re.compile(r"<([A-Z][A-Z0-9_]{0,39})_([1-9][0-9]{0,8})>")
"""A placeholder as a key spells it. The groups are its type and its number."""

LONGEST = 120
"""No respelt placeholder has more characters than this."""

_BRACKETS = (
    (r'"<(?=JSON_NUMBER_)', '>"'),
    ("<", ">"),
    (r"\\<", r"\\>"),
    ("&lt;", "(?:&gt;|>)"),
    (r"\\u003c", r"\\u003e"),
    ("%3C", "%3E"),
    (r"\{\{", r"\}\}"),
    (r"\{", r"\}"),
    (r"\[", r"\](?!\()"),  # but not the text of a Markdown link
)
_NUMBER = "[1-9][0-9]{0,8}"
_MAY_HOLD_ONE = re.compile(r"[_ -][1-9](?:(?<=_.)|[0-9]* ?[>\\&%}\]])")
_INSIDE = r'[\w"<>\\&;%{}\[\]-]'
_UNFINISHED = re.compile(rf"(?:[<\\&%{{\[](?:{_INSIDE}* ){{1,4}})?{_INSIDE}*\Z", re.ASCII)


@lru_cache(maxsize=1024)
def type_name(label: str) -> str:
    """Spell an entity type as placeholders do: in at most 40 ASCII capitals, digits and underscores."""
    words = re.findall("[A-Za-z][A-Za-z0-9]*", label)
    return "_".join(words).upper()[:40].rstrip("_") or LISTED


@lru_cache(maxsize=16)
def pattern(types: frozenset[str]) -> re.Pattern[str]:
    """Build the pattern that matches a placeholder in any spelling.

    It matches in any letter case, and with underscores escaped as in Markdown. Between a pair of `_BRACKETS`, spaces
    or hyphens may stand for the underscores. One or both of the angle brackets may be missing. A placeholder of any
    other type matches only in plain angle brackets, so that one which a language model invented can be reported.

    Args:
        types: The types that placeholders may have.

    Returns:
        The pattern. The last group of a match is the placeholder's name, without brackets.
    """

    def name(separator: str) -> str:
        choices = "|".join(kind.replace("_", separator) for kind in sorted(types))
        return f"((?:{choices}){separator}{_NUMBER})"

    loose, strict = name(r"(?:\\?_|[ -])"), name(r"\\?_")
    forms = [f"{opening} ?{loose} ?{closing}" for opening, closing in _BRACKETS]
    forms += [rf"<([A-Z][A-Z0-9_]{{0,39}}_{_NUMBER})>", rf"<?(?<!\w){strict}(?![A-Z0-9])>?"]
    return re.compile("|".join(forms), re.IGNORECASE | re.ASCII)


def exact(match: re.Match[str]) -> str:
    """Spell the placeholder that `pattern` matched as a key does, such as `<PERSON_1>` for `[person 1]`."""
    name = match[match.lastindex or 0].upper()
    return f"<{name.replace(chr(92), '').replace(' ', '_').replace('-', '_')}>"


def lookalikes(
    text: str, spans: Sequence[Span], types: frozenset[str]
) -> Iterator[tuple[int, re.Match[str]]]:
    """Find what would be taken for a placeholder in the text that stays visible.

    Each gap between spans is searched alone, because in the copy it stands between two placeholders.

    Args:
        text: An original text.
        spans: What will be hidden, sorted and not overlapping.
        types: The types that placeholders may have.

    Yields:
        The offset of a gap, and a match of `pattern` in that gap.
    """
    if not _MAY_HOLD_ONE.search(text):
        return
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), len(text)]
    for start, end in zip(starts, ends, strict=True):
        if _MAY_HOLD_ONE.search(text, start, end):
            yield from ((start, match) for match in pattern(types).finditer(text[start:end]))


def unfinished_start(text: str) -> int:
    """Give the offset from which the end of a text might be a placeholder that has not yet arrived whole."""
    found = _UNFINISHED.search(text, max(len(text) - LONGEST, 0))
    return found.start() if found else len(text)
