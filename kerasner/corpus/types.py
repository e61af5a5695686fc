"""Labelled documents and their sentences, whatever format they came from."""

import html
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.errors import place
from kerasner.text.normal import normalise
from kerasner.text.tags import Span, to_iob2
from kerasner.text.tokens import Tokenizer

FILE_LEFT_OUT = "file left out"
"""The kind of the note that names a file which was not read."""


class Place(NamedTuple):
    """Where a record stands: on a line of a file, at a count from 1 in it, or at an index in memory.

    Attributes:
        path: The file, or an empty string for data in memory.
        line: The line from 1, or 0 in a file without lines.
        record: The record's number, where the line does not identify it.
    """

    path: str = ""
    line: int = 0
    record: int | None = None

    def __str__(self) -> str:
        if self.record is None:
            return place(self.path, self.line)
        if not self.path:
            return f"record {self.record} (counting from 0)"
        return f"{place(self.path, self.line) if self.line else self.path}, record {self.record}"


class Unknown(NamedTuple):
    """A stretch of tokens or characters whose tags are not known.

    None of its tokens has a type or a BIOES tag in `ruled_out`, and the whole is no entity of the type `rejected`.

    Attributes:
        start: The first token or character.
        end: The position after the last.
        ruled_out: Types and tags that none of its tokens has.
        rejected: A type that the stretch as a whole is not.
    """

    start: int
    end: int
    ruled_out: tuple[str, ...] = ()
    rejected: str = ""


@dataclass(slots=True)
class Sentence:
    """Tokens, and the entities among them as spans of tokens.

    Attributes:
        tokens: The tokens.
        spans: The entities, in order and without overlaps.
        genre: The genre, where the corpus gives one.
        path: The file that it came from.
        line: Its first line in that file.
        record: Its record's number, where the line does not identify it.
    """

    tokens: list[str]
    spans: list[Span]
    genre: str = ""
    path: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    offsets: list[tuple[int, int]] | None = field(default=None, compare=False)
    """Where each token starts and ends in its document's raw text, if there is one."""
    record: int | None = field(default=None, compare=False)
    uncertain: dict[int, dict[str, float]] | None = None
    """By position, the tokens whose BIOES tag is not certain. Weights of 1 allow any of those tags. Otherwise
    every tag is allowed, but for the tags or types of weight 0."""
    lines: list[int] | None = field(default=None, compare=False)
    """Each token's line, where the sentence stands on several."""

    @property
    def tags(self) -> list[str]:
        """The IOB2 tag of each token."""
        return to_iob2(self.spans, len(self.tokens))

    @property
    def place(self) -> str:
        """Where the sentence came from, as messages name it."""
        return str(Place(self.path, self.line, self.record))

    def text_of(self, span: Span) -> str:
        """Join a span's tokens with spaces.

        Args:
            span: A span of this sentence's tokens.

        Returns:
            The span's words.
        """
        return " ".join(self.tokens[span.start : span.end])


@dataclass(slots=True)
class Document:
    """Sentences that belong together. Where a corpus marks no documents, each sentence is one.

    A document that was labelled by character spans keeps its raw `text`, and its `entities` and what is `unknown` as
    offsets into it.

    Attributes:
        sentences: Its sentences.
        text: Its raw text, or None if it came as tokens.
        entities: Its entities, as offsets in code points into `text`.
        place: Where it stands in its file.
        unknown: The stretches of `text` whose labels are not known.
    """

    sentences: list[Sentence]
    text: str | None = None
    entities: list[Span] = field(default_factory=list)
    place: Place = field(default=Place(), compare=False)
    unknown: Sequence[Unknown] = field(default=(), compare=False)


class Source(NamedTuple):
    """Something that a model was made from, and on what terms. The model file records these.

    Attributes:
        kind: What it is, such as data or vectors.
        name: Its name.
        terms: Its licence or terms of use.
    """

    kind: str
    name: str
    terms: str


class Note(NamedTuple):
    """Something in a file that its owner should look at. A `repair` changed the labels or the tokens.

    Attributes:
        kind: A few words by which notes are grouped.
        place: The file and line.
        detail: What was found there.
        repair: Whether the data was changed. `--strict` refuses such data.
    """

    kind: str
    place: str
    detail: str
    repair: bool = False


@dataclass(repr=False)
class Corpus:
    """Labelled documents, with what was noticed while they were read.

    `tokenizer` split the raw texts, and a model of this corpus must use it too. It is None for given tokens.

    Attributes:
        documents: The documents of all sources, in order.
        format: The names of the sources' formats.
        scheme: Their tag schemes, such as IOB2, or `spans`.
        notes: What was repaired, left out or noticed.
        tokenizer: The tokeniser of the raw texts, or None.
    """

    documents: list[Document]
    format: str
    scheme: str
    notes: list[Note] = field(default_factory=list)
    tokenizer: Tokenizer | None = None

    @property
    def sentences(self) -> list[Sentence]:
        """The sentences of all documents, in a new list."""
        return sentences_of(self.documents)

    @property
    def has_documents(self) -> bool:
        """Whether the data marks its documents. If not, each sentence stands alone as a `Document`.

        Args:


        Returns:
            True if the data marks its documents.
        """
        return has_documents(self.documents)

    @property
    def sizes(self) -> dict[str, int]:
        """The numbers of documents (if they are marked), sentences, tokens, entities, and unknown tokens if any."""
        sentences = self.sentences
        unknown = sum(len(sentence.uncertain or ()) for sentence in sentences)
        sizes = ({"documents": len(self.documents)} if self.has_documents else {}) | {
            "sentences": len(sentences),
            "tokens": sum(len(sentence.tokens) for sentence in sentences),
            "entities": sum(len(sentence.spans) for sentence in sentences),
        }
        return sizes | ({"unknown tokens": unknown} if unknown else {})

    def __repr__(self) -> str:
        return f"<Corpus ({self.format}): {', '.join(f'{n:,} {name}' for name, n in self.sizes.items())}>"

    def _repr_html_(self) -> str:
        kinds = Counter(note.kind for note in self.notes)
        counts = [*self.sizes.items(), *labels_of(self.sentences).most_common(), *kinds.items()]
        rows = "".join(f"<tr><th>{html.escape(name)}</th><td>{n:,}</td></tr>" for name, n in counts)
        return f'<table class="tex2jax_ignore"><caption>{html.escape(self.format)}</caption>{rows}</table>'


def has_documents(documents: Iterable[Document]) -> bool:
    """Say whether any document is more than a lone sentence of given tokens.

    Args:
        documents: The documents.

    Returns:
        True if the data marks its documents.
    """
    return any(len(document.sentences) > 1 or document.text is not None for document in documents)


def sentences_of(documents: Iterable[Document]) -> list[Sentence]:
    """Lay the documents' sentences end to end.

    Args:
        documents: The documents.

    Returns:
        A new list of the same sentence objects.
    """
    return [sentence for document in documents for sentence in document.sentences]


def labels_of(sentences: Iterable[Sentence]) -> Counter[str]:
    """Count the entities of each type.

    Args:
        sentences: The sentences.

    Returns:
        The count by type.
    """
    return Counter(span.label for sentence in sentences for span in sentence.spans)


def respell(sentences: Sequence[Sentence], known: Iterable[str] = ()) -> None:
    """Make types that differ only in letter case one: the known spelling, or else the commonest.

    Args:
        sentences: The sentences, which are changed in place.
        known: Spellings to prefer, such as a model's types.
    """
    found = [label for label, _ in labels_of(sentences).most_common()]
    spelling = {_plain(label): label for label in reversed([*known, *found])}
    if any(spelling[_plain(label)] != label for label in found):
        for sentence in sentences:
            sentence.spans = [span._replace(label=spelling[_plain(span.label)]) for span in sentence.spans]


def _plain(label: str) -> str:
    return normalise(label).casefold().rstrip(".")


def only_types(sentences: Sequence[Sentence], types: Sequence[str]) -> list[Sentence]:
    """Copy the sentences without the entities of other types. No `types` means all.

    Args:
        sentences: The sentences.
        types: The types to keep.

    Returns:
        The copies.
    """
    return [
        replace(s, spans=[span for span in s.spans if not types or span.label in types]) for s in sentences
    ]


def inside_entities(sentences: Sequence[Sentence]) -> NDArray[np.bool_]:
    """Say of each token, with the sentences laid end to end, whether it is in an entity.

    Args:
        sentences: The sentences.

    Returns:
        A boolean array of shape (tokens,).
    """
    return np.array([tag != "O" for sentence in sentences for tag in sentence.tags], bool)


def respell_documents(documents: Sequence[Document], known: Iterable[str] = ()) -> None:
    """Do as `respell` does, to the documents' sentences and to their character spans alike.

    Args:
        documents: The documents, which are changed in place.
        known: Spellings to prefer, such as a model's types.
    """
    sentences = sentences_of(documents)
    respell(sentences, known)
    labels = labels_of(sentences)
    spelling = {_plain(label): label for label in labels}
    for document in documents:
        for at, (start, end, label) in enumerate(document.entities):
            if label not in labels:
                document.entities[at] = Span(start, end, spelling.get(_plain(label), label))
