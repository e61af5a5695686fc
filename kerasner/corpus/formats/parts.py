"""What an adapter is given, and what it gives back."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from kerasner.corpus.types import Note, Place, Unknown
from kerasner.documents.lines import decode, split_lines, wrong_encoding

DOCUMENT_MARKER = "-DOCSTART-"
DOCCANO, LABEL_STUDIO, PRODIGY = "Doccano", "Label Studio", "Prodigy"
NO_OFFSET = -1
"""The start and the end of a span that is given only by its words. Language models write this too."""
_FENCE = re.compile(r"\A\ufeff?```\w*(?=\r?\n)|(?<=\n)```\s*\Z")
_FENCED = (".json", ".jsonl", ".csv", ".tsv", ".yml", ".yaml")


@dataclass
class Input:
    """A file, or a member of a zip, with the user's choices for reading it.

    Attributes:
        name: What messages call the file. It is empty for data in memory.
        data: The content, unpacked.
        path: Where the file is. It is None for data in memory.
        encoding: The text encoding of `data`.
        tag_column: The column, field or layer of tags that the user named.
        archive: For a member of a zip, the content of the members that are needed, by their names.
        optional: Whether the file may be no labelled data, and is then left out and not refused.
        layer: The WebAnno layer that was chosen for the file's whole folder: its name, and whether it has types.
    """

    name: str = ""
    data: bytes = b""
    path: Path | None = None
    encoding: str = "utf-8"
    tag_column: str | None = None
    archive: Mapping[str, bytes] | None = None
    optional: bool = False
    layer: tuple[str, bool] = ("", False)

    @cached_property
    def text(self) -> str:
        """The content, with its line ends as they are."""
        text = decode(self.name, self.data, self.encoding)
        if "\0" in text[:2]:
            raise wrong_encoding(self.name, 1, self.encoding)
        # A language model puts its answer in a Markdown fence, which people save with it.
        return _FENCE.sub("", text) if "```" in text and self.name.lower().endswith(_FENCED) else text

    @cached_property
    def lines(self) -> list[str]:
        """The content's lines, without their ends."""
        return split_lines(self.text)

    def beside(self, name: str) -> "Input | None":
        """Open the file of this name in the same folder, if there is one.

        Args:
            name: The other file's name, without its folder.

        Returns:
            The other file, or None.
        """
        if self.path is None:
            return None
        path, full_name = self.path.parent / name, self.name.removesuffix(self.path.name) + name
        if self.archive is not None:
            data = self.archive.get(full_name)
        else:
            data = path.read_bytes() if path.is_file() else None
        return None if data is None else Input(full_name, data, path, self.encoding, archive=self.archive)


class Record(NamedTuple):
    """An object of JSON, a row of a table or an item in memory, with its keys as `field_name` spells them.

    Attributes:
        place: Where it stands.
        fields: Its values by name.
    """

    place: Place
    fields: dict[str, Any]


@dataclass(slots=True)
class TaggedSentence:
    """A sentence as it stands in a file, with each token's tag and line.

    Neighbouring sentences with the same `document` belong together. It is None where none is marked.

    Attributes:
        document: The key of its document, or None.
        genre: Its genre, where the corpus gives one.
        tokens: Its tokens.
        tags: Each token's tag, as the file spells it.
        lines: Each token's line.
        record: Its record's number, where a line does not identify it.
        unknown: The stretches of tokens whose labels are not known.
    """

    document: Hashable = None
    genre: str = ""
    tokens: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    record: int | None = None
    unknown: Sequence[Unknown] = ()

    def add(self, line: int, token: str, tag: str) -> None:
        """Append a token.

        Args:
            line: The token's line in its file.
            token: The token.
            tag: Its tag, as the file spells it.
        """
        self.tokens.append(token)
        self.tags.append(tag)
        self.lines.append(line)


class RawSpan(NamedTuple):
    """A span of characters as a file gives it, before any repair.

    Attributes:
        start: The first character, in the file's own unit, or `NO_OFFSET`.
        end: The offset after the last character, or `NO_OFFSET`.
        label: The entity's type.
        quote: The words that the file says the span covers, if it says.
        line: The span's own line, in a file that gives each span one. Otherwise it is 0.
    """

    start: int
    end: int
    label: str
    quote: str | None = None
    line: int = 0

    @property
    def has_offsets(self) -> bool:
        """Whether the file says where the span is, and not only what its words are."""
        return not (self.start == NO_OFFSET and self.quote)


class LabelledText(NamedTuple):
    """A raw text and its spans. Every format that is not tokenised is read into these.

    Attributes:
        place: Where the text stands in its file.
        text: The raw text.
        spans: Its spans, in any order.
        task: The tool's key for the text. Texts with the same key are versions of one another.
        unknown: The stretches of characters whose labels are not known.
        suggested: The pre-labels that the text was imported with, as `summarise_spans` spells them.
        unchecked: Whether the file shows that no person has looked at the labels.
    """

    place: Place
    text: str
    spans: list[RawSpan]
    task: Hashable = None
    unknown: Sequence[Unknown] = ()
    suggested: str | None = None
    unchecked: bool = False

    def place_of(self, span: RawSpan) -> str:
        """Name a span's own line if it has one, and otherwise the text's place.

        Args:
            span: One of this text's spans.

        Returns:
            The place as messages name it.
        """
        return str(self.place._replace(line=span.line or self.place.line))


@dataclass
class Part:
    """The sentences with tags, or the texts with spans, that were found in one input.

    Attributes:
        name: The file's name, which is empty for data in memory.
        format: The name of its format, as `data check` shows it.
        sentences: Its tokenised sentences. A part has these or `texts`, and never both.
        texts: Its raw texts.
        notes: What the reader noticed.
    """

    name: str
    format: str
    sentences: list[TaggedSentence] = field(default_factory=list)
    texts: list[LabelledText] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    scheme: str | None = None
    """How the file marks entities, if the adapter made the tags itself."""
