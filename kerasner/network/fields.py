"""The traits that the network's settings have in common."""

from typing import Annotated, TypeAlias, TypeVar

from kerasner.traits import Trait

_Value = TypeVar("_Value")

Structural: TypeAlias = Annotated[_Value, Trait.DESIGN, Trait.SEARCHABLE, Trait.INHERITED]
"""A setting that decides which weights the network has, so that fine-tuning cannot change it."""

Adjustable: TypeAlias = Annotated[_Value, Trait.DESIGN, Trait.SEARCHABLE]
"""A setting of the network that may differ from the starting model's, such as a dropout rate."""
