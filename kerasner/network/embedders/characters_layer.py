"""The Keras layer of the detector's embedder."""

import keras

from kerasner.layers import CharCNN, Highway
from kerasner.layers.types import Tensor
from kerasner.network.embedders.base_layer import EmbedderLayer
from kerasner.network.embedders.characters import CharacterEmbedderSettings


class CharacterEmbedderLayer(EmbedderLayer):
    """A character CNN, then batch normalisation, then highway layers.

    Args:
        settings: The sizes of those layers.
        alphabet_size: The number of character ids.
        categories: The number of categories in the model's lexicons.
    """

    def __init__(self, settings: CharacterEmbedderSettings, alphabet_size: int, categories: int) -> None:
        super().__init__()
        self.char_cnn = CharCNN(
            alphabet_size=alphabet_size,
            embedding_size=settings.char_size,
            widths=settings.char_widths,
            filters=settings.char_filters,
            name="char_cnn",
        )
        self.normalisation = keras.layers.BatchNormalization(momentum=0.9, name="normalisation")
        self.highways = [
            Highway(activation=settings.highway_activation, name=f"highway_{number}")
            for number in range(settings.highway_layers)
        ]
        for layer in (self.char_cnn, self.normalisation, *self.highways):
            layer.build((None, sum(settings.char_filters)))
        self.finish_building(sum(settings.char_filters), categories)

    def embed_words(self, inputs: dict[str, Tensor], training: bool) -> Tensor:
        """Give each distinct word's vector from its characters alone, as (words, word_size)."""
        words = self.normalisation(self.char_cnn(inputs["characters"], training=training), training=training)
        for layer in self.highways:
            words = layer(words)
        return words
