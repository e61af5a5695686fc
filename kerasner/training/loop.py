"""The loop over epochs, for any model: best weights, checkpoints and progress."""

import json
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

from kerasner.errors import KerasnerError
from kerasner.files import check_format, replacing

_FORMAT = 1


class Epoch(TypedDict):
    epoch: int
    loss: float
    dev_f1: float | None
    seconds: float


class Trainer(Protocol):
    """An epoch depends only on its number, the history, and the variables, which include random states."""

    epochs: int
    step: Any

    @property
    def model(self) -> Any: ...

    def train_epoch(self, history: list[Epoch], advance: Callable[[float], None]) -> float:
        """Gives the loss per token. Calls `advance` with parts that add up to 1."""

    def dev_score(self) -> float | None: ...

    def dev_noise(self, score: float) -> float:
        """How far below `score` another may be and still count as equal."""


class Loop:
    """Iterating runs the epochs that are left. With a `checkpoint`, it goes on from the last one saved."""

    def __init__(self, trainer: Trainer, checkpoint: Path | None = None) -> None:
        self._trainer, self._checkpoint = trainer, checkpoint
        self._variables = [*trainer.model.variables, *trainer.step.optimizer.variables]
        # Stored word vectors never change, and are most of a model's size.
        self._variables = [
            variable for variable in self._variables if variable.name not in ("codes", "scales")
        ]
        self._best: list[NDArray[Any]] = []
        self.history: list[Epoch] = []
        if checkpoint and checkpoint.exists():
            self._restore(checkpoint)

    @property
    def best_epoch(self) -> Epoch:
        """Of equal scores the latest, so without a dev set it is the last."""
        best = max(epoch["dev_f1"] or 0.0 for epoch in self.history)
        enough = best - self._trainer.dev_noise(best)
        return next(epoch for epoch in reversed(self.history) if (epoch["dev_f1"] or 0.0) >= enough)

    def run(self, advance: Callable[[float], None] = lambda part: None) -> Iterator[Epoch]:
        while len(self.history) < self._trainer.epochs:
            started = time.perf_counter()
            loss = self._trainer.train_epoch(self.history, advance)
            if not math.isfinite(loss):
                raise Diverged("training diverged; lower learning_rate, or set clip_norm")
            score = self._trainer.dev_score()
            seconds = round(time.perf_counter() - started, 2)
            self.history.append(Epoch(epoch=len(self.history) + 1, loss=loss, dev_f1=score, seconds=seconds))
            values = [variable.numpy() for variable in self._variables]
            if self.best_epoch is self.history[-1]:
                self._best = values
            if self._checkpoint:
                about = json.dumps({"format": _FORMAT, "history": self.history})
                with replacing(self._checkpoint) as scratch:
                    np.savez(scratch, *values, *self._best, about=about)
            yield self.history[-1]

    def keep_best(self) -> None:
        self._assign(self._best)

    def _restore(self, checkpoint: Path) -> None:
        with np.load(checkpoint, allow_pickle=False) as stored:
            about = json.loads(stored["about"].item())
            check_format(checkpoint, about["format"], _FORMAT)
            values = [stored[f"arr_{number}"] for number in range(len(stored.files) - 1)]
        if [value.shape for value in values] != [tuple(variable.shape) for variable in self._variables] * 2:
            raise KerasnerError(f"{checkpoint} does not fit this model: its vectors or lexicons have changed")
        self.history, self._best = about["history"], values[len(self._variables) :]
        self._assign(values[: len(self._variables)])

    def _assign(self, values: list[NDArray[Any]]) -> None:
        for variable, value in zip(self._variables, values, strict=True):
            variable.assign(value)


class Diverged(KerasnerError):
    """The loss has blown up."""
