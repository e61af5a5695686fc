"""Deciding who has won a search: the best of the searched settings, or the defaults.

The best finalist has *beaten* the defaults only if its gain in mean dev F1 passes two checks.

1. The gain is not the luck of the seeds. The two-sided Wilcoxon rank-sum test must give p < 0.05 / k, where k is the
   number of finalists. Dividing by k (Bonferroni's correction) allows for the choice of the best of k.
2. The gain is not the luck of a small dev set. The finalists were chosen on the dev set, so settings that happen to
   suit its few entities do so with every seed. The gain must exceed the `dev_set_noise` that training also allows for.
"""

import math
from dataclasses import dataclass
from itertools import count
from typing import Any

from kerasner.evaluation.significance import Comparison, Spread, compare_scores, spread
from kerasner.training.calibration.noise import LARGE_ENTITY_COUNT, dev_set_noise
from kerasner.tuning.state import SearchState

_SIGNIFICANCE = 0.05
_GIVE_MORE_DATA = f"give --dev a file with {LARGE_ENTITY_COUNT} entities or more"

Finalist = tuple[dict[str, Any], Spread]
"""The settings that differ from the search's fixed ones, and their dev F1 over the finalists' seeds."""


@dataclass(frozen=True)
class Outcome:
    """The result of a search's last round.

    Attributes:
        finalists: The winner, and then the others by their mean dev F1. The defaults have empty settings, and are
            left out if they have no score.
        comparison: The defaults (`a`) against the best of the other finalists (`b`), or None if either has no score.
        verdict: That comparison in words, with what `best.toml` holds. It is empty if the defaults were not trained.
    """

    finalists: list[Finalist]
    comparison: Comparison | None = None
    verdict: str = ""


def outcome_of(state: SearchState) -> Outcome:
    """Compare a search's best finalist with the defaults, and choose the winner.

    Args:
        state: A finished search.

    Returns:
        The outcome. The defaults win unless they were beaten, exceed a limit, or failed to train with every seed.
        A single seed that failed counts as 0, as it does for the other finalists.
    """
    by_seed = state.finalists()
    searched = [(settings, spread(scores)) for settings, scores in by_seed]
    trials = state.default_trials()
    if not (searched and trials):
        return Outcome(searched)
    if not any(trial.has_score for trial in trials):
        reason = trials[0].message or "they exceed the limit on size or cost"
        return Outcome(searched, None, f"The defaults have no score: {reason}. {_holds(False)}")
    comparison = compare_scores([trial.f1 for trial in trials], by_seed[0][1])
    doubt = _doubt(comparison, len(searched), state.dev_entities)
    # An earlier release's search has too few seeds to pass the test, so the higher mean decides.
    keeps_defaults = comparison.difference <= 0 if state.is_from_earlier_release else bool(doubt)
    defaults: Finalist = ({}, comparison.a)
    finalists = sorted([*searched, defaults], key=lambda finalist: -finalist[1].mean)
    finalists.sort(key=lambda finalist: finalist is not (defaults if keeps_defaults else searched[0]))
    verdict = (
        f"On the same seeds, the best finalist's dev F1 is {comparison.b} and the defaults' is {comparison.a}: a "
        f"difference of {100 * comparison.difference:+.2f} (rank-sum test, p = {comparison.p:.3f}). "
        f"{doubt or 'That is more than the variation between seeds explains.'} {_holds(keeps_defaults)}"
    )
    return Outcome(finalists, comparison, verdict)


def warnings_before(state: SearchState) -> list[str]:
    """Say, before any time is spent, why a search can hardly beat the defaults.

    Args:
        state: A search that is about to run.

    Returns:
        A message for too few seeds, and one for too small a dev set, where they apply.
    """
    if state.is_from_earlier_release:
        return []
    plan, messages = state.plan, []
    if plan.seeds < (needed := _seeds_needed(plan.finalists)):
        messages.append(
            f"with under {needed} seeds, no finalist can beat the defaults; give --seeds {needed}"
        )
    if state.dev_entities is not None and state.dev_entities < LARGE_ENTITY_COUNT:
        messages.append(
            f"the dev set has only {state.dev_entities} entities, so only a very large gain can beat the defaults; "
            + _GIVE_MORE_DATA
        )
    return messages


def _doubt(comparison: Comparison, finalists: int, dev_entities: int | None) -> str:
    """Give the reason why the best finalist has not beaten the defaults, or an empty string if it has."""
    if comparison.difference <= 0:
        return "The search found nothing better than the defaults."
    if dev_entities and comparison.difference <= (noise := dev_set_noise(comparison.b.mean, dev_entities)):
        return (
            f"With only {dev_entities} dev entities, a gain of up to {100 * noise:.1f} may be chance; "
            f"{_GIVE_MORE_DATA}."
        )
    if comparison.a.runs < (needed := _seeds_needed(finalists)):
        return f"The test needs --seeds {needed} or more to tell a gain from chance."
    if comparison.p >= (level := _SIGNIFICANCE / finalists):
        return f"That may be chance, since p is not below {level:.3f}."
    return ""


def _seeds_needed(finalists: int) -> int:
    """Give the fewest seeds n for which the test's smallest p, 2 / C(2n, n), counts as significant."""
    return next(n for n in count(1) if 2 / math.comb(2 * n, n) < _SIGNIFICANCE / finalists)


def _holds(defaults: bool) -> str:
    return f"best.toml holds {'the defaults' if defaults else 'the best finalist'}."
