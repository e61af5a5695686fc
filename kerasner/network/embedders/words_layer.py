"""The Keras layer of the tagger's embedder."""

from collections.abc import Mapping, Sequence

import keras
import numpy as np
import tensorflow as tf

from kerasner.features.characters import CASE_CLASSES
from kerasner.layers import CharCNN, Highway
from kerasner.layers.dropout import ByteDropout
from kerasner.layers.types import Tensor
from kerasner.network.component_layer import ALL_OLD, GrownWeight, Mask
from kerasner.network.embedders.base_layer import EmbedderLayer, embedding_table
from kerasner.network.embedders.word_table_layer import WordTable
from kerasner.network.embedders.words import WordEmbedderSettings
from kerasner.network.weights import Weights


class WordEmbedderLayer(EmbedderLayer):
    """projection(highways(dropout([word vectors, character CNN, capitalisation]))), for each word.

    Args:
        settings: Which of those parts there are, and their sizes.
        tables: The arguments of each `WordTable`.
        character_types: The type of each character id.
        categories: The number of categories in the model's lexicons.

    Attributes:
        tables: The word tables.
        char_cnn: The character CNN, or None.
        highways: The highway layers.
        projection: The last, linear layer, or None.
    """

    def __init__(
        self,
        settings: WordEmbedderSettings,
        tables: Sequence[Mapping[str, int]],
        character_types: Sequence[int],
        categories: int,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.tables = [WordTable(**table, name=f"words_{number}") for number, table in enumerate(tables)]
        for table in self.tables:
            table.build((None,))
        size = sum(table.size for table in self.tables)
        self.char_cnn: CharCNN | None = None
        if settings.char_filters:
            self.char_cnn = CharCNN(
                alphabet_size=len(character_types),
                embedding_size=settings.char_size,
                widths=settings.char_widths,
                filters=settings.char_filters,
                character_types=character_types if settings.char_types else (),
                name="char_cnn",
            )
            self.char_cnn.build((None, None))
            size += sum(self.char_cnn.filters)
        self.cases = embedding_table(CASE_CLASSES, CASE_CLASSES, "cases") if settings.capitalisation else None
        size += CASE_CLASSES * settings.capitalisation
        self.dropout = ByteDropout(settings.input_dropout, name="input_dropout")
        self.highways = [Highway(name=f"highway_{number}") for number in range(settings.highway_layers)]
        self.projection = (
            keras.layers.Dense(settings.projection, use_bias=False, name="projection")
            if settings.projection
            else None
        )
        for layer in filter(None, (*self.highways, self.projection)):
            layer.build((None, size))
        self.finish_building(settings.projection or size, categories)

    def embed_words(self, inputs: dict[str, Tensor], training: bool) -> Tensor:
        """Join each distinct word's features, and mix them into (words, word_size)."""
        features = [table(inputs["rows"][:, number]) for number, table in enumerate(self.tables)]
        if self.char_cnn:
            features.append(self.char_cnn(inputs["characters"], training=training))
        if self.cases:
            features.append(tf.gather(self.cases.embeddings, inputs["cases"]))
        words = self.dropout(tf.concat(features, 1), training=training)
        for layer in filter(None, (*self.highways, self.projection)):
            words = layer(words)
        return words

    def start_from(self, old: Weights) -> None:
        """Take the weights of a trained model, for fine-tuning.

        The word tables are left alone, since they have new words and are filled separately. Characters that are
        new keep their random embeddings.

        Args:
            old: The trained model's weights, by name.
        """
        in_tables = {id(weight) for table in self.tables for weight in table.weights}
        for name, weight in self.named_weights().items():
            if id(weight) not in in_tables:
                weight.assign(np.concatenate([old[name], weight.numpy()[len(old[name]) :]]))
        if self.projection:
            # All that the encoder knows of a word comes through it, and a small corpus would distort it.
            self.projection.trainable = False

    def grown_weights(self, old: WordEmbedderSettings) -> tuple[list[GrownWeight], Mask]:
        """Say where a narrower embedder's weights lie within this one's. See `WordEmbedder.widened`.

        Args:
            old: The narrower embedder's settings.

        Returns:
            The weights that have grown, and (output_size,) which of the outputs the narrower embedder had.
        """
        settings, grown = self.settings, []
        filters = np.arange(settings.char_filters) < old.char_filters
        if self.char_cnn:
            grown += [GrownWeight(kernel, [ALL_OLD, filters]) for kernel in self.char_cnn.kernels]
            grown.append(GrownWeight(self.char_cnn.bias, [filters]))
        vectors = np.ones(sum(table.size for table in self.tables), bool)
        cases = np.ones(CASE_CLASSES * settings.capitalisation, bool)
        word = np.r_[vectors, np.tile(filters, len(settings.char_widths)), cases]
        for layer in self.highways:
            grown += [GrownWeight(weight, [word] * len(weight.shape)) for weight in layer.weights]
        if self.projection:
            projected = np.arange(settings.projection) < old.projection
            grown.append(GrownWeight(self.projection.kernel, [word, projected]))
            word = projected
        return grown, np.r_[word, np.ones(self.output_size - self.word_size, bool)]
