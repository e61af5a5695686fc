"""A run's folder: locked by one process, resumable after any epoch, and never overwritten once finished."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from kerasner.config.building import build_config, differences, write_config
from kerasner.config.settings import Config, RunConfig
from kerasner.console import in_notebook, progress, say
from kerasner.corpus.formats import read
from kerasner.corpus.partial import types_without_precision
from kerasner.corpus.types import Document, sentences_of
from kerasner.errors import KerasnerError
from kerasner.evaluation.unmeasured import nan_to_null
from kerasner.files import check_empty, check_format, read_json, write_json, write_text
from kerasner.jobs.run import AGREEMENT, METRICS, METRICS_FORMAT
from kerasner.jobs.saved_data import with_current_paths
from kerasner.training.data import TrainingData, fingerprint_of
from kerasner.training.locks import holding
from kerasner.training.loop import Diverged, Epoch, Loop, Trainer
from kerasner.traits import Trait

CONFIG, DIVERGED, SEEDS = "config.toml", "diverged.txt", "seeds.json"
PARITY_SENTENCES = 4000
_CHECKPOINT, _DATA = "checkpoint.npz", "data.json"


def check_folder(folder: Path, config: RunConfig, *, resume: bool) -> None:
    """Check that a run may be started or resumed in a folder.

    Args:
        folder: The run's folder, which need not exist.
        config: The settings that are asked for now.
        resume: Whether the user asked to continue an earlier run.

    Raises:
        KerasnerError: If a new run would overwrite files, or if a resumed run had other settings.
    """
    if not (folder / CONFIG).exists():
        check_empty(folder)
    elif not resume:
        if (folder / METRICS).exists():
            raise KerasnerError(
                f"{folder} holds a finished run, which is never overwritten; choose another --output"
            )
        raise KerasnerError(f"{folder} already holds a run; go on with --resume, or choose another --output")
    else:
        before = with_current_paths(build_config(type(config), file=folder / CONFIG), folder)
        # A run's config has numbers where these were left to the data.
        chosen = {name for name, value in config if name in config.names_with(Trait.AUTO) and value is None}
        if changes := differences(before.model_dump(exclude=chosen), config.model_dump(exclude=chosen)):
            raise KerasnerError(f"cannot resume {folder} with other settings: {changes}")


def check_same_data(folder: Path, data: TrainingData) -> None:
    """Check that a finished run was trained and scored on the data that its settings name now.

    Runs whose metrics are of format 1 have no fingerprints, so only the dev set that they saved can be compared.

    Args:
        folder: The folder of a finished run.
        data: The data, as it reads now.

    Raises:
        KerasnerError: If the data has changed.
    """
    if stored := read_json(folder / METRICS).get("fingerprints"):
        changed = [part for part, now in _fingerprints(data).items() if stored[part] != now]
    else:
        say(
            f"warning: {folder} does not record its training data, so a change to that data cannot be detected"
        )
        changed, saved = [], folder / "dev.jsonl"
        if saved.exists() and saved.stat().st_size:
            before = read(saved, keep_empty=True, tokenizer=data.tokenizer).documents
            changed = ["dev"] * (_characters_of(before) != _characters_of(data.splits.dev))
    if changed:
        raise KerasnerError(
            f"cannot resume {folder}: the {' and '.join(changed)} data has changed since the run finished; "
            "to train on the new data, choose another --output"
        )


def run_once(
    run: Callable[[Config, TrainingData, Path], None],
    load: Callable[[Config], TrainingData],
    config: Config,
    folder: Path,
    *,
    resume: bool,
) -> None:
    """Lock a folder and do a run in it, unless the folder already holds the finished run.

    Args:
        run: Trains, exports and scores, given the config, the data and the folder.
        load: Reads the data that a config names.
        config: The run's settings.
        folder: The run's folder.
        resume: Whether the user asked to continue an earlier run.

    Raises:
        KerasnerError: If `check_folder` or `check_same_data` refuses.
        Diverged: If the loss stopped being finite. The folder then records that in `diverged.txt`.
    """
    check_folder(folder, config, resume=resume)
    if (folder / SEEDS).exists() or any(folder.glob("seed-*.log")):
        raise KerasnerError(f"{folder} holds several seeds; go on with --seeds N --resume")
    with holding(folder):
        data = load(config)
        if (folder / METRICS).exists():
            check_same_data(folder, data)
            return
        try:
            run(config, data, folder)
        except Diverged as error:
            write_text(folder / DIVERGED, f"{error}\n")
            raise


def train_in(folder: Path, config: RunConfig, trainer: Trainer, *, data: TrainingData, features: str) -> Loop:
    """Run the remaining epochs with a checkpoint after each, and leave the best weights in the model.

    Args:
        folder: The run's folder, which gets the config and the checkpoint.
        config: The settings to record.
        trainer: Holds the model, and trains and scores it for one epoch at a time.
        data: The run's data. When resuming, it must be what the earlier epochs had.
        features: A fingerprint of the vectors and lexicons, of which the same is required.

    Returns:
        The finished loop, with its history and its best epoch.

    Raises:
        KerasnerError: If the data or the features have changed since the checkpoint.
    """
    fingerprint, shows_f1 = data.fingerprint(), _measures_dev_f1(data)
    if (folder / _CHECKPOINT).exists():
        before = read_json(folder / _DATA)
        check_format(folder / _DATA, before["format"], 1)
        if before["fingerprint"] != fingerprint:
            raise KerasnerError(f"cannot resume {folder}: the training or dev sentences have changed")
        if before.get("features", features) != features:
            raise KerasnerError(f"cannot resume {folder}: its vectors or lexicons have changed")
    loop = Loop(trainer, folder / _CHECKPOINT)
    write_config(folder / CONFIG, config)
    write_json(folder / _DATA, {"format": 1, "fingerprint": fingerprint, "features": features})
    measure = AGREEMENT if data.teacher_labelled_dev else "dev F1"
    with progress("training", trainer.epochs, len(loop.history)) as advance:
        for epoch in loop.run(advance):
            dev = "" if epoch.dev_f1 is None or not shows_f1 else f", {measure} {100 * epoch.dev_f1:.2f}"
            if not in_notebook():
                say(
                    f"epoch {epoch.epoch}/{trainer.epochs}: loss {epoch.loss:.4f}{dev}, {epoch.seconds:.1f} s"
                )
    loop.keep_best()
    return loop


def reportable_history(loop: Loop, data: TrainingData) -> list[Epoch]:
    """Give a run's epochs as they may be shown or stored.

    Args:
        loop: The loop that trained the model.
        data: The run's data.

    Returns:
        The epochs, with None for the dev F1 if the dev set's labels are too partial to measure it.
    """
    return loop.history if _measures_dev_f1(data) else [e._replace(dev_f1=None) for e in loop.history]


def finish(folder: Path, loop: Loop, data: TrainingData, metrics: dict[str, Any]) -> None:
    """Write `metrics.json`, which marks the run as finished, and remove the files that only resuming needed.

    Args:
        folder: The run's folder.
        loop: The loop that trained the model, whose epochs are recorded.
        data: The run's data, whose fingerprints are recorded.
        metrics: The scores, and anything else to record.
    """
    record = {
        "best_epoch": loop.best_epoch.epoch,
        "history": [epoch._asdict() for epoch in reportable_history(loop, data)],
        "fingerprints": _fingerprints(data),
    }
    write_json(folder / METRICS, nan_to_null({"format": METRICS_FORMAT, **metrics, **record}))
    (folder / _CHECKPOINT).unlink()
    (folder / _DATA).unlink()


def _measures_dev_f1(data: TrainingData) -> bool:
    return None not in types_without_precision(sentences_of(data.splits.dev))


def _fingerprints(data: TrainingData) -> dict[str, str]:
    parts = {
        "training": data.splits.train + data.teacher_labelled,
        "dev": data.splits.dev,
        "test": data.splits.test,
    }
    return {name: fingerprint_of(documents) for name, documents in parts.items()}


def _characters_of(documents: list[Document]) -> tuple[str, list[tuple[str, str]]]:
    """Give the text and the entities without white space, so that the way they were tokenised does not matter."""
    sentences = sentences_of(documents)
    entities = [("".join(s.tokens[start:end]), label) for s in sentences for start, end, label in s.spans]
    return "".join(token for sentence in sentences for token in sentence.tokens), entities
