"""Calibration of the entities' scores, and bootstrap confidence intervals for F1."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kerasner.evaluation.predictions import Passage

_BINS = 10


class Bin(NamedTuple):
    """One bin of a reliability diagram: the predicted entities whose scores lie in the same tenth.

    Attributes:
        score: Their mean score.
        precision: The share of them that is right.
        entities: Their number.
    """

    score: float
    precision: float
    entities: int


def reliability(passages: Sequence[Passage]) -> list[Bin]:
    """Compute a reliability diagram, with ten bins of equal width.

    Args:
        passages: The labels and predictions, from `predict`.

    Returns:
        The bins that are not empty, in order of score.
    """
    bins = defaultdict(list)
    for passage in passages:
        gold = set(passage.gold)
        for span, score in passage.predicted.items():
            bins[min(int(score * _BINS), _BINS - 1)].append((score, span in gold))
    return [Bin._make([*np.mean(rows, axis=0).tolist(), len(rows)]) for _, rows in sorted(bins.items())]


def calibration_error(passages: Sequence[Passage]) -> float:
    """Compute the expected calibration error: the mean of |score - precision| over the bins, weighted by size.

    Args:
        passages: The labels and predictions, from `predict`.

    Returns:
        A number from 0, for perfect calibration, to 1.
    """
    bins = reliability(passages)
    return sum(abs(b.score - b.precision) * b.entities for b in bins) / max(sum(b.entities for b in bins), 1)


def f1_intervals(passages: Sequence[Passage], draws: int = 1000) -> dict[str | None, list[float]]:
    """Compute 95% confidence intervals for F1 with the percentile bootstrap over sentences.

    Each draw samples as many sentences as there are, with replacement. Every labelled entity and every predicted
    entity is one event, which is right if the other side has it too. F1 = 2 TP / (labelled + predicted) is then the
    share of the events that are right, each weighted by how often its sentence was drawn.

    Args:
        passages: The labels and predictions, from `predict`.
        draws: The number of bootstrap samples. The random seed is fixed.

    Returns:
        The 2.5th and 97.5th percentiles of F1 for each type, and under None for all types together.
    """
    events = [
        (number, span.label, span in other)
        for number, (_, gold, predicted, _) in enumerate(passages)
        for spans, other in ((gold, predicted), (predicted, set(gold)))
        for span in spans
    ]
    if not events:
        return {None: [0.0, 0.0]}
    numbers, names, is_right = map(np.array, zip(*events, strict=True))
    labels, types = np.unique(names, return_inverse=True)
    rng, results, count = np.random.default_rng(0), [], len(passages)
    for _ in range(draws):
        weights = np.bincount(rng.integers(count, size=count), minlength=count)[numbers]
        right, total = np.bincount(types, weights * is_right), np.bincount(types, weights)
        with np.errstate(invalid="ignore"):
            results.append([*(right / total), right.sum() / total.sum()])
    intervals = np.nanpercentile(results, [2.5, 97.5], axis=0).T.tolist()
    return dict(zip([*labels.tolist(), None], intervals, strict=True))
