"""From raw texts with character spans to sentences of tokens. The documents' own entities never move."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kerasner.corpus.formats.spans.repairs import INSIDE_WORD
from kerasner.corpus.partial import mark_unknown
from kerasner.corpus.types import Document, Note, Sentence
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer, Tokens

SPLIT_TOKEN = "entity starts or ends inside a token"
"""The kind of note that every alignment of the same texts gives again."""


def align(documents: Sequence[Document], tokenizer: Tokenizer) -> list[Note]:
    """Give each document that has a raw text its sentences, and return notes on the tokens that spans split.

    Args:
        documents: The documents, whose `sentences` are replaced. A token is split where an entity's edge falls
            inside it, and a sentence never ends inside an entity.
        tokenizer: What splits the texts.

    Returns:
        The notes.
    """
    documents = [document for document in documents if document.text is not None]
    found = tokenizer.split([document.text or "" for document in documents]) if documents else []
    cuts = list(map(_cuts_in_tokens, documents, found))
    # The pieces of a cut token are split again, so that "-based" gives the hyphen and the word.
    pieces = [
        (document.text or "")[start:end]
        for document, own in zip(documents, cuts, strict=True)
        for edges in own.values()
        for start, end in pairwise(edges)
    ]
    again = dict(zip(pieces, tokenizer.split(pieces), strict=True)) if pieces else {}
    notes = []
    for document, tokens, own in zip(documents, found, cuts, strict=True):
        text = document.text or ""
        for edges in own.values():
            if not any(INSIDE_WORD.match(text, edge) for edge in edges[1:-1]):
                parts = " and ".join(repr(text[start:end][:40]) for start, end in pairwise(edges))
                detail = (
                    f"the tokeniser keeps {text[edges[0] : edges[-1]][:60]!r} whole, so it is split into {parts} for "
                    "training, and a model cannot find this entity exactly; check the span's edges"
                )
                notes.append(Note(SPLIT_TOKEN, str(document.place), detail))
        document.sentences = _sentences(document, _split(text, tokens, own, again) if own else tokens, notes)
        if document.unknown:
            mark_unknown(document.sentences, document.unknown)
    return notes


def _cuts_in_tokens(document: Document, tokens: Tokens) -> dict[int, list[int]]:
    """Map each token that a span's edge falls inside to its start, those edges and its end."""
    cuts: dict[int, list[int]] = {}
    if document.entities:
        starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
        for edge in sorted({edge for span in document.entities for edge in span[:2]}):
            if (at := bisect_left(starts, edge) - 1) >= 0 and edge < ends[at]:
                cuts.setdefault(at, [starts[at], ends[at]]).insert(-1, edge)
    return cuts


def _split(text: str, tokens: Tokens, cuts: dict[int, list[int]], again: dict[str, Tokens]) -> Tokens:
    rows = list(zip(tokens.words, tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    for at, edges in reversed(cuts.items()):
        rows[at : at + 1] = [
            (word, offset + int(start), offset + int(end))
            for offset, stop in pairwise(edges)
            for piece in [again[text[offset:stop]]]
            for word, start, end in zip(piece.words, piece.starts, piece.ends, strict=True)
        ]
    starts, ends = (np.array([row[column] for row in rows], np.int64) for column in (1, 2))
    firsts = np.append(starts.searchsorted(tokens.starts[tokens.sentences[:-1]]), len(rows))
    return Tokens([row[0] for row in rows], starts, ends, np.unique(firsts))


def _sentences(document: Document, tokens: Tokens, notes: list[Note]) -> list[Sentence]:
    starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
    spans = []
    for start, end, label in document.entities:
        if (first := bisect_left(starts, start)) < (last := bisect_right(ends, end)):
            spans.append(Span(first, last, label))
        else:
            notes.append(Note("span covers no token", str(document.place), f"{start}-{end} {label}"))
    inside = {at for span in spans for at in range(span.start + 1, span.end)}
    opens = [span.start for span in spans]
    offsets = list(zip(starts, ends, strict=True))
    path, line, record = document.place
    sentences = []
    for first, last in pairwise(at for at in tokens.sentences.tolist() if at not in inside):
        own = spans[bisect_left(opens, first) : bisect_left(opens, last)]
        moved = [Span(start - first, end - first, label) for start, end, label in own]
        words = tokens.words[first:last]
        sentences.append(
            Sentence(words, moved, path=path, line=line, offsets=offsets[first:last], record=record)
        )
    return sentences
