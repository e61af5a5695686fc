"""Document context, as array code: each use of a word learns from how its other uses were read.

A name is often clear once in a document ("Mr Jordan said") and doubtful later ("Jordan won"). For a token whose word,
in any letter case, is used n times in its document, the *evidence* for each tag is

    evidence[tag] = log(1 + 30 · Σ P(tag at another use) / n) / log(31),

which lies between 0 and 1. The logarithm lets one clear use among many count. A learnt linear map of the evidence is
added to the token's own emissions, so a confident reading of the token itself still stands. Tags are in the order of
`role_order`.
"""

from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import KEY_BITS
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, bounds_at, sizes_of, spread
from kerasner.network.decoders.roles import Candidates, is_candidate

OUTSIDE_MARGIN = 3.0
"""A use at which O beats every other tag by this much counts as certainly O, and context does not change it."""

_SATURATION = 30.0
_EVIDENCE_SCALE = float(1 / np.log1p(_SATURATION))
_FIXED_POINT = 2.0**24


class ContextWeights(NamedTuple):
    """The linear map from evidence to what is added to a token's emissions.

    Attributes:
        own: (role at the other uses, role here, type) For evidence of the same type.
        across: (role at the other uses, role here) For evidence of any type.
        outside: (1,) What evidence for O adds to the score of O.
    """

    own: Array
    across: Array
    outside: Array

    def times(self, factor: float) -> "ContextWeights":
        """Give the weights that suit emissions which have been multiplied by `factor`."""
        return ContextWeights(*(factor * weight for weight in self))


class Repeats(NamedTuple):
    """The candidates whose word is used again in their document, with each word's uses next to each other.

    Attributes:
        rows: (repeats,) Their rows among the candidates.
        starts_word: (repeats,) Whether each is the first of its word.
        counts: (repeats,) How often each one's word is used, also where it is certainly O.
    """

    rows: Array
    starts_word: Array
    counts: Array


def pooling_keys(words: Array, documents: Array, sentences: Array) -> Array:
    """Give each token a key that it shares with the other uses of its word in its document.

    The network has already seen all of a document that is one sentence, so there each token gets a key of its own.

    Args:
        words: (tokens,) The hash of each token in lower case.
        documents: (tokens,) The number of each token's document.
        sentences: (sentences + 1,) The bounds of the sentences, in tokens.

    Returns:
        (tokens,) Positive integers.
    """
    owners = ops.take(documents, sentences[:-1]) + 1
    is_alone = ops.take((owners != before(owners)) & (owners != after(owners)), spread(sentences)[0])
    return ops.where(is_alone, ops.arange(ops.length(words)), words) + documents * 2**KEY_BITS + 1


def find_repeats(candidates: Candidates, keys: Array) -> Repeats:
    """Find the candidates that context can change, and group them by word.

    Args:
        candidates: The tokens that could be in an entity, with their emissions.
        keys: (tokens,) The `pooling_keys` of all tokens.

    Returns:
        Those of the candidates that are not certainly O, and whose word is used more than once.
    """
    is_doubtful = is_candidate(candidates.emissions, OUTSIDE_MARGIN)
    rows = ops.put(
        ops.full([ops.length(keys)], -1), ops.keep(candidates.tokens, is_doubtful), ops.nonzero(is_doubtful)
    )
    # Sorting is slow, so most words that have no doubtful use are first dropped by a table of hashed flags. The last
    # token is kept in any case, so that nothing is empty.
    slot_count = 4 * ops.length(keys) + 1
    slots = keys % slot_count
    marked = ops.concat([ops.keep(slots, rows >= 0), slots[-1:]])
    may_matter = ops.take(ops.put(ops.full([slot_count], False), marked, True), slots)
    ordered, order = ops.sort(ops.keep(keys, may_matter))
    rows, starts_word = ops.take(ops.keep(rows, may_matter), order), sizes_of(ops.concat([[0], ordered])) > 0
    words = ops.cumsum(starts_word)
    counts = ops.take(sizes_of(bounds_at(starts_word)), words - 1)
    rows, words, counts = (ops.keep(values, (counts > 1) & (rows >= 0)) for values in (rows, words, counts))
    return Repeats(rows, sizes_of(ops.concat([[0], words])) > 0, counts)


def evidence(emissions: Array, repeats: Repeats) -> Array:
    """Give the evidence (tags, repeats) for each of the `repeats`, from the candidates' `emissions`."""
    chances, bounds = ops.softmax(ops.take(emissions, repeats.rows)), bounds_at(repeats.starts_word)
    # A word's sum is the difference of two running sums. In floats it would carry the rounding of other words.
    own, words = (chances * _FIXED_POINT).astype(np.int64), ops.cumsum(repeats.starts_word) - 1
    sums = sizes_of(ops.take(ops.cumsum(ops.pad(own, 0, 1, 0)), bounds))
    certainly_outside = (ops.take(repeats.counts, bounds[:-1]) - sizes_of(bounds)) * int(_FIXED_POINT)
    sums = ops.concat([sums[:, :1] + certainly_outside[:, None], sums[:, 1:]], 1)
    others = (ops.take(sums, words) - own).astype(np.float32).transpose(1, 0)
    return (
        ops.log(1 + others * (_SATURATION / _FIXED_POINT / repeats.counts.astype(np.float32)))
        * _EVIDENCE_SCALE
    )


def bonus(evidence: Array, weights: ContextWeights) -> Array:
    """Map the `evidence` (tags, repeats) by the `weights` to what is added to the emissions, (repeats, tags)."""
    count = ops.length(evidence, 1)
    by_type = evidence[1:].reshape(4, -1, count).transpose(1, 0, 2)
    added = weights.own.transpose(2, 1, 0) @ by_type + weights.across.transpose(1, 0) @ by_type.sum(0)
    return ops.concat(
        [evidence[:1] * weights.outside, added.transpose(1, 0, 2).reshape(-1, count)]
    ).transpose(1, 0)


def with_context(candidates: Candidates, keys: Array, weights: ContextWeights) -> Array:
    """Apply document context.

    Args:
        candidates: The tokens that could be in an entity, with their emissions.
        keys: (tokens,) The `pooling_keys` of all tokens.
        weights: The model's weights for context.

    Returns:
        The candidates' emissions (candidates, tags), with each one's `bonus` added.
    """
    emissions, repeats = candidates.emissions, find_repeats(candidates, keys)

    def added() -> list[Array]:
        scores = ops.take(emissions, repeats.rows) + bonus(evidence(emissions, repeats), weights)
        count = ops.length(emissions)
        rows = ops.put(ops.arange(count), repeats.rows, count + ops.arange(ops.length(scores)))
        return [ops.take(ops.concat([emissions, scores]), rows)]

    return ops.when(repeats.starts_word, added, [emissions])[0]
