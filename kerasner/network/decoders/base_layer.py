"""What the Keras layers of all decoders share: the output layers, and a CRF over their scores."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers import CRF, chain
from kerasner.layers.types import Tensor
from kerasner.network.component_layer import ComponentLayer
from kerasner.network.decoders.base import DecoderSettings
from kerasner.network.weights import Weights


class DecoderLayer(ComponentLayer):
    """Maps the encoder's states (batch, steps, input_size) to a score for each tag, (batch, steps, tags).

    Args:
        settings: The decoder's settings.
        crf: The CRF, which has its tags' names and is not yet built.
        input_size: The size of a state.
        heads: The number of output layers.

    Attributes:
        heads: The output layers.
        crf: The CRF.
    """

    def __init__(self, settings: DecoderSettings, crf: CRF, input_size: int, heads: int) -> None:
        super().__init__("decoder")
        self.settings = settings
        self.heads = [keras.layers.Dense(len(crf.tags), name=f"output_{number}") for number in range(heads)]
        for head in self.heads:
            head.build((None, input_size // heads))
        self.crf = crf
        self.crf.build((None, None, len(crf.tags)))
        self.built = True

    @property
    def tags(self) -> Sequence[str]:
        """The BIOES name of each tag."""
        return self.crf.tags

    def call(self, states: Tensor) -> Tensor:
        """Score each tag from the encoder's `states` (..., input_size), to give (..., tags).

        As in Chiu and Nichols, the log-probabilities of several output layers are added.
        """
        if len(self.heads) == 1:
            return self.heads[0](states)
        groups = zip(self.heads, tf.split(states, len(self.heads), axis=-1), strict=True)
        return tf.add_n([tf.nn.log_softmax(head(group)) for head, group in groups])

    def total_loss(self, emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
        """Give the training loss, summed over a batch.

        Args:
            emissions: (batch, steps, tags)
            targets: Tag numbers (batch, steps) or weights (batch, steps, tags), as `CRF.total_loss` takes them.
            lengths: (batch,) The tokens in each sentence.

        Returns:
            A scalar.
        """
        if self.settings.loss == "cross-entropy":
            return token_loss(emissions, targets, lengths)
        return self.sequence_loss(emissions, targets, lengths)

    def sequence_loss(self, emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
        """Give `total_loss` for the setting `loss = "crf"`."""
        return self.crf.total_loss(emissions, targets, lengths)

    def tag_probabilities(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Give each token's probability of each tag (batch, steps, tags), from emissions of that shape."""
        return self.crf.marginals(emissions, lengths)

    def start_from_counts(self, counts: NDArray[np.intp]) -> None:
        """Adapt the untrained weights to how often each tag occurs in the training data, (tags,)."""

    def start_from(self, old: Weights, blend: NDArray[np.float32], transition_scale: float) -> None:
        """Take the weights of a trained model that may have other entity types.

        Args:
            old: The trained model's weights, by name.
            blend: (old tags, tags) Each old tag's share in each of this model's tags.
            transition_scale: What the old transition scores are multiplied by.
        """
        for head in self.heads:
            for weight in head.weights:
                weight.assign(old[f"{head.name}/{weight.name}"] @ blend)
        for weight, value in self.stored_transitions(old):
            # Each axis of a transition weight runs over the tags.
            for _ in range(value.ndim):
                value = np.moveaxis(value @ blend, -1, 0)
            weight.assign(value * transition_scale)

    def stored_transitions(self, old: Weights) -> list[tuple[Any, NDArray[Any]]]:
        """Pair each of the CRF's variables with its value in `old`. A file leaves out those that are never learnt."""
        names = {f"{self.crf.name}/{weight.name}": weight for weight in self.crf.weights}
        return [(weight, old[name]) for name, weight in names.items() if name in old]


def token_loss(emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
    """Give each token's own cross-entropy, summed over a batch. `DecoderLayer.total_loss` describes the arguments.

    Where a token may have several tags, the loss is -log P(any of them).
    """
    real = tf.sequence_mask(lengths, tf.shape(targets)[1], emissions.dtype)
    if len(targets.shape) == 2:
        return tf.reduce_sum(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, emissions) * real)
    logs = tf.nn.log_softmax(emissions)
    allowed = tf.reduce_logsumexp(logs + tf.where(targets > 0, tf.math.log(targets), chain.IMPOSSIBLE), 2)
    return -tf.reduce_sum(allowed * real)
