"""Tagging files and folders from Python. This works without the `train` extra."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kerasner.documents.collection import Collection
from kerasner.errors import KerasnerError
from kerasner.jobs.arguments import StrPath, paths_in
from kerasner.runtime.mentions import Mention, mentions_in
from kerasner.runtime.streaming import tag_stream
from kerasner.runtime.tagger import Tagger


class ExtractedText(NamedTuple):
    """One document of a file.

    Attributes:
        document: Its number among all those read, from 1, as in `Mention`.
        file: The file's path.
        place: Its "message", "attachment", "sheet", "row" and "column", as far as it has them.
        pages: For a PDF, the offset at which each page starts.
        text: The text that the offsets of its mentions point into.
    """

    document: int
    file: str
    place: dict[str, int | str]
    pages: tuple[int, ...]
    text: str


def tag_files(
    files: StrPath | Sequence[StrPath],
    model: Tagger | StrPath = "en",
    *,
    column: str | Sequence[str] = (),
    raw: bool = False,
    lines: bool = False,
    jsonl: bool = False,
    encoding: str = "utf-8",
    on_bad: Callable[[KerasnerError], None] | None = None,
    jobs: int = 1,
) -> Iterator[Mention]:
    """Find the entities in files and folders, reading each file by its kind as `kerasner tag` does.

    Args:
        files: A file or a folder, or several.
        model: A `Tagger`, a run folder, an .onnx file, "en" or "pii". Give a `Tagger` to set `types` or `recall`.
        column: The column of text in tables, or several. By default each cell is tagged by itself.
        raw: Whether to read HTML, mail and tables as plain text, with their markup.
        lines: Whether each line is a document.
        jsonl: Whether the files are JSON Lines, whatever their names.
        encoding: The text encoding of files that declare none.
        on_bad: Called with the error of each bad file or record, which is then skipped. None raises the error.
        jobs: The number of processes, or 0 for one on each core.

    Returns:
        A lazy iterator over the mentions, in order. `pandas.DataFrame` and `summarize` take it as it is.

    Raises:
        KerasnerError: There are no files, or reading has reached a bad one.
    """
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    pieces = _collection(files, column, raw, lines, jsonl, encoding, on_bad).pieces()
    return (mention for group in tag_stream(tagger, pieces, jobs) for mention in mentions_in(group))


def extract(
    files: StrPath | Sequence[StrPath],
    *,
    column: str | Sequence[str] = (),
    raw: bool = False,
    lines: bool = False,
    jsonl: bool = False,
    encoding: str = "utf-8",
    on_bad: Callable[[KerasnerError], None] | None = None,
) -> Iterator[ExtractedText]:
    """Give the texts that `tag_files` would tag with the same arguments.

    Yields:
        Each document, whole.

    Raises:
        KerasnerError: There are no files, or reading has reached a bad one.
    """
    parts = []
    for piece in filter(None, _collection(files, column, raw, lines, jsonl, encoding, on_bad).pieces()):
        parts.append(piece.text)
        if piece.is_last:
            origin = piece.record
            yield ExtractedText(origin.number, origin.path, dict(origin.place), origin.pages, "".join(parts))
            parts.clear()


def _collection(
    files: StrPath | Sequence[StrPath],
    column: str | Sequence[str],
    raw: bool,
    lines: bool,
    jsonl: bool,
    encoding: str,
    on_bad: Callable[[KerasnerError], None] | None,
) -> Collection:
    paths = paths_in(files if isinstance(files, str | os.PathLike) else list(files))
    collection = Collection(
        paths, column=column, raw=raw, lines=lines, jsonl=jsonl, encoding=encoding, on_bad=on_bad
    )
    if not collection.files:
        raise KerasnerError(f"no files in {', '.join(map(str, paths)) or 'the list of paths'}")
    return collection
