"""Document context, as array code: each use of a word learns from how its other uses were read.

The tags' probabilities are pooled over a word's other uses in its document, in any letter case. A learnt linear map of
that pool is added to the token's own scores, so a sure reading of the token still stands. Tags are ordered `by_role`.
"""

from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import KEY_BITS
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, bounds_at, sizes_of, spread
from kerasner.network.decoding import Scored, is_undecided

_SATURATION = 30.0
"""The pool enters as a logarithm, so that one clear use among many counts."""
_UNIT = float(1 / np.log1p(_SATURATION))
_PRECISION = 2.0**24


class ContextWeights(NamedTuple):
    """What evidence adds to a token's scores.

    own: (role elsewhere, role here, type), for evidence of the same type.
    across: (role elsewhere, role here), for evidence of any type.
    outside: (1,), which evidence that the word is no entity adds to O.
    """

    own: Array
    across: Array
    outside: Array

    def times(self, factor: float) -> "ContextWeights":
        """Give the weights for emissions that are multiplied by `factor`."""
        return ContextWeights(*(factor * weight for weight in self))


class Repeats(NamedTuple):
    """The rows of the tokens that could be in an entity and whose word comes again, with each word's together.

    `opens` flags each word's first row, and `counts` gives the word's uses.
    """

    rows: Array
    opens: Array
    counts: Array


def pooling_keys(words: Array, documents: Array, sentences: Array) -> Array:
    """Give each token a key that it shares with the uses of its word in its document. `words` are lower-case keys.

    The network has seen all of a document of one sentence, so there each token has a key of its own.
    """
    own = ops.take(documents, sentences[:-1]) + 1
    is_alone = ops.take((own != before(own)) & (own != after(own)), spread(sentences)[0])
    return ops.where(is_alone, ops.arange(ops.length(words)), words) + documents * 2**KEY_BITS + 1


def find_repeats(scored: Scored, keys: Array) -> Repeats:
    """Group the scored tokens by the `pooling_keys` of all tokens."""
    ordered, order = ops.sort(keys)
    opens = ordered != before(ordered)
    groups = ops.cumsum(opens)
    counts = ops.take(sizes_of(bounds_at(opens)), groups - 1)
    rows = ops.put(ops.full([ops.length(keys)], -1), scored.tokens, ops.arange(ops.length(scored.tokens)))
    rows = ops.take(rows, order)
    is_open = ops.take(ops.concat([[False], is_undecided(scored.emissions, 0.0)]), rows + 1)
    rows, groups, counts = (ops.keep(values, (counts > 1) & is_open) for values in (rows, groups, counts))
    return Repeats(rows, sizes_of(ops.concat([[0], groups])) > 0, counts)


def evidence(emissions: Array, repeats: Repeats) -> Array:
    """Give the pool (tags, repeats) of each token's other uses, from 0 to 1."""
    chances, bounds = ops.softmax(ops.take(emissions, repeats.rows)), bounds_at(repeats.opens)
    # The running sums are integers, so that no word's rounding reaches another.
    own, words = (chances * _PRECISION).astype(np.int64), ops.cumsum(repeats.opens) - 1
    sums = sizes_of(ops.take(ops.cumsum(ops.pad(own, 0, 1, 0)), bounds))
    sure_outside = (ops.take(repeats.counts, bounds[:-1]) - sizes_of(bounds)) * int(_PRECISION)
    sums = ops.concat([sums[:, :1] + sure_outside[:, None], sums[:, 1:]], 1)
    others = (ops.take(sums, words) - own).astype(np.float32).transpose(1, 0)
    return ops.log(1 + others * (_SATURATION / _PRECISION / repeats.counts.astype(np.float32))) * _UNIT


def bonus(pool: Array, weights: ContextWeights) -> Array:
    """Give what the `evidence` adds to each token's scores, as (repeats, tags)."""
    count = ops.length(pool, 1)
    roles = pool[1:].reshape(4, -1, count).transpose(1, 0, 2)
    added = weights.own.transpose(2, 1, 0) @ roles + weights.across.transpose(1, 0) @ roles.sum(0)
    return ops.concat([pool[:1] * weights.outside, added.transpose(1, 0, 2).reshape(-1, count)]).transpose(
        1, 0
    )


def with_context(scored: Scored, keys: Array, weights: ContextWeights) -> Array:
    """Give the emissions with each token's `bonus` added."""
    emissions, repeats = scored.emissions, find_repeats(scored, keys)

    def added() -> list[Array]:
        scores = ops.take(emissions, repeats.rows) + bonus(evidence(emissions, repeats), weights)
        count = ops.length(emissions)
        rows = ops.put(ops.arange(count), repeats.rows, count + ops.arange(ops.length(scores)))
        return [ops.take(ops.concat([emissions, scores]), rows)]

    return ops.when(repeats.opens, added, [emissions])[0]
