"""Entities as the rows of a table: one row for each mention, or one for each distinct entity."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kerasner.runtime.tagger import Entity
from kerasner.text.pieces import Piece

_CONTEXT = 60
"""The most characters that are quoted on each side of a mention."""

_ORGANISATION = re.compile("org|compan|corp", re.IGNORECASE)
_LEGAL_FORMS = frozenset(
    "ab ag as asa berhad bhd bv co company corp corporation gmbh inc incorporated kg kk limited llc llp lp ltd ltda "
    "nv oy oyj plc pte pty pvt sa sarl sas sdn se spa srl".split()
)
_BEFORE_LEGAL_FORM = ("&", "and", "private", "public")
_HYPHENATED = re.compile(r"(?<=[a-z])[-\xad]\r?\n(?=[a-z])")
_PLAIN_MARKS = str.maketrans("’‐‑,", "'-- ", ".")


class Mention(NamedTuple):
    """One entity in one place. A part of the place that its file does not have is None.

    Attributes:
        document: The document's number among all those read, from 1.
        file: The file's path.
        page: The page of a PDF on which the entity starts, from 1.
        message: The number of the mail message in its file, from 1.
        attachment: The name of that message's attachment.
        sheet: The title of the workbook's sheet.
        row: The table's row, numbered as a spreadsheet shows it.
        column: The column's header, or its number if it has none.
        start: The offset of the entity's first code point in the document's extracted text.
        end: The offset after its last.
        label: Its type.
        text: Its text.
        score: The model's probability of exactly this span with this type.
        context: The entity with the words around it, on one line.
    """

    document: int
    file: str | None
    page: int | None
    message: int | None
    attachment: str | None
    sheet: str | None
    row: int | None
    column: str | None
    start: int
    end: int
    label: str
    text: str
    score: float
    context: str


class EntityCount(NamedTuple):
    """One distinct entity, with all its mentions counted.

    Attributes:
        text: Its commonest spelling.
        label: Its type.
        mentions: How often it occurs.
        files: In how many files it occurs.
        example: The context of its mention with the highest score.
        file: The file of that example.
    """

    text: str
    label: str
    mentions: int
    files: int
    example: str
    file: str | None


def mentions_in(tagged: Iterable[tuple[Piece, list[Entity]]]) -> Iterator[Mention]:
    """Give each entity its place and its context.

    Args:
        tagged: Pieces, each with an `Origin` as its record, and their entities.

    Yields:
        A mention for each entity, in order.
    """
    for piece, entities in tagged:
        origin = piece.record
        place = [origin.place.get(key) for key in ("message", "attachment", "sheet", "row", "column")]
        for start, end, label, text, score in entities:
            context = _context(piece.text, start - piece.offset, end - piece.offset)
            where = (origin.number, origin.path, origin.page_at(start), *place)
            yield Mention._make((*where, start, end, label, text, round(score, 4), context))


def _context(text: str, start: int, end: int) -> str:
    """Quote the whole words around a span, without leaving its paragraph."""
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\n\n")[2]
    after = text[end : end + _CONTEXT].partition("\n\n")[0]
    if len(before) == _CONTEXT:
        before = before.partition(" ")[2]
    if len(after) == _CONTEXT:
        after = after.rpartition(" ")[0]
    return " ".join((before + text[start:end] + after).split())


@dataclass(slots=True)
class _Tally:
    best: Mention
    spellings: Counter[str] = field(default_factory=Counter)
    files: set[str | None] = field(default_factory=set)


def summarize(mentions: Iterable[Mention]) -> list[EntityCount]:
    """Count the mentions of each distinct entity.

    Two mentions are of one entity if they have the same type and the same text, apart from letter case, spacing, full
    stops, commas, a leading "the" and a possessive. For organisations, a legal form such as "Limited" or "& Co." at
    the end is ignored too.

    Args:
        mentions: The result of `tag_files`, or any part of it.

    Returns:
        A row for each entity, the most often mentioned first. `pandas.DataFrame` takes the list as it is.
    """
    tallies: dict[tuple[str, str], _Tally] = {}
    by_spelling: dict[tuple[str, str], tuple[_Tally, str]] = {}
    for mention in mentions:
        if (written := (mention.text, mention.label)) not in by_spelling:
            spelling = " ".join(_HYPHENATED.sub("", mention.text).replace("-\n", "-").split())
            key = (_folded(spelling, mention.label), mention.label)
            by_spelling[written] = tallies.setdefault(key, _Tally(mention)), spelling
        tally, spelling = by_spelling[written]
        tally.spellings[spelling] += 1
        tally.files.add(mention.file)
        if mention.score > tally.best.score:
            tally.best = mention
    rows = [
        EntityCount(
            text=tally.spellings.most_common(1)[0][0],
            label=label,
            mentions=tally.spellings.total(),
            files=len(tally.files),
            example=tally.best.context,
            file=tally.best.file,
        )
        for (_, label), tally in tallies.items()
    ]
    return sorted(rows, key=lambda row: (-row.mentions, -row.files, row.text.casefold(), row.label))


def _folded(text: str, label: str) -> str:
    """Give the form of an entity's text that its other spellings share."""
    text = unicodedata.normalize("NFKC", text).casefold()
    is_organisation = _ORGANISATION.search(label)
    # The marks in "1.5" and "a.b@example.com" tell values apart.
    if not is_organisation and re.search(r"[\d@/]", text):
        return text
    words = text.translate(_PLAIN_MARKS).removesuffix("'s").removeprefix("the ").split()
    while is_organisation and len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
        if len(words) > 1 and words[-1] in _BEFORE_LEGAL_FORM:
            words.pop()
    return " ".join(words)
