"""The open text, in the order in which the teacher reads it, and the teacher's labels as documents."""

import gzip
import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from kerasner.corpus.types import Document, Sentence
from kerasner.text.cues import ABBREVIATIONS
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer, Tokens
from kerasner.training.teachers.spacy_teacher import SpacyTeacher

TEACHER = "en_core_web_trf"
_MORE_ABBREVIATIONS = "atty brig cdr cllr cpl det fr hon insp ksh msgr pte pvt revd rp rs supt tk".split()
"""Short titles and currencies, after whose full stop no sentence ends."""
TOKENIZER = Tokenizer(
    joiners=".&'_",
    abbreviations=tuple(sorted([*ABBREVIATIONS, *_MORE_ABBREVIATIONS])),
    footnotes=True,
    separators=True,
)
"""Hyphens split, so that `London-based` gives London."""
TYPES = {"PERSON": "PER", "GPE": "LOC"}
# A file with twice the priority has twice the share of its passages in any beginning of the order.
PRIORITIES = {
    "wikinews": 50, "factbook": 50, "masc": 4, "oanc-press": 4, "speeches": 2, "oanc-travel-and-books": 1,
    "wikipedia": 1, "oanc-government": 0.7, "novels": 0.5, "oanc-science": 0.4,
}  # fmt: skip
_CURRENCIES = ("$", "£", "€", "¥", "₹")
_DOLLAR_PREFIXES = ("US", "A", "C", "NZ", "HK", "S", "R", "NT", "AU", "CA")
_NEVER_FIRST, _NEVER_LAST = ("the", '"', "“", "-", ",", "'"), ("'s", "’s", "'", "’", "-", ",", '"', "”", "(")


class Passage(NamedTuple):
    """A few hundred words of text, and the name of the file that they come from."""

    source: str
    text: str


def ordered_passages(folder: Path) -> list[Passage]:
    """Read the open text.

    Args:
        folder: Holds `NAME.jsonl.gz` for each name in `PRIORITIES`, with a `text` on each line.

    Returns:
        All passages, shuffled by their hashes, with the scarce kinds of text first.
    """
    rows = [
        (int.from_bytes(_digest(row["text"])[:4]) / priority, Passage(name, row["text"]))
        for name, priority in PRIORITIES.items()
        for row in _json_lines(folder / f"{name}.jsonl.gz")
        if row["text"].strip()
    ]
    return [passage for _, passage in sorted(rows)]


def teacher_entities(texts: Sequence[str], stored: Path) -> list[list[Span]]:
    """Give the teacher's entities for each text, and run the teacher only on texts whose labels are not stored.

    Args:
        texts: The passages to label.
        stored: A gzipped file, which need not exist, with lines `{"sha256": KEY, "entities": [[start, end, type]]}`.
            The key is the first 16 hexadecimal digits of the SHA-256 of the text in UTF-8.

    Returns:
        Each text's entities, as offsets in code points with OntoNotes' types.
    """
    rows = _json_lines(stored) if stored.exists() else ()
    known = {row["sha256"]: [Span(*entity) for entity in row["entities"]] for row in rows}
    keys = [_digest(text).hex()[:16] for text in texts]
    if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        known |= zip(missing, SpacyTeacher(TEACHER).label(list(missing.values())), strict=True)
    return [known[key] for key in keys]


def as_documents(texts: Sequence[str], entities: Sequence[Sequence[Span]]) -> list[Document]:
    """Split texts as the model will, and turn their entities' character offsets into token positions.

    Args:
        texts: Raw texts.
        entities: Each text's entities, in order.

    Returns:
        A document for each text. No sentence ends inside an entity.
    """
    documents = []
    for tokens, found in zip(TOKENIZER.split(texts), entities, strict=True):
        # Interning stores each distinct word once, which saves most of a gigabyte.
        words, spans = list(map(sys.intern, tokens.words)), _token_spans(tokens, found)
        inside = {at for span in spans for at in range(span.start + 1, span.end)}
        sentences = [
            Sentence(words[a:b], [Span(s - a, e - a, label) for s, e, label in spans if a <= s < b])
            for a, b in pairwise(at for at in tokens.sentences.tolist() if at not in inside)
        ]
        documents.append(Document(sentences))
    return documents


def _token_spans(tokens: Tokens, entities: Sequence[Span]) -> list[Span]:
    """Widen each entity to whole tokens, drop a leading "the" and a possessive, and give money its currency sign."""
    spans: list[Span] = []
    words = tokens.words
    for start, end, label in entities:
        first, last = int(tokens.ends.searchsorted(start, "right")), int(tokens.starts.searchsorted(end))
        free = spans[-1].end if spans else 0
        while first < last and words[first].lower() in _NEVER_FIRST:
            first += 1
        while first < last and words[last - 1].lower() in _NEVER_LAST:
            last -= 1
        if label == "MONEY" and free < first < last:
            first -= words[first - 1] in _CURRENCIES
            first -= first > free and words[first] == "$" and words[first - 1] in _DOLLAR_PREFIXES
        if free <= first < last:
            spans.append(Span(first, last, TYPES.get(label, label)))
    return spans


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _json_lines(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)
