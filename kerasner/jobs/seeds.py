"""The same run over several seeds, side by side."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from kerasner.console import progress, say
from kerasner.errors import KerasnerError
from kerasner.evaluation.significance import read_metrics, spread
from kerasner.files import write_json
from kerasner.jobs.folder import CONFIG, DIVERGED, METRICS, check_folder
from kerasner.training.config import TaggerConfig
from kerasner.training.locks import holding
from kerasner.training.settings import write_config


def train_seeds(config: TaggerConfig, folder: Path, count: int, *, jobs: int, resume: bool) -> dict[str, Any]:
    """Seeds count up from the config's. Up to `count` that fail to converge are replaced by later ones."""
    check_folder(folder, config, resume=resume)
    if (folder / METRICS).exists():
        raise KerasnerError(f"{folder} holds a single run; choose another --output for --seeds")
    runs: dict[int, dict[str, Any]] = {}
    with holding(folder), ThreadPoolExecutor(jobs) as pool, progress("seeds", count) as advance:
        write_config(folder / CONFIG, config)
        while missing := min(count - sum(run["converged"] for run in runs.values()), 2 * count - len(runs)):
            seeds = range(config.seed + len(runs), config.seed + len(runs) + missing)
            for seed, run in zip(seeds, pool.map(lambda seed: _trial(folder, seed), seeds), strict=True):
                runs[seed] = run
                say(f"seed {seed} {'finished' if run['converged'] else 'failed to converge'}")
                advance(run["converged"])
        scores = {
            seed: {
                "converged": run["converged"],
                **{part: run[part]["f1"] for part in ("dev", "test") if part in run},
            }
            for seed, run in runs.items()
        }
        summary: dict[str, Any] = {"format": 1, "seeds": scores}
        for part in ("dev", "test"):
            if values := [run[part] for run in scores.values() if run["converged"] and part in run]:
                summary[part] = spread(values)
        write_json(folder / "summary.json", summary)
    return summary


def _trial(parent: Path, seed: int) -> dict[str, Any]:
    folder, log = parent / f"seed-{seed}", parent / f"seed-{seed}.log"
    if not ((folder / METRICS).exists() or (folder / DIVERGED).exists()):
        say(f"seed {seed} started; its log is {log}")
        options = ["--config", str(parent / CONFIG), "--seed", str(seed), "--output", str(folder), "--resume"]
        with log.open("ab") as file:
            subprocess.run(
                [sys.executable, "-m", "kerasner", "train", *options], stdout=file, stderr=file, check=False
            )
    if (folder / METRICS).exists():
        return read_metrics(folder)
    if (folder / DIVERGED).exists():
        return {"converged": False}
    last = log.read_text(errors="replace").strip().rpartition("\n")[2].removeprefix("error: ")
    raise KerasnerError(f"seed {seed} stopped: {last} (see {log}; --resume goes on)")
