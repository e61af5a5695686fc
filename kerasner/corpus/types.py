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
    """Where a record stands: on a line of a file, at a count from 1 in it, or at an index in memory."""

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
    """

    start: int
    end: int
    ruled_out: tuple[str, ...] = ()
    rejected: str = ""


@dataclass(slots=True)
class Sentence:
    """Tokens, and the entities among them as spans of tokens."""

    tokens: list[str]
    spans: list[Span]
    genre: str = ""
    path: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    offsets: list[tuple[int, int]] | None = field(default=None, compare=False)
    """Where each token starts and ends in its document's raw text, if there is one."""
    record: int | None = field(default=None, compare=False)
    uncertain: dict[int, dict[str, float]] | None = None
    """By position, the tokens whose BIOES tag is not certain. Weights of 1 allow any of those tags, and weights
    below 1 are a teacher's probabilities. Otherwise every tag is allowed, but for the tags or types of weight 0."""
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
        """Join a span's tokens with spaces."""
        return " ".join(self.tokens[span.start : span.end])


@dataclass(slots=True)
class Document:
    """Sentences that belong together. Where a corpus marks no documents, each sentence is one.

    A document that was labelled by character spans keeps its raw `text`, and its `entities` and what is `unknown` as
    offsets into it.
    """

    sentences: list[Sentence]
    text: str | None = None
    entities: list[Span] = field(default_factory=list)
    place: Place = field(default=Place(), compare=False)
    unknown: Sequence[Unknown] = field(default=(), compare=False)


class Source(NamedTuple):
    """Something that a model was made from, and on what terms. The model file records these."""

    kind: str
    name: str
    terms: str


class Note(NamedTuple):
    """Something in a file that its owner should look at. A `repair` changed the labels or the tokens."""

    kind: str
    place: str
    detail: str
    repair: bool = False


@dataclass(repr=False)
class Corpus:
    """Labelled documents, with what was noticed while they were read.

    `tokenizer` split the raw texts, and a model of this corpus must use it too. It is None for given tokens.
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
        """Whether the data marks its documents. If not, each sentence stands alone as a `Document`."""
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
    """Say whether any document is more than a lone sentence of given tokens."""
    return any(len(document.sentences) > 1 or document.text is not None for document in documents)


def sentences_of(documents: Iterable[Document]) -> list[Sentence]:
    """Lay the documents' sentences end to end."""
    return [sentence for document in documents for sentence in document.sentences]


def labels_of(sentences: Iterable[Sentence]) -> Counter[str]:
    """Count the entities of each type."""
    return Counter(span.label for sentence in sentences for span in sentence.spans)


def respell(sentences: Sequence[Sentence], known: Iterable[str] = ()) -> None:
    """Make types that differ only in letter case one: the known spelling, or else the commonest."""
    found = [label for label, _ in labels_of(sentences).most_common()]
    spelling = {_plain(label): label for label in reversed([*known, *found])}
    if any(spelling[_plain(label)] != label for label in found):
        for sentence in sentences:
            sentence.spans = [span._replace(label=spelling[_plain(span.label)]) for span in sentence.spans]


def _plain(label: str) -> str:
    return normalise(label).casefold().rstrip(".")


def only_types(sentences: Sequence[Sentence], types: Sequence[str]) -> list[Sentence]:
    """Copy the sentences without the entities of other types. No `types` means all."""
    return [
        replace(s, spans=[span for span in s.spans if not types or span.label in types]) for s in sentences
    ]


def inside_entities(sentences: Sequence[Sentence]) -> NDArray[np.bool_]:
    """Say of each token, with the sentences laid end to end, whether it is in an entity."""
    return np.array([tag != "O" for sentence in sentences for tag in sentence.tags], bool)


def respell_documents(documents: Sequence[Document], known: Iterable[str] = ()) -> None:
    """Do as `respell` does, to the documents' sentences and to their character spans alike."""
    sentences = sentences_of(documents)
    respell(sentences, known)
    labels = labels_of(sentences)
    spelling = {_plain(label): label for label in labels}
    for document in documents:
        for at, (start, end, label) in enumerate(document.entities):
            if label not in labels:
                document.entities[at] = Span(start, end, spelling.get(_plain(label), label))
