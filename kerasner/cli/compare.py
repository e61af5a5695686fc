import json
from pathlib import Path
from typing import Annotated

from typer import Argument

from kerasner.cli import options
from kerasner.console import print_table, say
from kerasner.errors import KerasnerError

Runs = Annotated[Path, Argument(help="A folder of runs, as train --seeds makes.")]


def command(runs_a: Runs, runs_b: Runs, as_json: options.AsJson = False) -> None:
    """Compare two sets of runs with the Wilcoxon rank-sum test."""
    from kerasner.evaluation.significance import converged_runs, rank_sum_p, show_spread, spread

    sets = converged_runs(runs_a), converged_runs(runs_b)
    results, rows = {}, []
    for part in ("dev", "test"):
        if not all(part in run for runs in sets for run in runs):
            continue
        if len({run[part]["support"] for runs in sets for run in runs}) > 1:
            say(f"warning: the runs were scored on different {part} sets, which are not compared")
            continue
        a, b = ([run[part]["f1"] for run in runs] for runs in sets)
        difference, p = spread(b)["mean"] - spread(a)["mean"], rank_sum_p(a, b)
        results[part] = {"a": spread(a), "b": spread(b), "difference": difference, "p": p}
        rows.append([part, show_spread(a), show_spread(b), f"{100 * difference:+.2f}", f"{p:.3f}"])
    if not results:
        raise KerasnerError("the two sets of runs share no dev or test set")
    if as_json:
        print(json.dumps(results, indent=1))
    else:
        print_table(
            ["F1", f"A ({len(sets[0])} runs)", f"B ({len(sets[1])} runs)", "B - A", "p (rank-sum)"], rows
        )
    if min(map(len, sets)) < 4:
        say("note: with three runs on each side, p cannot go below 0.1")
