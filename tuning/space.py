"""Search spaces, written in TOML."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kerasner.config.building import read_toml, validated
from kerasner.config.settings import TaggerConfig
from kerasner.config.starting_model import with_starting_model
from kerasner.errors import KerasnerError
from kerasner.traits import Trait

SPACES = Path(__file__).with_name("spaces")


@dataclass(frozen=True)
class Space:
    """The settings to search. A range is a list of choices, or a table with min, max and maybe step or log."""

    ranges: dict[str, Any]
    preset: str | None = None

    @classmethod
    def load(cls, space: str | os.PathLike[str] | Mapping[str, Any]) -> "Space":
        """Check the ranges of a packaged space, a TOML file or a dict."""
        path = None
        if not isinstance(space, Mapping):
            named = {file.stem: file for file in sorted(SPACES.glob("*.toml"))}
            path = named.get(str(space), Path(space))
            if not path.is_file():
                raise KerasnerError(f"no space '{space}'; give a TOML file or one of {', '.join(named)}")
            space = read_toml(path)
        ranges, where = (
            {key.lower().replace("-", "_"): value for key, value in space.items()},
            path or "space",
        )
        preset = ranges.pop("preset", None)
        if not ranges:
            raise KerasnerError(f"{where}: there is nothing to search")
        searchable = sorted(TaggerConfig.names_with(Trait.SEARCHABLE))
        for setting, values in ranges.items():
            if setting not in searchable:
                raise KerasnerError(
                    f"{where}: '{setting}' cannot be searched; choose from {', '.join(searchable)}"
                )
            for value in _extremes(f"{where}: {setting}", values):
                validated(TaggerConfig, {setting: value}, path)
        return cls(ranges, preset)

    def declare(self, hp: Any) -> dict[str, Any]:
        """Register the ranges with KerasTuner's `HyperParameters`, and give the current values."""
        for name, values in self.ranges.items():
            if isinstance(values, list):
                hp.Choice(name, values)
                continue
            kind = hp.Float if isinstance(getattr(TaggerConfig().sized_for(1), name), float) else hp.Int
            kind(
                name,
                values["min"],
                values["max"],
                step=values.get("step"),
                sampling="log" if values.get("log") else "linear",
            )
        return {name: hp.get(name) for name in self.ranges}


def with_values(config: TaggerConfig, values: Mapping[str, Any]) -> TaggerConfig:
    """Give `config` with these settings changed, and checked."""
    return with_starting_model(validated(TaggerConfig, config.model_dump() | dict(values)))


def _extremes(where: str, values: Any) -> list[Any]:
    if (
        isinstance(values, list)
        and len(set(map(type, values))) == 1
        and not isinstance(values[0], list | dict)
    ):
        return values
    if (
        isinstance(values, dict)
        and {"min", "max"} <= values.keys() <= {"min", "max", "step", "log"}
        and all(isinstance(value, int | float) for value in values.values())
        and values["min"] < values["max"]
        and values.get("step", 2) > bool(values.get("log"))
        and (values["min"] > 0 or not values.get("log"))
    ):
        return [values["min"], values["max"]]
    raise KerasnerError(
        f"{where} must be a list of choices of one type, or like {{ min = 1, max = 9 }} with an optional "
        "step, or log = true for a range above 0"
    )
