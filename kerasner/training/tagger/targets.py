"""What the tagger is taught for each token: a tag, any of several tags, or a teacher's probabilities."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.partial import allows
from kerasner.corpus.types import Sentence
from kerasner.text.tags import bioes_tags, to_bioes

_MIN_PROBABILITY = 1e-6
"""A teacher rules out no tag, or its probabilities might leave no legal path."""


def tag_numbers(sentences: Sequence[Sentence], labels: Sequence[str]) -> NDArray[np.int32]:
    """Give the number of each token's BIOES tag, for all tokens laid end to end. An unknown type counts as O."""
    numbers = {tag: number for number, tag in enumerate(bioes_tags(labels))}
    tags = (tag for sentence in sentences for tag in to_bioes(sentence.spans, len(sentence.tokens)))
    return np.array([numbers.get(tag, numbers["O"]) for tag in tags], np.int32)


def targets_of(sentences: Sequence[Sentence], labels: Sequence[str]) -> NDArray[Any]:
    """Give the targets that `CRF.total_loss` takes, for all tokens laid end to end.

    They are tag numbers (tokens,) while every tag is certain, and otherwise weights (tokens, tags).
    """
    certain = tag_numbers(sentences, labels)
    if not any(sentence.uncertain for sentence in sentences):
        return certain
    tags = bioes_tags(labels)

    @cache
    def row(entries: tuple[tuple[str, float], ...]) -> NDArray[np.float32]:
        weights = dict(entries)
        if any(0 < weight < 1 for weight in weights.values()):
            return np.array([max(weights.get(tag, 0), _MIN_PROBABILITY) for tag in tags], np.float32)
        allowed = np.array([allows(weights, tag) for tag in tags], np.float32)
        return allowed if allowed.any() else np.ones_like(allowed)

    targets, first = np.eye(len(tags), dtype=np.float32)[certain], 0
    for sentence in sentences:
        for at, weights in (sentence.uncertain or {}).items():
            targets[first + at] = row(tuple(weights.items()))
        first += len(sentence.tokens)
    return targets
