"""Vakurin et al.'s network, which names the word that it is reading from its characters and the words before it."""

from collections.abc import Mapping
from typing import Any

import keras
import tensorflow as tf

from kerasner.files import check_format
from kerasner.layers import StackedLSTM
from kerasner.layers.types import Tensor
from kerasner.models.base import FORMAT, BaseModel
from kerasner.models.flat_layout import FlatLayout
from kerasner.network.architecture import DetectorArchitecture
from kerasner.network.embedders.characters_layer import CharacterEmbedderLayer

IGNORED = -1
"""The class of a token that does not count in the loss."""

_FORGETFUL_GATES = (2.0, -3.0, 0.0, 2.0)
"""The LSTM starts by passing each word on and keeping nothing. Otherwise it learns rare words by their context."""


@keras.saving.register_keras_serializable("kerasner")
class DetectorModel(BaseModel):
    """Maps a batch, as `kerasner.models.base.INPUTS` describes it, to logits (batch, steps, classes).

    Args:
        architecture: The values of a `DetectorArchitecture`.
        alphabet_size: The number of character ids.
        classes: The size of the softmax: one class for entities, one for rare words, and one for each ordinary word.
        categories: The number of categories in the model's lexicons.
        **kwargs: The arguments of `keras.Model`, such as `name`.
    """

    def __init__(
        self,
        *,
        architecture: Mapping[str, Any],
        alphabet_size: int,
        classes: int,
        categories: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{"name": "detector", **kwargs})
        self.architecture = settings = DetectorArchitecture(**architecture)
        self.embedder = CharacterEmbedderLayer(settings, alphabet_size, categories)
        self.lstm = StackedLSTM(
            units=settings.units,
            layers=settings.layers,
            dropout=settings.dropout,
            gate_bias=_FORGETFUL_GATES,
            name="lstm",
        )
        self.lstm.build((None, None, self.embedder.output_size))
        self.output_layer = keras.layers.Dense(classes, name="output")
        self.output_layer.build((None, settings.units))
        self.built = True

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> Tensor:
        """Give the logits (batch, steps, classes) for a batch of `inputs`, with dropout if `training`."""
        return self.output_layer(self._states(inputs, training))

    def total_loss(self, inputs: dict[str, Tensor], classes: Tensor) -> Tensor:
        """Compute the training loss, with dropout.

        Args:
            inputs: A batch, as `kerasner.models.base.INPUTS` describes it.
            classes: (batch, steps) Each token's correct class, or `IGNORED`.

        Returns:
            The cross-entropy summed over the tokens that are not ignored, as a scalar.
        """
        counted = tf.where(tf.sequence_mask(inputs["lengths"], tf.shape(classes)[1]) & (classes != IGNORED))
        logits = self.output_layer(tf.gather_nd(self._states(inputs, True), counted))
        return tf.reduce_sum(
            tf.nn.sparse_softmax_cross_entropy_with_logits(tf.gather_nd(classes, counted), logits)
        )

    def best_tags(self, inputs: dict[str, Tensor]) -> Tensor:
        """Give the likeliest classes (batch, steps) for a batch of `inputs`."""
        return tf.argmax(self(inputs), 2, tf.int32)

    def best_with_confidence(self, inputs: dict[str, Tensor]) -> Tensor:
        """Give the likeliest class and its probability for each token of `inputs`, as floats (batch, steps, 2)."""
        chances = tf.nn.softmax(self(inputs))
        return tf.stack([tf.cast(tf.argmax(chances, 2), chances.dtype), tf.reduce_max(chances, 2)], 2)

    def log_probability(self, inputs: dict[str, Tensor], classes: Tensor) -> Tensor:
        """Give each sentence's log-probability (batch,) of `classes` (batch, steps), for a batch of `inputs`."""
        return -tf.reduce_sum(tf.nn.sparse_softmax_cross_entropy_with_logits(classes, self(inputs)), 1)

    def arguments(self) -> dict[str, Any]:
        """Give the arguments that build this model again, untrained."""
        return {
            "architecture": self.architecture.model_dump(),
            "alphabet_size": self.embedder.char_cnn.alphabet_size,
            "classes": self.output_layer.units,
            "categories": self.embedder.categories,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "DetectorModel":
        """Build the untrained model into which Keras loads a `.keras` file, from that file's `config`."""
        arguments = dict(config)
        if version := arguments.pop("format", None):
            check_format("model.keras", version, FORMAT)
            return DetectorModel(**arguments)
        return FlatDetectorModel(**arguments)

    def _states(self, inputs: dict[str, Tensor], training: bool) -> Tensor:
        return self.lstm(self.embedder(inputs, training=training), training=training)


@keras.saving.register_keras_serializable("kerasner")
class FlatDetectorModel(FlatLayout, DetectorModel):
    """A detector that was loaded from a `.keras` file of formats 1 or 2."""

    def flat_attributes(self) -> dict[str, Any]:
        """Give the layers under the attributes that held them in those formats."""
        return {"char_cnn": self.embedder.char_cnn, "highways": self.embedder.highways}
