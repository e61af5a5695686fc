"""The `suggest` command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kerasner.cli import inputs, options
from kerasner.console import say


class Tool(StrEnum):
    """The values of `--format`."""

    doccano = "doccano"
    label_studio = "label-studio"
    prodigy = "prodigy"


def command(
    files: Annotated[list[str], Argument(help="Unlabelled files or folders, or - for standard input.")],
    model: Annotated[str, Option(help="An .onnx file, a run folder, or en.")] = "en",
    lines: inputs.Lines = False,
    jsonl: inputs.Jsonl = False,
    column: inputs.Column = None,
    raw: inputs.Raw = False,
    count: Annotated[int, Option(min=1, help="How many documents to choose.")] = 100,
    tool: Annotated[Tool, Option("--format", help="The tool that will import them.")] = Tool.doccano,
    labelled: Annotated[
        list[Path] | None, Option(help="Labelled data to leave out, beside a run's own; repeatable.")
    ] = None,
    names: options.Names = None,
    types: Annotated[
        list[str] | None,
        Option(
            help="The types that you will label, such as PER,ORG,DRUG, or a .toml file that describes them."
        ),
    ] = None,
    teacher: Annotated[str | None, Option(help="A chat model that pre-labels, in place of --model.")] = None,
    teacher_url: options.TeacherUrl = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Default: standard output.")] = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Choose the most useful documents to label next, and pre-label them."""
    from kerasner.jobs.suggest import inputs_of, suggest
    from kerasner.labelling.tasks import checked_outputs

    wanted = ",".join(types) if types else None
    if output:
        checked_outputs(output, tool, inputs_of(files, model, labelled, names, wanted))
    chosen = suggest(
        files, model, count=count, labelled=labelled or None, names=names, types=wanted, teacher=teacher,
        teacher_url=teacher_url, lines=lines, jsonl=jsonl, column=column or (), raw=raw, encoding=encoding,
    )  # fmt: skip
    written = chosen.write(output, tool) if output else []
    if not output:
        sys.stdout.write(chosen.text(tool))
    say(f"documents chosen: {len(chosen.tasks):,}" + "".join(f"; wrote {path}" for path in written))
    if tool == Tool.label_studio and len(written) < 2:
        say(f"the project's labelling config, which --output writes to a file:\n{chosen.labelling_config()}")
    elif tool == Tool.prodigy:
        say(f"the types, for --label: {','.join(chosen.labels)}")
