"""Redacting files, folders and pipes, which is the work behind `kerasner redact`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from kerasner.errors import KerasnerError
from kerasner.redaction.copies import Copies
from kerasner.redaction.document import Document, FileState, Stretch, in_windows
from kerasner.redaction.file_names import redact_names
from kerasner.redaction.finder import Finder
from kerasner.redaction.key import Key
from kerasner.redaction.key_file import KeyFile
from kerasner.redaction.originals import Original
from kerasner.redaction.placeholders import ENCODED
from kerasner.redaction.redactor import Redactor
from kerasner.redaction.structure import Format
from kerasner.redaction.view import View
from kerasner.runtime.streaming import tag_stream
from kerasner.text.pieces import Piece

_MOST_WAITING = 1 << 16


class Batch:
    """One run of `kerasner redact`. All its files share a key, so a value has the same placeholder in each.

    A value that is hidden in a file is hidden throughout that file, and one that the key held at the start is hidden
    everywhere. A value is not carried from one file to the next, where one mistake would spread over a whole archive.

    Args:
        redactor: The redactor.
        key_path: The key's file, which is created or extended, or None to keep no key.
        copies: Where the copies go.
        format: The format of the files that are not taken apart.
        show: Called with each file's path and each stretch of it, for the HTML view.

    Raises:
        KerasnerError: If the key's file holds anything but a key.
    """

    def __init__(
        self,
        redactor: Redactor,
        key_path: Path | None,
        copies: Copies,
        format: Format = "auto",
        show: Callable[[str, Stretch], None] | None = None,
    ) -> None:
        self._redactor, self._copies, self._format, self._show = redactor, copies, format, show
        self._key = Key(restorable=key_path is not None)
        self._key.expect(redactor.policy.types)
        self._key_file = KeyFile(key_path, self._key) if key_path else None
        with self._extending():
            self._known = self._key.occurrences()
        self._waiting: list[tuple[str, Stretch | None]] = []
        self._waiting_size = 0
        self._encoded: dict[str, None] = {}

    def run(
        self, pieces: Iterable[Piece | None], originals: dict[str, tuple[Original, View]], jobs: int = 1
    ) -> None:
        """Redact documents and write their copies.

        Args:
            pieces: The documents, as a `Reader` gives them.
            originals: That reader's files that were taken apart.
            jobs: The number of processes that run the model, or 0 for one on each core.
        """
        finder = Finder(self._redactor.tagger, with_nearly=self._show is not None)
        document: Document | None = None
        file: FileState | None = None
        with closing(tag_stream(finder, in_windows(pieces), jobs)) as groups:
            for group in groups:
                for window, entities in group:
                    path, is_end = window.record
                    if is_end:
                        self._waiting.append((path, None))
                        file = None
                        continue
                    file = file or FileState(path)
                    policy, original = self._redactor.policy, originals.get(path)
                    document = document or Document(
                        policy, self._known, file, "text" if original else self._format
                    )
                    if original:
                        entities = original[1].corrected(window, entities, policy.types)
                    document.read(window, entities)
                    if window.is_last:
                        if original:
                            self._write_whole(path, document, *originals.pop(path))
                        else:
                            self._queue(path, document)
                        document = None
                self._write_waiting()
        self._copies.finish(self._rename)
        if self._key_file:
            self._key_file.sync()

    def encoded_parts(self) -> Iterator[tuple[str, KerasnerError]]:
        """Give the path of each file whose copy lacks encoded content, with an error that says so."""
        for path in self._encoded:
            yield (
                path,
                KerasnerError(
                    f"{path}: encoded content, such as base64, cannot be read. <{ENCODED}_n> stands in its place"
                ),
            )

    def describe(self, path: str, error: KerasnerError) -> str:
        """Word a file's error so that it shows no hidden value: the path is redacted as the names of copies are."""
        message = str(error)
        if path == "-":
            return re.sub("^-", "standard input", message)
        # The message about a zip archive of several files would list their names.
        message = re.sub(
            r"(?s) holds .*: unpack the one to use$", " must hold exactly one file; unpack it", message
        )
        shown = os.sep.join(self._rename(path.split(os.sep)))
        return re.sub(f"^(?:{re.escape(path)}|{re.escape(str(Path(path)))})", lambda _: shown, message)

    def _queue(self, path: str, document: Document) -> None:
        for stretch in document.stretches(self._key.types):
            self._waiting.append((path, stretch))
            self._waiting_size += len(stretch.text)
            if self._waiting_size > _MOST_WAITING:
                self._write_waiting()

    def _write_whole(self, path: str, document: Document, original: Original, view: View) -> None:
        """Write the copy of a file that was taken apart."""
        self._write_waiting()
        self._copies.begin(path, original.encoding, original.is_extract)
        stretches = list(document.stretches(self._key.types))
        spans = view.spans(stretches)
        with self._extending():
            texts = view.substitute(self._key, spans)
        self._copies.write(path, original.write(texts))
        for section, own in zip(original.sections, spans, strict=True):
            # Nearly every mail has a signature in a header, and nobody misses it.
            if not section.label and any(span.label == ENCODED for span in own):
                self._encoded[path] = None
        if self._show:
            for stretch in stretches:
                self._show(path, stretch)

    def _write_waiting(self) -> None:
        """Write the finished stretches. The key is saved first, since a program down the pipe may already need it."""
        waiting, self._waiting, self._waiting_size = self._waiting, [], 0
        with self._extending() if waiting else nullcontext():
            texts = [
                self._key.substitute(stretch.text, stretch.hidden) if stretch else ""
                for _, stretch in waiting
            ]
        for (path, stretch), text in zip(waiting, texts, strict=True):
            if stretch is None:
                self._copies.end(path)
                continue
            self._copies.write(path, text)
            if any(span.label == ENCODED for span in stretch.hidden):
                self._encoded[path] = None
            if self._show:
                self._show(path, stretch)
        self._copies.flush()

    def _rename(self, names: list[str]) -> list[str]:
        with self._extending():
            return redact_names(self._redactor, self._key, names)

    def _extending(self) -> AbstractContextManager[None]:
        return self._key_file.extending() if self._key_file else nullcontext()
