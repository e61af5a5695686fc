from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kerasner.cli import options
from kerasner.cli.runs import config_and_folder, print_rates
from kerasner.console import print_table, say
from kerasner.errors import KerasnerError
from kerasner.runtime.cores import usable_cores

if TYPE_CHECKING:
    from kerasner.training.config import TaggerConfig


def command(
    dataset: options.Dataset = None,
    data_dir: options.DataDir = None,
    train: options.Train = None,
    dev: options.Dev = None,
    test: options.Test = None,
    encoding: options.DataEncoding = None,
    output: options.Output = None,
    preset: options.Preset = None,
    file: options.ConfigFile = None,
    assignments: options.Assignments = None,
    seed: options.Seed = None,
    epochs: options.Epochs = None,
    vectors: options.Vectors = None,
    lexicons: options.Lexicons = None,
    init: Annotated[str | None, Option(help="Fine-tune this model: a run, an .onnx file or en.")] = None,
    resume: options.Resume = False,
    seeds: Annotated[int | None, Option(min=1, help="Train this many seeds and report their mean.")] = None,
    jobs: Annotated[int | None, Option(min=1, help="Seeds at a time. Default: one for each core.")] = None,
) -> None:
    """Train a tagger, score it, and export it to ONNX."""
    from kerasner.training.config import TaggerConfig

    config, folder = config_and_folder(
        TaggerConfig, output, resume=resume, preset=preset, file=file, assignments=assignments,
        dataset=dataset, data_dir=data_dir, train=train, dev=dev, test=test, encoding=encoding, seed=seed,
        epochs=epochs, vectors=vectors, lexicons=lexicons, init=init,
    )  # fmt: skip
    if seeds:
        _train_seeds(config, folder, seeds, jobs or max(usable_cores() // config.threads, 1), resume)
    else:
        train_one(config, folder, resume)


def train_one(config: "TaggerConfig", folder: Path, resume: bool) -> None:
    from kerasner.jobs.train import train

    metrics = train(config, folder, resume=resume)
    print_rates("set", {part: metrics[part] for part in ("dev", "test") if part in metrics})
    if not metrics["converged"]:
        say(f"warning: training did not converge; F1 on the training data is {100 * metrics['train_f1']:.1f}")
    say(f"wrote {folder / 'model.onnx'} and {folder / 'report.html'}")


def _train_seeds(config: "TaggerConfig", folder: Path, count: int, jobs: int, resume: bool) -> None:
    from kerasner.jobs.seeds import train_seeds

    summary = train_seeds(config, folder, count, jobs=jobs, resume=resume)
    runs = summary["seeds"]
    parts = [part for part in ("dev", "test") if any(part in run for run in runs.values())]
    rows = [
        [
            seed,
            *(f"{100 * run[p]:.2f}" if p in run else "" for p in parts),
            "" if run["converged"] else "failed to converge",
        ]
        for seed, run in runs.items()
    ]
    means = [
        f"{100 * summary[p]['mean']:.2f} ± {100 * summary[p]['deviation']:.2f}" if p in summary else ""
        for p in parts
    ]
    good = sum(run["converged"] for run in runs.values())
    print_table(
        ["seed", *(f"{p} F1" for p in parts), ""],
        [*rows, ["mean", *means, f"{good} of {len(runs)} converged"]],
    )
    if good < count:
        raise KerasnerError(f"only {good} of {len(runs)} seeds converged")
