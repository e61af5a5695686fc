"""The `compare` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from kerasner.cli import options
from kerasner.console import print_table, say

Runs = Annotated[Path, Argument(help="A folder of runs, as train --seeds makes.")]


def command(runs_a: Runs, runs_b: Runs, as_json: options.AsJson = False) -> None:
    """Compare two sets of runs with the Wilcoxon rank-sum test."""
    from kerasner.jobs.compare import compare

    results = compare(runs_a, runs_b)
    first = next(iter(results.values()))
    if as_json:
        print(json.dumps({part: asdict(result) for part, result in results.items()}, indent=1))
    else:
        print_table(
            ["F1", f"A ({first.a.runs} runs)", f"B ({first.b.runs} runs)", "B - A", "p (rank-sum)"],
            [[part, r.a, r.b, f"{100 * r.difference:+.2f}", f"{r.p:.3f}"] for part, r in results.items()],
        )
    if min(first.a.runs, first.b.runs) < 4:
        say("note: so few runs can seldom show a difference; with three on each side, p cannot go below 0.1")
