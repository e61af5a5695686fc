"""A linear-chain conditional random field."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasner.layers import chain
from kerasner.layers.masks import align_left
from kerasner.layers.types import Shape, Tensor
from kerasner.text.tags import is_legal_move


@keras.saving.register_keras_serializable("kerasner")
class CRF(keras.layers.Layer):
    """Scores whole paths of tags.

    score(y) = start[y₁] + Σ emissions[t, yₜ] + Σ transitions[yₜ₋₁, yₜ] + end[yₙ], and P(y) ∝ exp score(y).

    Emissions are (batch, steps, tags). Give `tags`, the BIOES name of each, to exclude illegal moves.

    As a model's last layer, compile it with `loss=CRF.loss`, and turn its predictions into tag numbers with
    `CRF.decode`. A Keras loss sees only a model's output, so the output carries the transition scores along:
    it is (batch, steps + tags + 1, tags + 1). In a training loop of your own, use the methods, which take
    emissions and lengths.
    """

    def __init__(self, *, tags: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tags = list(tags)

    def build(self, input_shape: Shape) -> None:
        """Make the weights for inputs of this shape."""
        size = input_shape[-1]
        if self.tags and len(self.tags) != size:
            raise ValueError(f"the CRF has {len(self.tags)} tags, but its input has {size} scores a step")
        self.transitions = self.add_weight((size, size), "zeros", name="transitions")
        self.start = self.add_weight((size,), "zeros", name="start")
        self.end = self.add_weight((size,), "zeros", name="end")

    def learnt_transitions(self) -> Tensor:
        """Give the weights as one matrix (tags + 1, tags + 1). Its last row and column are start and end."""
        from_tags = tf.concat([self.transitions, tf.expand_dims(self.end, 1)], 1)
        return tf.concat([from_tags, tf.pad(self.start, [[0, 1]])[None]], 0)

    def transition_matrix(self) -> Tensor:
        """Give the `learnt_transitions`, with a score of `chain.IMPOSSIBLE` wherever BIOES forbids one."""
        if not self.tags:
            return self.learnt_transitions()
        names = [*self.tags, "O"]
        is_legal = np.array([[is_legal_move(a, b) for b in names] for a in names])
        return tf.where(is_legal, self.learnt_transitions(), chain.IMPOSSIBLE)

    def log_likelihood(self, emissions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """Give each sentence's log-probability of `tags` (batch, steps)."""
        return _log_likelihood(emissions, self.transition_matrix(), tags, lengths)

    def total_loss(self, emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
        """Give the loss summed over the batch, for tag numbers (batch, steps) or weights (batch, steps, tags).

        Weights of 0 and 1 say which tags each token may have, and the loss is -log P(any path of those tags).
        A weight above 1 multiplies the probability of the paths through that tag.
        In a sentence with a weight between 0 and 1 they are a teacher's probabilities. The loss is then the
        cross-entropy to the teacher's paths, which are the legal ones in proportion to their tags' product.
        """
        return chain.total_loss(emissions, self.transition_matrix(), targets, lengths)

    def viterbi(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Give the best tags (batch, steps), with 0 for padding."""
        return _viterbi(emissions, self.transition_matrix(), lengths)

    def marginals(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Give P(yₜ = k) as (batch, steps, tags), with zeros for padding."""
        marginals = chain.posterior(chain.with_boundary(emissions, lengths), self.transition_matrix())[1]
        return tf.transpose(marginals[:-1, :, :-1], [1, 0, 2])

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        """Pack the emissions, the mask and the transition scores into one tensor for `loss` and `decode`."""
        is_token = tf.ones_like(inputs[:, :, 0]) if mask is None else tf.cast(mask, inputs.dtype)
        transitions = tf.tile(self.transition_matrix()[None], [tf.shape(inputs)[0], 1, 1])
        return tf.concat([tf.concat([inputs, is_token[:, :, None]], 2), transitions], 1)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> None:
        """Pass on no mask, since the output carries its own."""
        return None

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give the shape of the output for inputs of this shape."""
        batch, steps, size = input_shape
        return batch, None if steps is None else steps + size + 1, size + 1

    def get_config(self) -> dict[str, Any]:
        """Give the arguments that build this layer again."""
        return {**super().get_config(), "tags": self.tags}

    @staticmethod
    @keras.saving.register_keras_serializable("kerasner", name="crf_loss")
    def loss(tags: Tensor, outputs: Tensor) -> Tensor:
        """Give each sentence's negative log-likelihood, for tag numbers (batch, steps)."""
        emissions, mask, transitions = _unpack(outputs)
        align, _, lengths = align_left(emissions, mask)
        return -_log_likelihood(align(emissions), transitions, align(tags), lengths)

    @staticmethod
    def decode(outputs: Tensor) -> Tensor:
        """Give the best tags (batch, steps) from the layer's output, with 0 for padding."""
        emissions, mask, transitions = _unpack(outputs)
        align, restore, lengths = align_left(emissions, mask)
        return restore(_viterbi(align(emissions), transitions, lengths))


def _unpack(outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    outputs = tf.convert_to_tensor(outputs)
    size = outputs.shape[-1]
    transitions = tf.ensure_shape(outputs[0, -size:], (size, size))
    return outputs[:, :-size, :-1], outputs[:, :-size, -1] > 0, transitions


def _log_likelihood(emissions: Tensor, transitions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
    scores = chain.with_boundary(emissions, lengths)
    return chain.path_score(scores, transitions, tf.cast(tags, tf.int32), lengths) - chain.log_partition(
        scores, transitions
    )


def _viterbi(emissions: Tensor, transitions: Tensor, lengths: Tensor) -> Tensor:
    return chain.viterbi(chain.with_boundary(emissions, lengths), transitions) % (transitions.shape[0] - 1)
