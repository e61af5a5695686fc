"""Scores and the report page for the detector of unseen entities."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.data.corpus import Sentence, inside_entities
from kerasner.evaluation.pages import Chart, Series, render
from kerasner.evaluation.report import learning_curves
from kerasner.evaluation.scores import rates
from kerasner.runtime.detector import ENTITY, Detector, classes_of, runs

_THRESHOLDS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Truth:
    """What flags are scored against. The tokens of entities whose text is an entity in `seen_in` do not count."""

    def __init__(self, gold: Sequence[Sentence], seen_in: Sequence[Sentence] = ()) -> None:
        seen = {sentence.text_of(span) for sentence in seen_in for span in sentence.spans}
        self.inside = inside_entities(gold)
        self._bounds = np.cumsum([0, *(len(sentence.tokens) for sentence in gold)])
        self._counted = np.ones(len(self.inside), bool)
        self._entities = set()
        for first, sentence in zip(self._bounds.tolist(), gold, strict=False):
            for span in sentence.spans:
                if sentence.text_of(span) in seen:
                    self._counted[first + span.start : first + span.end] = False
                else:
                    self._entities.add((first + span.start, first + span.end))

    def score(self, flags: NDArray[np.bool_]) -> dict[str, Any]:
        """Per token, as in the paper; under "entities", for whole stretches of flagged tokens."""
        flags, wanted = flags & self._counted, self.inside & self._counted
        found = runs(flags, self._bounds)
        scores = rates(int((flags & wanted).sum()), int(flags.sum()), int(wanted.sum()))
        return scores | {
            "entities": rates(len(self._entities.intersection(found)), len(found), len(self._entities))
        }


def score_detector(
    detector: Detector,
    gold: Sequence[Sentence],
    threshold: float | None = None,
    seen_in: Sequence[Sentence] = (),
) -> dict[str, Any]:
    threshold = detector.threshold if threshold is None else threshold
    truth, reading = Truth(gold, seen_in), detector.read([sentence.tokens for sentence in gold])
    right = classes_of(
        (token for sentence in gold for token in sentence.tokens), detector.model.about["classes"]
    )
    right[truth.inside] = ENTITY
    flags = reading.flags(threshold)
    return truth.score(flags) | {
        "threshold": threshold,
        "accuracy": float((np.where(flags, ENTITY, reading.classes) == right).mean()),
        "curve": [truth.score(reading.flags(at)) | {"threshold": at} for at in _THRESHOLDS],
    }


def detection_report(
    title: str,
    scores: Mapping[str, Any],
    sources: Sequence[Mapping[str, str]],
    history: Sequence[Mapping[str, Any]] = (),
) -> str:
    def chart(unit: str, points: list[tuple[float, Mapping[str, float]]]) -> Chart:
        names = {"precision": "precision", "recall": "recall", "f1": "F1"}
        lines = [Series(name, [(x, 100 * point[key]) for x, point in points]) for key, name in names.items()]
        return Chart("threshold", f"% per {unit}", lines)

    charts = [
        chart("token", [(point["threshold"], point) for point in scores["curve"]]),
        chart("entity", [(point["threshold"], point["entities"]) for point in scores["curve"]]),
    ]
    return render(
        "detection.html",
        title=title,
        scores=scores,
        charts=charts,
        curves=learning_curves(history),
        sources=sources,
    )
