"""What a second worker adds to a search, and memory over 100 trials. For Linux, with two idle cores.

    python tools/benchmark/tuning.py [--seconds N]

The trials are short and all cost the same, so that starting processes and building models count heavily.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from kerasner.tuning.state import SearchState

TRIALS = 100
SEARCH = (
    f"--dataset demo --epochs 3 --rounds random --trials {TRIALS} --no-early-stopping --finalists 1 --seeds 1"
)


class Moment(NamedTuple):
    seconds: float
    finished: int
    megabytes: float


def watch(workers: int) -> Iterator[Moment]:
    """Run a search, and look at it each second. The memory is that of all its processes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "space.toml").write_text("dropout = { min = 0.1, max = 0.6 }\n")
        options = f"{SEARCH} --space space.toml --workers {workers} --output search".split()
        ledger, started = Path(folder, "search", "search.json"), time.perf_counter()
        command = [sys.executable, "-m", "kerasner", "tune", *options]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as chief:
            try:
                while chief.poll() is None:
                    records = SearchState.read(ledger).records if ledger.exists() else []
                    finished = sum(record.status == "finished" for record in records)
                    yield Moment(time.perf_counter() - started, finished, megabytes(chief.pid))
                    time.sleep(1)
            finally:
                chief.kill()
        if chief.returncode:
            sys.exit("the search failed")


def megabytes(chief: int) -> float:
    sizes = subprocess.run(f"ps -o rss= -p {chief} --ppid {chief}".split(), capture_output=True, check=False)
    return sum(map(int, sizes.stdout.split())) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=150, help="how long the trials are counted")
    limit = parser.parse_args().seconds
    two = list(watch(2))
    limit = min(limit, max(moment.seconds for moment in two if moment.finished < TRIALS))
    with closing(watch(1)) as moments:
        one = list(takewhile(lambda moment: moment.seconds <= limit, moments))
    alone, together = (max(m.finished for m in run if m.seconds <= limit) for run in (one, two))
    print(
        f"trials in {limit:.0f} s: {alone} with one worker, {together} with two, {together / alone:.2f} times"
    )
    for first in range(0, TRIALS, 20):
        peak = max(moment.megabytes for moment in two if first <= moment.finished < first + 20)
        print(f"trials {first + 1} to {first + 20}: {peak:,.0f} MB at the peak")


if __name__ == "__main__":
    main()
