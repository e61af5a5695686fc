"""Comparing two sets of runs."""

import os
from pathlib import Path

from kerasner.console import say
from kerasner.errors import KerasnerError
from kerasner.evaluation.significance import Comparison, compare_scores
from kerasner.jobs.run import METRICS, DetectorRun, Run, read_run


def compare(runs_a: str | os.PathLike[str], runs_b: str | os.PathLike[str]) -> dict[str, Comparison]:
    """Test whether two sets of runs differ in F1 by more than their seeds do, with the Wilcoxon rank-sum test.

    Args:
        runs_a: A folder of runs, as `train_seeds` makes, or the folder of a single run.
        runs_b: The folder to compare with it.

    Returns:
        A comparison under "dev" and one under "test", for each of those sets on which all the runs measured F1. Runs
        that did not converge are left out.

    Raises:
        KerasnerError: If a folder has no converged run, or the runs share no such set.
    """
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
    """Open the converged runs in a folder.

    Args:
        folder: A run's folder, or a folder of such folders.

    Returns:
        At least one run.

    Raises:
        KerasnerError: If no run there has finished and converged.
    """
    files = [*folder.glob(METRICS), *sorted(folder.glob(f"*/{METRICS}"))]
    runs = [run for file in files if (run := read_run(file.parent)).converged]
    if not runs:
        raise KerasnerError(f"{folder} holds no finished runs that converged")
    return runs
