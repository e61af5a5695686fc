"""What every kind of decoder provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import PositiveFloat

from kerasner.arrays.ops import Array
from kerasner.network.decoders.roles import Candidates, Entities, role_order
from kerasner.network.fields import Structural
from kerasner.network.weights import WeightStore
from kerasner.traits import Case, Settings, ValueFor

if TYPE_CHECKING:
    from kerasner.network.decoders.base_layer import DecoderLayer

INVERSE_TEMPERATURE = "sharpness"
"""The stored name of the factor by which calibration multiplies the output layers' scores."""


class DecoderSettings(Settings):
    """The settings of the decoder."""

    loss: Structural[Literal["crf", "cross-entropy"]] = "crf"
    """Whether training scores whole sequences of tags, or each token by itself. Viterbi decodes both."""
    transitions: Annotated[
        Structural[bool | Literal["shared"]], ValueFor(Case.FORMAT_1, True), ValueFor(Case.FORMAT_2, False)
    ] = "shared"
    """Which transition scores are learnt: none, those that all types share, or one for every pair of tags."""
    confident_margin: PositiveFloat = 3.0
    """Unless all transitions are learnt, a token is O without any search if O beats every other tag by this much.
    Export raises it if it would change the tags of any sentence that is checked."""


class Decoder(ABC):
    """A kind of decoder: its Keras layer, and array code that goes from the encoder's states to entities.

    Args:
        settings: The decoder's settings.
        heads: The number of output layers. Each reads an equal group of the states' columns.

    Attributes:
        has_token_probabilities: Whether the softmax of a token's own emissions is trained to be its tags'
            probabilities. Most tokens can then be taken for O without a search, and the weights of document context
            can be fitted token by token.
    """

    has_token_probabilities: bool

    def __init__(self, settings: DecoderSettings, heads: int) -> None:
        self.settings, self.heads = settings, heads

    @abstractmethod
    def make_layer(self, labels: Sequence[str], input_size: int) -> "DecoderLayer":
        """Build the untrained Keras layer for these types and states of `input_size`. This imports TensorFlow."""

    @abstractmethod
    def find_entities(
        self, store: WeightStore, candidates: Candidates, sentences: Array, types: int, recall: Array
    ) -> Entities:
        """Find the entities on each sentence's best path.

        Args:
            store: The model's weights.
            candidates: The tokens that could be in an entity. Without `has_token_probabilities`, they are all tokens.
            sentences: (sentences + 1,) The bounds of the sentences, in tokens.
            types: The number of entity types.
            recall: A scalar that is taken off the score of O while the best path is sought.

        Returns:
            The entities, each with its probability, which `recall` does not affect.
        """

    @abstractmethod
    def transition_scores(self, store: WeightStore, types: int) -> Array:
        """Give the score of going from each tag (row) to each tag (column), whether or not BIOES allows it.

        Args:
            store: The model's weights.
            types: The number of entity types.

        Returns:
            (tags + 1, tags + 1), in the order of `role_order`. The last row is the start of a sentence, and the last
            column its end.
        """

    def emissions(self, store: WeightStore, states: Array, types: int) -> Array:
        """Score every tag for every token.

        In Keras, several output layers' scores go through a log-softmax before they are added. That changes all of a
        token's scores by the same amount, which affects no path's rank or probability, so it is left out here.

        Args:
            store: The model's weights.
            states: (tokens, units) The encoder's states.
            types: The number of entity types.

        Returns:
            (tokens, tags), in the order of `role_order`.
        """
        width, scores = len(store.weights[self.output_kernels()[0]]), []
        for head in range(self.heads):
            group = states if self.heads == 1 else states[:, head * width : (head + 1) * width]
            scores.append(
                store.dense(
                    f"output_{head}", group, columns=role_order(types), factor=store[INVERSE_TEMPERATURE]
                )
            )
        return sum(scores[1:], scores[0])

    def output_kernels(self) -> list[str]:
        """Name the kernels of the output layers."""
        return [f"output_{head}/kernel" for head in range(self.heads)]
