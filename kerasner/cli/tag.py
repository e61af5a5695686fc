"""The `tag` command."""

import sys
from contextlib import closing
from enum import StrEnum
from typing import Annotated

from typer import Option

from kerasner.cli import inputs, options
from kerasner.cli.writers import WRITERS
from kerasner.console import say
from kerasner.errors import KerasnerError
from kerasner.runtime.streaming import tag_stream
from kerasner.runtime.tagger import Tagger


class Format(StrEnum):
    """The values of `--format`."""

    text = "text"
    jsonl = "jsonl"
    csv = "csv"
    conll = "conll"
    html = "html"


def command(
    files: inputs.Files = None,
    text: inputs.Text = None,
    model: Annotated[str, Option(help="An .onnx file, a run folder, en or pii.")] = "en",
    lines: inputs.Lines = False,
    jsonl: inputs.Jsonl = False,
    column: inputs.Column = None,
    raw: inputs.Raw = False,
    output_format: Annotated[Format, Option("--format")] = Format.text,
    summary: Annotated[
        bool, Option("--summary", help="Give each distinct entity once, with its counts and an example.")
    ] = False,
    jobs: options.Jobs = 1,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="List bad files and records, and go on. The exit status is then 1.")
    ] = False,
    recall: Annotated[
        float, Option(help="Above 0, miss fewer entities and find more false ones; 3 is high.")
    ] = 0,
    types: Annotated[list[str] | None, Option(help="Keep only these types, such as PER,ORG.")] = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Find the entities in text and documents."""
    if summary and output_format in (Format.conll, Format.html):
        raise KerasnerError("--summary is a table, so its --format must be text, csv or jsonl")
    inputs.exit_on_sigterm()
    tagger = Tagger.load(model, recall=recall, types=",".join(types) if types else None)
    skipped = 0

    def skip(error: KerasnerError) -> None:
        nonlocal skipped
        skipped += 1
        say(f"skipped {error}")

    on_bad = skip if skip_bad else None
    with (
        inputs.reading(
            files, text, lines=lines, jsonl=jsonl, column=column, raw=raw, encoding=encoding, on_bad=on_bad
        ) as pieces,
        closing(tag_stream(tagger, pieces, jobs)) as results,
    ):
        if summary or output_format == Format.csv:
            from kerasner.cli.table_writers import write_mentions, write_summary
            from kerasner.runtime.mentions import mentions_in

            if summary:
                write_summary(sys.stdout, map(mentions_in, results), output_format)
            else:
                write_mentions(sys.stdout, map(mentions_in, results))
        else:
            writer = WRITERS[output_format](sys.stdout, tagger.tokenizer)
            for group in results:
                writer.write(group)
    if skipped:
        raise KerasnerError(f"bad files or records skipped: {skipped:,}")
