"""Labelled sentences as JSON Lines or as columns, in IOB2."""

import json
from collections.abc import Iterator, Sequence

from kerasner.data.corpus import Sentence
from kerasner.data.formats.tagged import DOCUMENT_MARKER
from kerasner.errors import KerasnerError


def as_jsonl(sentences: Sequence[Sentence]) -> Iterator[str]:
    numbered = _has_documents(sentences)
    for sentence in sentences:
        record: dict[str, object] = {"tokens": sentence.tokens, "tags": sentence.tags}
        if numbered:
            record["document"] = sentence.document
        if sentence.genre:
            record["genre"] = sentence.genre
        yield json.dumps(record, ensure_ascii=False) + "\n"


def as_conll(sentences: Sequence[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        for cell in (*sentence.tokens, *(span.label for span in sentence.spans)):
            if not _fits_column(cell):
                raise KerasnerError(f"{sentence.place}: a column file cannot hold {cell!r}; use --to jsonl")
    document = None if _has_documents(sentences) else sentences[0].document
    for sentence in sentences:
        if sentence.document != document:
            document = sentence.document
            yield f"{DOCUMENT_MARKER}\tO\n\n"
        if sentence.genre:
            yield f"# genre = {sentence.genre}\n"
        yield "".join(f"{token}\t{tag}\n" for token, tag in zip(sentence.tokens, sentence.tags, strict=True))
        yield "\n"


def _has_documents(sentences: Sequence[Sentence]) -> bool:
    return len({sentence.document for sentence in sentences}) > 1


def _fits_column(cell: str) -> bool:
    return (
        not set(cell) & set("\t\r\n")
        and cell == cell.strip(" ").removeprefix("\ufeff")
        and cell.upper().split(" ")[0] != DOCUMENT_MARKER
    )
