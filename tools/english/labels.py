"""The open text, in the order in which the teacher reads it, and its labels as documents."""

import gzip
import hashlib
import json
from itertools import pairwise
from pathlib import Path

from kerasner.corpus.types import Document, Sentence
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer

TOKENIZER = Tokenizer(joiners=".&'_")
"""Hyphens split, so that `London-based` gives London."""
TYPES = {"PERSON": "PER", "GPE": "LOC"}
# A file with twice the weight has twice the share of its passages in any beginning of the order.
WEIGHTS = {
    "wikinews": 50, "factbook": 50, "masc": 4, "oanc-press": 4, "speeches": 2, "oanc-travel-and-books": 1,
    "wikipedia": 1, "oanc-government": 0.7, "novels": 0.5, "oanc-science": 0.4,
}  # fmt: skip
_CURRENCIES = ("$", "£", "€", "¥", "₹", "US$", "A$", "C$")
_NEVER_FIRST, _NEVER_LAST = ("the", '"', "“", "-", ",", "'"), ("'s", "’s", "'", "’", "-", ",", '"', "”", "(")


def ordered_texts(folder: Path) -> list[str]:
    """Shuffled, with the scarce kinds of text first."""
    rows = []
    for name, weight in WEIGHTS.items():
        with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
            for text in filter(str.strip, (json.loads(line)["text"] for line in file)):
                rows.append((int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) / weight, name, text))
    return [text for *_, text in sorted(rows)]


def as_documents(texts, entities) -> list[Document]:
    """Split as the model will. An entity is widened to whole tokens, and loses a leading "the" and a possessive.

    Money takes in its currency sign.
    """
    documents = []
    for tokens, found in zip(TOKENIZER.split(texts), entities, strict=True):
        spans, words = [], tokens.words
        for start, end, label in found:
            first, last = int(tokens.ends.searchsorted(start, "right")), int(tokens.starts.searchsorted(end))
            while first < last and words[first].lower() in _NEVER_FIRST:
                first += 1
            while first < last and words[last - 1].lower() in _NEVER_LAST:
                last -= 1
            if (
                label == "MONEY"
                and first > (spans[-1].end if spans else 0)
                and words[first - 1] in _CURRENCIES
            ):
                first -= 1
            if first < last and not (spans and first < spans[-1].end):
                spans.append(Span(first, last, TYPES.get(label, label)))
        inside = {at for span in spans for at in range(span.start + 1, span.end)}
        sentences = [
            Sentence(words[a:b], [Span(s - a, e - a, label) for s, e, label in spans if a <= s < b])
            for a, b in pairwise(at for at in tokens.sentences.tolist() if at not in inside)
        ]
        documents.append(Document(sentences))
    return [document for document in documents if document.sentences]
