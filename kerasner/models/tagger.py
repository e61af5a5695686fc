"""The tagger's network: a word stage that sees each word alone, and a sentence stage."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from kerasner.features.characters import CASE_CLASSES
from kerasner.layers import CRF, CharCNN, Highway, StackedBiLSTM, chain
from kerasner.layers.dropout import ByteDropout
from kerasner.layers.types import Tensor
from kerasner.models.architecture import Architecture
from kerasner.models.staged import StagedModel, lookup_table
from kerasner.models.word_table import WordTable
from kerasner.network.decoding import SURE
from kerasner.text.tags import bioes_tags

_AS_IN_FORMAT_1: dict[str, Any] = {"transitions": True, "context": False}
"""What a saved model that lacks these settings had."""
_TOKEN_LOSS = 0.3
"""The share of the loss that is each token's own cross-entropy, in a CRF without transitions. It makes a token's scores
mean something by themselves, which decoding and document context rely on."""


@keras.saving.register_keras_serializable("kerasner")
class TaggerModel(StagedModel):
    """Maps the featuriser's tensors to emission scores (batch, steps, tags), which `crf` decodes.

    `tables` holds the arguments of each `WordTable`, and `categories` counts the lexicons'. The exported graph leaves
    out an entity that scores under `least_score`.
    """

    def __init__(
        self,
        *,
        architecture: dict[str, Any],
        labels: Sequence[str],
        character_types: Sequence[int],
        tables: Sequence[dict[str, int]],
        categories: int = 0,
        least_score: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{"name": "tagger", **kwargs})
        self.shape = shape = Architecture(**_AS_IN_FORMAT_1 | architecture)
        self.labels, self.character_types = list(labels), list(character_types)
        self.least_score = least_score
        self.tables = [WordTable(**table, name=f"words_{i}") for i, table in enumerate(tables)]
        for table in self.tables:
            table.build((None,))
        self.build_placing(self._build_word_stage(shape), categories)
        self._build_sentence_stage(shape)
        self.built = True

    def _build_word_stage(self, shape: Architecture) -> int:
        size: int = sum(table.size for table in self.tables)
        if shape.char_filters:
            self.char_cnn = CharCNN(
                alphabet_size=len(self.character_types),
                embedding_size=shape.char_size,
                widths=shape.char_widths,
                filters=shape.char_filters,
                character_types=self.character_types if shape.char_types else (),
                name="char_cnn",
            )
            self.char_cnn.build((None, None))
            size += sum(self.char_cnn.filters)
        if shape.capitalisation:
            self.cases = lookup_table(CASE_CLASSES, CASE_CLASSES, "cases")
            size += CASE_CLASSES
        self.input_dropout = ByteDropout(shape.input_dropout, name="input_dropout")
        self.mixers = [Highway(name=f"highway_{i}") for i in range(shape.highway_layers)]
        if shape.projection:
            self.mixers.append(keras.layers.Dense(shape.projection, use_bias=False, name="projection"))
        for layer in self.mixers:
            layer.build((None, size))
        return shape.projection or size

    def _build_sentence_stage(self, shape: Architecture) -> None:
        size = self.placed_size
        if shape.encoder == "window":
            self.hidden = keras.layers.Dense(2 * shape.units, "hard_tanh", name="window")
            self.hidden.build((None, size * shape.window))
            self.hidden_dropout = ByteDropout(shape.dropout, name="window_dropout")
        else:
            self.bilstm = StackedBiLSTM(
                units=shape.units,
                layers=shape.layers,
                dropout=shape.dropout,
                separate=shape.encoder == "separate",
                name="bilstm",
            )
            self.bilstm.build((None, None, size))
        tags = bioes_tags(self.labels)
        count = 2 if shape.encoder == "separate" else 1
        self.heads = [keras.layers.Dense(len(tags), name=f"output_{i}") for i in range(count)]
        for head in self.heads:
            head.build((None, 2 * shape.units // count))
        self.crf = CRF(tags=tags, trainable=shape.loss == "crf" and shape.transitions, name="crf")
        self.crf.build((None, None, len(tags)))
        self.sharpness = self.add_weight((), "ones", trainable=False, name="sharpness")
        # Only the exported graph reads whole documents. `kerasner.network.context` says what these weights are.
        sizes = {"own": (4, 4, len(self.labels)), "across": (4, 4), "outside": (1,)} if shape.context else {}
        self.context = [
            self.add_weight(size, "zeros", trainable=False, name=f"context_{name}")
            for name, size in sizes.items()
        ]

    def stored_vectors(self) -> list[Any]:
        """Give the word tables' codes and scales, which training never changes."""
        return [variable for table in self.tables for variable in (table.codes, table.scales)]

    def word_corrections(self) -> list[Any]:
        """Give the learnt corrections of the word tables that have them."""
        return [table.corrections for table in self.tables if table.updated]

    def encode_words(self, characters: Tensor, rows: Tensor, cases: Tensor, training: bool = False) -> Tensor:
        """Join each word's vectors, character features and case, and mix them into (words, word_size)."""
        parts = [table(rows[:, i]) for i, table in enumerate(self.tables)]
        if self.shape.char_filters:
            parts.append(self.char_cnn(characters, training=training))
        if self.shape.capitalisation:
            parts.append(tf.gather(self.cases.embeddings, cases))
        words = self.input_dropout(tf.concat(parts, 1), training=training)
        for layer in self.mixers:
            words = layer(words)
        return words

    def read_window(self, placed: Tensor, lengths: Tensor, training: bool = False) -> Tensor:
        """Run Collobert et al.'s feed-forward encoder, which sees zeros beyond a sentence's ends."""
        width, steps = self.shape.window, tf.shape(placed)[1]
        real = placed * tf.sequence_mask(lengths, steps, placed.dtype)[:, :, None]
        padded = tf.pad(real, [[0, 0], [(width - 1) // 2, width // 2], [0, 0]])
        windows = tf.concat([padded[:, at : at + 1 - width or None] for at in range(width)], 2)
        return self.hidden_dropout(self.hidden(windows), training=training)

    def emit(self, states: Tensor) -> Tensor:
        """Turn the encoder's states into a score for each tag."""
        if len(self.heads) == 1:
            return self.heads[0](states) * self.sharpness
        halves = zip(self.heads, tf.split(states, 2, axis=2), strict=True)
        forward, backward = (tf.nn.log_softmax(head(half)) for head, half in halves)
        return (forward + backward) * self.sharpness

    def sharpen(self, factor: float) -> None:
        """Multiply every path's score: the best path stays, and the probabilities change."""
        for weight in (self.sharpness, *self.crf.weights):
            weight.assign(weight * factor)

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> Tensor:
        """Give the emission scores (batch, steps, tags)."""
        placed = self.read_words(inputs, training)
        if self.shape.encoder == "window":
            return self.emit(self.read_window(placed, inputs["lengths"], training))
        return self.emit(self.bilstm(placed, lengths=inputs["lengths"], training=training))

    def total_loss(self, emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
        """Give the training loss summed over the batch, for targets as `CRF.total_loss` takes them."""
        if self.shape.loss != "crf":
            return _token_loss(emissions, targets, lengths)
        loss = self.crf.total_loss(emissions, targets, lengths)
        if self.shape.transitions:
            return loss
        return (1 - _TOKEN_LOSS) * loss + _TOKEN_LOSS * _token_loss(emissions, targets, lengths)

    def best_tags(self, inputs: dict[str, Tensor]) -> Tensor:
        """Give the likeliest legal tags (batch, steps) of each sentence alone."""
        emissions = self(inputs)
        if not self.shape.transitions:
            outside, others = emissions[:, :, :1], emissions[:, :, 1:]
            is_sure = tf.reduce_max(others, 2, keepdims=True) - outside <= -SURE
            emissions = tf.concat([outside, tf.where(is_sure, chain.IMPOSSIBLE, others)], 2)
        return self.crf.viterbi(emissions, inputs["lengths"])

    def log_probability(self, inputs: dict[str, Tensor], tags: Tensor) -> Tensor:
        """Give each sentence's log-probability of `tags`."""
        return self.crf.log_likelihood(self(inputs), tags, inputs["lengths"])

    def reshaped(self, **changes: Any) -> "TaggerModel":
        """Give an untrained model whose architecture has these changes."""
        config = self.get_config()
        config["architecture"] |= changes
        return TaggerModel(**config)

    def get_config(self) -> dict[str, Any]:
        """Give the arguments that build this model again."""
        return {
            "architecture": self.shape.model_dump(),
            "labels": list(self.labels),
            "character_types": list(self.character_types),
            "tables": [{"rows": t.rows, "size": t.size, "updated": t.updated} for t in self.tables],
            "categories": self.categories,
            "least_score": self.least_score,
        }


def _token_loss(emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
    real = tf.sequence_mask(lengths, tf.shape(targets)[1], emissions.dtype)
    if len(targets.shape) == 2:
        return tf.reduce_sum(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, emissions) * real)
    logs = tf.nn.log_softmax(emissions)
    allowed = tf.reduce_logsumexp(logs + tf.where(targets > 0, tf.math.log(targets), chain.IMPOSSIBLE), 2)
    taught = tf.reduce_sum(tf.math.divide_no_nan(targets, tf.reduce_sum(targets, 2, True)) * logs, 2)
    is_taught = tf.reduce_any((targets > 0) & (targets < 1), 2)
    return -tf.reduce_sum(tf.where(is_taught, taught, allowed) * real)
