"""The `redact` command."""

from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Option

from kerasner.cli import inputs, options
from kerasner.console import say
from kerasner.documents.lines import check_encoding, read_lines
from kerasner.errors import KerasnerError
from kerasner.files import check_output
from kerasner.redaction import structure
from kerasner.redaction.batch import Batch
from kerasner.redaction.copies import copying
from kerasner.redaction.finder import nearly_recall
from kerasner.redaction.reading import Reader
from kerasner.redaction.redactor import Redactor
from kerasner.runtime.tagger import type_names


class Format(StrEnum):
    """The values of `--format`."""

    auto = "auto"
    text = "text"
    json = "json"
    csv = "csv"
    html = "html"
    mail = "mail"


def command(
    files: Annotated[list[str] | None, Argument(help="Files, folders, or - for standard input.")] = None,
    text: inputs.Text = None,
    output: options.CopyOutput = None,
    key: Annotated[
        Path | None, Option(help="A file in which to keep the hidden values, for restore.")
    ] = None,
    also: Annotated[list[str] | None, Option(help="Hide these types too, such as ORG,LOC,DATE.")] = None,
    keep: Annotated[list[str] | None, Option(help="Leave these types visible, such as URL.")] = None,
    always: Annotated[
        list[Path] | None, Option(help="A file of strings to always hide, one on each line.")
    ] = None,
    never: Annotated[
        list[Path] | None, Option(help="A file of strings to never hide, one on each line.")
    ] = None,
    html: Annotated[
        Path | None, Option(help="Write a page that shows what was hidden, and what nearly was.")
    ] = None,
    model: Annotated[str, Option(help="pii, an .onnx file or a run folder.")] = "pii",
    recall: Annotated[float, Option(help="Above 0, miss less and hide more ordinary words; 3 is high.")] = 0,
    input_format: Annotated[
        Format, Option("--format", help="The format to keep valid. json includes JSON Lines, and mail mbox.")
    ] = Format.auto,
    lines: Annotated[
        bool, Option("--lines", help="Write each line as soon as it is read, as for a live log.")
    ] = False,
    jobs: options.Jobs = 1,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Replace personal data by placeholders."""
    inputs.exit_on_sigterm()
    check_encoding(encoding)
    given = inputs.paths(files, text)
    if key and html and key.resolve() == html.resolve():
        raise KerasnerError("--key and --html must be different files")
    if html:
        lists = [*(always or ()), *(never or ())]
        check_output(html, [*given, *lists] if text is None else lists)
    redactor = Redactor.load(
        model,
        recall=recall,
        also=[name for names in also or () for name in type_names(names)],
        keep=[name for names in keep or () for name in type_names(names)],
        always=[line for path in always or () for line in read_lines(path)],
        never=[line for path in never or () for line in read_lines(path)],
    )
    problems: list[tuple[str, KerasnerError]] = []

    def report(path: str, error: KerasnerError) -> None:
        # A file's message waits for the end, when every name that its path may hold is known.
        problems.append((path, error))
        if path == "-":
            say(f"left out {batch.describe(path, error)}")

    with ExitStack() as stack:
        private = [path for path in (key, html) if path]
        sources, copies = stack.enter_context(copying(given, output, encoding, private))
        show = None
        if html:
            from kerasner.cli.redaction_view import viewing

            show = stack.enter_context(viewing(html, nearly_recall(recall)))
        reader = Reader(input_format.value, lines, encoding, report)
        streamed = Format.text if input_format in (Format.html, Format.mail) else input_format
        batch = Batch(redactor, key, copies, cast(structure.Format, streamed.value), show)
        if text is None:
            advance = stack.enter_context(inputs.reading_progress(sources, prints=output is None))
            batch.run(reader.files(sources, advance), reader.originals, jobs)
        else:
            line_end = "\n" * (output is None and not text.endswith("\n"))
            batch.run(reader.text(text + line_end), reader.originals)
    for path, error in batch.encoded_parts():
        report(path, error)
    for path, error in problems:
        if path != "-":
            say(f"left out {batch.describe(path, error)}")
    if problems:
        raise KerasnerError("some content could not be read as text, and is not in the copy")
