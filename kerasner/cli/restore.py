"""The `restore` command."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Option

from kerasner.cli import inputs, options
from kerasner.documents.input_files import open_input
from kerasner.documents.kinds import SAMPLE
from kerasner.documents.lines import check_encoding
from kerasner.errors import KerasnerError
from kerasner.redaction.copies import Copies, copying
from kerasner.redaction.file_names import restore_names
from kerasner.redaction.key import Key, Restorer, describe_unknown
from kerasner.redaction.key_file import KeyFile
from kerasner.redaction.originals import copy_kind, read_original, text_blocks


def command(
    key: Annotated[Path, Option(help="The key that redact wrote.")],
    files: Annotated[list[str] | None, Argument(help="Text files, folders, or - for standard input.")] = None,
    text: inputs.Text = None,
    output: options.CopyOutput = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Put the hidden values back in place of their placeholders."""
    inputs.exit_on_sigterm()
    check_encoding(encoding)
    key_file = KeyFile(key, Key())
    unknown: list[str] = []

    def restore(blocks: Iterable[str]) -> Iterator[str]:
        restorer = Restorer(key_file.key)
        for block in blocks:
            # In a pipeline, `redact` may be extending the key while its output passes through.
            key_file.refresh()
            yield restorer.feed(block)
        yield restorer.feed("", is_last=True)
        unknown.extend(restorer.unknown)

    with copying(inputs.paths(files, text), output, encoding, [key]) as (sources, copies):
        given = None if text is None else [text + "\n" * (output is None)]
        for path in sources:
            for restored in restore(given) if given else _restored(path, encoding, copies, restore):
                copies.write(path, restored)
                copies.flush()
            copies.end(path)
        copies.finish(partial(restore_names, key_file.key))
    if unknown:
        raise KerasnerError(describe_unknown(list(dict.fromkeys(unknown))))


def _restored(
    path: str, encoding: str, copies: Copies, restore: Callable[[Iterable[str]], Iterator[str]]
) -> Iterator[str]:
    """Restore a file. Text is passed on as it arrives, without waiting for a whole line."""
    with open_input(path) as file:
        if kind := copy_kind(path, cast(BufferedReader, file).peek(SAMPLE)):
            copy = read_original(path, kind, b"", file, encoding, is_restoring=True)
            copies.begin(path, copy.encoding)
            yield copy.write(["".join(restore([section.text])) for section in copy.sections])
        else:
            yield from restore(text_blocks(path, file, encoding))
