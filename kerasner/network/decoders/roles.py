"""The order of the tags inside a graph, and array code that all decoders use.

A tag's *role* is its B, I, E or S. Keras orders the tags by type, but a graph orders them by role: O, then B of every
type, then every I, every E and every S. One slice then holds one role for all types.
"""

from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.text.tags import bioes_tags

B, I, E, S = range(4)  # noqa: E741
IMPOSSIBLE = -1e9
"""The score of a tag or a transition that is not allowed."""
LOWEST_LOG_ODDS = -30.0
"""Tags that are less likely than this at one token are not told apart, which keeps products of odds within float32."""

_FIXED_POINT = 2.0**20


class Candidates(NamedTuple):
    """The tokens that could be part of an entity. All other tokens are O.

    Attributes:
        tokens: (candidates,) Their numbers, in order. The text's last token is always among them.
        emissions: (candidates, tags) Their scores for each tag, in the order of `role_order`.
    """

    tokens: Array
    emissions: Array

    @classmethod
    def among(cls, emissions: Array, margin: float) -> "Candidates":
        """Choose from NumPy `emissions` (tokens, tags) the tokens at which O wins by less than `margin`."""
        tokens = np.flatnonzero(np.r_[is_candidate(emissions, margin)[:-1], True])
        return cls(tokens, emissions[tokens])


class Entities(NamedTuple):
    """The entities in a text, in order.

    Attributes:
        starts: (entities,) Each one's first token.
        ends: (entities,) The token after its last.
        types: (entities,) The number of its type.
        scores: (entities,) Its probability.
    """

    starts: Array
    ends: Array
    types: Array
    scores: Array

    def keeping(self, flags: Array) -> "Entities":
        """Give only the entities whose `flags` (entities,) are true."""
        return Entities(*(ops.keep(values, flags) for values in self))


def is_candidate(emissions: Array, margin: Array) -> Array:
    """Flag the rows of `emissions` (tokens, tags) at which O does not beat every other tag by `margin`."""
    return emissions[:, 0] - emissions[:, 1:].max(1) < margin


def role_order(types: int) -> Array:
    """Give Keras's number of each tag (1 + 4 * `types`,), in the order O, every B, every I, every E, every S."""
    tags = bioes_tags(map(str, range(types)))
    return np.array(
        [tags.index("O"), *(tags.index(f"{role}-{number}") for role in "BIES" for number in range(types))]
    )


def type_if(types: int, *roles: int) -> Array:
    """Make a table that says which tags have some roles.

    Args:
        types: The number of entity types.
        roles: Any of `B`, `I`, `E` and `S`.

    Returns:
        (tags,) Each tag's type, counted from 1, if it has one of the roles, and else 0.
    """
    role, kind = np.divmod(np.arange(-1, 4 * types), types)
    return np.isin(role, roles) * (kind + 1)


def spans_of(tags: Array, types: int) -> list[Array]:
    """Read the entities off a legal sequence of tags.

    Args:
        tags: (tokens,) Tag numbers, in the order of `role_order`.
        types: The number of entity types.

    Returns:
        The entities' starts, their ends and their types, each as (entities,).
    """
    positions = ops.arange(ops.length(tags))
    starts, lasts = (ops.keep(positions, ops.take(type_if(types, edge, S) > 0, tags)) for edge in (B, E))
    return [starts, lasts + 1, ops.take(type_if(types, B, S) - 1, ops.take(tags, starts))]


def fixed_point_logs(factors: Array) -> Array:
    """Give the logarithms of `factors` as int64.

    The sum over an entity is the difference of two running sums. In floats, that would carry the rounding of all the
    text before it, and a score would depend on where its entity stands.
    """
    return (ops.log(factors) * _FIXED_POINT).astype(np.int64)


def probability_of(logarithms: Array) -> Array:
    """Turn `logarithms` that are sums of `fixed_point_logs` into float32 probabilities of at most 1."""
    return ops.exp(ops.minimum(logarithms.astype(np.float32) / _FIXED_POINT, 0.0))
