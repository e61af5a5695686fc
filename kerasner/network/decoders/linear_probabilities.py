"""The forward-backward algorithm for a CRF whose transitions do not depend on the types, as array code.

It is the recurrence of `linear_viterbi`, with sums of odds in place of maxima of scores. At each token, the summed odds
of the paths from which the next token could open an entity grow by some factor g, and the state is divided by it. So
the odds of all paths through a run are the product of the forward growths.

The paths that contain an entity from token a to token b have the odds

    Π_{t < a} g_forward[t] · Π_{a ≤ t ≤ b} odds[t, tag[t]] · Π_{t > b} g_backward[t].

Divided by the odds of all paths, the first product cancels. The entity's probability is therefore the product of
odds[t, tag[t]] / g_forward[t] over its own tokens, and of g_backward[t] / g_forward[t] over the rest of its run.
"""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.network.decoders.lanes import in_both_directions
from kerasner.network.decoders.roles import S, fixed_point_logs


def log_factors(
    chances: Array, runs: Array, edges: Array, types: int, tags: Array, adjacency: Array | None
) -> list[Array]:
    """Work out each token's factors in the probabilities of the entities in its run.

    Args:
        chances: (tokens, tags) The softmax of the emissions, with 0 for the tags that a run's edges rule out.
        runs: (runs + 1,) The bounds of the runs.
        edges: (tokens + 1,) 1 at each of those bounds, and else 0.
        types: The number of entity types.
        tags: (tokens,) The tags of the best path.
        adjacency: The scalar score for adjacent entities, if there is one.

    Returns:
        The `fixed_point_logs` (tokens,) of each token's factor for the entity that it is in, and of its factor for any
        earlier entity in its run.
    """
    o, s = chances[:, :1], chances[:, 1 + S * types :].sum(1, keepdims=True)
    # After this division, the odds of O and of any S add up to 1.
    odds = chances / (o + s)
    if adjacency is None:
        forward, backward = in_both_directions(_step, [[0] * types], odds, runs, types)
    else:
        factors = [ops.exp(score) for score in adjacency_within_runs(edges, adjacency)]
        extras = [(o / (o + s),) * 2, (s / (o + s),) * 2, (factors[0], factors[1])]
        forward, backward = in_both_directions(
            _step_with_adjacency, [[0] * types, [1]], odds, runs, types, extras
        )
    of_own_tag = ops.take_along(odds, tags[:, None], 1)
    return [fixed_point_logs((values / forward).reshape(-1)) for values in (of_own_tag, backward)]


def adjacency_within_runs(edges: Array, adjacency: Array) -> tuple[Array, Array]:
    """Give what a path scores if an entity ends at a token and another starts at the next one that a pass reads.

    Args:
        edges: (tokens + 1,) 1 at the bounds of the runs, and else 0.
        adjacency: The scalar score for adjacent entities.

    Returns:
        (tokens, 1) for the forward pass and for the backward pass. It is 0 where the pass leaves a run.
    """
    in_gaps = ((1 - edges).astype(np.float32) * adjacency)[:, None]
    return in_gaps[1:], in_gaps[:-1]


def _step(inside: Array, opens: Array, continues: Array, closes: Array) -> list[Array]:
    growth = 1 + (inside * closes).sum(1, keepdims=True)
    return [(opens + inside * continues) / growth, growth]


def _step_with_adjacency(
    inside: Array,
    closed: Array,
    opens: Array,
    continues: Array,
    closes: Array,
    o: Array,
    s: Array,
    factor: Array,
) -> list[Array]:
    ended, outside = s + (inside * closes).sum(1, keepdims=True), closed * o
    growth = outside + factor * ended
    return [(opens + inside * continues) / growth, (outside + ended) / growth, growth]
