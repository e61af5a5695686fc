"""The `unseen` commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from kerasner.cli import inputs, options, reading
from kerasner.cli.runs import given, print_notes, print_rates, print_run
from kerasner.console import print_table
from kerasner.evaluation.unmeasured import percent
from kerasner.files import check_empty

command = Typer(help="Detect names that training never showed.", no_args_is_help=True)

Model = Annotated[str, Argument(help="A detector's .onnx file or run folder.")]
Threshold = Annotated[float | None, Option(min=0, max=1, help="Flag a word when no class is this likely.")]


@command.command()
def train(
    more_text: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,
    dataset: Annotated[str | None, Option(help="conll2003, ptb, wnut17, ontonotes or demo.")] = None,
    data_dir: options.DataDir = None,
    train: options.Train = None,
    dev: options.Dev = None,
    test: options.Test = None,
    text: Annotated[
        list[Path] | None, Option(metavar="FILE...", help="Plain text, in place of labels.")
    ] = None,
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
    lexicons: options.Lexicons = None,
    resume: options.Resume = False,
) -> None:
    """Learn the ordinary words of labelled sentences or of plain text."""
    from kerasner.config.settings import DetectorConfig
    from kerasner.jobs.detector import run_detector_training
    from kerasner.jobs.setup import config_and_folder

    settings = given(
        dataset=dataset, data_dir=data_dir, train=train, dev=dev, test=test, encoding=encoding, strict=strict,
        tag_column=tag_column, keep_empty=keep_empty, text=[*(text or []), *(more_text or [])], seed=seed,
        epochs=epochs, lexicons=lexicons,
    )  # fmt: skip
    config, folder = config_and_folder(
        DetectorConfig, settings, output=output, resume=resume, preset=preset, file=file,
        assignments=assignments, suffix="-unseen",
    )  # fmt: skip
    print_run("per token", run_detector_training(config, folder, resume=resume), folder)


@command.command()
def evaluate(
    model: Model,
    file: Annotated[Path, Argument(help="Labelled sentences.")],
    threshold: Threshold = None,
    seen_in: Annotated[Path | None, Option(help="Leave the entities of this file out of the score.")] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Plot scores against the threshold.")
    ] = None,
    as_json: options.AsJson = False,
    encoding: options.Encoding = "utf-8",
    strict: reading.Strict = False,
    tag_column: reading.TagColumn = None,
    keep_empty: reading.KeepEmpty = False,
) -> None:
    """Score a detector per token and per entity."""
    from kerasner.jobs.evaluate import evaluate_detector

    scores = evaluate_detector(
        model, file, threshold=threshold, seen_in=seen_in, report=report, encoding=encoding, strict=strict,
        tag_column=tag_column, keep_empty=keep_empty,
    )  # fmt: skip
    if as_json:
        print(json.dumps(scores.to_json(), indent=1))
    else:
        print_rates("per", {"token": scores, "entity": scores.entities})
        print_notes(scores.notes)
        print(f"\naccuracy over all classes: {percent(scores.accuracy, 2)}")


@command.command()
def find(
    model: Annotated[str, Option(help="A detector's .onnx file or run folder.")],
    files: inputs.Files = None,
    text: inputs.Text = None,
    lines: inputs.Lines = False,
    jsonl: inputs.Jsonl = False,
    threshold: Threshold = None,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer names.")] = 1,
    any_case: Annotated[bool, Option("--any-case", help="List words in lower case too.")] = False,
    write_lexicon: Annotated[
        Path | None, Option(metavar="FOLDER", help="Save the names for --lexicon.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """List the likely new names in documents."""
    from kerasner.lexicon.lists import MAX_NAME, write_names
    from kerasner.runtime.detector import Detector

    if write_lexicon:
        check_empty(write_lexicon)
    detector = Detector.load(model)
    pieces = inputs.documents(files, text, lines=lines, jsonl=jsonl, encoding=encoding)
    names = [
        name for name in detector.find_in(pieces, threshold, any_case=any_case) if name.count >= min_count
    ]
    if write_lexicon:
        usable = [name.text for name in names if name.text.count(" ") < MAX_NAME // 2]
        write_names(write_lexicon, {"NEW": usable}, "names found by a model in the user's documents")
    if as_json:
        for name in names:
            print(json.dumps(asdict(name)))
    else:
        print_table(
            ["name", "count", "score", "example"],
            [[n.text, n.count, f"{n.score:.2f}", n.example] for n in names],
            left=(0, 3),
        )
