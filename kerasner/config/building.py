"""Building a config from a preset, a TOML file and the command line, each overriding the one before."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_origin

import tomli_w
from pydantic import ValidationError

from kerasner.config.kept_english import with_english
from kerasner.config.migration import upgraded
from kerasner.config.settings import LEFT_TO_THE_DATA, Config, RunConfig
from kerasner.documents.lines import read_lines
from kerasner.errors import KerasnerError, place
from kerasner.files import write_text

PRESETS = Path(__file__).with_name("presets")
_PATHS = ("train", "dev", "test", "data_dir", "text")
_NAMES_OR_PATHS = ("vectors", "lexicons", "init", "teacher", "names")
_NAMES = ("glove", "senna", "none", "en")


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file, and name the line of a mistake in it."""
    try:
        return tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise KerasnerError(f"{place(path, int(line[1])) if line else path}: {error}") from None


def build_config(
    kind: type[Config],
    *,
    preset: str | None = None,
    file: Path | None = None,
    assignments: Iterable[str] = (),
    options: Mapping[str, Any] | None = None,
) -> Config:
    """Lay a preset, a file, `KEY=VALUE` assignments and `options` over one another, in that order.

    Options that are None are ignored.
    """
    given = {name: value for name, value in (options or {}).items() if value is not None}
    given = _anchored(dict(map(_assignment, assignments)) | given, Path())
    stored = {}
    if file:
        stored = upgraded(kind, {_key(name): value for name, value in read_toml(file).items()}, file)
        stored = _anchored(with_english(stored, file), file.parent)
    if given.get("dataset") or given.get("train"):
        stored = {
            name: value for name, value in stored.items() if name not in ("dataset", "train", "dev", "test")
        }
    if (
        preset is None
        and (stored | given).get("dataset") == "demo"
        and (stored | given).get("init") in (None, "", "none")
    ):
        preset = "demo"
    values = _preset(PRESETS / kind.presets, preset) | stored | given
    return validated(kind, values, file if stored.keys() - given.keys() else None)


def validated(kind: type[Config], values: Mapping[str, Any], file: Path | None = None) -> Config:
    """Make a config, or name the bad setting and its line in `file`. A single value may stand for a list."""
    values = dict(values)
    for name in values.keys() & kind.model_fields.keys():
        annotation = kind.model_fields[name].annotation
        if get_origin(annotation) is list and not isinstance(values[name], list):
            values[name] = [] if values[name] == "" else [values[name]]
        elif annotation in (str, str | None) and isinstance(values[name], int):
            values[name] = str(values[name])
    try:
        return kind(**values)
    except ValidationError as errors:
        error = errors.errors()[0]
    name = str(error["loc"][0]) if error["loc"] else ""
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        close = difflib.get_close_matches(name, kind.model_fields, cutoff=0.5) or sorted(kind.model_fields)
        message = f"unknown setting '{name}'; did you mean {' or '.join(close)}?"
    elif name:
        message = f"{name} = {error['input']!r}: {message[0].lower()}{message[1:]}"
    for number, line in enumerate(read_lines(file) if file else (), 1):
        if file and name and _key(line.partition("=")[0].strip("[] ")) == name:
            raise KerasnerError(f"{place(file, number)}: {message}")
    raise KerasnerError(message)


def write_config(path: Path, config: RunConfig) -> None:
    """Write every setting as TOML, so that the file repeats the run."""
    unset = dict.fromkeys(LEFT_TO_THE_DATA, "auto")
    write_text(path, tomli_w.dumps({k: unset.get(k, "") if v is None else v for k, v in config}))


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    """Describe the settings that have changed, or give an empty string."""
    changed = [name for name in {**before, **now} if before.get(name) != now.get(name)]
    return "; ".join(f"{name} was {before.get(name)!r} and is now {now.get(name)!r}" for name in changed)


def _preset(folder: Path, name: str | None) -> dict[str, Any]:
    choices = {file.stem: file for file in sorted(folder.glob("*.toml"))}
    if name is not None and name not in choices:
        raise KerasnerError(f"unknown preset '{name}'; choose from {', '.join(choices)}")
    return read_toml(choices[name]) if name else {}


def _key(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def _assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise KerasnerError(f"--set takes KEY=VALUE, not '{text}'")
    try:
        return _key(name), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        items = [item.strip() for item in value.strip("[] ").split(",")]
        return _key(name), items if len(items) > 1 or value.startswith("[") else value.strip()


def _anchored(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Make paths absolute, so that the saved config repeats the run from anywhere."""

    def anchor(name: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [anchor(name, item) for item in value]
        if not isinstance(value, str | os.PathLike) or not value:
            return value
        path = folder / Path(value).expanduser()
        is_path = name in _PATHS or (name in _NAMES_OR_PATHS and value not in _NAMES and path.exists())
        return str(path.resolve()) if is_path else os.fspath(value)

    return {name: anchor(name, value) for name, value in values.items()}
