"""The `distill` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kerasner.cli import inputs, options, reading
from kerasner.cli.runs import given, print_run
from kerasner.errors import KerasnerError


def command(
    more_text: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,
    teacher: Annotated[
        str | None,
        Option(
            help="An encoder to fine-tune on --train, a Hugging Face tagger, a spaCy pipeline, or a chat model."
        ),
    ] = None,
    teacher_url: options.TeacherUrl = None,
    types: Annotated[
        Path | None, Option(help="For a chat model, a TOML file that describes each type.")
    ] = None,
    budget: Annotated[
        int | None,
        Option(
            min=1,
            help="The most texts to label. Default: 5,000 for a chat model, 6,000 sentences for an encoder.",
        ),
    ] = None,
    text: Annotated[
        list[Path] | None, Option(metavar="FILE...", help="Text to label, in any files that tag reads.")
    ] = None,
    lines: inputs.Lines = False,
    column: inputs.Column = None,
    raw: inputs.Raw = False,
    dataset: options.Dataset = None,
    train: options.Train = None,
    dev: options.Dev = None,
    test: options.Test = None,
    encoding: options.DataEncoding = None,
    strict: reading.Strict = False,
    tag_column: reading.TagColumn = None,
    keep_empty: reading.KeepEmpty = False,
    output: options.Output = None,
    preset: options.Preset = None,
    file: options.ConfigFile = None,
    assignments: options.Assignments = None,
    seed: options.Seed = None,
    epochs: options.Epochs = None,
    vectors: options.Vectors = None,
    lexicons: options.Lexicons = None,
    init: options.Init = None,
    keep_types: options.KeepTypes = False,
    resume: options.Resume = False,
) -> None:
    """Train a tagger on text that a larger model labels, with or without labelled data."""
    from kerasner.config.settings import TaggerConfig
    from kerasner.jobs.setup import config_and_folder
    from kerasner.jobs.train import run_training

    settings = given(
        teacher=teacher, text=[*(text or []), *(more_text or [])], dataset=dataset, train=train, dev=dev,
        test=test, encoding=encoding, strict=strict, tag_column=tag_column, keep_empty=keep_empty, seed=seed,
        epochs=epochs, vectors=vectors, lexicons=lexicons, text_column=column, raw_text=raw, teacher_url=teacher_url,
        types=types, budget=budget, init=init, keep_types=keep_types, text_lines=lines,
    )  # fmt: skip
    config, folder = config_and_folder(
        TaggerConfig, settings, output=output, resume=resume, preset=preset, file=file, assignments=assignments,
        suffix="-distilled", may_fine_tune=True,
    )  # fmt: skip
    if not config.teacher:
        raise KerasnerError("name the teacher and its text: --teacher NAME --text FILE...")
    print_run("set", run_training(config, folder, resume=resume), folder)
