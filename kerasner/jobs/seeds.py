"""Training the same settings with several random seeds, each in a process of its own."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from kerasner.config.building import write_config
from kerasner.config.settings import TaggerConfig
from kerasner.console import progress, say
from kerasner.errors import KerasnerError
from kerasner.evaluation.significance import Spread, spread
from kerasner.evaluation.unmeasured import nan_to_null
from kerasner.files import read_json, write_json
from kerasner.jobs.arguments import StrPath
from kerasner.jobs.folder import CONFIG, DIVERGED, SEEDS, check_folder, check_same_data
from kerasner.jobs.run import METRICS, Run
from kerasner.jobs.setup import called_from_python
from kerasner.runtime.cores import usable_cores
from kerasner.training.locks import holding
from kerasner.training.tagger.data import load_data


@dataclass(frozen=True)
class SeedRuns:
    """The result of training with several seeds.

    Attributes:
        runs: The run of each seed, or None for a seed whose loss diverged.
    """

    runs: dict[int, Run | None]

    @property
    def converged(self) -> dict[int, Run]:
        """The runs that converged, by seed. Only these count in the means."""
        return {seed: run for seed, run in self.runs.items() if run and run.converged}

    @property
    def f1(self) -> dict[str, Spread]:
        """The mean and deviation of the converged runs' F1, under "dev" and "test"."""
        scores = [run.scores for run in self.converged.values()]
        parts = [part for part in (scores[0] if scores else ()) if scores[0][part].has_precision]
        return {part: spread([own[part].f1 for own in scores]) for part in parts}

    @property
    def recall(self) -> dict[str, Spread]:
        """The mean and deviation of the converged runs' recall, under "dev" and "test"."""
        scores = [run.scores for run in self.converged.values()]
        return {part: spread([own[part].recall for own in scores]) for part in (scores[0] if scores else ())}


def train_seeds(
    data: Any = None,
    *,
    seeds: int,
    jobs: int | None = None,
    output: StrPath | None = None,
    preset: str | None = None,
    config: StrPath | None = None,
    resume: bool = False,
    **settings: Any,
) -> SeedRuns:
    """Train the same tagger with several seeds, to measure how much its scores vary.

    Args:
        data: The labelled training data, in any form that `read` takes.
        seeds: How many seeds to train.
        jobs: How many to train at a time. The default is as many as the cores allow.
        output: The folder that gets a folder for each seed. If None, a new one is made under `runs`.
        preset: The name of a preset of settings.
        config: A TOML file of settings, which overrides the preset.
        resume: Whether to continue after an interruption. Finished seeds are kept.
        **settings: Any setting, as for `train`, including `dev` and `test`.

    Returns:
        Each seed's run, with the mean and standard deviation of their scores.
    """
    with called_from_python(
        TaggerConfig,
        data,
        settings,
        output=output,
        resume=resume,
        preset=preset,
        config=config,
        may_fine_tune=True,
    ) as (built, folder):
        return run_seeds(built, folder, seeds, jobs=jobs, resume=resume)


def seeds_in(folder: Path) -> int | None:
    """Find out whether a folder holds the runs of several seeds.

    Args:
        folder: Any folder, which need not exist.

    Returns:
        The number of seeds that were asked for there, or None if it is not such a folder.
    """
    return int(read_json(folder / SEEDS)["count"]) if (folder / SEEDS).exists() else None


def run_seeds(config: TaggerConfig, folder: Path, count: int, *, jobs: int | None, resume: bool) -> SeedRuns:
    """Train consecutive seeds, starting from the config's, until enough of them have converged.

    Args:
        config: The settings that all seeds share.
        folder: The folder that gets a folder and a log for each seed, and `summary.json`.
        count: How many converged runs are wanted. At most twice as many seeds are tried.
        jobs: How many to train at a time, or None for as many as the cores allow.
        resume: Whether to continue after an interruption.

    Returns:
        Every seed's run, including those that failed to converge.

    Raises:
        KerasnerError: If a seed stopped with an error, or the data of the finished seeds has changed.
    """
    check_folder(folder, config, resume=resume)
    if (folder / METRICS).exists():
        raise KerasnerError(f"{folder} holds a single run; choose another --output for --seeds")
    if finished := sorted(folder.glob(f"seed-*/{METRICS}")):
        # A teacher that learns from the labels gives other labels for each seed.
        data = None if config.teacher else load_data(config)
        for file in finished:
            seed = int(file.parent.name.removeprefix("seed-"))
            check_same_data(file.parent, data or load_data(config.model_copy(update={"seed": seed})))
    result, jobs = SeedRuns({}), jobs or max(usable_cores() // config.threads, 1)
    with holding(folder), ThreadPoolExecutor(jobs) as pool, progress("seeds", count) as advance:
        write_config(folder / CONFIG, config)
        write_json(folder / SEEDS, {"format": 1, "count": count})
        while missing := min(count - len(result.converged), 2 * count - len(result.runs)):
            seeds = range(config.seed + len(result.runs), config.seed + len(result.runs) + missing)
            for seed, run in zip(seeds, pool.map(lambda seed: _train_seed(folder, seed), seeds), strict=True):
                result.runs[seed] = run
                say(f"seed {seed} {'finished' if seed in result.converged else 'failed to converge'}")
                advance(seed in result.converged)
        each = {
            seed: {"converged": seed in result.converged}
            | ({part: scores.f1 for part, scores in run.scores.items()} if run else {})
            for seed, run in result.runs.items()
        }
        means = {part: asdict(f1) for part, f1 in result.f1.items()}
        write_json(folder / "summary.json", {"format": 1, "seeds": nan_to_null(each), **means})
    return result


def _train_seed(parent: Path, seed: int) -> Run | None:
    folder, log = parent / f"seed-{seed}", parent / f"seed-{seed}.log"
    if not ((folder / METRICS).exists() or (folder / DIVERGED).exists()):
        say(f"seed {seed} started; its log is {log}")
        options = ["--config", str(parent / CONFIG), "--seed", str(seed), "--output", str(folder), "--resume"]
        with log.open("ab") as file:
            subprocess.run(
                [sys.executable, "-m", "kerasner", "train", *options], stdout=file, stderr=file, check=False
            )
    if (folder / METRICS).exists():
        return Run.load(folder)
    if (folder / DIVERGED).exists():
        return None
    last = log.read_text(errors="replace").strip().rpartition("\n")[2].removeprefix("error: ")
    raise KerasnerError(f"seed {seed} stopped: {last} (see {log}; --resume goes on)")
