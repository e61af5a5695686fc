"""Hyperparameter search spaces, which are written in TOML."""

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
DEFAULT = "default"
"""The name that stands for whichever packaged space suits the start of training. See `Space.default_for`."""


@dataclass(frozen=True)
class Space:
    """The settings that a search may vary.

    Attributes:
        ranges: Each setting's range, by its name. A range is a list of choices, or a table with `min` and `max` and
            optionally `step` or `log`.
        preset: The preset that supplies the other settings, if the space names one.
    """

    ranges: dict[str, Any]
    preset: str | None = None

    @property
    def structural(self) -> list[str]:
        """The searched settings that decide which weights the network has, so that fine-tuning cannot vary them."""
        return sorted(self.ranges.keys() & TaggerConfig.names_with(Trait.INHERITED))

    @classmethod
    def default_for(cls, config: TaggerConfig) -> "Space":
        """Choose the space to search when the user gives none.

        Args:
            config: The search's fixed settings.

        Returns:
            The packaged space `fine-tuning` if they name a starting model, and otherwise `new-network`.
        """
        return cls.load("fine-tuning" if config.init else "new-network")

    @classmethod
    def given(cls, space: str | os.PathLike[str] | Mapping[str, Any]) -> "Space | None":
        """Read the user's choice of a space.

        Args:
            space: "default", or anything that `load` takes.

        Returns:
            The space, or None for "default", which cannot be resolved until the starting model is known.
        """
        return None if space == DEFAULT else cls.load(space)

    @classmethod
    def load(cls, space: str | os.PathLike[str] | Mapping[str, Any]) -> "Space":
        """Read and check a search space.

        Args:
            space: The name of a packaged space, the path of a TOML file, or a dict of ranges.

        Returns:
            The space.

        Raises:
            KerasnerError: If the space cannot be found or is empty, if a setting cannot be searched, or if a range is
                malformed or reaches values that its setting does not allow.
        """
        path = None
        if not isinstance(space, Mapping):
            named = {file.stem: file for file in sorted(SPACES.glob("*.toml"))}
            path = named.get(str(space), Path(space))
            if not path.is_file():
                raise KerasnerError(
                    f"there is no space '{space}'; give a TOML file or one of {', '.join([DEFAULT, *named])}"
                )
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
        """Register the ranges with KerasTuner.

        Args:
            hp: A `keras_tuner.HyperParameters`.

        Returns:
            The value that `hp` now holds for each setting, by name.
        """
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
    """Apply a trial's hyperparameters to the base settings.

    Args:
        config: The base settings, which do not change.
        values: The new values, by the settings' names.

    Returns:
        The new settings.

    Raises:
        KerasnerError: If they are not valid.
    """
    return with_starting_model(validated(TaggerConfig, config.model_dump() | dict(values)))


def _extremes(where: str, values: Any) -> list[Any]:
    """Check the form of a range, and give the values to validate: every choice, or the minimum and the maximum."""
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
