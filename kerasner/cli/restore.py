"""The `restore` command."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kerasner.cli import inputs, options
from kerasner.documents.input_files import open_input
from kerasner.documents.lines import check_encoding, wrong_encoding
from kerasner.documents.streams import UNDECODABLE, read_blocks
from kerasner.errors import KerasnerError
from kerasner.redaction.copies import copying
from kerasner.redaction.file_names import restore_names
from kerasner.redaction.key import Key, Restorer, describe_unknown
from kerasner.redaction.key_file import KeyFile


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
    with copying(inputs.paths(files, text), output, encoding, [key]) as (sources, copies):
        for path in sources:
            restorer = Restorer(key_file.key)
            for block in _blocks(path, encoding) if text is None else [text + "\n" * (output is None)]:
                # In a pipeline, `redact` may be extending the key while its output passes through.
                key_file.refresh()
                copies.write(path, restorer.feed(block))
                copies.flush()
            copies.write(path, restorer.feed("", is_last=True))
            copies.end(path)
            unknown += restorer.unknown
        copies.finish(partial(restore_names, key_file.key))
    if unknown:
        raise KerasnerError(describe_unknown(list(dict.fromkeys(unknown))))


def _blocks(path: str, encoding: str) -> Iterator[str]:
    """Read a file's text as it arrives, without waiting for a whole line or piece."""
    line = 1
    with open_input(path) as file:
        for block in read_blocks(file, encoding):
            if UNDECODABLE in block:
                raise wrong_encoding(path, line + block.count("\n", 0, block.index(UNDECODABLE)), encoding)
            line += block.count("\n")
            yield block
