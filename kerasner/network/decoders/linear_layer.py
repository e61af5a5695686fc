"""The Keras side of the two decoders in `linear`, whose decoding time is linear in the number of entity types.

Both use `LinearDecoderLayer`. One gives it a CRF that learns nothing, and the other a `SharedTransitionsCRF`.
"""

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers import CRF
from kerasner.layers.types import Shape, Tensor
from kerasner.network.decoders.base_layer import DecoderLayer, token_loss

_TOKEN_LOSS_SHARE = 0.3


class LinearDecoderLayer(DecoderLayer):
    """A decoder layer in which the softmax of a token's emissions is by itself the probability of its tags.

    The CRF's loss alone would let a token's scores drift, as long as its neighbours' made up for it. So a share of the
    loss is each token's own cross-entropy. Two things in the exported graph rely on that. Decoding skips the tokens
    that are surely O, and `kerasner.network.context` averages a word's probabilities over its uses in a document.
    """

    def sequence_loss(self, emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
        """Give a weighted sum of the CRF's loss and the tokens' own."""
        of_sequences = super().sequence_loss(emissions, targets, lengths)
        return (1 - _TOKEN_LOSS_SHARE) * of_sequences + _TOKEN_LOSS_SHARE * token_loss(
            emissions, targets, lengths
        )

    def tag_probabilities(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Give the softmax of the emissions (batch, steps, tags)."""
        return tf.nn.softmax(emissions)

    def start_from_counts(self, counts: NDArray[np.intp]) -> None:
        """Start the output biases from the log-frequencies of the tags, given their `counts` (tags,).

        These CRFs have no transition matrix that could learn how common each tag is, so the biases must. If there are
        several output layers their scores are added, so the first one's bias is enough.
        """
        self.heads[0].bias.assign(np.log((counts + 1) / (counts.max() + 1)))


class SharedTransitionsCRF(CRF):
    """A CRF over BIOES `tags` whose one weight is the score of an entity that directly follows another.

    `CRF.transition_matrix` still rules out the transitions that BIOES forbids.
    """

    def build(self, input_shape: Shape) -> None:
        """Make that score, which starts at 0."""
        self.adjacency = self.add_weight((), "zeros", name="adjacency")

    def learnt_transitions(self) -> Tensor:
        """Give (tags + 1, tags + 1), with that score from each E and S to each B and S, and else 0.

        The last row is the start of a sentence and the last column its end, which both behave like O.
        """
        closes, opens = ([tag[0] in roles for tag in (*self.tags, "O")] for roles in ("ES", "BS"))
        return self.adjacency * np.outer(closes, opens).astype(np.float32)
