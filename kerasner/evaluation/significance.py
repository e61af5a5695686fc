"""Comparing sets of runs."""

import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kerasner.errors import KerasnerError
from kerasner.files import check_format, read_json

METRICS_FORMAT = 1


def read_metrics(run: Path) -> dict[str, Any]:
    metrics: dict[str, Any] = read_json(run / "metrics.json")
    check_format(run / "metrics.json", metrics.get("format"), METRICS_FORMAT)
    return metrics


def converged_runs(folder: Path) -> list[dict[str, Any]]:
    """The metrics of a run folder, or of the run folders inside it."""
    files = [*folder.glob("metrics.json"), *sorted(folder.glob("*/metrics.json"))]
    runs = [metrics for file in files if (metrics := read_metrics(file.parent)).get("converged", True)]
    if not runs:
        raise KerasnerError(f"{folder} holds no finished runs")
    return runs


def spread(values: Sequence[float]) -> dict[str, float]:
    """The mean and the sample standard deviation."""
    return {
        "mean": statistics.fmean(values),
        "deviation": statistics.stdev(values) if len(values) > 1 else 0.0,
    }


def show_spread(values: Sequence[float]) -> str:
    mean, deviation = spread(values).values()
    return f"{100 * mean:.2f}" + (f" ± {100 * deviation:.2f}" if len(values) > 1 else "")


def rank_sum_p(first: Sequence[float], second: Sequence[float]) -> float:
    """Wilcoxon's rank-sum test, two-sided; exact for small sets without ties."""
    from scipy.stats import mannwhitneyu

    return float(mannwhitneyu(first, second).pvalue) if len({*first, *second}) > 1 else 1.0
