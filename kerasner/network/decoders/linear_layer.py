"""The Keras layers of the decoders whose transitions do not depend on the entity types."""

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers import CRF
from kerasner.layers.types import Shape, Tensor
from kerasner.network.decoders.base_layer import DecoderLayer, token_loss

_TOKEN_LOSS_SHARE = 0.3


class LinearDecoderLayer(DecoderLayer):
    """A decoder whose emissions are meaningful by themselves.

    The CRF's loss alone would let a token's scores drift, as long as its neighbours' made up for it. So a share of the
    loss is each token's own cross-entropy. Decoding relies on that to skip the tokens that are surely O, and document
    context relies on it to pool each word's probabilities.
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
        """Start the biases from the tags' log-frequencies, which a full transition matrix would quickly learn."""
        self.heads[0].bias.assign(np.log((counts + 1) / (counts.max() + 1)))


class SharedTransitionsCRF(CRF):
    """A CRF over BIOES `tags` whose one weight is the score of an entity that directly follows another."""

    def build(self, input_shape: Shape) -> None:
        """Make that score, which starts at 0."""
        self.adjacency = self.add_weight((), "zeros", name="adjacency")

    def learnt_transitions(self) -> Tensor:
        """Give (tags + 1, tags + 1), with that score from each E and S to each B and S."""
        closes, opens = ([tag[0] in roles for tag in (*self.tags, "O")] for roles in ("ES", "BS"))
        return self.adjacency * np.outer(closes, opens).astype(np.float32)
