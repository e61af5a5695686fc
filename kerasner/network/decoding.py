"""Decoding a CRF whose only transitions are the rules of BIOES, as array code. The time is linear in the types.

Emissions are (tokens, tags), with the tags in the order of `by_role`. `sentences` are bounds. `recall` is taken off the
score of O while the best path is sought; probabilities are worked out without it.

Most tokens are surely O, and the short *runs* of tokens between them are decoded apart. Between two tokens, a path is
either outside all entities or inside one of some type.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import bounds_at, sizes_of, sums_between, totals
from kerasner.network.roles import (
    LEAST,
    NEVER,
    B,
    E,
    Found,
    I,
    S,
    entities_of,
    integer_logs,
    probability,
    type_if,
)

SURE = 3.0
"""The margin at which a token's own scores make it O."""

_LANE, _FEW = 2, 64
"""A lane is twice as long as the longest run. Under `_FEW` tokens it is one token, for the fewest steps."""


class Scored(NamedTuple):
    """The numbers of some tokens, in order, and a row of emissions for each."""

    tokens: Array
    emissions: Array

    @classmethod
    def undecided(cls, emissions: Array, recall: float = 0.0) -> "Scored":
        """Take from NumPy's emissions for all tokens those of the undecided ones, and of the last."""
        tokens = np.flatnonzero(np.r_[is_undecided(emissions, recall)[:-1], True])
        return cls(tokens, emissions[tokens])


def is_undecided(emissions: Array, recall: Array) -> Array:
    """Say at which tokens O does not beat every other tag by `SURE`."""
    return emissions[:, 0] - emissions[:, 1:].max(1) < SURE + ops.maximum(recall, 0.0)


def decode(scored: Scored, sentences: Array, types: int, recall: Array) -> Found:
    """Give the entities on the best path. A token that is not `scored` is O, and the last token must be scored."""
    tokens, emissions = scored
    ahead, behind = ops.concat([tokens, [-1]]), ops.concat([[-1], tokens + 1])
    opens = ops.put(ops.full([sentences[-1] + 1], False), sentences, True)
    is_edge = ops.take(opens, ahead) | (ahead > behind)
    runs, edges = ops.nonzero(is_edge), is_edge.astype(np.int64)
    allowed, place = _allowed(types), edges[:-1] + 2 * edges[1:]

    penalties = NEVER * (1 - allowed) - recall * np.eye(1, 1 + 4 * types, dtype=np.float32)
    tags = _best_tags(emissions + ops.take(penalties, place), runs, edges[:-1], types)
    starts, ends, found = entities_of(tags, types)

    chances = ops.clip(ops.softmax(emissions), float(np.exp(LEAST)), 1) * ops.take(allowed, place)
    own, later = _factors(chances, runs, types, tags)
    run_ends = ops.take(runs, ops.take(ops.cumsum(edges), starts))
    scores = probability(sums_between(own, starts, ends) + sums_between(later, ends, run_ends))
    return Found(ops.take(tokens, starts), ops.take(behind, ends), found, scores)


def _allowed(types: int) -> Array:
    """1 for each tag that may stand inside a run, at its start, at its end, and as all of it."""
    at_start, at_end = type_if(types, I, E) == 0, type_if(types, B, I) == 0
    return np.stack([np.ones_like(at_start), at_start, at_end, at_start & at_end]).astype(np.float32)


def _best_tags(scores: Array, runs: Array, opens: Array, types: int) -> Array:
    """Where the tokens' own best tags fit together, they are the best path. Only the other runs are searched."""
    tags = scores.argmax(1)
    left_open = ops.concat([[0], ops.take(type_if(types, B, I), tags)])[:-1]
    is_broken = ops.take(type_if(types, I, E), tags) != left_open

    def searched() -> list[Array]:
        is_searched = ops.take(totals(is_broken, runs) > 0, ops.cumsum(opens) - 1)
        own = _search(ops.keep(scores, is_searched), bounds_at(ops.keep(opens > 0, is_searched)), types)
        return [ops.put(tags, ops.nonzero(is_searched), own)]

    return ops.when(is_broken, searched, [tags])[0]


def _search(scores: Array, runs: Array, types: int) -> Array:
    """One pass from each end of a run gives the best score of being inside, as against outside.

    The best path is inside wherever the two passes' scores add up to more than 0.
    """

    def step(best: Array, opens: Array, goes_on: Array, closes: Array) -> list[Array]:
        outside = ops.maximum((best + closes).max(1, keepdims=True), 0.0)
        return [ops.maximum(opens, best + goes_on) - outside] * 2

    alone = _without_links(scores, types)
    left, right = _both_ways(step, NEVER, scores - alone.max(1, keepdims=True), runs, types, types)
    links = ops.pad(left[:-1] + right[1:], 0, 1, 1, NEVER)
    is_linked = links.max(1) > 0
    follows, leads = is_linked[:-1], is_linked[1:]
    # All of an entity takes the type of its first link, so that a tie cannot split it.
    found = ops.take(ops.keep(links[1:].argmax(1), ~follows), ops.cumsum(~follows) - 1)
    longer = 1 + ops.where(follows, ops.where(leads, I, E), B) * types + found
    single = ops.take(np.r_[0, 1 + S * types + np.arange(types)], alone.argmax(1))
    return ops.where(follows | leads, longer, single)


def _factors(chances: Array, runs: Array, types: int, tags: Array) -> list[Array]:
    """The `integer_logs` of each token's factor in the probability of its own entity, and of an earlier one in its run.

    One pass from each end of a run says how much each token raises the summed odds of the paths that are outside. The
    odds of all paths are the product of the forward growths. Those through an entity have its tags' odds in place of
    them, and the backward growths after it.
    """

    def step(inside: Array, opens: Array, goes_on: Array, closes: Array) -> list[Array]:
        growth = 1 + (inside * closes).sum(1, keepdims=True)
        return [(opens + inside * goes_on) / growth, growth]

    odds = chances / _without_links(chances, types).sum(1, keepdims=True)
    forward, backward = _both_ways(step, 0, odds, runs, types, 1)
    own = ops.take_along(odds, tags[:, None], 1)
    return [integer_logs((values / forward).reshape(-1)) for values in (own, backward)]


def _without_links(values: Array, types: int) -> Array:
    """The columns of O and of every S, which leave a path outside."""
    return ops.concat([values[:, :1], values[:, 1 + S * types :]], 1)


def _both_ways(
    step: Callable[..., list[Array]], start: float, values: Array, runs: Array, types: int, width: int
) -> tuple[Array, Array]:
    """Pass over the runs from both ends, and give each pass's `width` outputs for each token.

    `step` takes a state for each type, and a token's `values` for opening an entity, going on with one and closing one.
    A run's first token must leave no trace of the state. The text can then be cut into lanes that are passed side by
    side, each from as far back as the longest run reaches.
    """
    count, reach = ops.length(values), sizes_of(runs).max() - 1
    # The backward pass is a forward one over the text reversed, in which E opens an entity and B closes it.
    opening = ops.concat([ops.arange(4 * count, B, 4), ops.arange(4 * count, E, 4)[::-1]])
    total, lane = 2 * count, ops.minimum(count // _FEW, _LANE) * reach + 1
    firsts = ops.arange(total, 0, lane)
    # A token has four rows in `roles`, so the last two bits of a row's number are its role.
    opens = ops.take(opening, (ops.arange(lane, 0 - reach)[:, None] + firsts) % total)
    roles = values[:, 1:].reshape(-1, types)
    inputs = [ops.take(roles, own) for own in (opens, (opens & -4) + I, opens ^ (B ^ E))]
    (outputs,) = ops.scan(step, [ops.full([ops.length(firsts), types], np.float32(start))], inputs)
    passes = outputs[reach:].transpose(1, 0, 2).reshape(-1, width)
    return passes[:count], passes[count:total][::-1]
