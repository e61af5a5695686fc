"""The Viterbi and forward-backward algorithms for any transition matrix, as array code.

With emissions e, transition scores A, and a sentence's tokens numbered by t:

    best[t, j]     = e[t, j] + maxᵢ (best[t - 1, i] + A[i, j])                    (Viterbi)
    forward[t, j]  ∝ exp e[t, j] · Σᵢ forward[t - 1, i] · exp A[i, j]
    backward[t, i] ∝ Σⱼ exp A[i, j] · exp e[t + 1, j] · backward[t + 1, j]

One loop over the tokens runs the first two. A second loop runs the third, and traces the best path back by
tag[t] = argmaxᵢ (best[t, i] + A[i, tag[t + 1]]), which costs less than storing back-pointers.

An entity's probability is that of its tags. By the chain rule from right to left, it is P(last tag) times
P(tag[t] | tag[t + 1]) for each earlier token, where

    P(tag[t] = i) ∝ forward[t, i] · backward[t, i]
    P(tag[t] = i | tag[t + 1] = j) ∝ forward[t, i] · exp A[i, j].
"""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import Batching, over_sentences, sums_between
from kerasner.network.decoders.roles import (
    IMPOSSIBLE,
    LOWEST_LOG_ODDS,
    B,
    E,
    Entities,
    I,
    S,
    fixed_point_logs,
    probability_of,
    spans_of,
)

_MOST_PAIRS = 2**21
"""Sentences times pairs of tags, in one step of Viterbi. It bounds the memory that a model with many types takes."""


def legal_transitions(types: int) -> Array:
    """Give (tags + 1, tags + 1) with 0 for each transition that BIOES allows, and `IMPOSSIBLE` for the others."""
    role, kind = np.divmod(np.arange(-1, 4 * types + 1), types)
    role[[0, -1]] = S  # O and the sentence's edges behave as S does
    continues = np.isin(role, (I, E))
    is_legal = np.where(np.isin(role, (B, I))[:, None], continues & (kind[:, None] == kind), ~continues)
    return np.where(is_legal, 0, IMPOSSIBLE).astype(np.float32)


def decode_sentences(
    emissions: Array, sentences: Array, types: int, recall: Array, transitions: Array
) -> Entities:
    """Find the entities on each sentence's best legal path.

    Args:
        emissions: (tokens, tags) In the order of `role_order`.
        sentences: (sentences + 1,) The bounds of the sentences, in tokens.
        types: The number of entity types.
        recall: A scalar that is taken off the score of O while the best path is sought.
        transitions: (tags + 1, tags + 1) As `Decoder.transition_scores` gives them.

    Returns:
        The entities, with their probabilities.
    """
    size = 1 + 4 * types
    transitions = transitions + legal_transitions(types)
    shifted = emissions - emissions.max(1, keepdims=True)
    scores = shifted - recall * np.eye(1, size, dtype=np.float32)
    odds = ops.exp(ops.maximum(shifted, LOWEST_LOG_ODDS))
    into_tag, transition_odds = transitions[:size].transpose(1, 0), ops.exp(transitions[:size, :size])

    def forward_step(
        best_arriving: Array, sum_arriving: Array, score: Array, token_odds: Array
    ) -> list[Array]:
        best, forward = best_arriving + score, _normalised(sum_arriving * token_odds)
        best_leaving = (best.transpose(1, 0)[:, :, None] + transitions[:size, None, :size]).max(0)
        return [best_leaving, forward @ transition_odds, best, forward]

    def backward_step(next_tag: Array, backward: Array, best: Array, token_odds: Array) -> list[Array]:
        tag = (best + ops.take(into_tag, next_tag)).argmax(1)
        return [tag, _normalised(backward * token_odds) @ transition_odds.transpose(1, 0), tag, backward]

    def batch(tokens: Array, lengths: Array) -> list[Array]:
        count, batch_odds = ops.length(lengths), ops.take(odds, tokens)
        start, end = (ops.full([count, size], row) for row in (transitions[size, :size], into_tag[size]))
        best, forward = ops.scan(
            forward_step, [start, ops.exp(start)], [ops.take(scores, tokens), batch_odds]
        )
        # This index reverses each sentence within its own length, so using it twice restores the order.
        steps = ops.arange(ops.length(tokens))[:, None]
        reverse = ops.maximum(lengths - 1 - steps, 0) * count + ops.arange(count)
        rows = [ops.take(values.reshape(-1, size), reverse) for values in (best, batch_odds)]
        tags, backward = ops.scan(backward_step, [ops.full([count], size), ops.exp(end)], rows)
        tags = ops.take(tags.reshape(-1), reverse.reshape(-1))
        backward = ops.take(backward.reshape(-1, size), reverse.reshape(-1))
        is_b_or_i, next_tags = (
            ((tags > 0) & (tags <= E * types))[:, None],
            ops.concat([tags[count:], tags[:count]]),
        )
        after = ops.where(is_b_or_i, ops.take(transition_odds.transpose(1, 0), next_tags), backward)
        return [
            tags,
            ops.take_along(_normalised(forward.reshape(-1, size) * after), tags[:, None], 1).reshape(-1),
        ]

    limits = Batching(size=min(max(_MOST_PAIRS // size**2, 1), 64), slack=192)
    tags, factors = over_sentences(sentences, batch, [np.zeros(0, np.int64), np.zeros(0, np.float32)], limits)
    starts, ends, found = spans_of(tags, types)
    logarithms = fixed_point_logs(ops.maximum(factors, 1e-30))
    return Entities(starts, ends, found, probability_of(sums_between(logarithms, starts, ends)))


def _normalised(values: Array) -> Array:
    return values / values.sum(1, keepdims=True)
