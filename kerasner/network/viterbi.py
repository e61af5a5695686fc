"""Decoding a CRF with learnt transitions, as array code. The time grows with the square of the tags."""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import Batching, over_sentences, sums_between
from kerasner.network.roles import LEAST, NEVER, B, E, Found, I, S, entities_of, integer_logs, probability


def legal_moves(types: int) -> Array:
    """Give 0 or `NEVER` for each move between tags in the order of `by_role`, with the sentence's edge as the last."""
    role, kind = np.divmod(np.arange(-1, 4 * types + 1), types)
    role[[0, -1]] = S
    goes_on = np.isin(role, (I, E))
    legal = np.where(np.isin(role, (B, I))[:, None], goes_on & (kind[:, None] == kind), ~goes_on)
    return np.where(legal, 0, NEVER).astype(np.float32)


def decode_with_moves(emissions: Array, sentences: Array, types: int, recall: Array, moves: Array) -> Found:
    """Run Viterbi and forward-backward. `moves` go from row to column, and are laid out as `legal_moves` are."""
    size = 1 + 4 * types
    shifted = emissions - emissions.max(1, keepdims=True)
    scores, odds = shifted - recall * np.eye(1, size, dtype=np.float32), ops.exp(ops.maximum(shifted, LEAST))
    arrivals, links = moves[:size].transpose(1, 0), ops.exp(moves[:size, :size])

    def forward(reached: Array, arriving: Array, score: Array, odd: Array) -> list[Array]:
        best, sums = reached + score, _normalised(arriving * odd)
        reached = (best.transpose(1, 0)[:, :, None] + moves[:size, None, :size]).max(0)
        return [reached, sums @ links, best, sums]

    def backward(later: Array, leaving: Array, best: Array, odd: Array) -> list[Array]:
        tag = (best + ops.take(arrivals, later)).argmax(1)
        return [tag, _normalised(leaving * odd) @ links.transpose(1, 0), tag, leaving]

    def batch(tokens: Array, lengths: Array) -> list[Array]:
        count = ops.length(lengths)
        first, last = (ops.full([count, size], row) for row in (moves[size, :size], arrivals[size]))
        own_odds = ops.take(odds, tokens)
        best, sums = ops.scan(forward, [first, ops.exp(first)], [ops.take(scores, tokens), own_odds])
        # Each sentence is reversed within its own length, which is its own inverse.
        flip = ops.maximum(lengths - 1 - ops.arange(ops.length(tokens))[:, None], 0) * count + ops.arange(
            count
        )
        rows = [ops.take(values.reshape(-1, size), flip) for values in (best, own_odds)]
        tags, leaving = ops.scan(backward, [ops.full([count], size), ops.exp(last)], rows)
        tags, leaving = (
            ops.take(tags.reshape(-1), flip.reshape(-1)),
            ops.take(leaving.reshape(-1, size), flip.reshape(-1)),
        )
        # An entity's last token counts with P(tag), and each other with P(tag | next tag).
        goes_on = ((tags > 0) & (tags <= E * types))[:, None]
        joint = sums.reshape(-1, size) * ops.where(
            goes_on, ops.take(links.transpose(1, 0), ops.concat([tags[count:], tags[:count]])), leaving
        )
        return [tags, ops.take_along(_normalised(joint), tags[:, None], 1).reshape(-1)]

    limits = Batching(size=min(max(2**21 // size**2, 1), 64), slack=192)
    tags, chances = over_sentences(sentences, batch, [np.zeros(0, np.int64), np.zeros(0, np.float32)], limits)
    starts, ends, found = entities_of(tags, types)
    logarithms = integer_logs(ops.maximum(chances, 1e-30))
    return Found(starts, ends, found, probability(sums_between(logarithms, starts, ends)))


def _normalised(values: Array) -> Array:
    return values / values.sum(1, keepdims=True)
