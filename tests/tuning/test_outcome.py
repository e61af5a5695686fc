import random

import pytest

from kerasner.config.settings import TaggerConfig
from kerasner.jobs.tune import make_plan
from kerasner.tuning.display import search_report
from kerasner.tuning.outcome import outcome_of, warnings_before
from kerasner.tuning.space import Space
from kerasner.tuning.state import Plan, SearchState, TrialRecord

DEFAULTS = [0.600, 0.602, 0.604, 0.606, 0.608]
BETTER = [0.620, 0.622, 0.624, 0.626, 0.628]
WORSE = [0.500, 0.502, 0.504, 0.506, 0.508]


def finished(defaults, *others, dev_entities=1000, **fields):
    """A search whose finalists have 1, 2, 3... units, with these scores for their seeds."""
    plan = Plan(["random"], len(others), finalists=len(others), seeds=len(defaults))
    entrants = [({"units": units}, scores) for units, scores in enumerate(others, 1)]
    trials = [(0, settings, 1, 0.5) for settings, _ in entrants] + [
        (1, settings, seed, f1)
        for settings, scores in [*entrants, ({}, defaults)]
        for seed, f1 in enumerate(scores, 2)
    ]
    records = [
        TrialRecord(number, round, settings, seed, status="finished", f1=f1)
        for number, (round, settings, seed, f1) in enumerate(trials)
    ]
    return SearchState({}, plan, records, round=1, dev_entities=dev_entities, **fields)


@pytest.mark.parametrize(
    ("state", "order", "words"),
    [
        (finished(DEFAULTS, WORSE, BETTER), [2, None, 1], "+2.00 (rank-sum test, p = 0.008). That is more"),
        (finished(DEFAULTS, WORSE), [None, 1], "nothing better than the defaults"),
        (finished(DEFAULTS, DEFAULTS), [None, 1], "nothing better than the defaults"),
        (finished(DEFAULTS, [0.605, *BETTER[1:]]), [1, None], "p = 0.032). That is more"),
        (finished(DEFAULTS, WORSE, [0.605, *BETTER[1:]]), [None, 2, 1], "not below 0.025"),
        (finished(DEFAULTS[:3], BETTER[:3]), [None, 1], "needs --seeds 4"),
        (finished(DEFAULTS, BETTER, dev_entities=40), [None, 1], "only 40 dev entities"),
        (finished(DEFAULTS, [f1 + 0.2 for f1 in BETTER], dev_entities=40), [1, None], "That is more"),
        (finished(DEFAULTS[:3], WORSE[:3], dev_entities=None, first_format=2), [None, 1], "nothing better"),
        (finished(DEFAULTS[:3], BETTER[:3], dev_entities=None, first_format=2), [1, None], "needs --seeds 4"),
    ],
)
def test_the_defaults_win_unless_they_are_beaten(state, order, words):
    outcome = outcome_of(state)
    assert [settings.get("units") for settings, _ in outcome.finalists] == order
    assert words in outcome.verdict
    assert outcome.verdict.endswith("holds the best finalist." if order[0] else "holds the defaults.")
    page = search_report("x", state, Space({"units": [1, 2]}), TaggerConfig(units=7, init="en"))
    assert all(part in page for part in (words, "The defaults:</b> units=7", "from the model en"))


def test_one_failed_seed_of_the_defaults_does_not_let_a_worse_finalist_win():
    state = finished(DEFAULTS, WORSE)
    failed = state.default_trials()[0]
    failed.status, failed.f1 = "failed", 0.0
    assert outcome_of(state).finalists[0][0] == {}


def test_the_default_plan_shows_a_real_gain_and_seldom_a_lucky_one():
    plan, rng = make_plan(), random.Random(0)

    def beaten(gain):
        means = [0.6, 0.6 + gain, *[0.6] * (plan.finalists - 1)]
        state = finished(*([rng.gauss(mean, 0.005) for _ in range(plan.seeds)] for mean in means))
        assert not warnings_before(state)
        return bool(outcome_of(state).finalists[0][0])

    assert sum(beaten(0.0) for _ in range(200)) <= 10
    assert sum(beaten(0.015) for _ in range(200)) >= 160


def test_a_search_that_can_hardly_beat_the_defaults_says_so_at_its_start():
    seeds, dev = warnings_before(finished(DEFAULTS[:4], *[BETTER[:4]] * 3, dev_entities=40))
    assert "give --seeds 5" in seeds
    assert "only 40 entities" in dev
