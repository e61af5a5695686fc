"""A run's folder: held by one process, resumable at any point, and never overwritten once finished."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kerasner.console import progress, say
from kerasner.errors import KerasnerError
from kerasner.files import PARTIAL, check_format, read_json, write_json
from kerasner.training.config import RunConfig
from kerasner.training.loop import Loop, Trainer
from kerasner.training.settings import differences, read_toml, validated, write_config

CONFIG, METRICS, DIVERGED = "config.toml", "metrics.json", "diverged.txt"
_CHECKPOINT, _DATA, _LOCK = "checkpoint.npz", "data.json", ".lock"


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """The system lets go of the lock when its process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise KerasnerError(f"another process is working in {folder}") from None
    with lock:
        for leftover in folder.glob(f"{PARTIAL}*"):
            leftover.unlink()
        yield


def check_folder(folder: Path, config: RunConfig, *, resume: bool) -> None:
    """Refuse to write over anything, and to go on with other settings."""
    if not (folder / CONFIG).exists():
        if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
            raise KerasnerError(f"{folder} is not empty; choose another --output")
    elif not resume:
        if (folder / METRICS).exists():
            raise KerasnerError(
                f"{folder} holds a finished run, which is never overwritten; choose another --output"
            )
        raise KerasnerError(f"{folder} already holds a run; go on with --resume, or choose another --output")
    else:
        before = validated(type(config), read_toml(folder / CONFIG), folder / CONFIG)
        if changes := differences(before.model_dump(), config.model_dump()):
            raise KerasnerError(f"cannot resume {folder} with other settings: {changes}")


def train_in(folder: Path, config: RunConfig, trainer: Trainer, data: str) -> Loop:
    """Run the epochs that are left, and leave the best weights in the model. `data` is the data's fingerprint."""
    write_config(folder / CONFIG, config)
    if (folder / _CHECKPOINT).exists():
        before = read_json(folder / _DATA)
        check_format(folder / _DATA, before["format"], 1)
        if before["fingerprint"] != data:
            raise KerasnerError(f"cannot resume {folder}: the training or dev sentences have changed")
    write_json(folder / _DATA, {"format": 1, "fingerprint": data})
    loop = Loop(trainer, folder / _CHECKPOINT)
    with progress("training", trainer.epochs, len(loop.history)) as advance:
        for epoch in loop.run(advance):
            dev = "" if epoch["dev_f1"] is None else f", dev F1 {100 * epoch['dev_f1']:.2f}"
            say(
                f"epoch {epoch['epoch']}/{trainer.epochs}: loss {epoch['loss']:.4f}{dev}, {epoch['seconds']:.1f} s"
            )
    loop.keep_best()
    return loop


def finish(folder: Path, metrics: dict[str, object]) -> None:
    """The metrics are written last: they mark the run as finished."""
    write_json(folder / METRICS, metrics)
    (folder / _CHECKPOINT).unlink()
    (folder / _DATA).unlink()
