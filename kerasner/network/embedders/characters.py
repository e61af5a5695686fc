"""The detector's embedder, which knows a word only by its characters (Vakurin et al., after Kim et al. 2016)."""

from typing import Literal, Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.features.characters import Alphabet
from kerasner.features.featuriser import WordFeatures
from kerasner.network.embedders.base import Embedder
from kerasner.network.embedders.blocks import char_cnn, highways
from kerasner.network.weights import WeightStore
from kerasner.traits import Settings

_EPSILON = 1e-3
"""What Keras's batch normalisation adds to the variance."""


class CharacterEmbedderSettings(Settings):
    """The settings of the detector's embedder."""

    char_size: PositiveInt = 15
    """The size of a character's embedding."""
    char_widths: list[PositiveInt] = [1, 2, 3, 4, 5, 6, 7]
    """The width of each convolution over a word's characters."""
    char_filters: list[PositiveInt] = [12, 24, 32, 32, 24, 16, 12]
    """The number of filters for each width."""
    highway_layers: NonNegativeInt = 2
    highway_activation: Literal["relu", "linear"] = "relu"

    @model_validator(mode="after")
    def _has_filters(self) -> Self:
        if not self.char_widths or len(self.char_filters) != len(self.char_widths):
            raise ValueError("char_filters needs one number for each of char_widths")
        return self


class CharacterEmbedder(Embedder):
    """The graph of `CharacterEmbedderLayer`.

    Attributes:
        settings: The embedder's settings.
    """

    def __init__(self, settings: CharacterEmbedderSettings) -> None:
        self.settings = settings

    def embed_words(self, store: WeightStore, features: WordFeatures, alphabet: Alphabet) -> Array:
        """Apply the character CNN, batch normalisation and the highway layers, to give (words, filters)."""
        vectors = char_cnn(store, features.characters, alphabet, self.settings.char_widths)
        gamma, beta, mean, variance = (
            store[f"normalisation/{name}"] for name in ("gamma", "beta", "moving_mean", "moving_variance")
        )
        vectors = (vectors - mean) * (gamma * ops.exp(-0.5 * ops.log(variance + _EPSILON))) + beta
        return highways(store, vectors, self.settings.highway_layers, self.settings.highway_activation)
