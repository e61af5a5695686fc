"""The class that the detector is taught for each token."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kerasner.config.settings import DetectorConfig
from kerasner.corpus.types import Sentence, inside_entities
from kerasner.models.detector import IGNORED
from kerasner.runtime.detector import ENTITY, REST
from kerasner.training.detector.classes import classes_of


def epoch_targets(
    sentences: Sequence[Sentence], vocabulary: Sequence[str], config: DetectorConfig, rng: np.random.Generator
) -> NDArray[np.int32]:
    """Give each token's class, or IGNORED, for all tokens laid end to end."""
    tokens = [token for sentence in sentences for token in sentence.tokens]
    targets = classes_of(tokens, vocabulary)
    if config.rare_capitals_as_names and not config.learn_entities:
        targets[(targets == REST) & np.array([token[:1].isupper() for token in tokens])] = ENTITY
    targets[inside_entities(sentences)] = ENTITY if config.learn_entities else IGNORED
    return _thinned(targets, config.thin_above, rng) if config.thin_above else targets


def _thinned(targets: NDArray[np.int32], most: int, rng: np.random.Generator) -> NDArray[np.int32]:
    """Of a word's n uses, about √(n · `most`) stay in the loss: the softmax is costly, and `the` is soon learnt."""
    _, which, counts = np.unique(targets, return_inverse=True, return_counts=True)
    dropped = (targets > REST) & (rng.random(len(targets)) > np.sqrt(most / counts[which]))
    return np.where(dropped, IGNORED, targets)
