"""Searching for the tagger's best settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kerasner.config.settings import TaggerConfig
from kerasner.evaluation.significance import Comparison, Spread, spread
from kerasner.jobs.arguments import StrPath, parse_duration, parse_size
from kerasner.jobs.setup import called_from_python
from kerasner.tuning.display import verdict_on_defaults
from kerasner.tuning.ledger import Plan, Record
from kerasner.tuning.search import search
from kerasner.tuning.space import Space

_TRIALS = 20
_VECTORS_SHARE = 0.7


@dataclass(frozen=True)
class Search:
    """A finished search. `finalists` holds settings with their dev F1 over fresh seeds, the best first.

    `frontier` holds the trials that nothing cheaper matches, and `trials` all of them.
    """

    folder: Path
    finalists: list[tuple[dict[str, Any], Spread]]
    frontier: list[Record] = field(repr=False)
    trials: list[Record] = field(repr=False)
    against_defaults: Comparison | None
    verdict: str = field(repr=False)

    @property
    def best(self) -> Path:
        """The file with all of the winner's settings, which `train` takes as its `config`."""
        return self.folder / "best.toml"


def tune(
    data: Any = None,
    *,
    space: StrPath | Mapping[str, Any] = "default",
    workers: int = 1,
    output: StrPath | None = None,
    preset: str | None = None,
    config: StrPath | None = None,
    resume: bool = False,
    **options: Any,
) -> Search:
    """Search `space`, which is a name, a TOML file or a dict of ranges, with this many worker processes.

    `options` are those of `make_plan`, and any settings that stay fixed. The other arguments are those of
    `train`. Workers import the main module again, so a script must call this under `if __name__ == "__main__":`.
    """
    ranges = Space.load(space)
    plan = make_plan(
        **{name: options.pop(name) for name in make_plan.__annotations__.keys() & options.keys()}
    )
    options["train_on_dev"], preset = False, preset or ranges.preset
    with called_from_python(
        TaggerConfig,
        data,
        options,
        output=output,
        resume=resume,
        preset=preset,
        config=config,
        suffix="-search",
    ) as (built, folder):
        return run_search(within_size(built, plan), ranges, plan, folder, workers=workers, resume=resume)


def make_plan(
    *,
    rounds: str | Sequence[str] = "random,swarm",
    trials: int | None = None,
    budget: str | float | None = None,
    finalists: int = Plan.finalists,
    seeds: int = Plan.seeds,
    fresh_swarm: bool = False,
    early_stopping: bool = True,
    max_size: str | int | None = None,
    max_cost: float | None = None,
) -> Plan:
    """Plan a search from the options of the `tune` command. Without a `budget`, each round has 20 trials."""
    return Plan(
        rounds=rounds.lower().replace(",", " ").split() if isinstance(rounds, str) else list(rounds),
        trials=trials or (None if budget else _TRIALS),
        budget=parse_duration(budget) if budget else None,
        finalists=finalists,
        seeds=seeds,
        fresh_swarm=fresh_swarm,
        early_stopping=early_stopping,
        max_bytes=parse_size(max_size) if max_size else None,
        max_cost=max_cost or None,
    )


def within_size(config: TaggerConfig, plan: Plan) -> TaggerConfig:
    """Make the word tables small enough to leave room for a network in the plan's largest file."""
    if plan.max_bytes is None or config.init:
        return config
    megabytes = min(config.vector_megabytes, _VECTORS_SHARE * plan.max_bytes / 1e6)
    return config.model_copy(update={"vector_megabytes": megabytes})


def run_search(
    config: TaggerConfig,
    space: Space,
    plan: Plan,
    folder: Path,
    *,
    workers: int,
    listen: str | None = None,
    resume: bool = False,
) -> Search:
    """Do the search in `folder`. Workers on other machines can join at the address `listen`."""
    ledger = search(config, space, plan, folder, workers=workers, listen=listen, resume=resume)
    finalists = [(settings, spread(scores)) for settings, scores in ledger.finalists()]
    return Search(
        folder.absolute(),
        finalists,
        ledger.frontier(),
        ledger.records,
        ledger.against_defaults(),
        verdict_on_defaults(ledger),
    )
