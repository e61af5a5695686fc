"""Inference in a linear chain.

One extra state, the boundary, comes before and after every sentence and fills its padding. Start and end
scores are then ordinary transitions, and the loops need no masks. Every function takes `scores`
(steps + 1, batch, tags + 1) from `with_boundary`, and `moves` (tags + 1, tags + 1), from row to column.
"""

from collections.abc import Callable

import tensorflow as tf

from kerasner.layers.types import Tensor

IMPOSSIBLE = -1e9
_MIN_LOG_ODDS = -200.0
"""The lowest log-odds told apart between two tags at one step. It keeps float64 products from vanishing."""


def with_boundary(emissions: Tensor, lengths: Tensor) -> Tensor:
    """Turn emissions (batch, steps, tags) into the `scores` that the other functions take."""
    scores = tf.transpose(tf.pad(emissions, [[0, 0], [0, 1], [0, 0]]), [1, 0, 2])
    is_token = (tf.range(tf.shape(scores)[0])[:, None] < lengths)[:, :, None]
    return tf.concat([tf.where(is_token, scores, IMPOSSIBLE), tf.where(is_token, IMPOSSIBLE, 0.0)], 2)


def path_score(scores: Tensor, transitions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
    """Give each sentence's score for `tags` (batch, steps)."""
    size = transitions.shape[0]
    tags = tf.where(tf.sequence_mask(lengths, tf.shape(tags)[1]), tags, size - 1)
    path = tf.transpose(tf.pad(tags, [[0, 0], [1, 1]], constant_values=size - 1))
    emitted = tf.reduce_sum(scores * tf.one_hot(path[1:], size), [0, 2])
    return emitted + tf.reduce_sum(tf.gather(tf.reshape(transitions, [-1]), path[:-1] * size + path[1:]), 0)


def posterior(scores: Tensor, transitions: Tensor) -> tuple[Tensor, Tensor, Callable[[Tensor], Tensor]]:
    """Run forward-backward. Give log Z, the marginals, and a function from sentence weights to expected moves."""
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
    x = tf.cast(x, tf.float64)
    peak = tf.reduce_max(x, axis, keepdims=True)
    return tf.exp(tf.maximum(x - peak, _MIN_LOG_ODDS)) * tf.cast(x > IMPOSSIBLE / 2, tf.float64), peak


@tf.custom_gradient
def log_partition(
    scores: Tensor, transitions: Tensor
) -> tuple[Tensor, Callable[[Tensor], tuple[Tensor, Tensor]]]:
    """Give each sentence's log Z. Its gradient is the posterior, so the loop is never differentiated."""
    log_z, marginals, expected_transitions = posterior(scores, transitions)
    return log_z, lambda upstream: (marginals * upstream[:, None], expected_transitions(upstream))


def total_loss(emissions: Tensor, transitions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
    """Give log Z less the score of the targets, summed over the batch. `CRF.total_loss` describes the targets."""
    scores = with_boundary(emissions, lengths)
    score = path_score if len(targets.shape) == 2 else _weighted_score
    return -tf.reduce_sum(score(scores, transitions, targets, lengths) - log_partition(scores, transitions))


def _weighted_score(scores: Tensor, transitions: Tensor, weights: Tensor, lengths: Tensor) -> Tensor:
    """Score all allowed paths together, or a teacher's paths on average. Only the batch's sum is meaningful."""
    log_weights = with_boundary(tf.where(weights > 0, tf.math.log(weights), IMPOSSIBLE), lengths)
    possible = log_weights > IMPOSSIBLE / 2
    is_teacher_labelled = tf.cast(tf.reduce_any(possible & (log_weights < 0), [0, 2]), scores.dtype)
    allowed = log_partition(
        tf.where(possible, scores + tf.maximum(log_weights, 0.0), IMPOSSIBLE), transitions
    )

    legal, fixed = tf.where(transitions > IMPOSSIBLE / 2, 0.0, IMPOSSIBLE), tf.stop_gradient(log_weights)

    def teacher_expectations() -> tuple[Tensor, Tensor]:
        _, marginals, expected_transitions = posterior(fixed, legal)
        return marginals, expected_transitions(is_teacher_labelled)

    marginals, transition_term = tf.cond(
        tf.reduce_any(is_teacher_labelled > 0),
        teacher_expectations,
        lambda: (tf.zeros_like(fixed), tf.zeros(transitions.shape)),
    )
    emitted = tf.reduce_sum(tf.stop_gradient(marginals) * scores, [0, 2])
    transition_term = tf.reduce_sum(tf.stop_gradient(transition_term) * transitions) / tf.cast(
        tf.size(is_teacher_labelled), scores.dtype
    )
    return (1 - is_teacher_labelled) * allowed + is_teacher_labelled * emitted + transition_term


def viterbi(scores: Tensor, transitions: Tensor) -> Tensor:
    """Give the best tags (batch, steps), with the boundary's number for padding."""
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
