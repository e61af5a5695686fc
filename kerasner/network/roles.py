"""The order of tags inside a graph, and what both decoders do with a row of them, as array code."""

from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.text.tags import bioes_tags

B, I, E, S = range(4)  # noqa: E741
NEVER = -1e9
LEAST = -30.0
"""The lowest log-odds that are told apart at one token, which keeps products of odds within float32."""

_PRECISION = 2.0**20


class Found(NamedTuple):
    """Each entity's first token, the token after its last, its type's number and its probability."""

    starts: Array
    ends: Array
    types: Array
    scores: Array

    def keeping(self, flags: Array) -> "Found":
        """Give only the flagged entities."""
        return Found(*(ops.keep(values, flags) for values in self))


def by_role(types: int) -> Array:
    """Give the model's tags in the order O, every B, every I, every E, every S."""
    tags = bioes_tags(map(str, range(types)))
    return np.array(
        [tags.index("O"), *(tags.index(f"{role}-{number}") for role in "BIES" for number in range(types))]
    )


def type_if(types: int, *roles: int) -> Array:
    """Give for each tag its type counted from 1 if it has one of these roles, and else 0."""
    role, kind = np.divmod(np.arange(-1, 4 * types), types)
    return np.isin(role, roles) * (kind + 1)


def entities_of(tags: Array, types: int) -> list[Array]:
    """Give the starts, the ends and the types of the entities in a legal row of tags."""
    places = ops.arange(ops.length(tags))
    starts, lasts = (ops.keep(places, ops.take(type_if(types, edge, S) > 0, tags)) for edge in (B, E))
    return [starts, lasts + 1, ops.take(type_if(types, B, S) - 1, ops.take(tags, starts))]


def integer_logs(factors: Array) -> Array:
    """Give logarithms as integers, so that in a running sum no stretch's rounding reaches another."""
    return (ops.log(factors) * _PRECISION).astype(np.int64)


def probability(logarithms: Array) -> Array:
    """Undo `integer_logs`."""
    return ops.exp(ops.minimum(logarithms.astype(np.float32) / _PRECISION, 0.0))
