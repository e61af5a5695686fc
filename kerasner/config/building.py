"""Building a config from a preset, a TOML file and the command line, each overriding the one before."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast, get_origin

import tomli_w
from pydantic import ValidationError

from kerasner.config.kept_english import with_english
from kerasner.config.migration import upgraded
from kerasner.config.settings import Config, RunConfig, TaggerConfig
from kerasner.config.starting_model import with_starting_model
from kerasner.documents.lines import read_lines
from kerasner.errors import KerasnerError, place
from kerasner.files import write_text
from kerasner.traits import Trait

PRESETS = Path(__file__).with_name("presets")
_RESERVED_NAMES = ("glove", "senna", "none", "en", "pii")
"""These never stand for a file of the same name in the current folder."""


def read_toml(path: Path) -> dict[str, Any]:
    """Read the TOML file at `path` into a dict, or raise a KerasnerError that names the line of the mistake."""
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
    """Build a config from several sources, each of which overrides the ones before it.

    Args:
        kind: `TaggerConfig` or `DetectorConfig`.
        preset: The name of a packaged preset.
        file: A TOML file, in any released format. Its paths are relative to itself.
        assignments: Strings of the form `KEY=VALUE`, as `--set` takes them.
        options: Values by name. Those that are None are ignored.

    Returns:
        The config, with absolute paths and with whatever a starting model decides.

    Raises:
        KerasnerError: If a setting is unknown or has a bad value.
    """
    given = {name: value for name, value in (options or {}).items() if value is not None}
    given = _anchored(dict(map(_assignment, assignments)) | given, Path(), kind)
    stored = {}
    if file:
        stored = upgraded(kind, {_key(name): value for name, value in read_toml(file).items()}, file)
        stored = _anchored(with_english(stored, file), file.parent, kind)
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
    config = validated(kind, values, file if stored.keys() - given.keys() else None)
    return cast(Config, with_starting_model(config)) if isinstance(config, TaggerConfig) else config


def validated(kind: type[Config], values: Mapping[str, Any], file: Path | None = None) -> Config:
    """Make a config from values, without opening any model.

    Args:
        kind: The class of config.
        values: The settings, by name. A single value may stand for a list.
        file: The file that they came from, if any.

    Returns:
        The config.

    Raises:
        KerasnerError: If a setting is bad. The message names it, and its line in `file`.
    """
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
        found = errors.errors()
    error = found[0]
    name = str(error["loc"][0]) if error["loc"] else ""
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        close = difflib.get_close_matches(name, kind.model_fields, cutoff=0.5) or sorted(kind.model_fields)
        message = f"unknown setting '{name}'; did you mean {' or '.join(close)}?"
    elif name:
        message = f"{name} = {error['input']!r}: {message[0].lower()}{message[1:]}"
        # A setting that takes several types has an error for each.
        others = [
            other["msg"] for other in found[1:] if other["loc"][:1] == (name,) and len(other["loc"]) > 1
        ]
        message += "".join(
            other.replace("Input should be", ", or", 1) for other in others if "should be" in other
        )
    for number, line in enumerate(read_lines(file) if file else (), 1):
        if file and name and _key(line.partition("=")[0].strip("[] ")) == name:
            raise KerasnerError(f"{place(file, number)}: {message}")
    raise KerasnerError(message)


def write_config(path: Path, config: RunConfig) -> None:
    """Write every setting of `config` to `path` as TOML, so that the file repeats the run."""
    unset = dict.fromkeys(config.names_with(Trait.AUTO), "auto")
    write_text(path, tomli_w.dumps({k: unset.get(k, "") if v is None else v for k, v in config}))


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    """Describe, for a message, the settings that differ between `before` and `now`, or give an empty string."""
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


def _anchored(values: Mapping[str, Any], folder: Path, kind: type[RunConfig]) -> dict[str, Any]:
    """Make paths absolute, so that the saved config repeats the run from anywhere."""
    paths, names_or_paths = kind.names_with(Trait.PATH), kind.names_with(Trait.NAME_OR_PATH)
    if values.get("teacher_url"):
        # The teacher is then the server's name for a model, even if a file here has that name.
        names_or_paths -= {"teacher"}

    def anchor(name: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [anchor(name, item) for item in value]
        if not isinstance(value, str | os.PathLike) or not value:
            return value
        path = folder / Path(value).expanduser()
        is_path = name in paths or (name in names_or_paths and value not in _RESERVED_NAMES and path.exists())
        return str(path.resolve()) if is_path else os.fspath(value)

    return {name: anchor(name, value) for name, value in values.items()}
