"""A collection of unlabelled documents, streamed in pieces from files, folders and standard input."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from kerasner.console import say
from kerasner.documents.input_files import (
    check_is_text,
    file_size,
    first_bytes,
    list_files,
    may_wait,
    open_input,
)
from kerasner.documents.json_lines import read_record
from kerasner.documents.kinds import Kind, kind_of
from kerasner.documents.lines import check_encoding, wrong_encoding
from kerasner.documents.streams import UNDECODABLE, read_blocks, split_lines
from kerasner.errors import KerasnerError, place
from kerasner.text.pieces import PIECE, Piece, cut_document

_JSON_LINES = re.compile(r"\.(jsonl|ndjson)(\.(gz|bz2|xz|zip))?$", re.IGNORECASE)
_PLACE_ORDER = ("message", "attachment", "sheet", "page", "row", "column")


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a document came from. Each of its pieces carries this as its `record`.

    Attributes:
        number: The document's position in the collection, from 1. Skipped documents are counted too.
        file: The path of its file, or None when the user gave a single file of plain text or JSON Lines.
        fields: The fields of its JSON record other than the text, or under "cells" the rest of its table's row.
        path: The path of its file in every case, or None for a text that came from no file.
        place: Its "message", "attachment", "sheet", "row" and "column" in that file, as far as it has them. A line
            of a PDF that is read by lines has a "page".
        pages: For a PDF, the offset at which each page starts.
    """

    number: int
    file: str | None
    fields: dict[str, Any]
    path: str | None = None
    place: Mapping[str, int | str] = field(default_factory=dict)
    pages: tuple[int, ...] = ()

    def page_at(self, offset: int) -> int | None:
        """Give the page, from 1, of the character at `offset`, or None if the document has no pages."""
        return bisect_right(self.pages, offset) or int(self.place.get("page", 0)) or None

    def describe(self, offset: int) -> str:
        """Say where the character at `offset` is in its file, as in "sheet Sales, row 7, column notes"."""
        place = {**self.place, "page": self.page_at(offset)}
        return ", ".join(f"{key} {place[key]}" for key in _PLACE_ORDER if place.get(key))


class Collection:
    """The unlabelled documents in some files and folders.

    A plain file is one document, and a `.jsonl` file has one document on each line. Other files are read by their
    kind: a web page, a PDF or a Word file is one document, and so is each mail message, attachment and table cell.

    Args:
        paths: Files, compressed files, folders, and `-` for standard input.
        lines: Whether each line of a plain file, or of an extracted text, is a document.
        jsonl: Whether every file is JSON Lines, whatever its name.
        column: The column to read in tables, or several. If no file is named as a table, plain files are read as CSV.
        raw: Whether to extract nothing, and read every file as plain text or JSON Lines.
        verbatim: Whether the documents of a file must add up to exactly its text, because it is being copied. This
            implies `raw`. JSON Lines is plain text too, lines keep their ends, and a NUL marks a file as binary.
        encoding: The files' text encoding.
        on_bad: Called with the error of each bad file or record, which is then skipped. If this is None, the
            error is raised when reading reaches it.

    Attributes:
        files: The paths of all the files, in the order in which they are read.
        size: Their total size on disk, in bytes.
    """

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        lines: bool = False,
        jsonl: bool = False,
        column: str | Sequence[str] = (),
        raw: bool = False,
        verbatim: bool = False,
        encoding: str = "utf-8",
        on_bad: Callable[[KerasnerError], None] | None = None,
    ) -> None:
        check_encoding(encoding)
        self.lines, self.jsonl, self.encoding, self.on_bad = lines, jsonl, encoding, on_bad
        self.verbatim, self.raw = verbatim, raw or verbatim or jsonl
        self.columns = [column] if isinstance(column, str) else list(column)
        if self.columns and self.raw:
            raise KerasnerError("--column reads a table, so it cannot be used with --raw or --jsonl")
        given = [os.fspath(path) for path in paths]
        self.files = [file for path in given for file in list_files(path)]
        self.size = sum(map(file_size, self.files))
        self._names_files = len(given) > 1 or self.files != given
        self._count = 0
        has_no_table = bool(self.columns) and all(
            kind_of(f, b"") not in ("csv", "tsv", "excel") for f in self.files
        )
        self._plain_kind: Kind = "csv" if has_no_table else "text"

    def pieces(self, advance: Callable[[float], object] = int) -> Iterator[Piece | None]:
        """Read the documents, without ever holding a whole plain file in memory.

        Args:
            advance: Called with each number of bytes read, to move a progress bar towards `size`.

        Yields:
            The pieces of each document in turn, each with an `Origin` as its record. None comes before any wait
            for a pipe, so that the caller can finish the pieces that it holds.

        Raises:
            KerasnerError: At a bad file or record, unless `on_bad` was given.
        """
        self._count = 0
        for path in self.files:
            left = file_size(path)

            def count(size: int) -> None:
                nonlocal left
                advance(min(size, left))
                left = max(left - size, 0)

            before = self._count
            try:
                yield from self._read(path, count)
            except (OSError, KerasnerError) as error:
                self._count = max(self._count, before + 1)
                is_ours = isinstance(error, KerasnerError)
                self._refuse(
                    KerasnerError(error if is_ours else f"{path}: {getattr(error, 'strerror', '') or error}")
                )

    def _read(self, path: str, advance: Callable[[int], None]) -> Iterator[Piece | None]:
        if pauses := may_wait(path):
            yield None
        with open_input(path, text_only=self.raw) as file:
            # The file in a zip has a name of its own.
            name = str(getattr(file, "name", path)) if path.lower().endswith(".zip") else path
            jsonl = (self.jsonl or any(map(_JSON_LINES.search, (path, name)))) and not self.verbatim
            if not self.raw:
                kind = kind_of(name, first_bytes(file))
                if kind not in ("pdf", "word", "excel"):
                    check_is_text(path, first_bytes(file))
                if kind == "text" and not jsonl:
                    kind = self._plain_kind
                if kind != "text":
                    yield from self._extracted(path, kind, file, advance)
                    return
            if not (self.lines or jsonl):
                if not pauses:  # a bad file gives no output, however late in it the fault is
                    for _ in self._checked(path, 1, read_blocks(file, self.encoding)):
                        pass
                    file.seek(0)
                yield from self._document(
                    path, self._checked(path, 1, read_blocks(file, self.encoding, advance)), {}
                )
                return
            number = 0
            blocks = read_blocks(file, self.encoding, advance)
            for parts in split_lines(blocks, pauses=pauses, keep_ends=self.verbatim):
                if parts is None:
                    yield None
                else:
                    number += 1
                    yield from self._line(path, number, self._checked(path, number, parts), jsonl)

    def _extracted(
        self, path: str, kind: Kind, file: IO[bytes], advance: Callable[[int], None]
    ) -> Iterator[Piece]:
        from kerasner.documents.extraction import Extractor

        def refuse(error: KerasnerError) -> None:
            self._count += 1
            self._refuse(error)

        name, done, is_seekable = "standard input" if path == "-" else path, 0, not may_wait(path)
        before = self._count
        for whole in Extractor(self.encoding, self.columns, refuse).read(name, kind, file):
            for text, where, pages, cells in whole.by_lines() if self.lines else [whole]:
                self._count += 1
                fields = {"cells": cells} if cells else {}
                origin = Origin(self._count, path, fields, path, where, pages)
                yield from (
                    [Piece(text, record=origin)] if len(text) <= PIECE // 4 else cut_document([text], origin)
                )
            if is_seekable and self._count % 64 == 0:
                advance(file.tell() - done)
                done = file.tell()
        if self._count == before:
            say(f"warning: {name}: it has no text to read")
        advance(file_size(path))

    def _line(self, path: str, number: int, parts: Iterable[str], jsonl: bool) -> Iterator[Piece]:
        before = self._count
        try:
            if not jsonl:
                yield from self._document(path, parts, {})
            elif record := read_record(place(path, number), parts):
                yield from self._document(path, [record[0]], record[1])
        except KerasnerError as error:
            self._count = before + 1
            self._refuse(error)

    def _document(self, path: str, blocks: Iterable[str], fields: dict[str, Any]) -> Iterator[Piece]:
        """Yield a document's pieces. One that fails part way is ended there, so that output stays well formed."""
        self._count += 1
        origin, end = Origin(self._count, path if self._names_files else None, fields, path), 0
        try:
            for piece in cut_document(blocks, origin):
                end = piece.offset + len(piece.text)
                yield piece
        except Exception:
            if end:
                yield Piece("", end, True, origin)
            raise

    def _checked(self, path: str, line: int, blocks: Iterable[str]) -> Iterator[str]:
        """Pass on blocks of text that start at `line`, and raise an error at the first bytes that were not decoded."""
        for block in blocks:
            if UNDECODABLE in block or (self.verbatim and "\0" in block):
                line += block.count("\n", 0, block.index(UNDECODABLE if UNDECODABLE in block else "\0"))
                if "\0" in block:
                    raise KerasnerError(
                        f"{place(path, line)}: this is not {self.encoding} text. It has NUL bytes, so it is either "
                        "a binary file, whose text must be extracted first, or needs --encoding utf-16"
                    )
                raise wrong_encoding(path, line, self.encoding)
            line += block.count("\n")
            yield block

    def _refuse(self, error: KerasnerError) -> None:
        if self.on_bad is None:
            raise error from None
        self.on_bad(error)
