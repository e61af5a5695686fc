"""One way in for all labelled data. The format is decided from the content.

1. `sources` lists the files at a path, and a reader in `files/` or `records/` turns each into a `Part`: either
   sentences with a tag for each token, or raw texts with character spans.
2. `tagged` decodes the tags. `spans/` puts the spans in code points and repairs them.
3. One tokeniser is chosen for all the parts, and the raw texts are aligned with its tokens.
4. `plausibility` checks that each part looks like labelled text, and not like a misreading.
"""

import gc
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from kerasner.corpus.formats import tagged
from kerasner.corpus.formats.adapters import read_inputs
from kerasner.corpus.formats.files import brat
from kerasner.corpus.formats.parts import DOCCANO, PRODIGY, Input, Part
from kerasner.corpus.formats.plausibility import check_plausible
from kerasner.corpus.formats.records import memory
from kerasner.corpus.formats.sources import inputs_at
from kerasner.corpus.formats.spans import documents as span_documents
from kerasner.corpus.formats.spans.alignment import align
from kerasner.corpus.formats.spans.tokenizer_choice import choose_tokenizer
from kerasner.corpus.formats.spans.versions import UNCHECKED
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
        keep_empty: Whether to keep the texts that nobody seems to have checked: a long run without entities at the
            end of a Doccano export, and unchanged pre-labels.
        tokenizer: What to split raw texts with. The default is the one that fits all the sources best.
        partial: What unmarked tokens may hide. With "entities" they are unknown. With "types" they are only known
            to have none of the types that their own source marks. By default they are O.

    Returns:
        The documents of all the sources, with notes on what was repaired or left out.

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
        corpora = _read(memory.sources_in(source), choices, keep_empty)
        joined = _join(corpora, strict, tokenizer)
        for corpus in corpora if partial else ():
            leave_open(corpus.documents, labels_of(corpus.sentences) if partial == "types" else ())
        return joined
    finally:
        if was_collecting:
            gc.enable()


def _read(sources: list[Any], choices: Input, keep_empty: bool) -> list[Corpus]:
    """Give a corpus for each part of each source. Raw texts have no sentences yet."""
    found = [[] if isinstance(source, Corpus) else _parts(source, choices) for source in sources]
    # Prodigy's passes over the same texts are often exported to a file each.
    pooled = _pool([part for parts in found for part in parts if part.format == PRODIGY], always=False)
    corpora = []
    for source, parts in zip(sources, found, strict=True):
        if isinstance(source, Corpus):
            corpora.append(_copy(source))
            continue
        own = [
            span_documents.to_corpus(part, keep_empty) if part.texts else tagged.to_corpus(part)
            for part in parts
        ]
        if not any(corpus.documents for corpus in own) and pooled.isdisjoint(map(id, parts)):
            notes = [note for corpus in own for note in corpus.notes]
            if unchecked := [note for note in notes if note.kind == UNCHECKED]:
                raise KerasnerError(
                    f"{unchecked[0].place}: these are unchecked pre-labels: {unchecked[0].detail}"
                )
            cause = f"; {notes[0].place}: {notes[0].kind}: {notes[0].detail}" if notes else ""
            name = source if isinstance(source, str | os.PathLike) else "the data"
            raise KerasnerError(f"{name}: no sentences found{cause}")
        corpora += own
    return corpora


def _copy(corpus: Corpus) -> Corpus:
    documents = [
        replace(document, sentences=list(map(replace, document.sentences)), entities=[*document.entities])
        for document in corpus.documents
    ]
    return replace(corpus, documents=documents, notes=[*corpus.notes])


def _parts(source: Any, choices: Input) -> list[Part]:
    """Read one source. The raw texts of a zip, of a brat collection or of one Doccano project count as one export."""
    if not isinstance(source, str | os.PathLike):
        return memory.read(source, choices)
    notes: list[Note] = []
    files = inputs_at(Path(source), choices, notes)
    is_zip = all(file.archive is not None for file in files)
    parts = read_inputs(files, notes)
    for layout in {part.format for part in parts if part.texts}:
        if is_zip or layout in (brat.FORMAT, DOCCANO):
            _pool([part for part in parts if part.format == layout], always=is_zip or layout == brat.FORMAT)
    return [*parts, Part(str(source), "", notes=notes)]


def _pool(parts: list[Part], *, always: bool) -> set[int]:
    """Move the texts of parts into the first part, or with `always` off into the first that has one of their tasks.

    The result holds the `id` of each part that was emptied.
    """
    owners: dict[object, Part] = {}
    emptied = set()
    for part in parts:
        keys = [None] if always else [(text.task, text.text) for text in part.texts if text.task is not None]
        owner = next((owners[key] for key in keys if key in owners), part)
        owners.update(dict.fromkeys(keys, owner))
        if owner is not part:
            owner.texts += part.texts
            owner.notes += part.notes
            part.texts, part.notes = [], []
            emptied.add(id(part))
    return emptied


def _join(corpora: list[Corpus], strict: bool, tokenizer: Tokenizer | None) -> Corpus:
    notes = [note for corpus in corpora for note in corpus.notes]
    if strict:
        _refuse_repairs(notes)
    corpora = [corpus for corpus in corpora if corpus.documents]
    documents = [document for corpus in corpora for document in corpus.documents]
    if any(document.text is not None for document in documents):
        tokenizer = tokenizer or (corpora[0].tokenizer if len(corpora) == 1 else None)
        tokenizer = tokenizer or choose_tokenizer(documents)
        stale = [d for corpus in corpora if corpus.tokenizer != tokenizer for d in corpus.documents]
        known = set(notes)
        notes += [note for note in dict.fromkeys(align(stale, tokenizer)) if note not in known]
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
