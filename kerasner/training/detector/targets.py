"""The detector's training targets: the class of each token, and which tokens count in the loss."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kerasner.config.settings import DetectorConfig
from kerasner.corpus.types import Sentence, inside_entities
from kerasner.models.detector import IGNORED
from kerasner.runtime.detector import ENTITY, REST
from kerasner.training.detector.classes import classes_of

_SHARED_CLASS_FACTOR = 50
"""How many times higher the subsampling threshold is for `ENTITY` and `REST` than for the class of a single word."""


def epoch_targets(
    sentences: Sequence[Sentence], vocabulary: Sequence[str], config: DetectorConfig, rng: np.random.Generator
) -> NDArray[np.int32]:
    """Choose the target class of every token for one epoch.

    An ordinary word's target is its own class, or `REST` if it is outside the vocabulary. With `learn_entities`, the
    target of an entity's tokens is class 0. Otherwise they are left out of the loss, and `rare_capitals_as_names`
    trains class 0 on capitalised ordinary words outside the vocabulary. Frequent classes are then subsampled.

    Args:
        sentences: The labelled training sentences.
        vocabulary: The words that have classes of their own, in the order of those classes.
        config: The detector's settings.
        rng: The source of randomness for subsampling.

    Returns:
        The class of each token, or `IGNORED` if it is left out of the loss, for all sentences end to end: (tokens,).
    """
    tokens = [token for sentence in sentences for token in sentence.tokens]
    targets = classes_of(tokens, vocabulary)
    if config.rare_capitals_as_names and not config.learn_entities:
        targets[(targets == REST) & np.array([token[:1].isupper() for token in tokens])] = ENTITY
    targets[inside_entities(sentences)] = ENTITY if config.learn_entities else IGNORED
    return _subsampled(targets, config.thin_above, rng) if config.thin_above else targets


def _subsampled(targets: NDArray[np.int32], threshold: int, rng: np.random.Generator) -> NDArray[np.int32]:
    """Subsample frequent classes, as word2vec does with words: the softmax is costly, and "the" is soon learnt.

    Each of a class's n tokens stays in the loss with probability min(1, √(threshold / n)), so that about
    √(threshold · n) stay. `ENTITY` and `REST` each stand for many words, and so have a higher threshold. They must be
    subsampled too: left whole, they would outweigh the words' own classes, and known words would be flagged.
    """
    _, class_of_token, counts = np.unique(targets, return_inverse=True, return_counts=True)
    thresholds = np.where(targets > REST, threshold, threshold * _SHARED_CLASS_FACTOR)
    is_dropped = rng.random(len(targets)) > np.sqrt(thresholds / counts[class_of_token])
    return np.where(is_dropped, IGNORED, targets)
