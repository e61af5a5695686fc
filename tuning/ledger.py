"""A search's plan and everything that it has done, in one file that is replaced atomically."""

import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from kerasner.errors import KerasnerError
from kerasner.files import check_format, read_json, write_json

FORMAT = 1
METHODS = ("random", "swarm", "bayesian", "hyperband")
FINAL = "finalists"


@dataclass(frozen=True)
class Plan:
    """`trials` is for each round, `budget` is in seconds for the whole search, and 0 means no limit."""

    rounds: list[str]
    trials: int
    budget: float = 0
    finalists: int = 5
    seeds: int = 3
    fresh_swarm: bool = False
    early_stopping: bool = True
    max_bytes: int = 0
    max_cost: float = 0

    def __post_init__(self) -> None:
        if not self.rounds or not set(self.rounds) <= set(METHODS):
            raise KerasnerError(f"rounds are a list of {', '.join(METHODS)}, not '{','.join(self.rounds)}'")


@dataclass
class Record:
    """A trial. `proposal` is its number in its round's own oracle, and `cost` is per word."""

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
        return self.status in ("waiting", "running")

    @property
    def has_score(self) -> bool:
        return self.status in ("finished", "stopped early")

    @property
    def settings(self) -> dict[str, Any]:
        """Without Hyperband's own entries."""
        return {name: value for name, value in self.values.items() if not name.startswith("tuner/")}


@dataclass
class Ledger:
    """`job` holds what must not change between sittings. `oracle` is the current round's oracle's state."""

    job: dict[str, Any]
    plan: Plan
    records: list[Record] = field(default_factory=list)
    round: int = 0
    round_started: float = 0.0
    elapsed: float = 0.0
    oracle: dict[str, Any] | None = None

    @classmethod
    def read(cls, path: Path) -> "Ledger":
        state = read_json(path)
        check_format(path, state.pop("format", None), FORMAT)
        return cls(
            **state | {"plan": Plan(**state["plan"]), "records": [Record(**r) for r in state["records"]]}
        )

    def write(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, **asdict(self)})

    def round_name(self, number: int) -> str:
        return [*self.plan.rounds, FINAL][number]

    def ranked(self) -> list[Record]:
        """The best trial of each setting that the rounds scored, best first."""
        best: dict[str, Record] = {}
        searched = (r for r in self.records if r.has_score and r.round < len(self.plan.rounds))
        for record in sorted(searched, key=lambda record: -record.f1):
            best.setdefault(repr(sorted(record.settings.items())), record)
        return list(best.values())

    def finalists(self) -> list[tuple[dict[str, Any], list[float]]]:
        """Each one's settings and its F1 for each seed, best mean first. A seed that failed counts as 0."""
        final = [r for r in self.records if r.round == len(self.plan.rounds) and not r.is_open]
        entrants = [record.settings for record in self.ranked()[: self.plan.finalists]]
        scores = [(settings, [r.f1 for r in final if r.settings == settings]) for settings in entrants]
        return sorted((entry for entry in scores if entry[1]), key=lambda entry: -statistics.fmean(entry[1]))

    def frontier(self) -> list[Record]:
        """The settings that nothing cheaper matches, cheapest first."""
        kept: list[Record] = []
        for record in sorted(self.ranked(), key=lambda record: (record.cost, -record.f1)):
            if not kept or record.f1 > kept[-1].f1:
                kept.append(record)
        return kept
