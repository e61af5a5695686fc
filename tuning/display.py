"""A search on the screen while it runs, and as a page afterwards."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

from kerasner.config.settings import TaggerConfig
from kerasner.console import say, table
from kerasner.evaluation.pages import Chart, Series, render
from kerasner.tuning.outcome import outcome_of
from kerasner.tuning.space import Space
from kerasner.tuning.state import SearchState, TrialRecord

_HEADER = ("trial", "round", "status", "epochs", "dev F1", "cost", "settings")
_ROWS = 8


def show_settings(values: Mapping[str, Any]) -> str:
    """Format settings on one line.

    Args:
        values: Settings by name.

    Returns:
        "name=value" for each in alphabetical order, or "(defaults)" if there are none.
    """
    return (
        " ".join(f"{k}={v:.3g}" if isinstance(v, float) else f"{k}={v}" for k, v in sorted(values.items()))
        or "(defaults)"
    )


def costs_differ(trials: Iterable[TrialRecord]) -> bool:
    """Decide whether the Pareto frontier is worth showing. In fine-tuning, every trial has the same tagging cost.

    Args:
        trials: A search's trials.

    Returns:
        Whether the trials that were built differ in cost.
    """
    return len({trial.cost for trial in trials if trial.cost}) > 1


def _row(state: SearchState, r: TrialRecord) -> list[object]:
    f1 = f"{100 * max(r.curve, default=r.f1):.2f}" if r.curve or r.has_score else ""
    cost = f"{r.cost:.0f}" if r.cost else ""
    return [
        r.number,
        state.round_name(r.round),
        r.status,
        len(r.curve),
        f1,
        cost,
        r.message or show_settings(r.settings),
    ]


@contextmanager
def live_table(state: SearchState) -> Iterator[Callable[[], None]]:
    """Show a search's progress: as a live table on a terminal, and as a line for each ended trial in a log.

    Args:
        state: The search, which is read again at each refresh.

    Yields:
        A function that refreshes the display.
    """
    if not sys.stderr.isatty():
        logged = {record.number for record in state.records if not record.is_open}

        def log() -> None:
            for record in state.records:
                if not record.is_open and record.number not in logged:
                    logged.add(record.number)
                    say(
                        ", ".join(
                            f"{k} {v}" for k, v in zip(_HEADER, _row(state, record), strict=True) if v != ""
                        )
                    )

        yield log
        return
    from rich.console import Console
    from rich.live import Live

    def draw() -> None:
        shown = {
            r.number: r
            for r in (*state.ranked()[:3], *[r for r in state.records if r.status != "waiting"][-_ROWS:])
        }
        view = table(_HEADER, [_row(state, record) for record in shown.values()], left=(0, 1, 2, 6))
        view.title = f"the best three and the latest of {len(state.records)} trials"
        view.columns[-1].no_wrap, view.columns[-1].overflow = True, "ellipsis"
        view.columns[-1].max_width = max(live.console.width - 66, 10)
        live.update(view, refresh=True)

    with Live(console=Console(stderr=True), auto_refresh=False, redirect_stdout=False) as live:
        yield draw


def search_report(title: str, state: SearchState, space: Space, defaults: TaggerConfig) -> str:
    """Make the page that reports on a search.

    Args:
        title: The page's heading.
        state: The finished search.
        space: The ranges that were searched.
        defaults: The settings of a trial that changes none, which also name the starting model.

    Returns:
        A self-contained HTML page with the finalists, the dev F1 against each setting, and the Pareto frontier if the
        trials differ in cost.
    """
    scored = [record for record in state.records if record.has_score]
    searched = [record for record in scored if record.round < len(state.plan.rounds)]

    def by_round(records: list[TrialRecord], x: Callable[[TrialRecord], float]) -> list[Series]:
        rounds = sorted({record.round for record in records})
        return [
            Series(state.round_name(n), [(x(r), 100 * r.f1) for r in records if r.round == n], "dots")
            for n in rounds
        ]

    def against(name: str, values: Any) -> Chart:
        if isinstance(values, list):
            return Chart(
                name,
                "dev F1",
                by_round(searched, lambda r: values.index(r.values[name])),
                x_names=list(map(str, values)),
            )
        return Chart(
            name, "dev F1", by_round(searched, lambda r: r.values[name]), log_x=bool(values.get("log"))
        )

    best = list(
        zip((r.number for r in searched), accumulate((100 * r.f1 for r in searched), max), strict=True)
    )
    frontier = Series("frontier", [(record.cost, 100 * record.f1) for record in state.frontier()], "guide")
    progress = by_round(searched, lambda r: r.number)
    last_round = [record for record in scored if record.round == len(state.plan.rounds)]
    for name, is_searched in (("finalists", True), ("defaults", False)):
        if points := [(r.number, 100 * r.f1) for r in last_round if bool(r.settings) == is_searched]:
            progress.append(Series(name, points, "dots"))
    return render(
        "search.html",
        title=title,
        state=state,
        progress=Chart("trial", "dev F1", [*progress, Series("best so far", best, "guide")]),
        costs=Chart(
            "cost: thousand multiply-adds a word", "dev F1", [*by_round(searched, lambda r: r.cost), frontier]
        ),
        parameters=[against(name, values) for name, values in space.ranges.items()],
        show_settings=show_settings,
        outcome=outcome_of(state),
        starting_model=defaults.init,
        default_values={name: getattr(defaults, name) for name in space.ranges},
        costs_differ=costs_differ(state.records),
    )
