"""What an adapter is given, and what it gives back."""

import zipfile
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from kerasner.corpus.types import Note, Place, Unknown
from kerasner.documents.lines import decode, split_lines, wrong_encoding

DOCUMENT_MARKER = "-DOCSTART-"


@dataclass
class Input:
    """A file, or a member of a zip, with the user's choices for reading it. Data in memory has no `path`."""

    name: str = ""
    data: bytes = b""
    path: Path | zipfile.Path | None = None
    encoding: str = "utf-8"
    tag_column: str | None = None

    @cached_property
    def text(self) -> str:
        """The content, with its line ends as they are."""
        text = decode(self.name, self.data, self.encoding)
        if "\0" in text[:2]:
            raise wrong_encoding(self.name, 1, self.encoding)
        return text

    @cached_property
    def lines(self) -> list[str]:
        """The content's lines, without their ends."""
        return split_lines(self.text)

    def beside(self, name: str) -> "Input | None":
        """Open the file of this name in the same folder, if there is one."""
        if self.path is None:
            return None
        folder: Any = self.path.parent
        if not (path := folder / name).is_file():
            return None
        return Input(self.name.removesuffix(self.path.name) + name, path.read_bytes(), path, self.encoding)


class Record(NamedTuple):
    """An object of JSON, a row of a table or an item in memory, with the names of its fields in lower case."""

    place: Place
    fields: dict[str, Any]


@dataclass(slots=True)
class Tagged:
    """A sentence as it stands in a file, with each token's tag and line.

    Neighbouring sentences with the same `document` belong together. It is None where none is marked.
    """

    document: Hashable = None
    genre: str = ""
    tokens: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    record: int | None = None
    unknown: Sequence[Unknown] = ()

    def add(self, line: int, token: str, tag: str) -> None:
        """Append a token."""
        self.tokens.append(token)
        self.tags.append(tag)
        self.lines.append(line)


class Mark(NamedTuple):
    """A span of characters in the file's own unit, and the text that the file says it covers."""

    start: int
    end: int
    label: str
    quote: str | None = None
    line: int = 0
    """The span's own line, in a file that gives each one."""


class Marked(NamedTuple):
    """A raw text and its spans. Several with one `task` are different people's versions of it."""

    place: Place
    text: str
    marks: list[Mark]
    task: Hashable = None
    unknown: Sequence[Unknown] = ()


@dataclass
class Part:
    """The sentences with tags, or the texts with spans, that were found in one input."""

    name: str
    format: str
    sentences: list[Tagged] = field(default_factory=list)
    texts: list[Marked] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    scheme: str | None = None
    """How the file marks entities, if the adapter made the tags itself."""
