"""A linear-chain conditional random field."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasner.layers import chain
from kerasner.layers.masks import align_left
from kerasner.layers.types import Shape, Tensor
from kerasner.text.tags import is_legal_transition


@keras.saving.register_keras_serializable("kerasner")
class CRF(keras.layers.Layer):
    """A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001), which scores whole tag paths.

    The input is *emissions* (batch, steps, tags): each token's unnormalised score for each tag, usually from a
    `Dense` layer. The CRF learns a score for each pair of neighbouring tags, and for each first and last tag:

        score(y) = start[y₁] + Σₜ emissions[t, yₜ] + Σₜ transitions[yₜ₋₁, yₜ] + end[yₙ]
        P(y) = exp(score(y)) / Z,    where Z sums exp(score) over all paths.

    There are two ways to use the layer.

    - As a model's last layer: compile the model with `loss=CRF.loss`, and turn its predictions into tag numbers with
      `CRF.decode`. Padding is given by a Keras mask and may be anywhere. A Keras loss sees only a model's output, so
      the output (batch, steps + tags + 1, tags + 1) packs the emissions, the mask and the transition scores together.
    - In a training loop of your own: build the layer, and call `log_likelihood`, `total_loss`, `viterbi` and
      `marginals`. They take emissions that are padded on the right, and the sentences' lengths.

    `kerasner.layers.chain` has the algorithms.

    Args:
        tags: The BIOES name of each tag, such as "O" or "B-PER", in the order of the emissions. If they are given,
            transitions that BIOES forbids are excluded, so the training targets must be legal too.
        **kwargs: The arguments of `keras.layers.Layer`, such as `name`.

    Attributes:
        transitions: (tags, tags) The score of a step from the row's tag to the column's.
        start: (tags,) The score of each tag at the start of a sentence.
        end: (tags,) The score of each tag at the end of a sentence.
    """

    def __init__(self, *, tags: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tags = list(tags)

    def build(self, input_shape: Shape) -> None:
        """Create the weights, all zero.

        Args:
            input_shape: (batch, steps, tags)

        Raises:
            ValueError: If the layer was given `tags`, and the input has another number of them.
        """
        size = input_shape[-1]
        if self.tags and len(self.tags) != size:
            raise ValueError(
                f"the CRF has {len(self.tags)} tags, but its input has {size} scores for each step"
            )
        self.transitions = self.add_weight((size, size), "zeros", name="transitions")
        self.start = self.add_weight((size,), "zeros", name="start")
        self.end = self.add_weight((size,), "zeros", name="end")

    def learnt_transitions(self) -> Tensor:
        """Join the weights into one matrix (tags + 1, tags + 1), with `start` as last row and `end` as last column."""
        from_tags = tf.concat([self.transitions, tf.expand_dims(self.end, 1)], 1)
        return tf.concat([from_tags, tf.pad(self.start, [[0, 1]])[None]], 0)

    def transition_matrix(self) -> Tensor:
        """Give the `learnt_transitions` (tags + 1, tags + 1), with `chain.IMPOSSIBLE` wherever BIOES forbids one."""
        if not self.tags:
            return self.learnt_transitions()
        names = [*self.tags, "O"]
        is_legal = np.array([[is_legal_transition(a, b) for b in names] for a in names])
        return tf.where(is_legal, self.learnt_transitions(), chain.IMPOSSIBLE)

    def log_likelihood(self, emissions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """Compute the log-probability of one path of tags in each sentence.

        Args:
            emissions: (batch, steps, tags)
            tags: (batch, steps) The tag numbers. Those in the padding are ignored.
            lengths: (batch,) int32. The number of tokens in each sentence.

        Returns:
            (batch,) Each sentence's log P(tags).
        """
        return _log_likelihood(emissions, self.transition_matrix(), tags, lengths)

    def total_loss(self, emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
        """Compute the training loss for full or partial labels.

        - For tag numbers, the loss is the negative log-likelihood.
        - Weights of 0 and 1 say which tags each token may have, and the loss is -log P(any path of such tags). A row
          of ones is an unknown tag. Any other weight multiplies the probability of the paths through that tag.

        Args:
            emissions: (batch, steps, tags)
            targets: Tag numbers (batch, steps) as int32, or tag weights (batch, steps, tags).
            lengths: (batch,) int32. The number of tokens in each sentence.

        Returns:
            The loss summed over the batch, as a scalar.
        """
        return chain.total_loss(emissions, self.transition_matrix(), targets, lengths)

    def viterbi(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Find each sentence's most probable path of tags.

        Args:
            emissions: (batch, steps, tags)
            lengths: (batch,) int32. The number of tokens in each sentence.

        Returns:
            (batch, steps) The tag numbers, with 0 in the padding.
        """
        return _viterbi(emissions, self.transition_matrix(), lengths)

    def marginals(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Compute each token's probability of each tag, summed over all paths.

        Args:
            emissions: (batch, steps, tags)
            lengths: (batch,) int32. The number of tokens in each sentence.

        Returns:
            (batch, steps, tags) P(yₜ = tag), with zeros in the padding.
        """
        marginals = chain.posterior(chain.with_boundary(emissions, lengths), self.transition_matrix())[1]
        return tf.transpose(marginals[:-1, :, :-1], [1, 0, 2])

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        """Pack all that `loss` and `decode` need into one tensor.

        Args:
            inputs: (batch, steps, tags) The emissions.
            mask: (batch, steps) True at the tokens and false in the padding. Without it, every step is a token.

        Returns:
            (batch, steps + tags + 1, tags + 1) The first `steps` rows hold the emissions, with the mask as their last
            column. The other rows hold the `transition_matrix`, which is repeated for each sentence.
        """
        is_token = tf.ones_like(inputs[:, :, 0]) if mask is None else tf.cast(mask, inputs.dtype)
        transitions = tf.tile(self.transition_matrix()[None], [tf.shape(inputs)[0], 1, 1])
        return tf.concat([tf.concat([inputs, is_token[:, :, None]], 2), transitions], 1)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> None:
        """Give None for any `inputs` and `previous_mask`, because the packed output carries its own mask."""
        return None

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give (batch, steps + tags + 1, tags + 1) for an `input_shape` of (batch, steps, tags)."""
        batch, steps, size = input_shape
        return batch, None if steps is None else steps + size + 1, size + 1

    def get_config(self) -> dict[str, Any]:
        """Give the constructor's arguments as a dict, which a `.keras` file stores."""
        return {**super().get_config(), "tags": self.tags}

    @staticmethod
    @keras.saving.register_keras_serializable("kerasner", name="crf_loss")
    def loss(tags: Tensor, outputs: Tensor) -> Tensor:
        """Compute the negative log-likelihood, as a Keras loss: `model.compile(optimizer, loss=CRF.loss)`.

        Args:
            tags: (batch, steps) The correct tag numbers. Those in the padding are ignored.
            outputs: (batch, steps + tags + 1, tags + 1) The layer's output.

        Returns:
            (batch,) Each sentence's -log P(tags).
        """
        emissions, mask, transitions = _unpack(outputs)
        align, _, lengths = align_left(emissions, mask)
        return -_log_likelihood(align(emissions), transitions, align(tags), lengths)

    @staticmethod
    def decode(outputs: Tensor) -> Tensor:
        """Turn the layer's output into each sentence's most probable tags, by Viterbi decoding.

        Args:
            outputs: (batch, steps + tags + 1, tags + 1) The layer's output, such as the result of `model.predict`.

        Returns:
            (batch, steps) The tag numbers, with 0 in the padding.
        """
        emissions, mask, transitions = _unpack(outputs)
        align, restore, lengths = align_left(emissions, mask)
        return restore(_viterbi(align(emissions), transitions, lengths))


def _unpack(outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Undo `CRF.call`, giving the emissions, the mask and the transition matrix."""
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
