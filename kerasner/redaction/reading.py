"""Turning the inputs of `kerasner redact` into pieces for the model."""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kerasner.documents.collection import Collection
from kerasner.documents.input_files import file_size, may_wait
from kerasner.documents.kinds import SAMPLE
from kerasner.errors import KerasnerError
from kerasner.redaction.originals import Original, open_bytes, original_kind, read_original, text_blocks
from kerasner.redaction.view import View
from kerasner.text.pieces import Piece, cut_document, utf8


class Source(NamedTuple):
    """The record of each piece of a file.

    Attributes:
        path: The file, or `-`.
        is_end: Whether this empty piece only marks that the file has been read.
    """

    path: str
    is_end: bool = False


class Reader:
    """Reads files so that their pieces add up to exactly their text or, if they are taken apart, their view.

    Args:
        format: The value of `--format`.
        lines: Whether each line of a text file is a document.
        encoding: The files' text encoding.
        on_bad: Called with the path and the error of each file, line or attachment that is left out.

    Attributes:
        originals: The files that were taken apart, with their views, by path. Whoever writes a copy removes its entry.
    """

    def __init__(
        self, format: str, lines: bool, encoding: str, on_bad: Callable[[str, KerasnerError], None]
    ) -> None:
        self._format, self._lines, self._encoding, self._on_bad = format, lines, encoding, on_bad
        self.originals: dict[str, tuple[Original, View]] = {}

    def files(self, paths: list[str], advance: Callable[[float], object] = int) -> Iterator[Piece | None]:
        """Read files.

        Args:
            paths: The files, or `-`.
            advance: Called with each number of bytes read.

        Yields:
            Pieces with a `Source` as their record, and None before any wait for a pipe. A file of which nothing could
            be read has no piece, not even the one that marks its end.
        """
        for path in paths:
            errors: list[KerasnerError] = []

            def report(error: KerasnerError, path: str = path, errors: list[KerasnerError] = errors) -> None:
                errors[:] = [error]
                self._on_bad(path, error)

            source, last = Source(path), None
            try:
                for piece in self._pieces(path, report, advance):
                    last = piece or last
                    yield piece and Piece(piece.text, piece.offset, piece.is_last, source)
            except KerasnerError as error:
                report(error)
            except OSError as error:
                report(KerasnerError(f"{path}: {error.strerror or error}"))
            if last and not last.is_last:
                yield Piece("", last.offset + len(last.text), True, source)
            if last or not errors:
                yield Piece("", record=Source(path, is_end=True))

    def text(self, text: str) -> Iterator[Piece]:
        """Read the value of `--text`, as `files` reads standard input."""
        data = utf8(text)
        if kind := original_kind("-", data, self._format):
            text = self._take_apart("-", read_original("-", kind, data, io.BytesIO(), "utf-8"))
        yield from cut_document([text], Source("-"))
        yield Piece("", record=Source("-", is_end=True))

    def _pieces(
        self, path: str, report: Callable[[KerasnerError], None], advance: Callable[[float], object]
    ) -> Iterator[Piece | None]:
        if is_pipe := may_wait(path):
            yield None
        if not (is_pipe and self._lines) or self._format in ("html", "mail"):
            with open_bytes(path) as file:
                start = file.read(SAMPLE)
                if kind := original_kind(path, start, self._format):
                    original = read_original(path, kind, start, file, self._encoding)
                    advance(file_size(path))
                    yield from cut_document([self._take_apart(path, original)])
                    return
                if is_pipe:  # It cannot be opened again.
                    yield from cut_document(
                        _without_nul(path, text_blocks(path, file, self._encoding, start))
                    )
                    return
        collection = Collection(
            [path], lines=self._lines, verbatim=True, encoding=self._encoding, on_bad=report
        )
        yield from collection.pieces(advance)

    def _take_apart(self, path: str, original: Original) -> str:
        view = View(original.sections)
        self.originals[path] = original, view
        if original.dropped:
            self._on_bad(path, KerasnerError(f"{path}: {original.dropped} of its attachments cannot be read"))
        return view.text


def _without_nul(path: str, blocks: Iterable[str]) -> Iterator[str]:
    for block in blocks:
        if "\0" in block:
            raise KerasnerError(f"{path}: this has NUL bytes, so it is binary or needs --encoding utf-16")
        yield block
