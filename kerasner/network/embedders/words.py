"""The tagger's embedder: word vectors, a character CNN and capitalisation, mixed by highway layers."""

from typing import Annotated, Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.features.characters import Alphabet
from kerasner.features.featuriser import WordFeatures
from kerasner.network.embedders.base import Embedder
from kerasner.network.embedders.blocks import char_cnn, highways
from kerasner.network.fields import Adjustable, Structural
from kerasner.network.weights import WeightStore
from kerasner.traits import Case, Settings, Share, ValueFor


class WordEmbedderSettings(Settings):
    """The settings of the tagger's embedder."""

    char_size: Structural[PositiveInt] = 25
    """The size of a character's embedding."""
    char_widths: Structural[list[PositiveInt]] = [3]
    """The width of each convolution over a word's characters."""
    char_filters: Structural[NonNegativeInt] = 64
    """The filters for each width, or 0 for no character CNN."""
    char_types: Structural[bool] = False
    """Whether the CNN also sees each character's type: capital, lower case, punctuation or other."""
    capitalisation: Structural[bool] = True
    """Whether a word's pattern of capitals is a feature."""
    highway_layers: Structural[NonNegativeInt] = 1
    """The number of highway layers."""
    projection: Structural[NonNegativeInt] = 0
    """The size to which a last, linear layer reduces a word's vector, or 0 for no such layer."""
    input_dropout: Annotated[
        Adjustable[Share],
        ValueFor(Case.FORMAT_2, 0.25),
        ValueFor(Case.FINE_TUNING, 0.25),
        ValueFor(Case.ADDING_TYPES, 0.1),
    ] = 0.3
    """The dropout rate on a word's features, before the highway layers."""

    @model_validator(mode="after")
    def _has_widths(self) -> Self:
        if self.char_filters and not self.char_widths:
            raise ValueError("char_widths is empty; set char_filters=0 for no character CNN")
        return self


class WordEmbedder(Embedder):
    """The graph of `WordEmbedderLayer`.

    Attributes:
        settings: The embedder's settings.
    """

    def __init__(self, settings: WordEmbedderSettings) -> None:
        self.settings = settings

    def embed_words(self, store: WeightStore, features: WordFeatures, alphabet: Alphabet) -> Array:
        """Join each word's vectors, character features and capitalisation, and mix them into (words, word size)."""
        settings = self.settings
        columns = [store.vectors(f"words_{number}", rows) for number, rows in enumerate(features.rows)]
        if settings.char_filters:
            columns.append(
                char_cnn(
                    store, features.characters, alphabet, settings.char_widths, with_types=settings.char_types
                )
            )
        if settings.capitalisation:
            columns.append(ops.take(store["cases/embeddings"], features.cases))
        vectors = highways(store, ops.concat(columns, 1), settings.highway_layers)
        return store.multiply(vectors, "projection/kernel") if settings.projection else vectors

    def int8_kernels(self) -> list[str]:
        """Name the kernels that are worth storing as int8.

        The projection is not among them: it would cause half of all the rounding error, and save little time.
        """
        layers = range(self.settings.highway_layers)
        return [f"highway_{layer}/{name}/kernel" for layer in layers for name in ("transform", "gate")]

    def widened(self, added: int) -> dict[str, int]:
        """Give the settings that change when `added` units are set beside each layer, to learn new types."""
        sizes = {"char_filters": self.settings.char_filters, "projection": self.settings.projection}
        return {name: size + added for name, size in sizes.items() if size}
