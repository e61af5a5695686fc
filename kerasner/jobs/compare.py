"""Comparing two sets of runs."""

import os
from pathlib import Path

from kerasner.console import say
from kerasner.errors import KerasnerError
from kerasner.evaluation.significance import Comparison, compare_scores
from kerasner.jobs.run import METRICS, DetectorRun, Run, read_run


def compare(runs_a: str | os.PathLike[str], runs_b: str | os.PathLike[str]) -> dict[str, Comparison]:
    """Compare the F1 of the runs in two folders, on each of "dev" and "test" that they share."""
    sets = converged_runs(Path(runs_a)), converged_runs(Path(runs_b))
    results = {}
    for part in ("dev", "test"):
        if not all(part in run.scores for runs in sets for run in runs):
            continue
        if len({run.scores[part].support for runs in sets for run in runs}) > 1:
            say(f"warning: the runs were scored on different {part} sets, which are not compared")
            continue
        if not all(run.scores[part].has_precision for runs in sets for run in runs):
            say(f"warning: the {part} set's labels are too partial to measure F1, so it is not compared")
            continue
        a, b = ([run.scores[part].f1 for run in runs] for runs in sets)
        results[part] = compare_scores(a, b)
    if not results:
        raise KerasnerError("the two sets of runs share no dev or test set on which F1 was measured")
    return results


def converged_runs(folder: Path) -> list[Run | DetectorRun]:
    """Open a run folder, or the run folders inside it, and keep the runs that converged."""
    files = [*folder.glob(METRICS), *sorted(folder.glob(f"*/{METRICS}"))]
    runs = [run for file in files if (run := read_run(file.parent)).converged]
    if not runs:
        raise KerasnerError(f"{folder} holds no finished runs")
    return runs
