"""The state of a search: its plan and all of its trials. It is stored in one file that is replaced atomically."""

import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from kerasner.errors import KerasnerError
from kerasner.files import check_format, read_json, write_json

STATE_FILE = "search.json"
FORMAT = 3
METHODS = ("random", "swarm", "bayesian", "hyperband")
FINAL = "finalists"
_LIMITS = ("trials", "budget", "max_bytes", "max_cost")
"""Format 1 wrote 0 for each of these that was unset."""


@dataclass(frozen=True)
class Plan:
    """What a search will do. A limit of None means no limit.

    Attributes:
        rounds: The method of each round, from `METHODS`.
        trials: The number of trials in each round.
        budget: The time for the whole search, in seconds.
        finalists: How many of the best settings are trained again at the end.
        seeds: The number of fresh seeds for each finalist.
        fresh_swarm: Whether a swarm starts at random, and not from the best trials of earlier rounds.
        early_stopping: Whether a trial that is far behind the others is stopped.
        max_bytes: The largest size of the exported model.
        max_cost: The highest tagging cost, in thousands of multiply-adds for a word.
    """

    rounds: list[str]
    trials: int | None
    budget: float | None = None
    finalists: int = 3
    seeds: int = 5
    fresh_swarm: bool = False
    early_stopping: bool = True
    max_bytes: int | None = None
    max_cost: float | None = None

    def __post_init__(self) -> None:
        if not self.rounds or not set(self.rounds) <= set(METHODS):
            raise KerasnerError(f"rounds are a list of {', '.join(METHODS)}, not '{','.join(self.rounds)}'")


@dataclass
class TrialRecord:
    """One trial of a search.

    Attributes:
        number: The trial's position in the search, from 0.
        round: The index of its round. The finalists' round comes after the plan's last.
        values: The searched settings. Hyperband adds entries of its own, whose names start with "tuner/".
        seed: The seed that it trains with.
        proposal: Its id in the KerasTuner oracle that proposed it.
        status: How far it has come, or how it ended.
        worker: The id of the worker that was last given the trial.
        attempts: How many workers have died while running it.
        curve: The dev F1 after each epoch so far.
        f1: The dev F1 of its best epoch, from 0 to 1.
        seconds: How long it ran.
        bytes: The estimated size of the exported model.
        cost: The tagging cost, in thousands of multiply-adds for a word.
        message: The reason why it failed, if it did.
    """

    number: int
    round: int
    values: dict[str, Any]
    seed: int
    proposal: str = ""
    status: Literal["waiting", "running", "finished", "stopped early", "over limit", "failed"] = "waiting"
    worker: str = ""
    attempts: int = 0
    curve: list[float] = field(default_factory=list)
    f1: float = 0.0
    seconds: float = 0.0
    bytes: int = 0
    cost: float = 0.0
    message: str = ""

    @property
    def is_open(self) -> bool:
        """Whether the trial has yet to end."""
        return self.status in ("waiting", "running")

    @property
    def has_score(self) -> bool:
        """Whether the trial trained far enough to give an F1."""
        return self.status in ("finished", "stopped early")

    @property
    def settings(self) -> dict[str, Any]:
        """The trial's values, without Hyperband's own entries."""
        return {name: value for name, value in self.values.items() if not name.startswith("tuner/")}


@dataclass
class SearchState:
    """Everything that is needed to resume a search or to report on it.

    Attributes:
        job: The fixed settings, the ranges and the data's fingerprints, none of which may change on resuming.
        plan: The rounds and their limits.
        records: Every trial, in the order of their numbers.
        round: The index of the current round.
        round_started: The value of `elapsed` when the current round began.
        elapsed: The seconds for which the search has run, without interruptions.
        oracle: The state of the current round's KerasTuner oracle.
        dev_entities: The number of labelled entities in the dev set. Formats 1 and 2 did not record it.
        first_format: The format in which the search was begun, which decides the rules that it follows.
    """

    job: dict[str, Any]
    plan: Plan
    records: list[TrialRecord] = field(default_factory=list)
    round: int = 0
    round_started: float = 0.0
    elapsed: float = 0.0
    oracle: dict[str, Any] | None = None
    dev_entities: int | None = None
    first_format: int = FORMAT

    @property
    def is_from_earlier_release(self) -> bool:
        """Whether the search was begun in format 1 or 2.

        Such a search keeps its own rules: it does not start from `en` unasked, its finalists have three seeds
        by default, and its best finalist needs only a higher mean than the defaults to win.
        """
        return self.first_format < 3

    @classmethod
    def read(cls, path: Path) -> "SearchState":
        """Read a stored search.

        Args:
            path: A `search.json` of this format or an earlier one.

        Returns:
            The search's state.

        Raises:
            KerasnerError: If the file was written by a later release.
        """
        state = read_json(path)
        check_format(path, version := state.pop("format", None), FORMAT)
        state.setdefault("first_format", version)
        if version == 1:
            state["plan"] |= {name: state["plan"][name] or None for name in _LIMITS}
        return cls(
            **state | {"plan": Plan(**state["plan"]), "records": [TrialRecord(**r) for r in state["records"]]}
        )

    def write(self, path: Path) -> None:
        """Store the search atomically.

        Args:
            path: The file to replace.
        """
        write_json(path, {"format": FORMAT, **asdict(self)})

    def round_name(self, number: int) -> str:
        """Name a round.

        Args:
            number: The round's index.

        Returns:
            Its method, or "finalists" for the round after the plan's last.
        """
        return [*self.plan.rounds, FINAL][number]

    def ranked(self) -> list[TrialRecord]:
        """Return the best trial of each combination of settings, best first. The finalists' round is left out."""
        best: dict[str, TrialRecord] = {}
        searched = (r for r in self.records if r.has_score and r.round < len(self.plan.rounds))
        for record in sorted(searched, key=lambda record: -record.f1):
            best.setdefault(repr(sorted(record.settings.items())), record)
        return list(best.values())

    def finalists(self) -> list[tuple[dict[str, Any], list[float]]]:
        """List the searched finalists with each seed's F1, best mean first. A seed that failed counts as 0."""
        final = [r for r in self.records if r.round == len(self.plan.rounds) and not r.is_open]
        entrants = [record.settings for record in self.ranked()[: self.plan.finalists]]
        scores = [(settings, [r.f1 for r in final if r.settings == settings]) for settings in entrants]
        return sorted((entry for entry in scores if entry[1]), key=lambda entry: -statistics.fmean(entry[1]))

    def default_trials(self) -> list[TrialRecord]:
        """List the trials that train the default settings on the finalists' seeds. They change no setting."""
        return [r for r in self.records if r.round == len(self.plan.rounds) and not r.settings]

    def frontier(self) -> list[TrialRecord]:
        """Return the Pareto frontier: the trials that score higher than every cheaper trial, cheapest first."""
        kept: list[TrialRecord] = []
        for record in sorted(self.ranked(), key=lambda record: (record.cost, -record.f1)):
            if not kept or record.f1 > kept[-1].f1:
                kept.append(record)
        return kept
