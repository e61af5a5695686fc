"""Testing whether two sets of runs differ by more than the variation between random seeds."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Spread:
    """A summary of one score over several runs. It prints in points, as "91.20 ± 0.15".

    Attributes:
        mean: The mean, from 0 to 1.
        deviation: The sample standard deviation, or 0 for a single run.
        runs: The number of runs.
    """

    mean: float
    deviation: float
    runs: int

    def __str__(self) -> str:
        return f"{100 * self.mean:.2f}" + (f" ± {100 * self.deviation:.2f}" if self.runs > 1 else "")


@dataclass(frozen=True)
class Comparison:
    """The result of comparing two sets of scores.

    Attributes:
        a: The first set.
        b: The second set.
        difference: The mean of `b` minus the mean of `a`.
        p: The two-sided p-value of the rank-sum test.
    """

    a: Spread
    b: Spread
    difference: float
    p: float


def spread(values: Sequence[float]) -> Spread:
    """Summarise the scores of several runs.

    Args:
        values: One or more scores.

    Returns:
        Their mean and sample standard deviation.
    """
    return Spread(statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else 0.0, len(values))


def compare_scores(a: Sequence[float], b: Sequence[float]) -> Comparison:
    """Compare two sets of scores with the two-sided Wilcoxon rank-sum test (the Mann-Whitney U test).

    U counts the pairs of one score from `a` and one from `b` in which the first is higher, with a tie as one half. If
    both sets come from the same distribution, every way of dividing the m + n scores into sets of m and n is equally
    likely. The p-value is the share of those divisions whose U lies at least as far from m n / 2 as the observed one.
    SciPy computes that exactly if there are no ties and one set has at most eight scores, and otherwise uses the
    normal approximation.

    The test uses only ranks, so it does not assume that F1 is normally distributed. The smallest exact p is 2 / C(m +
    n, m): 0.1 for three runs on each side, and 0.029 for four.

    Args:
        a: The scores of the first set of runs.
        b: The scores of the second set.

    Returns:
        Both summaries, their difference and the p-value, which is 1 if all scores are equal.
    """
    from scipy.stats import mannwhitneyu

    p = float(mannwhitneyu(a, b).pvalue) if len({*a, *b}) > 1 else 1.0
    return Comparison(spread(a), spread(b), spread(b).mean - spread(a).mean, p)
