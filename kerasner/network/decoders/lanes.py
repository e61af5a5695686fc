"""Running a recurrence over many short runs of tokens, in both directions, with very few steps of a loop.

A loop with a step for each token would be slow, since a runtime pays for each node at each step. But the recurrences
of decoding forget their state where a run starts. So the tokens are cut into *lanes*, which are stepped through side by
side. Each lane begins early enough to include the start of the run in which its own first token lies, and the results
of that warm-up are dropped. The number of steps then depends only on the longest run.

The backward pass is a forward pass over the reversed tokens, in which E opens an entity and B closes it. The reversed
tokens are laid after the others, so that one loop does both.
"""

from collections.abc import Callable, Sequence

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import sizes_of
from kerasner.network.decoders.roles import B, E, I

_RUNS_IN_A_LANE, _FEW_TOKENS = 2, 64
"""A lane is twice as long as the longest run. Under `_FEW_TOKENS` it is one token long, for the fewest steps."""


def in_both_directions(
    step: Callable[..., list[Array]],
    start: Sequence[Array],
    values: Array,
    runs: Array,
    types: int,
    extras: Sequence[tuple[Array, Array]] = (),
) -> tuple[Array, Array]:
    """Run a recurrence forward and backward over every run.

    Args:
        step: Takes the state, then a token's values for opening an entity, for continuing one and for closing one,
            each as (lanes, types), and then its `extras`, each as (lanes, 1). It gives the next state, and one output
            (lanes, width). What it gives from a run's first token onward must not depend on earlier runs.
        start: The state at the start of a lane, as one row for each part of it.
        values: (tokens, tags) A value for each tag, in the order of `role_order`.
        runs: (runs + 1,) The bounds of the runs.
        types: The number of entity types.
        extras: More inputs (tokens, 1), each as the forward pass sees it and as the backward pass does.

    Returns:
        The outputs (tokens, width) of the forward pass and of the backward pass, both in the order of the text.
    """
    count, warm_up = ops.length(values), sizes_of(runs).max() - 1
    total, lane_length = 2 * count, ops.minimum(count // _FEW_TOKENS, _RUNS_IN_A_LANE) * warm_up + 1
    lane_starts = ops.arange(total, 0, lane_length)
    positions = (ops.arange(lane_length, 0 - warm_up)[:, None] + lane_starts) % total
    # A token has four rows in `by_role`, so the last two bits of a row's number are its role.
    by_role = values[:, 1:].reshape(-1, types)
    opening = ops.take(
        ops.concat([ops.arange(4 * count, B, 4), ops.arange(4 * count, E, 4)[::-1]]), positions
    )
    inputs = [ops.take(by_role, rows) for rows in (opening, (opening & -4) + I, opening ^ (B ^ E))]
    inputs += [ops.take(ops.concat([forward, backward[::-1]]), positions) for forward, backward in extras]
    state = [ops.full([ops.length(lane_starts), len(row)], np.asarray(row, np.float32)) for row in start]
    (outputs,) = ops.scan(step, state, inputs)
    in_order = outputs[warm_up:].transpose(1, 0, 2).reshape(-1, ops.length(outputs, 2))
    return in_order[:count], in_order[count:total][::-1]
