"""The tagger as a KerasTuner hypermodel."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import keras_tuner

from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.training.loop import Epoch, Loop
from kerasner.training.tagger.data import load_data
from kerasner.training.tagger.prepared import prepare
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from kerasner.tuning.space import Space, with_values


class NERHyperModel(keras_tuner.HyperModel):
    """The tagger for any of KerasTuner's tuners, which need `objective=NERHyperModel.objective`.

    `settings` are those of `kerasner train`, such as `dataset="wnut17"` or `train="labels.jsonl"`.
    The data is read and featurised once, here. The test set is never read.
    """

    objective = keras_tuner.Objective("val_f1", "max")

    def __init__(self, *, space: str | Path = "default", preset: str | None = None, **settings: Any) -> None:
        super().__init__()
        self.space = Space.load(space)
        self.base = build_config(
            TaggerConfig, preset=preset or self.space.preset, options=settings | {"train_on_dev": False}
        )
        self._prepared = prepare(self.base, load_data(self.base, with_test=False))

    def config(self, hp: Any) -> TaggerConfig:
        """Give the settings for a trial's hyperparameters."""
        return with_values(self.base, self.space.declare(hp))

    def build(self, hp: Any) -> Any:
        """Build a trial's untrained model."""
        return initial_model(self.config(hp), self._prepared)

    def fit(
        self,
        hp: Any,
        model: Any,
        *,
        epochs: int | None = None,
        initial_epoch: int = 0,
        callbacks: Sequence[Any] = (),
        verbose: Any = 0,
    ) -> Any:
        """Train a trial's model, telling `callbacks` each epoch's `loss` and `val_f1`."""
        config = with_values(self.config(hp), {"epochs": epochs} if epochs else {})
        loop = Loop(TaggerTrainer(config, self._prepared, model))
        loop.history = [Epoch(epoch=n + 1, loss=0.0, dev_f1=None, seconds=0.0) for n in range(initial_epoch)]
        callback_list = keras.callbacks.CallbackList(list(callbacks), add_history=True, model=model)
        model.stop_training = False
        callback_list.on_train_begin()
        for epoch in loop.run():
            callback_list.on_epoch_end(epoch.epoch - 1, {"loss": epoch.loss, "val_f1": epoch.dev_f1})
            if model.stop_training:
                break
        callback_list.on_train_end()
        return model.history
