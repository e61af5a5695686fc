"""Scores and the report page for the detector of unseen entities."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.partial import types_without_precision
from kerasner.corpus.types import Sentence, Source, inside_entities
from kerasner.evaluation.pages import Chart, Series, render
from kerasner.evaluation.report import learning_curves
from kerasner.evaluation.scores import Rates, rates
from kerasner.evaluation.unmeasured import NO_PRECISION, nan_to_null, null_to_nan
from kerasner.runtime.detector import ENTITY, Detector, runs
from kerasner.training.loop import Epoch

_THRESHOLDS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class ThresholdScores(Rates):
    """A detector's rates per token at a `threshold`, and in `entities` for whole stretches of flagged tokens."""

    entities: Rates
    threshold: float

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Read the scores as `metrics.json` holds them."""
        stored = null_to_nan(dict(stored))
        values = {**stored, "entities": Rates(**stored["entities"])}
        if "curve" in stored:
            values["curve"] = list(map(ThresholdScores.from_json, stored["curve"]))
        return cls(**values)


@dataclass(frozen=True)
class DetectionScores(ThresholdScores):
    """A detector's scores, with its `accuracy` over all classes and a `curve` over other thresholds."""

    accuracy: float
    curve: list[ThresholdScores] = field(repr=False)

    @property
    def notes(self) -> list[str]:
        """Sentences to show beside the scores, which say what partial labels have left out."""
        return [] if self.has_precision else [NO_PRECISION]

    def to_json(self) -> dict[str, Any]:
        """Return the scores as `metrics.json` and `unseen evaluate --json` hold them."""
        return dict(nan_to_null(asdict(self)))

    def _repr_html_(self) -> str:
        return render(
            "notebook.html",
            heading="Per",
            rows={"token": self, "entity": self.entities},
            curves=[],
            notes=self.notes,
        )


class Truth:
    """What flags are scored against. The tokens of entities whose text is an entity in `seen_in` do not count."""

    def __init__(self, gold: Sequence[Sentence], seen_in: Sequence[Sentence] = ()) -> None:
        seen = {sentence.text_of(span) for sentence in seen_in for span in sentence.spans}
        self.inside = inside_entities(gold)
        self._bounds = np.cumsum([0, *(len(sentence.tokens) for sentence in gold)])
        self._counted = np.ones(len(self.inside), bool)
        self._entities = set()
        self.has_precision = None not in types_without_precision(gold)
        for first, sentence in zip(self._bounds.tolist(), gold, strict=False):
            for at in sentence.uncertain or ():
                self._counted[first + at] = self.inside[first + at]
            for span in sentence.spans:
                if sentence.text_of(span) in seen:
                    self._counted[first + span.start : first + span.end] = False
                else:
                    self._entities.add((first + span.start, first + span.end))

    def score(self, flags: NDArray[np.bool_]) -> tuple[Rates, Rates]:
        """Give the rates per token, as the paper does, and those for whole stretches of flagged tokens."""
        flags, wanted = flags & self._counted, self.inside & self._counted
        found = runs(flags, self._bounds)
        tokens = rates(int((flags & wanted).sum()), int(flags.sum()), int(wanted.sum()))
        entities = rates(len(self._entities.intersection(found)), len(found), len(self._entities))
        return (tokens, entities) if self.has_precision else (tokens.recall_only(), entities.recall_only())


def score_detector(
    detector: Detector,
    gold: Sequence[Sentence],
    threshold: float | None = None,
    seen_in: Sequence[Sentence] = (),
) -> DetectionScores:
    """Score a detector at `threshold`, or at its own, leaving out the entities of `seen_in`."""
    threshold = detector.threshold if threshold is None else threshold
    truth, reading = Truth(gold, seen_in), detector.read([sentence.tokens for sentence in gold])
    right = reading.own_classes.copy()
    right[truth.inside] = ENTITY

    def at(threshold: float) -> ThresholdScores:
        tokens, entities = truth.score(reading.flags(threshold))
        return ThresholdScores(**asdict(tokens), entities=entities, threshold=threshold)

    accuracy = float((np.where(reading.flags(threshold), ENTITY, reading.classes) == right).mean())
    accuracy = accuracy if truth.has_precision else math.nan
    return DetectionScores(**vars(at(threshold)), accuracy=accuracy, curve=list(map(at, _THRESHOLDS)))


def detection_report(
    title: str, scores: DetectionScores, sources: Sequence[Source], history: Sequence[Epoch] = ()
) -> str:
    """Give an HTML page of the scores against the threshold, and the learning curves if there is a `history`."""

    def chart(unit: str, points: list[tuple[float, Rates]]) -> Chart:
        names = ("precision", "recall", "F1") if scores.has_precision else ("recall",)
        lines = [Series(name, [(x, 100 * getattr(r, name.lower())) for x, r in points]) for name in names]
        return Chart("threshold", f"% per {unit}", lines)

    charts = [
        chart("token", [(point.threshold, point) for point in scores.curve]),
        chart("entity", [(point.threshold, point.entities) for point in scores.curve]),
    ]
    return render(
        "detection.html",
        title=title,
        scores=scores,
        charts=charts,
        curves=learning_curves(history),
        sources=sources,
    )
