"""A run's folder: held by one process, resumable at any point, and never overwritten once finished."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from kerasner.config.building import build_config, differences, write_config
from kerasner.config.settings import LEFT_TO_THE_DATA, Config, RunConfig
from kerasner.console import in_notebook, progress, say
from kerasner.errors import KerasnerError
from kerasner.files import check_empty, check_format, read_json, write_json, write_text
from kerasner.jobs.run import METRICS, METRICS_FORMAT
from kerasner.training.locks import holding
from kerasner.training.loop import Diverged, Loop, Trainer

CONFIG, DIVERGED, SEEDS = "config.toml", "diverged.txt", "seeds.json"
PARITY_SENTENCES = 4000
_CHECKPOINT, _DATA = "checkpoint.npz", "data.json"


def check_folder(folder: Path, config: RunConfig, *, resume: bool) -> None:
    """Refuse to write over anything, and to go on with other settings."""
    if not (folder / CONFIG).exists():
        check_empty(folder)
    elif not resume:
        if (folder / METRICS).exists():
            raise KerasnerError(
                f"{folder} holds a finished run, which is never overwritten; choose another --output"
            )
        raise KerasnerError(f"{folder} already holds a run; go on with --resume, or choose another --output")
    else:
        before = build_config(type(config), file=folder / CONFIG)
        # A run's config has numbers where these were left to the data.
        chosen = {name for name, value in config if name in LEFT_TO_THE_DATA and value is None}
        if changes := differences(before.model_dump(exclude=chosen), config.model_dump(exclude=chosen)):
            raise KerasnerError(f"cannot resume {folder} with other settings: {changes}")


def run_once(run: Callable[[Config, Path], None], config: Config, folder: Path, *, resume: bool) -> None:
    """Call `run` unless the folder holds its result already."""
    check_folder(folder, config, resume=resume)
    if (folder / SEEDS).exists() or any(folder.glob("seed-*.log")):
        raise KerasnerError(f"{folder} holds several seeds; go on with --seeds N --resume")
    with holding(folder):
        if not (folder / METRICS).exists():
            try:
                run(config, folder)
            except Diverged as error:
                write_text(folder / DIVERGED, f"{error}\n")
                raise


def train_in(folder: Path, config: RunConfig, trainer: Trainer, *, data: str, features: str) -> Loop:
    """Run the epochs that are left, and leave the best weights in the model.

    `data` and `features` are fingerprints, which must be those that the earlier epochs had.
    """
    if (folder / _CHECKPOINT).exists():
        before = read_json(folder / _DATA)
        check_format(folder / _DATA, before["format"], 1)
        if before["fingerprint"] != data:
            raise KerasnerError(f"cannot resume {folder}: the training or dev sentences have changed")
        if before.get("features", features) != features:
            raise KerasnerError(f"cannot resume {folder}: its vectors or lexicons have changed")
    loop = Loop(trainer, folder / _CHECKPOINT)
    write_config(folder / CONFIG, config)
    write_json(folder / _DATA, {"format": 1, "fingerprint": data, "features": features})
    with progress("training", trainer.epochs, len(loop.history)) as advance:
        for epoch in loop.run(advance):
            dev = "" if epoch.dev_f1 is None else f", dev F1 {100 * epoch.dev_f1:.2f}"
            if not in_notebook():
                say(
                    f"epoch {epoch.epoch}/{trainer.epochs}: loss {epoch.loss:.4f}{dev}, {epoch.seconds:.1f} s"
                )
    loop.keep_best()
    return loop


def finish(folder: Path, loop: Loop, metrics: dict[str, Any]) -> None:
    """Write the metrics, which mark the run as finished, and remove what only resuming needed."""
    epochs = {"best_epoch": loop.best_epoch.epoch, "history": [epoch._asdict() for epoch in loop.history]}
    write_json(folder / METRICS, {"format": METRICS_FORMAT, **metrics, **epochs})
    (folder / _CHECKPOINT).unlink()
    (folder / _DATA).unlink()
