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
    """The tagger as a hypermodel for any of KerasTuner's tuners. Give the tuner `objective=NERHyperModel.objective`.

    The data is read and featurised once, when the hypermodel is made. The test set is never read.

    Args:
        space: The name of a packaged search space, or the path of a TOML file. The default searches the settings of
            fine-tuning if `init` names a starting model, and otherwise those of a new network.
        preset: The preset for the settings that are not searched. The default is the one that the space names.
        **settings: The settings of `kerasner train`, such as `dataset="wnut17"` or `train="labels.jsonl"`.
    """

    objective = keras_tuner.Objective("val_f1", "max")

    def __init__(self, *, space: str | Path = "default", preset: str | None = None, **settings: Any) -> None:
        super().__init__()
        given = Space.given(space)
        preset = preset or (given.preset if given else None)
        self.base = build_config(TaggerConfig, preset=preset, options=settings | {"train_on_dev": False})
        self.space = given or Space.default_for(self.base)
        self._prepared = prepare(self.base, load_data(self.base, with_test=False))

    def config(self, hp: Any) -> TaggerConfig:
        """Give the full settings of the trial whose `keras_tuner.HyperParameters` are `hp`."""
        return with_values(self.base, self.space.declare(hp))

    def build(self, hp: Any) -> Any:
        """Build the untrained Keras model of the trial whose `keras_tuner.HyperParameters` are `hp`."""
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
        """Train a trial's model.

        Args:
            hp: The trial's `keras_tuner.HyperParameters`.
            model: The model that `build` gave.
            epochs: The number of the last epoch, if it differs from the settings'.
            initial_epoch: The number of epochs that the model has had already, as when Hyperband continues a trial.
            callbacks: Keras callbacks. They are told each epoch's `loss` and `val_f1`, and may stop training.
            verbose: Ignored. KerasTuner passes it.

        Returns:
            The Keras `History` of those two values.
        """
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
