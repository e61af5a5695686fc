"""The tagger's training target for each token: one tag, or a set of allowed tags."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.partial import allows
from kerasner.corpus.types import Sentence
from kerasner.text.tags import bioes_tags, to_bioes


def tag_numbers(sentences: Sequence[Sentence], labels: Sequence[str]) -> NDArray[np.int32]:
    """Encode the sentences' entities as BIOES tag numbers.

    Args:
        sentences: Labelled sentences.
        labels: The model's entity types. An entity of any other type counts as O.

    Returns:
        (tokens,) Each token's index in `bioes_tags(labels)`, with the sentences laid end to end.
    """
    numbers = {tag: number for number, tag in enumerate(bioes_tags(labels))}
    tags = (tag for sentence in sentences for tag in to_bioes(sentence.spans, len(sentence.tokens)))
    return np.array([numbers.get(tag, numbers["O"]) for tag in tags], np.int32)


def targets_of(sentences: Sequence[Sentence], labels: Sequence[str]) -> NDArray[Any]:
    """Build the targets that `CRF.total_loss` takes, with the sentences laid end to end.

    Args:
        sentences: Labelled sentences, which may have uncertain tokens.
        labels: The model's entity types.

    Returns:
        Tag numbers (tokens,) if every tag is certain, and otherwise tag weights (tokens, tags). A row of weights is
        one-hot for a certain token, and has a 1 for each allowed tag of a partially labelled token.
    """
    certain = tag_numbers(sentences, labels)
    if not any(sentence.uncertain for sentence in sentences):
        return certain
    tags = bioes_tags(labels)

    @cache
    def row(entries: tuple[tuple[str, float], ...]) -> NDArray[np.float32]:
        weights = dict(entries)
        allowed = np.array([allows(weights, tag) for tag in tags], np.float32)
        return allowed if allowed.any() else np.ones_like(allowed)

    targets, first = np.eye(len(tags), dtype=np.float32)[certain], 0
    for sentence in sentences:
        for at, weights in (sentence.uncertain or {}).items():
            targets[first + at] = row(tuple(weights.items()))
        first += len(sentence.tokens)
    return targets
