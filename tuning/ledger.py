"""A search's plan and everything that it has done, in one file that is replaced atomically."""

import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from kerasner.errors import KerasnerError
from kerasner.evaluation.significance import Comparison, compare_scores
from kerasner.files import check_format, read_json, write_json

FORMAT = 2
METHODS = ("random", "swarm", "bayesian", "hyperband")
FINAL = "finalists"
_LIMITS = ("trials", "budget", "max_bytes", "max_cost")
"""Format 1 wrote 0 for each of these that was unset."""


@dataclass(frozen=True)
class Plan:
    """What a search will do. `trials` is for each round, `budget` is in seconds, and None means no limit."""

    rounds: list[str]
    trials: int | None
    budget: float | None = None
    finalists: int = 3
    seeds: int = 3
    fresh_swarm: bool = False
    early_stopping: bool = True
    max_bytes: int | None = None
    max_cost: float | None = None

    def __post_init__(self) -> None:
        if not self.rounds or not set(self.rounds) <= set(METHODS):
            raise KerasnerError(f"rounds are a list of {', '.join(METHODS)}, not '{','.join(self.rounds)}'")


@dataclass
class Record:
    """One trial. `proposal` is its number in its round's own oracle, and `cost` is per word."""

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
class Ledger:
    """A search's whole state. `job` holds what must not change, and `oracle` is the current round's oracle."""

    job: dict[str, Any]
    plan: Plan
    records: list[Record] = field(default_factory=list)
    round: int = 0
    round_started: float = 0.0
    elapsed: float = 0.0
    oracle: dict[str, Any] | None = None

    @classmethod
    def read(cls, path: Path) -> "Ledger":
        """Read a ledger of this format or an earlier one."""
        state = read_json(path)
        check_format(path, version := state.pop("format", None), FORMAT)
        if version == 1:
            state["plan"] |= {name: state["plan"][name] or None for name in _LIMITS}
        return cls(
            **state | {"plan": Plan(**state["plan"]), "records": [Record(**r) for r in state["records"]]}
        )

    def write(self, path: Path) -> None:
        """Replace the file with this ledger."""
        write_json(path, {"format": FORMAT, **asdict(self)})

    def round_name(self, number: int) -> str:
        """Give a round's method. The round after the last is the finalists'."""
        return [*self.plan.rounds, FINAL][number]

    def ranked(self) -> list[Record]:
        """List the best trial of each setting that the rounds scored, best first."""
        best: dict[str, Record] = {}
        searched = (r for r in self.records if r.has_score and r.round < len(self.plan.rounds))
        for record in sorted(searched, key=lambda record: -record.f1):
            best.setdefault(repr(sorted(record.settings.items())), record)
        return list(best.values())

    def finalists(self) -> list[tuple[dict[str, Any], list[float]]]:
        """List the finalists' settings with each seed's F1, best mean first. A seed that failed counts as 0."""
        final = [r for r in self.records if r.round == len(self.plan.rounds) and not r.is_open]
        entrants = [record.settings for record in self.ranked()[: self.plan.finalists]]
        scores = [(settings, [r.f1 for r in final if r.settings == settings]) for settings in entrants]
        return sorted((entry for entry in scores if entry[1]), key=lambda entry: -statistics.fmean(entry[1]))

    def default_trials(self) -> list[Record]:
        """List the trials that train the default settings on the finalists' seeds. They change no setting."""
        return [r for r in self.records if r.round == len(self.plan.rounds) and not r.settings]

    def against_defaults(self) -> Comparison | None:
        """Compare the defaults (`a`) with the winner (`b`), or return None if the defaults have no scores."""
        defaults, finalists = self.default_trials(), self.finalists()
        if not (defaults and finalists and all(record.has_score for record in defaults)):
            return None
        return compare_scores([record.f1 for record in defaults], finalists[0][1])

    def frontier(self) -> list[Record]:
        """List the settings that nothing cheaper matches, cheapest first."""
        kept: list[Record] = []
        for record in sorted(self.ranked(), key=lambda record: (record.cost, -record.f1)):
            if not kept or record.f1 > kept[-1].f1:
                kept.append(record)
        return kept
