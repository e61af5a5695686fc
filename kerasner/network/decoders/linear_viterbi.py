"""The Viterbi algorithm for a CRF whose transitions do not depend on the types, as array code (see `kerasner.arrays`).

The tags are ordered by role: O, then B of every type, every I, every E and every S. For speed, the algorithm departs
from the textbook in three ways. Only the first is an approximation.

1. Only *candidates* are decoded: the tokens at which O does not win by a wide margin. All others are taken for O.
   Export checks the margin against exact decoding. This cuts a text into short *runs* of candidates, which are
   independent.
2. If the tokens' own best tags form a legal path that no transition score could overturn, it is the best path.
   That is so in nearly all runs, and only the others are searched.
3. The search does work for each type, not for each pair of tags. After token t, a path is inside an entity of some type
   k, or it has just ended one, or it has just passed an O. With emissions e, and a score a for adjacent entities:

       inside[t, k] = max(opener[t - 1] + e[t, B-k], inside[t - 1, k] + e[t, I-k])
       ended[t]     = maxₖ max(opener[t - 1] + e[t, S-k], inside[t - 1, k] + e[t, E-k])
       outside[t]   = max(outside[t - 1], ended[t - 1]) + e[t, O]
       opener[t]    = max(outside[t], ended[t] + a)

   `opener` is the best score from which the next token could open an entity. At each step it is subtracted from all
   four, so it is always 0 and needs no storing, and a run's scores do not depend on the runs before it.

   The same recurrence also runs backward, so no back-pointers are needed. The best path links two tokens within an
   entity wherever the forward and backward `inside` add up to more than any alternative does.
"""

from typing import NamedTuple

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

_SMALLEST_CHANCE = float(np.exp(LOWEST_LOG_ODDS))


def decode_runs(
    candidates: Candidates, sentences: Array, types: int, recall: Array, adjacency: Array | None = None
) -> Entities:
    """Find the entities on the best legal path through each run of candidates.

    Args:
        candidates: The tokens that could be in an entity, with their emissions.
        sentences: (sentences + 1,) The bounds of the sentences, in tokens. No run crosses one.
        types: The number of entity types.
        recall: The setting of that name: a scalar that is taken off the score of O while the best path is sought.
        adjacency: The scalar score that a path gets for each entity that directly follows another, if there is one.

    Returns:
        The entities, with their probabilities.
    """
    tokens, emissions = candidates
    is_run_edge, token_after_previous = _run_edges(tokens, sentences)
    run_bounds, edges = ops.nonzero(is_run_edge), is_run_edge.astype(np.int64)
    # 0 inside a run, 1 at its first token, 2 at its last, and 3 if the token is the whole run.
    allowed, place_in_run = _allowed_tags(types), edges[:-1] + 2 * edges[1:]

    is_o = (np.arange(1 + 4 * types) == 0).astype(np.float32)
    scores = emissions + ops.take(IMPOSSIBLE * (1 - allowed) - recall * is_o, place_in_run)
    tags = _best_tags(scores, run_bounds, edges, types, adjacency)
    starts, ends, found = spans_of(tags, types)

    # `linear_probabilities` explains why an entity's probability is a product over its tokens and the rest of its run.
    chances = ops.clip(ops.softmax(emissions), _SMALLEST_CHANCE, 1) * ops.take(allowed, place_in_run)
    for_own_entity, for_earlier_ones = log_factors(chances, run_bounds, edges, types, tags, adjacency)
    run_ends = ops.take(run_bounds, ops.take(ops.cumsum(edges), starts))
    logarithms = sums_between(for_own_entity, starts, ends) + sums_between(for_earlier_ones, ends, run_ends)
    return Entities(
        ops.take(tokens, starts), ops.take(token_after_previous, ends), found, probability_of(logarithms)
    )


def _run_edges(tokens: Array, sentences: Array) -> tuple[Array, Array]:
    """Look at the gap before each candidate, and at the gap after the last. Both results are (candidates + 1,).

    The first says whether a run starts or ends in each gap. The second is the token after the candidate on its left.
    """
    next_token, token_after_previous = ops.concat([tokens, [-1]]), ops.concat([[-1], tokens + 1])
    # The index -1 reads the end of the text, which is a bound of a sentence, so the last gap is always an edge.
    is_sentence_bound = ops.put(ops.full([sentences[-1] + 1], False), sentences, True)
    return ops.take(is_sentence_bound, next_token) | (next_token > token_after_previous), token_after_previous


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

    A negative score matters only where those tags are adjacent entities. A positive one could outweigh what is lost
    by making the token on the left of a gap close an entity, and the one on its right open one. A changed token may
    earn the score in both of its gaps, so only a loss of more than twice the score rules that out.
    """
    best = scores.max(1)
    closing = scores[:, 1 + E * types :].max(1)
    opening = ops.maximum(scores[:, 1 : 1 + types].max(1), scores[:, 1 + S * types :].max(1))
    return before(best - closing) + (best - opening) <= ops.maximum(2 * adjacency, 0.0)


def _search(scores: Array, starts_run: Array, types: int, adjacency: Array | None) -> Array:
    """Run the recurrence of this module's docstring over `scores` (tokens, tags), and give the best tags (tokens,)."""

    def step(
        inside: Array, between: Array, b: Array, i: Array, e: Array, o: Array, s: Array, a: Array
    ) -> list[Array]:
        """Take one token in every lane. `between` is max(outside, ended), and `opener` is 0.

        `inside` and the scores for B, I and E are (lanes, types). The others are (lanes, 1), and `s` is the best S.
        """
        ended, outside = ops.maximum((inside + e).max(1, keepdims=True), s), between + o
        opener = ops.maximum(outside, ended + a)
        relative = ops.concat([ops.maximum(b, inside + i), ended, outside], 1) - opener
        return [
            relative[:, :types],
            relative[:, types:].max(1, keepdims=True),
            ops.concat([relative, outside], 1),
        ]

    o, singles = scores[:, :1], scores[:, 1 + S * types :]
    s, edges = singles.max(1, keepdims=True), ops.concat([starts_run, [1]])
    # Each pair is what the forward pass reads, and what the backward pass reads.
    extras = [(o, o), (s, s), adjacency_within_runs(edges, np.float32(0) if adjacency is None else adjacency)]
    first_state = [[IMPOSSIBLE] * types, [0]]
    passes = in_both_directions(step, first_state, scores, bounds_at(starts_run > 0), types, extras)
    forward, backward = (_Pass(rows[:, :types], *(rows[:, types + n] for n in range(3))) for rows in passes)

    # In each gap between two tokens, compare the best path that links them in an entity with the best that does not. On
    # the left of such a path, either an entity has ended, which goes with the right side's `opener` of 0, or there is
    # an O, which goes with anything.
    after_an_o = ops.maximum(backward.ended[1:], backward.outside[1:])
    unlinked = ops.maximum(forward.ended[:-1], forward.outside[:-1] + after_an_o)
    gains = forward.inside[:-1] + backward.inside[1:] - unlinked[:, None]
    gains = ops.pad(gains, axis=0, ahead=1, behind=1, filler=IMPOSSIBLE)  # no link before or after the text
    is_linked = gains.max(1) > 0
    links_left, links_right = is_linked[:-1], is_linked[1:]

    # A token without a link on its left starts a group. All of the group takes the type of its first link, so that a
    # tie between types cannot split an entity.
    group_types = ops.take(ops.keep(gains[1:].argmax(1), ~links_left), ops.cumsum(~links_left) - 1)
    linked_tags = 1 + ops.where(links_left, ops.where(links_right, I, E), B) * types + group_types
    # A token without any link is S or O. Both passes' scores for being outside include the token's own score for O.
    is_single = s[:, 0] > forward.raw_outside + backward.raw_outside - o[:, 0]
    lone_tags = ops.where(is_single, 1 + S * types + singles.argmax(1), 0)
    return ops.where(links_left | links_right, linked_tags, lone_tags)


class _Pass(NamedTuple):
    """One direction's scores after each token, relative to its `opener`. Only `raw_outside` is from before that."""

    inside: Array
    ended: Array
    outside: Array
    raw_outside: Array
