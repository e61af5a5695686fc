"""CRFs whose transitions do not depend on the entity types, so that decoding is linear in the number of types.

Between two tokens, a path makes one of five kinds of transition: from O to O, from O into an entity, from an entity to
O, onward within an entity, or from one entity straight into the next. If all types share a score for each kind, four of
the five scores add nothing that the output layer's biases cannot express, because a path's counts of them follow from
its counts of O, B, I, E and S and its count of the fifth. What is left to learn is the score of one entity directly
after another. It tells one name of two words from two names of one word.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from kerasner.arrays.ops import Array
from kerasner.network.decoders.base import Decoder
from kerasner.network.decoders.linear_viterbi import decode_runs
from kerasner.network.decoders.roles import B, Candidates, E, Entities, S, type_if
from kerasner.network.weights import WeightStore
from kerasner.text.tags import bioes_tags

if TYPE_CHECKING:
    from kerasner.network.decoders.base_layer import DecoderLayer


class NoTransitionsDecoder(Decoder):
    """Learns no transition scores. Only the rules of BIOES tie a token's tag to its neighbours'."""

    has_token_probabilities = True

    def make_layer(self, labels: Sequence[str], input_size: int) -> "DecoderLayer":
        """Build the untrained Keras layer, for these entity types and states of `input_size`."""
        from kerasner.layers import CRF
        from kerasner.network.decoders.linear_layer import LinearDecoderLayer

        crf = CRF(tags=bioes_tags(labels), trainable=False, name="crf")
        return LinearDecoderLayer(self.settings, crf, input_size, self.heads)

    def find_entities(
        self, store: WeightStore, candidates: Candidates, sentences: Array, types: int, recall: Array
    ) -> Entities:
        """Decode each run of candidates. See `decode_runs`."""
        return decode_runs(candidates, sentences, types, recall)

    def transition_scores(self, store: WeightStore, types: int) -> Array:
        """Give zeros (tags + 1, tags + 1)."""
        return np.zeros((2 + 4 * types,) * 2, np.float32)


class SharedTransitionsDecoder(Decoder):
    """Learns transition scores that all types share, which come down to one score for adjacent entities."""

    has_token_probabilities = True

    def make_layer(self, labels: Sequence[str], input_size: int) -> "DecoderLayer":
        """Build the untrained Keras layer, for these entity types and states of `input_size`."""
        from kerasner.network.decoders.linear_layer import LinearDecoderLayer, SharedTransitionsCRF

        crf = SharedTransitionsCRF(tags=bioes_tags(labels), trainable=self.settings.loss == "crf", name="crf")
        return LinearDecoderLayer(self.settings, crf, input_size, self.heads)

    def find_entities(
        self, store: WeightStore, candidates: Candidates, sentences: Array, types: int, recall: Array
    ) -> Entities:
        """Decode each run of candidates. See `decode_runs`."""
        return decode_runs(candidates, sentences, types, recall, store["crf/adjacency"])

    def transition_scores(self, store: WeightStore, types: int) -> Array:
        """Give (tags + 1, tags + 1), with that score from each E and S to each B and S."""
        closes, opens = (np.r_[type_if(types, role, S) > 0, False] for role in (E, B))
        return store["crf/adjacency"] * np.outer(closes, opens).astype(np.float32)
