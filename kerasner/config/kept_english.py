"""Keeping runs and stored settings usable when they name `en`, the English model, which a new release may replace.

A run that starts from `en`, or uses its vectors, holds a copy of it until the run has finished. If the package is
upgraded in between, the run resumes with that copy.
"""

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
    """Copy `en` into a run's folder, so that the run can be resumed after an upgrade.

    Args:
        config: The run's settings. Nothing is copied unless `init` or `vectors` names `en`.
        folder: The run's folder. A copy that is there already stays.
    """
    if _names_english(dict(config)) and not (folder / _COPY_PATH).exists():
        _copy(ENGLISH, folder / _COPY_PATH)


def drop_english(config: TaggerConfig, folder: Path) -> None:
    """Remove a finished run's copy of `en`.

    Args:
        config: The run's settings. If they name the copy's path instead of `en`, the copy stays.
        folder: The run's folder.
    """
    if _names_english(dict(config)):
        (folder / _COPY_PATH).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / _COPY_PATH).parent.rmdir()


def with_english(stored: Mapping[str, Any], file: Path) -> dict[str, Any]:
    """Decide which model `en` stands for in stored settings.

    Args:
        stored: The settings as they were read.
        file: The file that they were read from, which may be in a run's folder.

    Returns:
        The settings. If their run kept a copy that differs from this release's `en`, they name that copy. Otherwise,
        if they were saved by a run that started from `en`, the values that it inherited from `en` are left out, so
        that they are taken from this release's model.
    """
    kept = file.parent / _COPY_PATH
    if _names_english(stored) and kept.exists() and not filecmp.cmp(kept, ENGLISH, shallow=False):
        return _renamed(stored, "en", str(kept.resolve()))
    if stored.get("init") != "en" or "format" not in stored:
        return dict(stored)
    # A run's saved settings include the architecture that `en` had then, which this release's may not have.
    inherited = TaggerConfig.names_with(Trait.INHERITED)
    return {name: value for name, value in stored.items() if name not in inherited}


def given_first_english(
    stored: Mapping[str, Any], options: Mapping[str, Any], folder: Path
) -> dict[str, Any]:
    """Find the English model for resuming a run of format 1, which kept no copy of it.

    Args:
        stored: The run's stored settings. Unless they are of format 1 and name `en`, nothing is done.
        options: The settings that the user gives now. An .onnx file in `init` or `vectors` is taken as the old
            English model, and is copied into the run.
        folder: The run's folder.

    Returns:
        The options, with the run's copy named in place of that model.

    Raises:
        KerasnerError: If the old model is needed, and is neither in the options nor in the folder.
    """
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
    """Warn that results will differ if settings of format 1 name `en`, which has been replaced since.

    Args:
        stored: The settings as they were read.
        file: The file that they were read from. There is no warning if its run has a copy of the old model.
    """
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
