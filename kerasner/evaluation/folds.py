"""Summarising a cross-validation: mean scores, their confidence intervals, and learning curves."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from kerasner.evaluation.pages import Chart, Series, render
from kerasner.evaluation.scores import Rates, Scores
from kerasner.evaluation.unmeasured import NO_PRECISION, NOT_MEASURED, PARTIAL_LABELS, percent

_SMALL_GAIN = 0.01


@dataclass(frozen=True)
class Estimate:
    """A mean over the folds, with its 95% confidence interval.

    Attributes:
        mean: The mean, or NaN if the labels cannot measure it.
        low: The lower end of the interval.
        high: The upper end.
    """

    mean: float
    low: float
    high: float

    @property
    def interval(self) -> str:
        """The interval in points."""
        return NOT_MEASURED if math.isnan(self.mean) else f"{percent(self.low)} to {percent(self.high)}"


@dataclass(frozen=True)
class FoldScores:
    """The cross-validated scores of one entity type, or of all types together.

    Attributes:
        f1: The F1 of the models that were trained on all of their data.
        curve: The mean F1 at each share of the training data, from the smallest share to all of it.
        gain: The F1 with all of the data minus the F1 with half of it, or None if no curve was measured.
        support: The number of labelled entities.
        recall: The recall of the models that were trained on all of their data.
    """

    f1: Estimate
    curve: list[float]
    gain: Estimate | None
    support: int
    recall: Estimate

    @property
    def has_f1(self) -> bool:
        """Whether the labels could measure F1. If not, `f1` and `curve` hold NaN."""
        return not math.isnan(self.f1.mean)

    @property
    def advice(self) -> str:
        """Whether more labels would help, as far as the last doubling shows."""
        if self.gain is None:
            return "not measured"
        if self.gain.high < 2 * _SMALL_GAIN and self.gain.mean < _SMALL_GAIN:
            # A type that is never found gains nothing either, and needs labels most.
            return "would add little" if self.f1.mean > 0.5 else "unclear"
        if self.gain.low > 0:
            return "would help"
        return "may help" if self.gain.mean >= _SMALL_GAIN else "unclear"


def estimate(values: Sequence[float], lowest: float = 0.0) -> Estimate:
    """Estimate a mean with the corrected resampled t interval of Nadeau and Bengio (2003).

    The folds' models share most of their training data, so their scores are correlated, and the usual standard error
    s / sqrt(k) for k folds is too small. The correction adds the ratio of test size to training size, 1 / (k - 1):

        mean ± t(0.975, k - 1) * s * sqrt(1 / k + 1 / (k - 1))

    Args:
        values: One value for each fold.
        lowest: The lowest possible value. The interval is clipped to lie between this and 1.

    Returns:
        The mean and its 95% interval. With a single value, the interval is the whole range.
    """
    from scipy.stats import t

    mean, count = statistics.fmean(values), len(values)
    if math.isnan(mean):
        return Estimate(mean, mean, mean)
    if count < 2:
        return Estimate(mean, lowest, 1.0)
    error = statistics.stdev(values) * math.sqrt(1 / count + 1 / (count - 1))
    half_width = float(t.ppf(0.975, count - 1)) * error
    return Estimate(mean, max(mean - half_width, lowest), min(mean + half_width, 1.0))


def summarise(scores: Sequence[Sequence[Scores]], label: str | None = None) -> FoldScores:
    """Summarise the folds' scores for one type or for all. A fold with no such entity is left out.

    Args:
        scores: For each fold, its scores at each share of the training data, from the smallest share to all of it.
        label: An entity type, or None for all types together.

    Returns:
        The means, intervals and learning curve.
    """
    nothing = Rates(0, 0, 0, 0)
    folds = [[s if label is None else s.types.get(label, nothing) for s in fold] for fold in scores]
    folds = [fold for fold in folds if fold[-1].support]
    curve = [statistics.fmean(rates.f1 for rates in share) for share in zip(*folds, strict=True)]
    has_gain = len(curve) > 1 and not math.isnan(curve[-1])
    gain = estimate([fold[-1].f1 - fold[-2].f1 for fold in folds], -1.0) if has_gain else None
    return FoldScores(
        estimate([fold[-1].f1 for fold in folds]),
        curve,
        gain,
        sum(f[-1].support for f in folds),
        estimate([fold[-1].recall for fold in folds]),
    )


def notes_on(rows: Iterable[FoldScores], *, partial_labels: bool) -> list[str]:
    """Say what partial labels have left out of a cross-validation.

    Args:
        rows: The scores that are shown.
        partial_labels: Whether any token's label is unknown.

    Returns:
        Sentences to show beside the scores. There are none for complete labels.
    """
    return [PARTIAL_LABELS] * partial_labels + [NO_PRECISION] * any(not own.has_f1 for own in rows)


def folds_page(
    title: str,
    rows: Mapping[str | None, FoldScores],
    shares: Sequence[float],
    folds: int,
    notes: Sequence[str] = (),
) -> str:
    """Make the page that reports on a cross-validation.

    Args:
        title: The page's heading.
        rows: The scores of each type, and under None those of all types together.
        shares: The shares of the training data at which the curves have a point.
        folds: The number of folds.
        notes: Sentences to show above the scores.

    Returns:
        A self-contained HTML page.
    """
    curves = {
        name: Chart(
            "% of the labels",
            "F1",
            [Series("F1", [(100 * x, 100 * y) for x, y in zip(shares, own.curve, strict=True)])],
        )
        for name, own in sorted(rows.items(), key=lambda row: row[0] is not None)
        if own.gain
    }
    return render("folds.html", title=title, rows=rows, curves=curves, folds=folds, notes=notes)
