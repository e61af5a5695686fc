"""Inference in a linear-chain CRF: path scores, the forward-backward algorithm and Viterbi decoding.

A textbook CRF has separate start and end scores, and masks the padding inside its loops. Here one extra state, the
*boundary*, comes before and after every sentence and fills its padding. It has the last state number. Start and end
scores are then ordinary transitions from and to the boundary, and the loops need no masks. A path y scores

    score(y) = Σₜ transitions[yₜ₋₁, yₜ] + scores[t, yₜ],    with y₋₁ = boundary,

and has the probability exp(score(y)) / Z, where the partition function Z sums exp(score) over all paths.

The functions share two arguments:

- `scores` (steps + 1, batch, tags + 1) are the time-major emissions that `with_boundary` gives.
- `transitions` (tags + 1, tags + 1) scores a step from the row's state to the column's. The entry from the boundary
  to itself must be 0, so that padding adds nothing.
"""

from collections.abc import Callable

import tensorflow as tf

from kerasner.layers.types import Tensor

IMPOSSIBLE = -1e9
"""The score of a state or a transition that is not allowed. It is finite, so that multiplying it by 0 gives 0."""
_MIN_LOG_ODDS = -200.0
"""Scores further than this below the best one are raised to it, so that float64 products do not underflow."""


def with_boundary(emissions: Tensor, lengths: Tensor) -> Tensor:
    """Add the boundary state to a batch of emissions, and one more step in which every sentence has ended.

    Args:
        emissions: (batch, steps, tags) Each token's score for each tag, padded on the right.
        lengths: (batch,) int32. The number of tokens in each sentence.

    Returns:
        (steps + 1, batch, tags + 1) At a token, the boundary is `IMPOSSIBLE`. After a sentence's last token, the
        boundary scores 0 and every tag is `IMPOSSIBLE`.
    """
    scores = tf.transpose(tf.pad(emissions, [[0, 0], [0, 1], [0, 0]]), [1, 0, 2])
    is_token = (tf.range(tf.shape(scores)[0])[:, None] < lengths)[:, :, None]
    return tf.concat([tf.where(is_token, scores, IMPOSSIBLE), tf.where(is_token, IMPOSSIBLE, 0.0)], 2)


def path_score(scores: Tensor, transitions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
    """Score one path of tags in each sentence.

    Args:
        scores: (steps + 1, batch, tags + 1) From `with_boundary`.
        transitions: (tags + 1, tags + 1)
        tags: (batch, steps) int32. The tag numbers. Those in the padding are ignored.
        lengths: (batch,) The number of tokens in each sentence.

    Returns:
        (batch,) The sum of the emissions and transitions along each path, which is not normalised.
    """
    size = transitions.shape[0]
    tags = tf.where(tf.sequence_mask(lengths, tf.shape(tags)[1]), tags, size - 1)
    path = tf.transpose(tf.pad(tags, [[0, 0], [1, 1]], constant_values=size - 1))
    emitted = tf.reduce_sum(scores * tf.one_hot(path[1:], size), [0, 2])
    return emitted + tf.reduce_sum(tf.gather(tf.reshape(transitions, [-1]), path[:-1] * size + path[1:]), 0)


def posterior(scores: Tensor, transitions: Tensor) -> tuple[Tensor, Tensor, Callable[[Tensor], Tensor]]:
    """Run the scaled forward-backward algorithm (Rabiner 1989).

    Working with logarithms would cost a log-sum-exp over all pairs of tags at every step. With the potentials ψₜ =
    exp(scores[t]) and M = exp(transitions), a step is one matrix product instead. Each message is rescaled to sum to
    1 before it is passed on, so nothing overflows. Let aₜ and bₜ be the row vectors that arrive at step t from the
    left and from the right, and let T be the last step:

        a₀ = M[boundary]          aₜ₊₁ = normalise(aₜ ⊙ ψₜ) M
        b_T = onehot(boundary)    bₜ₋₁ = normalise(bₜ ⊙ ψₜ) Mᵀ

    The forward scale factors multiply to Z, and the posterior follows from the messages:

        log Z               = Σₜ log sum(aₜ ⊙ ψₜ)
        P(yₜ = j)           = normalise(aₜ ⊙ ψₜ ⊙ bₜ)[j]
        P(yₜ₋₁ = i, yₜ = j) = normalise(aₜ₋₁ ⊙ ψₜ₋₁)[i] · M[i, j] · P(yₜ = j) / aₜ[j]

    The potentials are float64. Each step's largest score and the largest transition are subtracted before
    exponentiating, and added back to log Z.

    Args:
        scores: (steps + 1, batch, tags + 1) From `with_boundary`.
        transitions: (tags + 1, tags + 1)

    Returns:
        log Z (batch,), the marginals P(yₜ) as (steps + 1, batch, tags + 1), and a function. That function takes a
        weight for each sentence (batch,), and gives the weighted sum of the expected number of times that each
        transition is used, as (tags + 1, tags + 1).
    """
    size, batch = transitions.shape[0], tf.shape(scores)[1]
    (potentials, peaks), (transition_potentials, peak) = (
        _exponentiate(scores, 2),
        _exponentiate(transitions, None),
    )

    def normalised(x: Tensor) -> Tensor:
        return x / tf.reduce_sum(x, -1, keepdims=True)

    # Both directions share one loop. It yields the messages that arrive at each step.
    both_directions, boundary = (
        tf.stack([transition_potentials, tf.transpose(transition_potentials)]),
        tf.one_hot(tf.fill([batch], size - 1), size, dtype=tf.float64),
    )
    first = tf.stack([tf.matmul(boundary, transition_potentials), boundary])
    step_potentials = tf.stack([potentials, potentials[::-1]], 1)
    later = tf.scan(
        lambda message, step: tf.matmul(normalised(message * step), both_directions), step_potentials, first
    )
    messages = tf.concat([first[None], later[:-1]], 0)
    forward, backward = messages[:, 0] * potentials, messages[::-1, 1]
    totals = tf.math.log(tf.reduce_sum(forward, 2, keepdims=True)) + peaks + peak
    marginals = normalised(forward * backward)

    def expected_transitions(weights: Tensor) -> Tensor:
        before = tf.concat([boundary[None], normalised(forward[:-1])], 0)
        after = tf.math.divide_no_nan(marginals, messages[:, 0]) * tf.cast(weights, tf.float64)[:, None]
        pairs = tf.matmul(tf.reshape(before, [-1, size]), tf.reshape(after, [-1, size]), transpose_a=True)
        return tf.cast(pairs * transition_potentials, transitions.dtype)

    return (
        tf.cast(tf.reduce_sum(totals, [0, 2]), scores.dtype),
        tf.cast(marginals, scores.dtype),
        expected_transitions,
    )


def _exponentiate(x: Tensor, axis: int | None) -> tuple[Tensor, Tensor]:
    """Give exp(x - peak) in float64, with exactly 0 for what is `IMPOSSIBLE`, and the peak: the maximum on `axis`."""
    x = tf.cast(x, tf.float64)
    peak = tf.reduce_max(x, axis, keepdims=True)
    return tf.exp(tf.maximum(x - peak, _MIN_LOG_ODDS)) * tf.cast(x > IMPOSSIBLE / 2, tf.float64), peak


@tf.custom_gradient
def log_partition(
    scores: Tensor, transitions: Tensor
) -> tuple[Tensor, Callable[[Tensor], tuple[Tensor, Tensor]]]:
    """Compute log Z, the log of the sum of exp(score) over all paths.

    The gradient with respect to `scores` is the marginals, and the gradient with respect to `transitions` is their
    expected counts. `posterior` gives both, so TensorFlow never has to differentiate the loop.

    Args:
        scores: (steps + 1, batch, tags + 1) From `with_boundary`.
        transitions: (tags + 1, tags + 1)

    Returns:
        (batch,) Each sentence's log Z. The gradient function in the signature goes to `tf.custom_gradient`, and
        callers do not receive it.
    """
    log_z, marginals, expected_transitions = posterior(scores, transitions)
    return log_z, lambda upstream: (marginals * upstream[:, None], expected_transitions(upstream))


def total_loss(emissions: Tensor, transitions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
    """Compute the CRF's loss, which is log Z minus the score of the targets.

    Args:
        emissions: (batch, steps, tags)
        transitions: (tags + 1, tags + 1)
        targets: Tag numbers (batch, steps) or tag weights (batch, steps, tags), as `CRF.total_loss` describes.
        lengths: (batch,) The number of tokens in each sentence.

    Returns:
        The loss summed over the batch, as a scalar.
    """
    scores = with_boundary(emissions, lengths)
    score = path_score if len(targets.shape) == 2 else _weighted_score
    return -tf.reduce_sum(score(scores, transitions, targets, lengths) - log_partition(scores, transitions))


def _weighted_score(scores: Tensor, transitions: Tensor, weights: Tensor, lengths: Tensor) -> Tensor:
    """Score targets that are tag `weights` (batch, steps, tags), as (batch,).

    A sentence scores log Σ exp(score(y)) · Πₜ weights[t, yₜ] over all paths y. That is log Z of a chain whose emissions
    have the log-weights added.
    """
    log_weights = with_boundary(tf.where(weights > 0, tf.math.log(weights), IMPOSSIBLE), lengths)
    return log_partition(
        tf.where(log_weights > IMPOSSIBLE / 2, scores + log_weights, IMPOSSIBLE), transitions
    )


def viterbi(scores: Tensor, transitions: Tensor) -> Tensor:
    """Find each sentence's highest-scoring path with the Viterbi algorithm.

    The forward pass computes δₜ[j], the best score of any path that is in state j at step t:

        δₜ[j] = maxᵢ (δₜ₋₁[i] + transitions[i, j]) + scores[t, j],    where δ₋₁ allows only the boundary.

    Every path ends in the boundary. The backward pass starts there and recomputes each best predecessor, so no
    back-pointers are stored:

        yₜ = argmaxᵢ (δₜ[i] + transitions[i, yₜ₊₁])

    Args:
        scores: (steps + 1, batch, tags + 1) From `with_boundary`.
        transitions: (tags + 1, tags + 1)

    Returns:
        (batch, steps) int32. The best tags, with the boundary's number in the padding.
    """
    boundary = transitions.shape[0] - 1
    best = tf.scan(
        lambda before, step: tf.reduce_max(before[:, :, None] + transitions, 1) + step,
        scores,
        tf.one_hot(tf.fill(tf.shape(scores)[1:2], boundary), boundary + 1, 0.0, IMPOSSIBLE),
    )
    incoming = tf.transpose(transitions)
    # tf2onnx silently drops the direction of `tf.scan(reverse=True)`, so the steps themselves are reversed.
    tags = tf.scan(
        lambda after, step: tf.argmax(step + tf.gather(incoming, after), 1, tf.int32),
        tf.reverse(best[:-1], [0]),
        tf.fill(tf.shape(scores)[1:2], boundary),
    )
    return tf.transpose(tf.reverse(tags, [0]))
