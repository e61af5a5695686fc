"""The base class of all settings, and the traits that a setting can declare about itself.

Code that treats some settings specially asks for them by trait, so no list of names has to be kept up to date:

    learning_rate: Annotated[PositiveFloat, Trait.SEARCHABLE, ValueFor(Case.FINE_TUNING, 0.002)] = 0.003
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, lt=1)]
"""A proportion, from 0 up to but not including 1."""


class Trait(Enum):
    """Something that is true of a setting."""

    PATH = auto()
    """It is a path. Paths are made absolute, so that a saved config repeats its run from any folder."""
    NAME_OR_PATH = auto()
    """It is a path if such a file exists, and otherwise a name such as `glove`."""
    PER_MACHINE = auto()
    """It may differ between the machines that share a search."""
    READING = auto()
    """It is an option of `kerasner.read`, which decides how labelled files are read."""
    AUTO = auto()
    """If it is unset, it is chosen by the size of the data."""
    SEARCHABLE = auto()
    """A search may vary it. The others shape the data or the features, which all trials share."""
    DESIGN = auto()
    """Whoever gives it is designing a model, so training does not start from `en` unasked."""
    INHERITED = auto()
    """In fine-tuning it comes from the starting model, and cannot be changed."""
    UNUSED_IN_FINE_TUNING = auto()
    """It only shapes features that are made anew, so in fine-tuning it must keep its default."""


class Case(Enum):
    """A situation in which a setting has another value than its usual default."""

    FORMAT_1 = auto()
    """The default for settings that were stored in format 1."""
    FORMAT_2 = auto()
    """The default for settings that were stored in format 2, and in format 1 unless that has its own."""
    FINE_TUNING = auto()
    """The default when training starts from a model."""
    ADDING_TYPES = auto()
    """The default when the starting model keeps its types, and only the units that are added to it learn."""
    REQUIRED_FOR_ADDING_TYPES = auto()
    """The only value with which the starting model's own types keep their scores."""


@dataclass(frozen=True)
class ValueFor:
    """The `value` that a setting has in a `case`."""

    case: Case
    value: Any


class Settings(BaseModel):
    """A group of settings. They cannot be changed once they are made, and unknown names are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def names_with(cls, *traits: Trait) -> set[str]:
        """List settings by their traits.

        Args:
            traits: The traits to look for.

        Returns:
            The names of the settings that have any of them.
        """
        return {name for name, field in cls.model_fields.items() if any(t in field.metadata for t in traits)}

    @classmethod
    def values_for(cls, case: Case) -> dict[str, Any]:
        """Collect the values that settings have in a special situation.

        Args:
            case: The situation.

        Returns:
            The value of each setting that declares one for it, by name.
        """
        return {
            name: entry.value
            for name, field in cls.model_fields.items()
            for entry in field.metadata
            if isinstance(entry, ValueFor) and entry.case is case
        }
