"""What the embedders' Keras layers share: each distinct word of a batch is embedded once."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasner.layers.types import Tensor
from kerasner.network.component_layer import ComponentLayer
from kerasner.network.embedders.base import MATCH_CODES
from kerasner.network.weights import Weights

_NEW_MATCH_SIZE = 10.0
"""The length of the embedding of a match, in a lexicon that is added to a trained model."""


def embedding_table(rows: int, size: int, name: str) -> Any:
    """Build an embedding table (`rows`, `size`) called `name`, which starts from the standard normal distribution."""
    table = keras.layers.Embedding(rows, size, keras.initializers.RandomNormal(stddev=1.0), name=name)
    table.build()
    return table


class EmbedderLayer(ComponentLayer):
    """Maps a batch, as `kerasner.models.base.INPUTS` describes it, to (batch, steps, output_size).

    Attributes:
        word_size: The size of the part of a token's vector that depends on its word alone.
        categories: The number of categories in the model's lexicons.
        output_size: The size of a token's whole vector, with the lexicons' columns after the word's.
    """

    def __init__(self) -> None:
        super().__init__("embedder")

    def finish_building(self, word_size: int, categories: int) -> None:
        """Record the sizes, and make the embeddings of the lexicon codes. A subclass calls this last.

        Args:
            word_size: The size of the vectors that `embed_words` gives.
            categories: The number of categories in the model's lexicons.
        """
        self.word_size, self.categories = word_size, categories
        self.output_size = word_size + categories * MATCH_CODES
        if categories:
            self.matches = embedding_table(categories * MATCH_CODES, MATCH_CODES, "matches")
        self.built = True

    def with_new_lexicon(self, old: Weights) -> Weights:
        """Complete a trained model's weights with embeddings for the lexicon categories that only this layer has.

        The code O gets a zero vector, and each other code a long one-hot vector. The encoder's weights for these
        inputs start at or near zero, and Adam moves every weight at about the same speed. With inputs of the usual
        size, the model would learn the training text's names by heart before it learnt to trust the lexicon.

        Args:
            old: The trained model's weights, by name. Its categories are this layer's first ones.

        Returns:
            Those weights, with (categories · 5, 5) embeddings of the codes if this layer has any categories.
        """
        if not self.categories:
            return old
        one_category = _NEW_MATCH_SIZE * np.diag(np.arange(MATCH_CODES) > 0)
        embeddings = np.tile(one_category, (self.categories, 1)).astype(np.float32)
        known = old.get("matches/embeddings", embeddings[:0])
        return {**old, "matches/embeddings": np.concatenate([known, embeddings[len(known) :]])}

    def embed_words(self, inputs: dict[str, Tensor], training: bool) -> Tensor:
        """Give a vector (words, word_size) for each distinct word of a batch's `inputs`, with dropout if `training`."""
        raise NotImplementedError

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> Tensor:
        """Give each token its word's vector and its lexicon features, as (batch, steps, output_size)."""
        tokens = inputs["tokens"]
        vectors = tf.gather(self.embed_words(inputs, training), tokens)
        if not self.categories:
            return vectors
        codes = tf.gather(
            self.matches.embeddings, inputs["matches"] + tf.range(self.categories) * MATCH_CODES
        )
        shape = [tf.shape(tokens)[0], tf.shape(tokens)[1], self.output_size - self.word_size]
        return tf.concat([vectors, tf.reshape(codes, shape)], 2)
