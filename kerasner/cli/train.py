"""The `train` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kerasner.cli import options, reading
from kerasner.cli.runs import given, print_notes, print_run
from kerasner.console import print_table, say
from kerasner.errors import KerasnerError
from kerasner.evaluation.unmeasured import percent

if TYPE_CHECKING:
    from kerasner.jobs.folds import CrossValidation
    from kerasner.jobs.seeds import SeedRuns


def command(
    dataset: options.Dataset = None,
    data_dir: options.DataDir = None,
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
    partial: Annotated[
        str | None,
        Option(
            metavar="entities|types",
            help="The labels are partial: unmarked words may be any entity, or of a type that their file never marks.",
        ),
    ] = None,
    names: options.Names = None,
    text: Annotated[list[Path] | None, Option(help="Raw text in which to find --names; repeatable.")] = None,
    resume: options.Resume = False,
    seeds: Annotated[int | None, Option(min=1, help="Train this many seeds and report their mean.")] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="How many seeds to train at a time. Default: one for each core.")
    ] = None,
    folds: Annotated[
        int | None,
        Option(min=2, help="Also cross-validate with this many folds, and list suspected label errors."),
    ] = None,
    curve: Annotated[
        bool, Option(help="With --folds, also train on a quarter and on half of the data.")
    ] = True,
) -> None:
    """Train a tagger, score it, and export it to ONNX."""
    from kerasner.config.settings import TaggerConfig
    from kerasner.jobs.folds import run_folds
    from kerasner.jobs.seeds import run_seeds, seeds_in
    from kerasner.jobs.setup import config_and_folder
    from kerasner.jobs.train import run_training

    settings = given(
        dataset=dataset, data_dir=data_dir, train=train, dev=dev, test=test, encoding=encoding, strict=strict,
        tag_column=tag_column, keep_empty=keep_empty, seed=seed, epochs=epochs, vectors=vectors,
        lexicons=lexicons, init=init, keep_types=keep_types, partial=partial, names=names, text=text,
    )  # fmt: skip
    config, folder = config_and_folder(
        TaggerConfig,
        settings,
        output=output,
        resume=resume,
        preset=preset,
        file=file,
        assignments=assignments,
        may_fine_tune=True,
    )
    if folds and seeds:
        raise KerasnerError("give either --folds or --seeds, not both")
    if folds:
        _print_folds(run_folds(config, folder, folds, curve=curve, resume=resume), folder)
    elif count := seeds or seeds_in(folder):
        _print_seeds(run_seeds(config, folder, count, jobs=jobs, resume=resume), count)
    else:
        print_run("set", run_training(config, folder, resume=resume), folder)


def _print_folds(result: "CrossValidation", folder: Path) -> None:
    rows = [
        [
            name,
            percent(own.f1.mean, 2),
            own.f1.interval,
            percent(own.recall.mean, 2),
            *(percent(f1, 2) for f1 in own.curve[:-1]),
            own.advice,
            own.support,
        ]
        for name, own in [*result.types.items(), ("all", result.overall)]
    ]
    smaller = [f"F1 with {share:.0%}" for share in result.shares[:-1]]
    print_table(["type", "F1", "95% interval", "recall", *smaller, "more labels", "count"], rows)
    print_notes(result.notes)
    say(f"suspected label errors: {len(result.slips):,}")
    say(f"wrote {folder / 'model.onnx'}, {folder / 'folds.html'} and {folder / 'slips.html'}")


def _print_seeds(result: "SeedRuns", count: int) -> None:
    first = next(filter(None, result.runs.values()), None)
    # Where partial labels cannot measure F1, the table shows recall.
    measures = {
        part: "F1" if own.has_precision else "recall" for part, own in (first.scores if first else {}).items()
    }
    rows: list[list[object]] = [
        [
            seed,
            *(
                percent(getattr(run.scores[part], name.lower()), 2) if run else ""
                for part, name in measures.items()
            ),
            "" if seed in result.converged else "failed to converge",
        ]
        for seed, run in result.runs.items()
    ]
    tally, means = f"{len(result.converged)} of {len(result.runs)}", result.recall | result.f1
    rows.append(["mean", *(means.get(part, "") for part in measures), f"{tally} converged"])
    print_table(["seed", *(f"{part} {name}" for part, name in measures.items()), ""], rows)
    print_notes(first.notes if first else [])
    if len(result.converged) < count:
        raise KerasnerError(f"only {tally} seeds converged")
