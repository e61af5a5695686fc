"""Searching for the tagger's best settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from kerasner.config.settings import TaggerConfig
from kerasner.evaluation.significance import Comparison
from kerasner.jobs.arguments import StrPath, parse_duration, parse_size
from kerasner.jobs.setup import called_from_python
from kerasner.tuning.outcome import Finalist, outcome_of
from kerasner.tuning.search import search
from kerasner.tuning.space import Space
from kerasner.tuning.start import obstacle_to_english
from kerasner.tuning.state import Plan, TrialRecord

_DEFAULT_TRIALS = 20
_VECTORS_SHARE = 0.7


@dataclass(frozen=True)
class Search:
    """A finished hyperparameter search.

    Attributes:
        folder: The search's folder, as an absolute path.
        finalists: The best settings and the defaults, whose settings are empty, each with its dev F1 over the same
            fresh seeds. The winner comes first. It is the defaults unless they were beaten.
        frontier: The Pareto frontier: the trials that score higher than every cheaper trial, cheapest first.
        trials: Every trial, in the order in which they were created.
        against_defaults: The dev F1 of the defaults (`a`) and of the best other finalist (`b`), or None if the
            defaults have no score.
        verdict: That comparison in words.
    """

    folder: Path
    finalists: list[Finalist]
    frontier: list[TrialRecord] = field(repr=False)
    trials: list[TrialRecord] = field(repr=False)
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
    """Search for the settings that give the best dev F1.

    The search starts from the model that `train` would start from, unless the space or a limit needs another network.

    The workers are new processes that import the main module again, so a script must make this call under `if
    __name__ == "__main__":`.

    Args:
        data: The labelled training data, in any form that `read` takes.
        space: The ranges to search: the name of a built-in space, a TOML file, or a dict. The default searches the
            settings of fine-tuning if there is a starting model, and otherwise those of a new network.
        workers: How many trials to run at a time.
        output: The folder to write the search to. If None, a new folder is made under `runs`.
        preset: The name of a preset for the settings that are not searched.
        config: A TOML file of such settings, which overrides the preset.
        resume: Whether to continue an interrupted search.
        **options: The arguments of `make_plan`, such as `budget="30m"`, and any settings that stay fixed.

    Returns:
        The finalists and all trials. `train(config=search.best)` trains the winner.

    Raises:
        KerasnerError: If the data, the space or a setting is invalid, or if no trial succeeded.
    """
    ranges = Space.given(space)
    plan = make_plan(
        **{name: options.pop(name) for name in make_plan.__annotations__.keys() & options.keys()}
    )
    options["train_on_dev"], preset = False, preset or (ranges.preset if ranges else None)
    with called_from_python(
        TaggerConfig,
        data,
        options,
        output=output,
        resume=resume,
        preset=preset,
        config=config,
        suffix="-search",
        may_fine_tune=True,
        obstacle=partial(obstacle_to_english, space=ranges, plan=plan),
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
    """Plan a search from the options of the `tune` command.

    Args:
        rounds: The method of each round: random, swarm, bayesian or hyperband. A string separates them by commas.
        trials: The number of trials in each round. The default is 20, or no limit if there is a `budget`.
        budget: The time for the whole search, in seconds or as a string such as "1h".
        finalists: How many of the best settings are trained again at the end.
        seeds: The number of fresh seeds for each finalist.
        fresh_swarm: Whether the swarm starts at random, and not from the best trials of earlier rounds.
        early_stopping: Whether a trial that is far behind the others is stopped.
        max_size: The largest model file, in bytes or as a string such as "5MB".
        max_cost: The highest tagging cost, in thousands of multiply-adds for a word.

    Returns:
        The plan, with sizes in bytes and times in seconds.
    """
    return Plan(
        rounds=rounds.lower().replace(",", " ").split() if isinstance(rounds, str) else list(rounds),
        trials=trials or (None if budget else _DEFAULT_TRIALS),
        budget=parse_duration(budget) if budget else None,
        finalists=finalists,
        seeds=seeds,
        fresh_swarm=fresh_swarm,
        early_stopping=early_stopping,
        max_bytes=parse_size(max_size) if max_size else None,
        max_cost=max_cost or None,
    )


def within_size(config: TaggerConfig, plan: Plan) -> TaggerConfig:
    """Cap the word vectors at 70% of the plan's size limit, which leaves room for the network.

    Args:
        config: The search's fixed settings.
        plan: The plan, which may have a limit on the file's size.

    Returns:
        The config with a lower `vector_megabytes` if need be. A fine-tuned model keeps its vectors as they are.
    """
    if plan.max_bytes is None or config.init:
        return config
    megabytes = min(config.vector_megabytes, _VECTORS_SHARE * plan.max_bytes / 1e6)
    return config.model_copy(update={"vector_megabytes": megabytes})


def run_search(
    config: TaggerConfig,
    space: Space | None,
    plan: Plan,
    folder: Path,
    *,
    workers: int,
    listen: str | None = None,
    resume: bool = False,
) -> Search:
    """Run the search that a config, a space and a plan describe.

    Args:
        config: The settings that stay fixed, which name the data.
        space: The ranges of the settings that are searched, or None for the default space.
        plan: The rounds and their limits.
        folder: The folder to write the search to.
        workers: How many trials to run at a time on this machine.
        listen: A "host:port" address at which workers on other machines can join.
        resume: Whether to continue the search in that folder.

    Returns:
        The finished search.
    """
    space = space or Space.default_for(config)
    state = search(config, space, plan, folder, workers=workers, listen=listen, resume=resume)
    outcome = outcome_of(state)
    return Search(
        folder.absolute(),
        outcome.finalists,
        state.frontier(),
        state.records,
        outcome.comparison,
        outcome.verdict,
    )
