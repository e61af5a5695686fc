"""Scores that the labels cannot measure: NaN in Python, null in JSON, and "n/a" in tables and pages."""

import math
from typing import Any

NOT_MEASURED = "n/a"

PARTIAL_LABELS = (
    "The labels are partial, so predictions that they can neither confirm nor refute are not counted."
)
NO_PRECISION = (
    "Precision and F1 are n/a where the labels leave the unmarked words unknown, because false positives cannot be "
    "seen there. Recall is over the marked entities only. Score on a fully labelled file to measure all three."
)


def percent(share: float, digits: int = 1) -> str:
    """Format a score for people to read.

    Args:
        share: A score from 0 to 1, or NaN if it was not measured.
        digits: The number of decimal places.

    Returns:
        The score from 0 to 100, or "n/a".
    """
    return NOT_MEASURED if math.isnan(share) else f"{100 * share:.{digits}f}"


def nan_to_null(value: Any) -> Any:
    """Prepare scores for JSON, which has no NaN.

    Args:
        value: A number, or dicts and lists that hold numbers at any depth.

    Returns:
        A copy with None in place of every NaN.
    """
    if isinstance(value, dict):
        return {name: nan_to_null(item) for name, item in value.items()}
    if isinstance(value, list):
        return [nan_to_null(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def null_to_nan(value: Any) -> Any:
    """Undo `nan_to_null`.

    Args:
        value: Scores as they were read from JSON.

    Returns:
        A copy with NaN in place of every None.
    """
    if isinstance(value, dict):
        return {name: null_to_nan(item) for name, item in value.items()}
    if isinstance(value, list):
        return [null_to_nan(item) for item in value]
    return math.nan if value is None else value
