"""Turning a command's options, or a Python caller's keywords, into a run's config and folder."""

import csv
import io
import json
import logging
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count, takewhile
from pathlib import Path
from typing import Any, cast

import numpy as np

from kerasner.config.building import build_config, read_toml
from kerasner.config.kept_english import given_first_english, say_if_replaced
from kerasner.config.migration import resumed
from kerasner.config.settings import Config, TaggerConfig
from kerasner.console import say
from kerasner.corpus.checks import warnings_for
from kerasner.corpus.formats import read
from kerasner.corpus.writing import as_spans_jsonl
from kerasner.errors import KerasnerError
from kerasner.files import write_text
from kerasner.jobs.arguments import StrPath, paths_in
from kerasner.jobs.folder import CONFIG
from kerasner.jobs.run import METRICS
from kerasner.jobs.saved_data import path_to_save, with_current_paths
from kerasner.training.transfer.default_start import suits_english
from kerasner.traits import Trait

_PARTS = ("train", "dev", "test")

Obstacle = Callable[[TaggerConfig, Path], str]
"""Takes a config that starts from `en` and its folder, and gives a reason against that start, or an empty string."""


def config_and_folder(
    kind: type[Config],
    options: Mapping[str, Any],
    *,
    output: Path | None,
    resume: bool,
    preset: str | None = None,
    file: Path | None = None,
    assignments: Iterable[str] | None = None,
    suffix: str = "",
    may_fine_tune: bool = False,
    obstacle: Obstacle | None = None,
) -> tuple[Config, Path]:
    """Build a run's config from all of its sources, and choose the run's folder.

    Args:
        kind: The config class, `TaggerConfig` or `DetectorConfig`.
        options: Settings by name, which override the preset and the file.
        output: The run's folder. If None, it is a folder under `runs` that is named after the data.
        resume: Whether to continue the run in the folder. Its stored config then supplies the settings, unless a file
            or a preset is given.
        preset: The name of a preset.
        file: A TOML file of settings, which overrides the preset.
        assignments: Strings of the form "key=value", from `--set`.
        suffix: Added to the default folder's name, such as "-search".
        may_fine_tune: Whether small English data starts from the packaged model `en`. That happens only if the user
            has not chosen a network with a preset, a file or settings.
        obstacle: A last check of that start. If it gives a reason, training starts from scratch and says why.

    Returns:
        The validated config and the folder. The folder is not created.

    Raises:
        KerasnerError: If a setting is unknown or invalid.
    """

    def build(file: Path | None, **more: str) -> Config:
        given = {**options, **more}
        config = build_config(kind, preset=preset, file=file, assignments=assignments or (), options=given)
        return with_current_paths(config, file.parent) if file else config

    output = output or Path("runs", build(file).data_name + suffix)
    saved = output / CONFIG
    if resume and saved.exists():
        if not (output / METRICS).exists():
            options = given_first_english(read_toml(saved), options, output)
        return resumed(build(file if file or preset else saved), dict(build_config(kind, file=saved))), output
    config = build(file)
    if file:
        say_if_replaced(read_toml(file), file)
    elif may_fine_tune and not preset and isinstance(config, TaggerConfig) and suits_english(config):
        from_english = build(None, init="en")
        if obstacle and (reason := obstacle(cast(TaggerConfig, from_english), output)):
            say(f"training starts from scratch, and not from the model en, because {reason}")
            return config, output
        say("the data is small and English, so training starts from the model en; --init none turns that off")
        return from_english, output
    return config, output


@contextmanager
def called_from_python(
    kind: type[Config],
    data: Any,
    settings: Mapping[str, Any],
    *,
    output: StrPath | None,
    resume: bool,
    preset: str | None,
    config: StrPath | None,
    suffix: str = "",
    may_fine_tune: bool = False,
    obstacle: Obstacle | None = None,
) -> Iterator[tuple[Config, Path]]:
    """Set up a run for a call from Python, and restore the process's global state afterwards.

    A config can name only files, so data that is given in memory is saved in the folder's `.data`. The config can
    then repeat or resume the run. If the call fails before a config records the saved files, they are removed again.

    Args:
        kind: The config class, `TaggerConfig` or `DetectorConfig`.
        data: The training data, in any form that `read` takes, or None.
        settings: The caller's other keywords. Those that are None are ignored.
        output: The run's folder. If None, each call gets a new folder under `runs`.
        resume: Whether to continue the run in `output`, or else in the latest folder under `runs`.
        preset: The name of a preset.
        config: A TOML file of settings.
        suffix: Added to the default folder's name.
        may_fine_tune: See `config_and_folder`.
        obstacle: See `config_and_folder`.

    Yields:
        The validated config and the run's folder.
    """
    options = {name: value for name, value in {"train": data, **settings}.items() if value is not None}
    texts = _labelled_data_to_save(options) | _unlabelled_data_to_save(options)
    file = Path(config) if config else None
    if output is None:
        named = options | {part: f"{part}.jsonl" for part in texts}
        output = _numbered_folder(
            build_config(kind, preset=preset, file=file, options=named).data_name + suffix, resume
        )
    kept = {}
    for part, text in texts.items():
        options[part] = path_to_save(Path(output), part, text)
        kept[options[part]] = text
    new, folder = [path for path in kept if not path.exists()], Path(output)
    for path in new:
        write_text(path, kept[path])
    try:
        with leaving_no_trace():
            yield config_and_folder(
                kind,
                options,
                output=folder,
                resume=resume,
                preset=preset,
                file=file,
                may_fine_tune=may_fine_tune,
                obstacle=obstacle,
            )
    except Exception:
        recorded = "".join(file.read_text("utf-8") for file in folder.glob("*.toml"))
        for path in new:
            if path.name not in recorded:
                path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()
        raise


@contextmanager
def leaving_no_trace() -> Iterator[None]:
    """Restore the root logger and the global random states on exit, because TensorFlow and tf2onnx change them."""
    root = logging.getLogger()
    handlers, level, disabled = list(root.handlers), root.level, root.manager.disable
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        root.handlers[:] = handlers
        root.setLevel(level)
        logging.disable(disabled)
        random.setstate(states[0])
        np.random.set_state(states[1])


def _labelled_data_to_save(options: dict[str, Any]) -> dict[str, str]:
    """Convert to JSON Lines each of train, dev and test that a config cannot name by a path.

    `options` is changed in place: the reading options that would misread the converted files are cleared.
    """
    paths = {part: paths_in(options[part]) for part in _PARTS if part in options}
    options |= {part: found[0] for part, found in paths.items() if len(found) == 1}
    parts = [part for part, found in paths.items() if not found or (part != "train" and len(found) > 1)]
    reading = {name: options[name] for name in TaggerConfig.names_with(Trait.READING) if name in options}
    if parts and reading.keys() & {"encoding", "tag_column"}:
        parts, options["encoding"], options["tag_column"] = list(paths), None, None
    # Once the sources are one file, it no longer shows which types each of them marked.
    own: dict[str, Any] = {"train": {"partial": "types"} if options.get("partial") == "types" else {}}
    corpora = {part: read(options[part], **reading, **own.get(part, {})) for part in parts}
    for warning in warnings_for([note for corpus in corpora.values() for note in corpus.notes]):
        say(warning)
    return {part: "".join(as_spans_jsonl(corpus.documents)) for part, corpus in corpora.items()}


def _unlabelled_data_to_save(options: dict[str, Any]) -> dict[str, str]:
    """Convert a mapping under `names` to a table, and the strings under `texts` to JSON Lines for `text`."""
    kept = {}
    if isinstance(names := options.get("names"), Mapping):
        table = io.StringIO()
        rows = [
            (" ".join(name.split()), label) for label, own in names.items() for name in own if name.strip()
        ]
        csv.writer(table, delimiter="\t", lineterminator="\n").writerows([("name", "type"), *rows])
        kept["names"] = table.getvalue()
    if (texts := options.pop("texts", None)) is not None:
        if isinstance(texts, str) or "text" in options:
            raise KerasnerError(
                "give either `text` (paths of files) or `texts` (a list of strings), but not both"
            )
        kept["text"] = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    return kept


def _numbered_folder(name: str, resume: bool) -> Path:
    """Return the first unused folder of runs/NAME, runs/NAME-2 and so on, or the last used one when resuming."""

    def folders() -> Iterator[Path]:
        return chain([Path("runs", name)], (Path("runs", f"{name}-{number}") for number in count(2)))

    taken = list(takewhile(Path.exists, folders()))
    return taken[-1] if resume and taken else next(folder for folder in folders() if folder not in taken)
