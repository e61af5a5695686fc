"""The tagger's Keras model: an embedder, an encoder and a decoder."""

from collections.abc import Mapping, Sequence
from typing import Any

import keras

from kerasner.files import check_format
from kerasner.layers.types import Tensor
from kerasner.models.base import FORMAT, BaseModel
from kerasner.models.flat_layout import FlatLayout
from kerasner.network.architecture import Architecture
from kerasner.network.decoders.base import INVERSE_TEMPERATURE
from kerasner.network.embedders.words_layer import WordEmbedderLayer
from kerasner.traits import Case


@keras.saving.register_keras_serializable("kerasner")
class TaggerModel(BaseModel):
    """Maps a batch, as `kerasner.models.base.INPUTS` describes it, to emission scores (batch, steps, tags).

    Args:
        architecture: The values of an `Architecture`.
        labels: The entity types.
        character_types: The type of each character id.
        tables: The arguments of each `WordTable`.
        categories: The number of categories in the model's lexicons.
        least_score: The exported graph leaves out an entity whose probability is under this.
        **kwargs: The arguments of `keras.Model`, such as `name`.

    Attributes:
        architecture: The network's settings.
        components: The embedder, encoder and decoder that they choose.
        embedder: The embedder's Keras layer.
        encoder: The encoder's.
        decoder: The decoder's, whose `crf` turns emissions into tags.
        inverse_temperature: The factor on the emissions, which calibration fits.
        context: The `ContextWeights`, or nothing. Only the exported graph uses them, since it alone reads documents.
    """

    def __init__(
        self,
        *,
        architecture: Mapping[str, Any],
        labels: Sequence[str],
        character_types: Sequence[int],
        tables: Sequence[Mapping[str, int]],
        categories: int = 0,
        least_score: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{"name": "tagger", **kwargs})
        self.architecture = Architecture(**architecture)
        self.components = self.architecture.components()
        self.labels, self.character_types, self.least_score = list(labels), list(character_types), least_score
        self.embedder = WordEmbedderLayer(self.architecture, tables, character_types, categories)
        self.encoder = self.components.encoder.make_layer(self.embedder.output_size)
        self.decoder = self.components.decoder.make_layer(labels, self.encoder.output_size)
        self.inverse_temperature = self.add_weight((), "ones", trainable=False, name=INVERSE_TEMPERATURE)
        shapes = (
            {"own": (4, 4, len(labels)), "across": (4, 4), "outside": (1,)}
            if self.architecture.context
            else {}
        )
        self.context = [
            self.add_weight(shape, "zeros", trainable=False, name=f"context_{name}")
            for name, shape in shapes.items()
        ]
        self.built = True

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> Tensor:
        """Give the emission scores (batch, steps, tags) for a batch of `inputs`, with dropout if `training`."""
        vectors = self.embedder(inputs, training=training)
        return self.emissions(self.encoder(vectors, inputs["lengths"], training=training))

    def emissions(self, states: Tensor) -> Tensor:
        """Turn the encoder's `states` (..., units) into emission scores (..., tags)."""
        return self.decoder(states) * self.inverse_temperature

    def best_tags(self, inputs: dict[str, Tensor]) -> Tensor:
        """Give the likeliest legal tags (batch, steps) for a batch of `inputs`, by exact Viterbi decoding."""
        return self.decoder.crf.viterbi(self(inputs), inputs["lengths"])

    def log_probability(self, inputs: dict[str, Tensor], tags: Tensor) -> Tensor:
        """Give each sentence's log-probability (batch,) of `tags` (batch, steps), for a batch of `inputs`."""
        return self.decoder.crf.log_likelihood(self(inputs), tags, inputs["lengths"])

    def scale_scores(self, factor: float) -> None:
        """Multiply every path's score by `factor`. The best path stays the same, and the probabilities change."""
        for weight in (self.inverse_temperature, *self.decoder.crf.weights):
            weight.assign(weight * factor)

    def stored_vectors(self) -> list[Any]:
        """Give the word tables' codes and scales, which training never changes."""
        return [variable for table in self.embedder.tables for variable in (table.codes, table.scales)]

    def word_corrections(self) -> list[Any]:
        """Give the learnt corrections of the word tables that have them."""
        return [table.corrections for table in self.embedder.tables if table.updated]

    def reshaped(self, **changes: Any) -> "TaggerModel":
        """Give an untrained model that is like this one but for these `changes` to its architecture."""
        arguments = self.arguments()
        return TaggerModel(**arguments | {"architecture": arguments["architecture"] | changes})

    def arguments(self) -> dict[str, Any]:
        """Give the arguments that build this model again, untrained."""
        return {
            "architecture": self.architecture.model_dump(),
            "labels": list(self.labels),
            "character_types": list(self.character_types),
            "tables": [{"rows": t.rows, "size": t.size, "updated": t.updated} for t in self.embedder.tables],
            "categories": self.embedder.categories,
            "least_score": self.least_score,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TaggerModel":
        """Build the untrained model into which Keras loads a `.keras` file, from that file's `config`."""
        arguments = dict(config)
        if version := arguments.pop("format", None):
            check_format("model.keras", version, FORMAT)
            return TaggerModel(**arguments)
        architecture = Architecture.values_for(Case.FORMAT_1) | arguments.pop("architecture")
        return FlatTaggerModel(architecture=architecture, **arguments)


@keras.saving.register_keras_serializable("kerasner")
class FlatTaggerModel(FlatLayout, TaggerModel):
    """A tagger that was loaded from a `.keras` file of formats 1 or 2."""

    def flat_attributes(self) -> dict[str, Any]:
        """Give the layers under the attributes that held them in those formats."""
        embedder, encoder, decoder = self.embedder, self.encoder, self.decoder
        return {
            "bilstm": getattr(encoder, "bilstm", None),
            "cases": embedder.cases,
            "char_cnn": embedder.char_cnn,
            "crf": decoder.crf,
            "heads": decoder.heads,
            "hidden": getattr(encoder, "hidden", None),
        }
