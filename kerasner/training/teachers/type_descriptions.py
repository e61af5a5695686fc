"""The file in which a user describes entity types for a chat model."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from kerasner.config.building import read_toml
from kerasner.documents.lines import read_lines
from kerasner.errors import KerasnerError, place
from kerasner.training.data import MAX_LABELS

_SIMPLEST = 'DISH = "A food or a drink that can be ordered."'


class EntityType(NamedTuple):
    """An entity type, as the user describes it.

    Attributes:
        label: Its name, which the trained model will give.
        description: A sentence that says what it covers.
        examples: Some names of this type, or none.
    """

    label: str
    description: str
    examples: list[str]


def read_types(path: str | os.PathLike[str]) -> list[EntityType]:
    """Read a TOML file of types.

    A type is either `LABEL = "description"`, or a table `[LABEL]` with `description` and optionally `examples`. They
    may all stand inside a table `[types]`, or be an array `[[types]]` of tables that also have a `name`.

    Args:
        path: The file.

    Returns:
        The types, in the file's order.

    Raises:
        KerasnerError: If the file has no type, or one that is not described in that way.
    """
    entries = list(read_toml(Path(path)).items())
    if len(entries) == 1 and entries[0][0].casefold() in ("types", "type"):
        inner = entries[0][1]
        if isinstance(inner, list) and all(isinstance(table, dict) for table in inner):
            entries = [(str(table.pop("name", "")), table) for table in map(_lower_keys, inner)]
        elif isinstance(inner, dict) and "description" not in _lower_keys(inner):
            entries = list(inner.items())
    if not 0 < len(entries) <= MAX_LABELS:
        raise KerasnerError(f"{path} must describe from 1 to {MAX_LABELS} types, each like this: {_SIMPLEST}")
    types: dict[str, EntityType] = {}
    for label, entry in entries:
        fields = _lower_keys(entry) if isinstance(entry, dict) else {"description": entry}
        description, examples = fields.pop("description", None), fields.pop("examples", [])
        examples = examples if isinstance(examples, list) else [examples]
        if label.strip() in ("", "O", "-"):
            problem = "needs another name"
        elif label.strip().casefold() in types:
            problem = "is described twice"
        elif fields:
            problem = f"has the unknown field '{next(iter(fields))}'; only description and examples are read"
        elif not isinstance(description, str) or not description.strip():
            problem = f"needs a sentence that describes it, like this: {_SIMPLEST}"
        elif not all(isinstance(example, str | int | float) for example in examples):
            problem = 'must have a list of names as its examples, like this: examples = ["pad thai", "cola"]'
        else:
            found = EntityType(label.strip(), " ".join(description.split()), list(map(str, examples)))
            types[found.label.casefold()] = found
            continue
        raise KerasnerError(f"{_place_of(label, Path(path))}: the type '{label}' {problem}")
    return list(types.values())


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.casefold(): value for key, value in table.items()}


def _place_of(label: str, path: Path) -> str:
    """Name the first line that has `label` as a key, as a table's name or as a quoted value, or else only the file."""
    for number, line in enumerate(read_lines(path), 1):
        key, _, value = (part.strip("[]\"' \t") for part in line.partition("="))
        if label and label in (key.removeprefix("types."), value):
            return place(path, number)
    return str(path)
