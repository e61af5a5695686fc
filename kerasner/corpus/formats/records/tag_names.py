"""The names of tags that are given as numbers."""

import json
from typing import Any

from kerasner.corpus.formats.parts import Input
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError, place

FIELDS = ("tag_names", "label_names", "ner_tags_names", "names", "id2label", "label2id", "features")
"""The fields of a record that may hold the names."""

SIDECARS = ("labels.txt", "labels.json", "label.json", "dataset_info.json", "dataset_infos.json")
"""The files beside the data that may hold the names."""

_STEPS = ("info", "features", "feature", "sequence", "list", "dtype", "class_label", *FIELDS, "labels")


def names_in(value: Any, field: str) -> dict[int, str]:
    """Find the names for a field in a list, a mapping in either direction, or Hugging Face's features.

    Args:
        value: The parsed content of a field or a file that may hold the names.
        field: The field of tags.

    Returns:
        The name of each number. It is empty if there are none.
    """
    if isinstance(value, list):
        if all(isinstance(name, str) for name in value):
            return dict(enumerate(value))
        own = [item for item in value if isinstance(item, dict) and item.get("name", field) == field]
        return names_in(own[0], field) if own else {}
    if not isinstance(value, dict):
        return {}
    for key in (field, *_STEPS):
        if isinstance(value.get(key), dict | list):
            return names_in(value[key], field)
    if all(isinstance(number, int) for number in value.values()):
        return {number: name for name, number in value.items()}
    # dataset_infos.json has an entry for each configuration.
    inner = [item for item in value.values() if isinstance(item, dict) and "features" in item]
    if len(inner) == 1:
        return names_in(inner[0], field)
    return {int(number): str(name) for number, name in value.items() if str(number).isdecimal()}


def names_beside(file: Input, field: str, where: Place) -> dict[int, str]:
    """Find the names in a file beside the data, or refuse the record at `where`.

    Args:
        file: The file, with the user's choices for reading it.
        field: The field of tags.
        where: The first record with numbers, for the message.

    Returns:
        The name of each number.

    Raises:
        KerasnerError: No file beside the data names the tags.
    """
    for sidecar in filter(None, map(file.beside, SIDECARS)):
        lines = [name.strip() for name in sidecar.lines if name.strip()]
        try:
            value = lines if sidecar.name.endswith(".txt") else json.loads("\n".join(sidecar.lines))
        except json.JSONDecodeError as error:
            raise KerasnerError(f"{place(sidecar.name, error.lineno)}: this is not valid JSON") from None
        if names := names_in(value, field):
            return names
    advice = "beside the file, one a line in labels.txt, or in Hugging Face's dataset_info.json"
    raise KerasnerError(
        f"{where}: the tags are numbers, and the data does not name them; "
        f"put their names {advice if file.path else 'in a field tag_names of the first record'}"
    )


def with_names(value: Any, feature: Any) -> Any:
    """Replace each class number in a value by its name, following a Hugging Face description of features.

    Args:
        value: A row, or any value inside one.
        feature: The description of that value.

    Returns:
        A copy with names in place of numbers.
    """
    if isinstance(feature, list) and feature:
        return with_names(value, feature[0])
    if not isinstance(feature, dict):
        return value
    if isinstance(feature.get("feature"), dict | list) and "_type" in feature:
        return with_names(value, feature["feature"])
    if isinstance(value, list):
        return [with_names(item, feature) for item in value] if feature.get("_type") != "Value" else value
    if isinstance(value, dict):
        return {key: with_names(item, feature.get(key)) for key, item in value.items()}
    names = feature.get("names")
    if not (isinstance(value, int) and isinstance(names, list)):
        return value
    # A negative number hides a label, as in a test set.
    return "-" if value < 0 else names[value] if value < len(names) else value
