"""The settings that decide a network's shape, and the components that they stand for."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import PositiveInt

from kerasner.network.decoders import DecoderSettings, decoder_for
from kerasner.network.decoders.base import Decoder
from kerasner.network.embedders.characters import CharacterEmbedderSettings
from kerasner.network.embedders.words import WordEmbedder, WordEmbedderSettings
from kerasner.network.encoders import EncoderChoice, encoder_for
from kerasner.network.encoders.base import Encoder
from kerasner.network.fields import Adjustable
from kerasner.traits import Case, Share, ValueFor


@dataclass(frozen=True)
class Components:
    """The three stages of a tagger.

    Attributes:
        embedder: Gives each token a vector, from its word and its lexicon matches.
        encoder: Reads each sentence's vectors, and gives each token a state that depends on its neighbours.
        decoder: Scores each tag from the states, and finds the best sequence of tags.
    """

    embedder: WordEmbedder
    encoder: Encoder
    decoder: Decoder

    def int8_kernels(self) -> list[str]:
        """Name the matrices that an int8 file stores as int8."""
        encoder = self.encoder
        first = [encoder.input_kernel] if encoder.input_kernel else []
        last = self.decoder.output_kernels() if encoder.has_bounded_states else []
        return self.embedder.int8_kernels() + first + encoder.bounded_kernels() + last


class Architecture(DecoderSettings, EncoderChoice, WordEmbedderSettings):
    """The settings of all of a tagger's components, as flat keys. docs/settings.md lists them."""

    context: Annotated[Adjustable[bool], ValueFor(Case.FORMAT_1, False)] = True
    """Whether a word's uses in one document inform each other. See `kerasner.network.context`."""

    def architecture(self) -> "Architecture":
        """Give only the network's settings, out of a config that has more."""
        return Architecture(**self.model_dump(include=set(Architecture.model_fields)))

    def components(self) -> Components:
        """Give the components that these settings choose."""
        encoder = encoder_for(self)
        return Components(WordEmbedder(self), encoder, decoder_for(self, heads=encoder.output_groups))


class DetectorArchitecture(CharacterEmbedderSettings):
    """The settings of the detector's network: its embedder's, and those of its left-to-right LSTM."""

    units: PositiveInt = 128
    layers: PositiveInt = 1
    dropout: Share = 0.1
