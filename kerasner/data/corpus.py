"""Labelled sentences, whatever format they came from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kerasner.errors import place
from kerasner.text.tags import Span, to_iob2


@dataclass(slots=True)
class Sentence:
    tokens: list[str]
    spans: list[Span]
    document: int = 0
    genre: str = ""
    path: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)

    @property
    def tags(self) -> list[str]:
        return to_iob2(self.spans, len(self.tokens))

    @property
    def place(self) -> str:
        return place(self.path, self.line)

    def text_of(self, span: Span) -> str:
        return " ".join(self.tokens[span.start : span.end])


class Splits(NamedTuple):
    """A missing part is an empty list."""

    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]


class Source(NamedTuple):
    """Something that a model was made from, and on what terms. The model file records these."""

    kind: str
    name: str
    terms: str
