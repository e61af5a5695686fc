"""Runs and stored settings that name `en`, which changes from release to release."""

import filecmp
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.errors import KerasnerError
from kerasner.files import replacing
from kerasner.modelfile.model_file import ENGLISH
from kerasner.traits import Trait

_COPY_PATH = Path(".data", "en")


def keep_english(config: TaggerConfig, folder: Path) -> None:
    """Copy `en` into a run that uses it, so that the run can go on after an upgrade."""
    if _names_english(dict(config)) and not (folder / _COPY_PATH).exists():
        _copy(ENGLISH, folder / _COPY_PATH)


def drop_english(config: TaggerConfig, folder: Path) -> None:
    """Remove a finished run's copy, unless its settings now name that copy."""
    if _names_english(dict(config)):
        (folder / _COPY_PATH).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / _COPY_PATH).parent.rmdir()


def with_english(stored: Mapping[str, Any], file: Path) -> dict[str, Any]:
    """Give stored settings with `en` as the copy that their run kept, or else as the model of this release."""
    kept = file.parent / _COPY_PATH
    if _names_english(stored) and kept.exists() and not filecmp.cmp(kept, ENGLISH, shallow=False):
        return _renamed(stored, "en", str(kept.resolve()))
    if stored.get("init") != "en" or "format" not in stored:
        return dict(stored)
    # A whole config holds the shape that `en` had when it was written.
    inherited = TaggerConfig.names_with(Trait.INHERITED)
    return {name: value for name, value in stored.items() if name not in inherited}


def given_first_english(
    stored: Mapping[str, Any], options: Mapping[str, Any], folder: Path
) -> dict[str, Any]:
    """Check that an interrupted run of format 1 can have its `en`, and keep the file if `options` give it."""
    if stored.get("format") != 1 or not _names_english(stored):
        return dict(options)
    for model in map(str, [options.get("init", ""), *_as_list(options.get("vectors"))]):
        if model.lower().endswith(".onnx"):
            _copy(Path(model), folder / _COPY_PATH)
            return _renamed(options, model, str((folder / _COPY_PATH).resolve()))
    if (folder / _COPY_PATH).exists():
        return _renamed(options, "en", str((folder / _COPY_PATH).resolve()))
    again = "".join(f" --vectors {name}" for name in _renamed(stored, "en", "FILE.onnx").get("vectors", []))
    raise KerasnerError(
        f"{folder} was started from the English model of kerasner 0.1, which this release has replaced. Take "
        f"kerasner/runtime/en.onnx from that release as FILE.onnx, and run: "
        f"kerasner train --output {folder} --resume{' --init FILE.onnx' if stored.get('init') else again}"
    )


def say_if_replaced(stored: Mapping[str, Any], file: Path) -> None:
    """Tell the user when settings of format 1 name `en`."""
    if stored.get("format") == 1 and _names_english(stored) and not (file.parent / _COPY_PATH).exists():
        say(f"{file} names en, which is now a new model with 17 types, so results will differ")


def _names_english(settings: Mapping[str, Any]) -> bool:
    return "en" in (settings.get("init"), *_as_list(settings.get("vectors")))


def _renamed(settings: Mapping[str, Any], old: str, new: str) -> dict[str, Any]:
    result = dict(settings)
    if str(settings.get("init")) == old:
        result["init"] = new
    if "vectors" in settings:
        result["vectors"] = [new if str(name) == old else name for name in _as_list(settings["vectors"])]
    return result


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)
