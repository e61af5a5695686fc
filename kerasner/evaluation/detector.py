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
    """A detector's scores at one threshold. The inherited precision, recall and F1 count tokens.

    Attributes:
        entities: The scores for whole entities, where a run of flagged tokens counts as one predicted entity.
        threshold: A word is flagged if no class has this probability.
    """

    entities: Rates
    threshold: float

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Read stored scores.

        Args:
            stored: The scores as `metrics.json` holds them.

        Returns:
            The scores, with NaN for those that were not measured.
        """
        stored = null_to_nan(dict(stored))
        values = {**stored, "entities": Rates(**stored["entities"])}
        if "curve" in stored:
            values["curve"] = list(map(ThresholdScores.from_json, stored["curve"]))
        return cls(**values)


@dataclass(frozen=True)
class DetectionScores(ThresholdScores):
    """A detector's scores at its chosen threshold, and at others.

    Attributes:
        accuracy: The share of tokens that get the right class: their own word's class, or "entity".
        curve: The scores at a fixed series of thresholds.
    """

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
    """The gold labels against which a detector's flags are scored. Tokens with unknown labels do not count.

    Args:
        gold: The labelled sentences.
        seen_in: Other labelled sentences. An entity whose text is also an entity there does not count.

    Attributes:
        inside: Whether each token is in an entity, for all sentences concatenated. Shape (tokens,).
        has_precision: Whether the labels are complete enough to measure precision.
    """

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
        """Score a detector's flags.

        Args:
            flags: Whether each token was flagged, for all sentences concatenated. Shape (tokens,).

        Returns:
            The scores per token, which the paper reports, and the scores per whole entity.
        """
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
    """Score a detector on labelled sentences.

    Args:
        detector: The model.
        gold: The labelled sentences.
        threshold: The threshold to score at. The default is the model's own.
        seen_in: Labelled sentences whose entities are left out of the score.

    Returns:
        The scores at that threshold, with a curve over other thresholds.
    """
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
    """Make the page that reports on a detector.

    Args:
        title: The page's heading.
        scores: The detector's scores.
        sources: The data that the model was made from.
        history: The epochs of training. If there are any, the page has learning curves.

    Returns:
        A self-contained HTML page.
    """

    def chart(unit: str, points: list[tuple[float, Rates]]) -> Chart:
        names = ("precision", "recall", "F1") if scores.has_precision else ("recall",)
        lines = [Series(name, [(x, 100 * getattr(r, name.lower())) for x, r in points]) for name in names]
        return Chart("threshold", f"% per {unit}" if scores.has_precision else f"recall per {unit}", lines)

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
