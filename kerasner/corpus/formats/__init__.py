"""One way in for all labelled data. The format is decided from the content.

An adapter turns a file, or records in memory, into a `Part`: sentences with tags, or raw texts with character
spans. Tags are decoded, and spans are put in code points and repaired. Then one tokeniser is settled over all
the parts, the raw texts are aligned with its tokens, and each part must look like labelled text.
"""

import gc
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from kerasner.corpus.formats import brat, marked, memory, tagged
from kerasner.corpus.formats.adapters import read_input
from kerasner.corpus.formats.alignment import align
from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.plausibility import check_plausible
from kerasner.corpus.formats.settling import settle_tokenizer
from kerasner.corpus.formats.sources import inputs_at
from kerasner.corpus.partial import Partial, leave_open
from kerasner.corpus.types import Corpus, Note, labels_of, respell_documents
from kerasner.errors import KerasnerError
from kerasner.text.tokens import Tokenizer

_REFUSALS_SHOWN = 10


def read(
    source: Any,
    *,
    encoding: str = "utf-8",
    strict: bool = False,
    tag_column: str | int | None = None,
    keep_empty: bool = False,
    tokenizer: Tokenizer | None = None,
    partial: Partial | None = None,
) -> Corpus:
    """Read labelled data in any supported layout.

    Args:
        source: A path to a file, a folder or a zip; a `Corpus`; a list of those; a list of records in any
            layout that a file may have, or of spaCy's pairs or `Doc`s; a pandas frame; or a Hugging Face
            `Dataset`. It is never changed.
        encoding: The text encoding of the files.
        strict: Whether to refuse data that needs repairs. Otherwise each is listed in the corpus's `notes`.
        tag_column: The column or field of tags, by its name or its number from 1. The default is the outer one.
        keep_empty: Whether to keep a long run of documents without entities at the end of a Doccano export.
        tokenizer: What to split raw texts with. The default is the one that fits all the sources best.
        partial: What unmarked tokens may hide. With "entities" they are unknown. With "types" they are only known
            to have none of the types that their own source marks. By default they are O.

    Raises:
        KerasnerError: The data cannot be read. The message names the file and line, or the record's index.
    """
    if partial not in (None, *get_args(Partial)):
        raise KerasnerError(f"partial must be 'entities' or 'types', not {partial!r}")
    choices = Input(encoding=encoding, tag_column=None if tag_column is None else str(tag_column))
    # Reading makes millions of small objects and no cycles. Collecting among them would take half the time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        corpora = [corpus for one in memory.sources_in(source) for corpus in _read(one, choices, keep_empty)]
        joined = _join(corpora, strict, tokenizer)
        for corpus in corpora if partial else ():
            leave_open(corpus.documents, labels_of(corpus.sentences) if partial == "types" else ())
        return joined
    finally:
        if was_collecting:
            gc.enable()


def _read(source: Any, choices: Input, keep_empty: bool) -> list[Corpus]:
    if isinstance(source, Corpus):
        documents = [
            replace(document, sentences=list(map(replace, document.sentences)), entities=[*document.entities])
            for document in source.documents
        ]
        return [replace(source, documents=documents, notes=[*source.notes])]
    is_path = isinstance(source, str | os.PathLike)
    parts = _pooled(Path(source), choices) if is_path else memory.read(source, choices)
    corpora = [marked.to_corpus(part, keep_empty) if part.texts else tagged.to_corpus(part) for part in parts]
    if not any(corpus.documents for corpus in corpora):
        notes = [note for corpus in corpora for note in corpus.notes]
        cause = f"; {notes[0].place}: {notes[0].kind}: {notes[0].detail}" if notes else ""
        raise KerasnerError(f"{source if is_path else 'the data'}: no sentences found{cause}")
    return corpora


def _pooled(path: Path, choices: Input) -> Iterator[Part]:
    """Yield the parts at a path. The raw texts of a brat collection, or of a zip, count as one export."""
    pools: dict[tuple[str, str], Part] = {}
    for file in inputs_at(path, choices):
        for part in read_input(file):
            if not part.texts or (isinstance(file.path, Path) and part.format != brat.FORMAT):
                yield part
            elif (pool := pools.setdefault((str(path), part.format), part)) is not part:
                pool.name = str(path)
                pool.texts += part.texts
                pool.notes += part.notes
    yield from pools.values()


def _join(corpora: list[Corpus], strict: bool, tokenizer: Tokenizer | None) -> Corpus:
    notes = [note for corpus in corpora for note in corpus.notes]
    if strict:
        _refuse_repairs(notes)
    corpora = [corpus for corpus in corpora if corpus.documents]
    documents = [document for corpus in corpora for document in corpus.documents]
    if any(document.text is not None for document in documents):
        tokenizer = tokenizer or (corpora[0].tokenizer if len(corpora) == 1 else None)
        tokenizer = tokenizer or settle_tokenizer(documents)
        stale = [d for corpus in corpora if corpus.tokenizer != tokenizer for d in corpus.documents]
        known = set(notes)
        notes += [note for note in align(stale, tokenizer) if note not in known]
    else:
        tokenizer = None
    for corpus in corpora:
        check_plausible(corpus)
    documents = [document for document in documents if document.sentences]
    if not documents:
        raise KerasnerError("no sentences found: the texts have no words")
    respell_documents(documents)
    formats = ", ".join(dict.fromkeys(corpus.format for corpus in corpora))
    schemes = ", ".join(dict.fromkeys(corpus.scheme for corpus in corpora))
    return Corpus(documents, formats, schemes, notes, tokenizer)


def _refuse_repairs(notes: list[Note]) -> None:
    if repairs := [f"{note.place}: {note.kind}: {note.detail}" for note in notes if note.repair]:
        count = f"the data needs {len(repairs):,} {'repair' if len(repairs) == 1 else 'repairs'}"
        raise KerasnerError("\n".join([f"{count}, which --strict refuses:", *repairs[:_REFUSALS_SHOWN]]))
