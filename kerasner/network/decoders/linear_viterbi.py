"""The Viterbi algorithm for a CRF whose transitions do not depend on the types, as array code.

It finds the same path as the textbook algorithm, and departs from it in three ways, all for speed.

1. Tokens that are no candidates are O. That cuts a text into short *runs* of candidates, which are independent.
2. If the tokens' own best tags form a legal path that no transition score could overturn, it is the best path.
   That is so in nearly all runs, and only the others are searched.
3. The search keeps one score for each type, not for each pair of tags. Between two tokens, a path is inside an entity
   of some type k, or it has just ended one, or it has just passed an O. With a score a for adjacent entities:

       inside[t, k] = max(opener[t - 1] + e[t, B-k], inside[t - 1, k] + e[t, I-k])
       ended[t]     = maxₖ max(opener[t - 1] + e[t, S-k], inside[t - 1, k] + e[t, E-k])
       outside[t]   = max(outside[t - 1], ended[t - 1]) + e[t, O]
       opener[t]    = max(outside[t], ended[t] + a)

   `opener` is the best score from which the next token could open an entity. It is subtracted from all the others at
   each step. The same recurrence runs backward, so no back-pointers are needed: the best path is inside an entity
   between two tokens wherever the forward and backward `inside` add up to more than any alternative does.
"""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import before, bounds_at, sums_between, totals
from kerasner.network.decoders.lanes import in_both_directions
from kerasner.network.decoders.linear_probabilities import adjacency_within_runs, log_factors
from kerasner.network.decoders.roles import (
    IMPOSSIBLE,
    LOWEST_LOG_ODDS,
    B,
    Candidates,
    E,
    Entities,
    I,
    S,
    probability_of,
    spans_of,
    type_if,
)


def decode_runs(
    candidates: Candidates, sentences: Array, types: int, recall: Array, adjacency: Array | None = None
) -> Entities:
    """Find the entities on the best legal path through each run of candidates.

    Args:
        candidates: The tokens that could be in an entity, with their emissions.
        sentences: (sentences + 1,) The bounds of the sentences, in tokens. No run crosses one.
        types: The number of entity types.
        recall: A scalar that is taken off the score of O while the best path is sought.
        adjacency: The scalar score that a path gets for each entity that directly follows another, if there is one.

    Returns:
        The entities, with their probabilities.
    """
    tokens, emissions = candidates
    # These have an entry for the gap before each candidate, and one for the gap after the last.
    token_after, end_before = ops.concat([tokens, [-1]]), ops.concat([[-1], tokens + 1])
    starts_sentence = ops.put(ops.full([sentences[-1] + 1], False), sentences, True)
    is_edge = ops.take(starts_sentence, token_after) | (token_after > end_before)
    runs, edges = ops.nonzero(is_edge), is_edge.astype(np.int64)
    allowed, place_in_run = _allowed_tags(types), edges[:-1] + 2 * edges[1:]

    adjustments = IMPOSSIBLE * (1 - allowed) - recall * np.eye(1, 1 + 4 * types, dtype=np.float32)
    tags = _best_tags(emissions + ops.take(adjustments, place_in_run), runs, edges, types, adjacency)
    starts, ends, found = spans_of(tags, types)

    chances = ops.clip(ops.softmax(emissions), float(np.exp(LOWEST_LOG_ODDS)), 1) * ops.take(
        allowed, place_in_run
    )
    within, after = log_factors(chances, runs, edges, types, tags, adjacency)
    run_ends = ops.take(runs, ops.take(ops.cumsum(edges), starts))
    scores = probability_of(sums_between(within, starts, ends) + sums_between(after, ends, run_ends))
    return Entities(ops.take(tokens, starts), ops.take(end_before, ends), found, scores)


def _allowed_tags(types: int) -> Array:
    """Give (4, tags), with 1 for each tag that may stand inside a run, at its start, at its end, and as all of it."""
    at_start, at_end = type_if(types, I, E) == 0, type_if(types, B, I) == 0
    return np.stack([np.ones_like(at_start), at_start, at_end, at_start & at_end]).astype(np.float32)


def _best_tags(scores: Array, runs: Array, edges: Array, types: int, adjacency: Array | None) -> Array:
    """Give the best path's tags (candidates,): each token's own best tag, corrected by a search where need be."""
    tags, starts_run = scores.argmax(1), edges[:-1]
    left_open = ops.concat([[0], ops.take(type_if(types, B, I), tags)])[:-1]
    is_doubtful = ops.take(type_if(types, I, E), tags) != left_open
    if adjacency is not None:
        is_doubtful = is_doubtful | (_adjacency_could_matter(scores, types, adjacency) & (starts_run == 0))

    def searched() -> list[Array]:
        is_searched = ops.take(totals(is_doubtful, runs) > 0, ops.cumsum(starts_run) - 1)
        found = _search(ops.keep(scores, is_searched), ops.keep(starts_run, is_searched), types, adjacency)
        return [ops.put(tags, ops.nonzero(is_searched), found)]

    return ops.when(is_doubtful, searched, [tags])[0]


def _adjacency_could_matter(scores: Array, types: int, adjacency: Array) -> Array:
    """Flag each token at which the score for adjacent entities could make another path beat the tokens' own best tags.

    A negative score matters only where those tags are adjacent entities. A positive one could pay for changing the
    tags on both sides of a gap. A changed token has two gaps, so it may cost up to twice that score.
    """
    best = scores.max(1)
    closing = scores[:, 1 + E * types :].max(1)
    opening = ops.maximum(scores[:, 1 : 1 + types].max(1), scores[:, 1 + S * types :].max(1))
    return before(best - closing) + (best - opening) <= ops.maximum(2 * adjacency, 0.0)


def _search(scores: Array, starts_run: Array, types: int, adjacency: Array | None) -> Array:
    """Run the recurrence of this module's docstring over `scores` (tokens, tags), and give the best tags (tokens,)."""

    def step(
        inside: Array,
        closed: Array,
        opens: Array,
        continues: Array,
        closes: Array,
        o: Array,
        s: Array,
        a: Array,
    ) -> list[Array]:
        # `closed` is max(outside, ended). Like `inside`, it is relative to `opener`.
        ended, outside = ops.maximum((inside + closes).max(1, keepdims=True), s), closed + o
        opener = ops.maximum(outside, ended + a)
        relative = ops.concat([ops.maximum(opens, inside + continues), ended, outside], 1) - opener
        state = [relative[:, :types], relative[:, types:].max(1, keepdims=True)]
        return [*state, ops.concat([relative, outside], 1)]

    o, singles = scores[:, :1], scores[:, 1 + S * types :]
    s, edges = singles.max(1, keepdims=True), ops.concat([starts_run, [1]])
    extras = [(o, o), (s, s), adjacency_within_runs(edges, np.float32(0) if adjacency is None else adjacency)]
    start = [[IMPOSSIBLE] * types, [0]]
    left, right = in_both_directions(step, start, scores, bounds_at(starts_run > 0), types, extras)
    ended, outside, outside_before_scaling = (
        types,
        types + 1,
        types + 2,
    )  # the columns after those of `inside`

    # Between each token and the next: the best path that links them within an entity, against the best that does not.
    closed_on_the_right = ops.maximum(right[1:, ended], right[1:, outside])
    unlinked = ops.maximum(left[:-1, ended], left[:-1, outside] + closed_on_the_right)
    links = ops.pad(left[:-1, :types] + right[1:, :types] - unlinked[:, None], 0, 1, 1, IMPOSSIBLE)
    is_linked = links.max(1) > 0
    follows, leads = is_linked[:-1], is_linked[1:]
    # All of an entity takes the type of its first link, so that a tie between types cannot split it.
    link_types = ops.take(ops.keep(links[1:].argmax(1), ~follows), ops.cumsum(~follows) - 1)
    linked_tags = 1 + ops.where(follows, ops.where(leads, I, E), B) * types + link_types
    # A token without links is S or O. Both passes' scores for being outside include the token's own score for O.
    is_single = s[:, 0] > left[:, outside_before_scaling] + right[:, outside_before_scaling] - o[:, 0]
    return ops.where(follows | leads, linked_tags, ops.where(is_single, 1 + S * types + singles.argmax(1), 0))
