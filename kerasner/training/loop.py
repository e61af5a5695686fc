"""The loop over epochs, for any model. It keeps the best weights, writes checkpoints and reports progress."""

import json
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kerasner.errors import KerasnerError
from kerasner.files import check_format, replacing
from kerasner.models.weights import without

_FORMAT = 1


class Epoch(NamedTuple):
    """The result of one epoch.

    Attributes:
        epoch: Its number, from 1.
        loss: Its mean training loss per token.
        dev_f1: The F1 on the dev set after it, from 0 to 1, or None without a dev set.
        seconds: The time that training and scoring took.
    """

    epoch: int
    loss: float
    dev_f1: float | None
    seconds: float


class Trainer(Protocol):
    """What a `Loop` trains.

    An epoch must depend only on the history and on the variables of the model and its optimiser, random states
    included. A run that is resumed from a checkpoint then ends with the same weights as one that was not.

    Attributes:
        epochs: The number of epochs to train.
        step: The `Step` that updates the model.
    """

    epochs: int
    step: Any

    @property
    def model(self) -> Any:
        """The Keras model that is trained."""

    def train_epoch(self, history: list[Epoch], advance: Callable[[float], None]) -> float:
        """Train the next epoch.

        Args:
            history: The epochs so far.
            advance: Is called after each batch with the fraction of the epoch that the batch made up.

        Returns:
            The mean loss per token.
        """

    def dev_score(self) -> float | None:
        """Give the F1 on the dev set, or None without one."""

    def dev_noise(self, score: float) -> float:
        """Give how far a dev F1 may be below `score` and still count as equally good. Both are from 0 to 1."""


class Loop:
    """Runs a trainer's epochs, and remembers the weights of the best one.

    If the trainer averages its weights, each epoch is scored and remembered with the averaged weights, and training
    goes on from the unaveraged ones.

    Args:
        trainer: What to train.
        checkpoint: An .npz file that is written after every epoch. If it exists, the loop resumes from it.

    Attributes:
        history: The epochs so far, including those in the checkpoint.

    Raises:
        KerasnerError: If the checkpoint does not fit the trainer's model, or is from a later release.
    """

    def __init__(self, trainer: Trainer, checkpoint: Path | None = None) -> None:
        self._trainer, self._checkpoint = trainer, checkpoint
        # Stored word vectors never change, and are most of a model's size.
        self._variables = without(trainer.model.variables, trainer.model.stored_vectors())
        self._variables += trainer.step.optimizer.variables
        self._best: list[NDArray[Any]] = []
        self.history: list[Epoch] = []
        if checkpoint and checkpoint.exists():
            self._restore(checkpoint)

    @property
    def best_epoch(self) -> Epoch:
        """The latest epoch whose dev F1 is within the dev set's noise of the best. Without a dev set, the last one."""
        best = max(epoch.dev_f1 or 0.0 for epoch in self.history)
        enough = best - self._trainer.dev_noise(best)
        return next(epoch for epoch in reversed(self.history) if (epoch.dev_f1 or 0.0) >= enough)

    def run(self, advance: Callable[[float], None] = lambda part: None) -> Iterator[Epoch]:
        """Train the epochs that are left.

        Args:
            advance: Is called after each batch with the fraction of an epoch that the batch made up.

        Yields:
            Each epoch's result, once its checkpoint has been written.

        Raises:
            Diverged: If the loss is no longer finite.
        """
        while len(self.history) < self._trainer.epochs:
            started = time.perf_counter()
            loss = self._trainer.train_epoch(self.history, advance)
            if not math.isfinite(loss):
                raise Diverged("training diverged; lower the setting learning_rate, or set clip_norm")
            values = self._values()
            self._trainer.step.take_average()
            score = self._trainer.dev_score()
            seconds = round(time.perf_counter() - started, 2)
            self.history.append(Epoch(epoch=len(self.history) + 1, loss=loss, dev_f1=score, seconds=seconds))
            if self.best_epoch is self.history[-1]:
                self._best = self._values()
            self._assign(values)
            if self._checkpoint:
                about = json.dumps({"format": _FORMAT, "history": [e._asdict() for e in self.history]})
                with replacing(self._checkpoint) as scratch:
                    np.savez(scratch, *values, *self._best, about=about)
            yield self.history[-1]

    def keep_best(self) -> None:
        """Put the best epoch's weights back into the model."""
        self._assign(self._best)

    def _restore(self, checkpoint: Path) -> None:
        with np.load(checkpoint, allow_pickle=False) as stored:
            about = json.loads(stored["about"].item())
            check_format(checkpoint, about["format"], _FORMAT)
            values = [stored[f"arr_{number}"] for number in range(len(stored.files) - 1)]
        if [value.shape for value in values] != [tuple(variable.shape) for variable in self._variables] * 2:
            raise KerasnerError(f"{checkpoint} does not fit this model: its vectors or lexicons have changed")
        self.history = [Epoch(**epoch) for epoch in about["history"]]
        self._best = values[len(self._variables) :]
        self._assign(values[: len(self._variables)])

    def _values(self) -> list[NDArray[Any]]:
        return [variable.numpy() for variable in self._variables]

    def _assign(self, values: list[NDArray[Any]]) -> None:
        for variable, value in zip(self._variables, values, strict=True):
            variable.assign(value)


class Diverged(KerasnerError):
    """Training has diverged: the loss is not finite, or is worse than that of guessing."""
