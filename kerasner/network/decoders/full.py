"""A CRF that learns a score for every pair of tags, as the papers' do. Decoding grows with the square of the tags."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.network.decoders.base import Decoder
from kerasner.network.decoders.full_viterbi import decode_sentences
from kerasner.network.decoders.roles import Candidates, Entities, role_order
from kerasner.network.weights import WeightStore
from kerasner.text.tags import bioes_tags

if TYPE_CHECKING:
    from kerasner.network.decoders.base_layer import DecoderLayer


class FullTransitionsDecoder(Decoder):
    """The textbook linear-chain CRF, with start and end scores."""

    has_token_probabilities = False

    def make_layer(self, labels: Sequence[str], input_size: int) -> "DecoderLayer":
        """Build the untrained Keras layer, for these entity types and states of `input_size`."""
        from kerasner.layers import CRF
        from kerasner.network.decoders.base_layer import DecoderLayer

        crf = CRF(tags=bioes_tags(labels), trainable=self.settings.loss == "crf", name="crf")
        return DecoderLayer(self.settings, crf, input_size, self.heads)

    def find_entities(
        self, store: WeightStore, candidates: Candidates, sentences: Array, types: int, recall: Array
    ) -> Entities:
        """Decode every token of every sentence. See `decode_sentences`."""
        return decode_sentences(
            candidates.emissions, sentences, types, recall, self.transition_scores(store, types)
        )

    def transition_scores(self, store: WeightStore, types: int) -> Array:
        """Give the learnt scores as one matrix (tags + 1, tags + 1)."""
        from_tags = ops.concat([store["crf/transitions"], store["crf/end"][:, None]], 1)
        from_start = ops.concat([store["crf/start"], np.zeros(1, np.float32)])[None]
        order = np.r_[role_order(types), 1 + 4 * types]
        rows = ops.take(ops.concat([from_tags, from_start]), order)
        return ops.take(rows.transpose(1, 0), order).transpose(1, 0)
