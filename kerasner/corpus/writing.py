"""Labelled documents as JSON Lines or as columns. Whatever is written here reads back the same."""

import json
from collections.abc import Iterator, Sequence

from kerasner.corpus.formats.parts import DOCUMENT_MARKER
from kerasner.corpus.formats.unknowns import UNKNOWN
from kerasner.corpus.partial import unknown_characters, unknown_tokens
from kerasner.corpus.types import Document, Sentence, Unknown, sentences_of
from kerasner.errors import KerasnerError


def as_jsonl(documents: Sequence[Document]) -> Iterator[str]:
    """Yield a line for each sentence, with its tokens, its IOB2 tags and its document's number.

    Args:
        documents: The documents.

    Yields:
        Lines of JSON, each with its line end.
    """
    marked = _needs_marks(documents)
    for number, document in enumerate(documents):
        yield from _token_records(document, number if marked else None)


def as_spans_jsonl(documents: Sequence[Document]) -> Iterator[str]:
    """Yield a line for each raw text with its character spans. Given tokens are written as by `as_jsonl`.

    Args:
        documents: The documents.

    Yields:
        Lines of JSON, each with its line end.
    """
    marked = _needs_marks(documents)
    for number, document in enumerate(documents):
        if document.text is None:
            yield from _token_records(document, number if marked else None)
            continue
        # A span's own text settles the unit of its offsets when the file is read.
        spans = [
            span._asdict() | {"text": document.text[span.start : span.end]} for span in document.entities
        ]
        record = {"text": document.text, "spans": spans} | unknown_field(unknown_characters(document))
        yield json.dumps(record, ensure_ascii=False) + "\n"


def as_conll(documents: Sequence[Document]) -> Iterator[str]:
    """Yield the text of a file with a token and its IOB2 tag on each line.

    Args:
        documents: The documents.

    Yields:
        Pieces of the file, in order.

    Raises:
        KerasnerError: A token or a partial label cannot be written in columns.
    """
    sentences = sentences_of(documents)
    # In a column without any O, the dash would be read back as O.
    has_outside = any("O" in _tags(sentence) for sentence in sentences)
    for sentence in sentences:
        if sentence.uncertain and (not has_outside or any(sentence.uncertain.values())):
            raise KerasnerError(
                f"{sentence.place}: a column file cannot hold these partial labels; use --to jsonl"
            )
        for cell in (*sentence.tokens, *(span.label for span in sentence.spans)):
            if not _fits_column(cell):
                raise KerasnerError(f"{sentence.place}: a column file cannot hold {cell!r}; use --to jsonl")
    marked = _needs_marks(documents)
    for document in documents:
        if marked:
            # One marker at the top of a file marks nothing, since Label Studio always writes it.
            yield f"{DOCUMENT_MARKER}\tO\n\n" if len(documents) > 1 else "# newdoc\n"
        for sentence in document.sentences:
            if sentence.genre:
                yield f"# genre = {sentence.genre}\n"
            yield "".join(map("{}\t{}\n".format, sentence.tokens, _tags(sentence))) + "\n"


def _tags(sentence: Sentence) -> list[str]:
    return [UNKNOWN if at in (sentence.uncertain or ()) else tag for at, tag in enumerate(sentence.tags)]


def unknown_field(unknown: Sequence[Unknown]) -> dict[str, object]:
    """Give the field `unknown` of a record, or no field if all its labels are known.

    Args:
        unknown: The stretches whose labels are not known.

    Returns:
        A mapping to merge into the record.
    """
    runs = [[run.start, run.end, list(run.ruled_out)][: 3 if run.ruled_out else 2] for run in unknown]
    return {"unknown": runs} if runs else {}


def _needs_marks(documents: Sequence[Document]) -> bool:
    return any(len(document.sentences) > 1 for document in documents)


def _token_records(document: Document, number: int | None) -> Iterator[str]:
    for sentence in document.sentences:
        record: dict[str, object] = {"tokens": sentence.tokens, "tags": _tags(sentence)}
        record |= unknown_field([run for run in unknown_tokens(sentence) if run.ruled_out])
        if number is not None:
            record["document"] = number
        if sentence.genre:
            record["genre"] = sentence.genre
        yield json.dumps(record, ensure_ascii=False) + "\n"


def _fits_column(cell: str) -> bool:
    return (
        not set(cell) & set("\t\r\n")
        and cell == cell.strip(" ").removeprefix("\ufeff")
        and cell.upper().split(" ")[0] != DOCUMENT_MARKER
    )
