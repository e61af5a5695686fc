"""The options that say which documents a command such as `tag` or `redact` reads."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Annotated

from typer import Argument, Option

from kerasner.console import progress
from kerasner.documents.collection import Collection, Origin
from kerasner.documents.input_files import file_size
from kerasner.errors import KerasnerError
from kerasner.text.pieces import Piece, cut_document

Files = Annotated[
    list[str] | None,
    Argument(
        help="Text, .jsonl, HTML, mail, CSV, PDF, Word or Excel files; folders; or - for standard input."
    ),
]
Text = Annotated[str | None, Option(help="A text to read in place of files.")]
Lines = Annotated[bool, Option("--lines", help="Each line is a document.")]
Jsonl = Annotated[bool, Option("--jsonl", help="The input is JSON Lines, whatever its name.")]
Column = Annotated[
    list[str] | None,
    Option(help="The column of text in tables, by name or number; repeatable. Default: each cell by itself."),
]
Raw = Annotated[bool, Option("--raw", help="Read HTML, mail and CSV as plain text, with their markup.")]

_LONG_JOB = 2_000_000


def paths(files: list[str] | None, text: str | None) -> list[str]:
    """Check the choice between files and `--text`, and give the files, or `-` if there are none.

    Raises:
        KerasnerError: If there is nothing to read, or both `files` and `text` are given.
    """
    if text is not None and files:
        raise KerasnerError("give either --text or files, not both")
    if text is None and not files and sys.stdin.isatty():
        raise KerasnerError("nothing to read: give files, --text, or - for standard input")
    return files or ["-"]


def reading_progress(
    files: list[str], prints: bool = True
) -> AbstractContextManager[Callable[[float], None]]:
    """Show a progress bar for large files, unless the command `prints` its results to the same terminal."""
    size = sum(map(file_size, files))
    is_shown = size > _LONG_JOB and not (prints and sys.stdout.isatty())
    return progress("reading", size) if is_shown else nullcontext(lambda amount: None)


def exit_on_sigterm() -> None:
    """Make SIGTERM exit by an exception, which stops the workers tidily, without waiting for the output's reader."""

    def terminate(number: int, frame: object) -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + number)

    signal.signal(signal.SIGTERM, terminate)


@contextmanager
def reading(
    files: list[str] | None,
    text: str | None,
    *,
    lines: bool,
    jsonl: bool,
    encoding: str,
    column: list[str] | None = None,
    raw: bool = False,
    on_bad: Callable[[KerasnerError], None] | None = None,
) -> Iterator[Iterator[Piece | None]]:
    """Open the documents that the options name, and show a progress bar if they are large.

    Args:
        files: Files, folders, or `-`. With neither files nor `text`, standard input is read.
        text: A text to read in place of files.
        lines: Whether each line is a document.
        jsonl: Whether the input is JSON Lines, whatever its name.
        encoding: The files' text encoding.
        column: The columns to read in tables.
        raw: Whether to read every file as plain text or JSON Lines.
        on_bad: Called with the error of each bad file or record, which is then skipped. None raises the error.

    Yields:
        An iterator over the documents' pieces, as `Collection.pieces` gives them.

    Raises:
        KerasnerError: If there is nothing to read, or both `files` and `text` are given.
    """
    given = paths(files, text)
    if text is not None:
        if column:
            raise KerasnerError("--column reads a table, so it needs a file in place of --text")
        numbered = enumerate(text.splitlines() if lines else [text], 1)
        yield (piece for number, one in numbered for piece in cut_document([one], Origin(number, None, {})))
        return
    collection = Collection(
        given, lines=lines, jsonl=jsonl, column=column or (), raw=raw, encoding=encoding, on_bad=on_bad
    )
    if not collection.files:
        raise KerasnerError(f"no files in {', '.join(files or ())}")
    with reading_progress(collection.files) as advance:
        yield collection.pieces(advance)


def documents(
    files: list[str] | None, text: str | None, *, lines: bool, jsonl: bool, encoding: str
) -> Iterator[Piece | None]:
    """Yield the documents' pieces, for a command that prints only at the end. The arguments are those of `reading`.

    Every file is first checked to exist, so that a mistyped name fails at once and not after long work.
    """
    for path in set(files or ()) - {"-"}:
        os.stat(path)
    with reading(files, text, lines=lines, jsonl=jsonl, encoding=encoding) as pieces:
        yield from pieces
