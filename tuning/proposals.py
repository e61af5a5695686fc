"""Proposing the trials of one round with a KerasTuner oracle.

The oracle is kept in memory and its state is stored in `SearchState`, so that a search has only one file.
"""

import copy
from typing import Any

import keras_tuner
from keras_tuner.engine.trial import Trial

from kerasner.tuning.space import Space
from kerasner.tuning.state import SearchState, TrialRecord
from kerasner.tuning.swarm import ParticleSwarmOracle

OBJECTIVE = keras_tuner.Objective("f1", "max")
_UNLIMITED = 999_999


class _InMemory:
    """A mixin that stops a KerasTuner oracle from writing files of its own."""

    def save(self) -> None:
        pass

    def _save_trial(self, trial: Any) -> None:
        pass


class Proposals:
    """Proposes the settings of the current round's trials, by that round's method.

    Args:
        state: The search so far. If it holds an oracle's state, the round continues from there.
        space: The ranges of the searched settings.
        seed: The search's seed, from which each round derives its own.
        epochs: The epochs of a full trial, which is the most that Hyperband gives one.
    """

    def __init__(self, state: SearchState, space: Space, seed: int, epochs: int) -> None:
        plan, hyperparameters = state.plan, keras_tuner.HyperParameters()
        space.declare(hyperparameters)
        start = (
            [] if plan.fresh_swarm else [(r.settings, r.f1) for r in state.ranked() if r.round < state.round]
        )
        methods: dict[str, tuple[Any, dict[str, Any]]] = {
            "random": (keras_tuner.oracles.RandomSearchOracle, {"max_trials": _UNLIMITED}),
            "bayesian": (
                keras_tuner.oracles.BayesianOptimizationOracle,
                {"max_trials": _UNLIMITED, "num_initial_points": 5},
            ),
            "hyperband": (keras_tuner.oracles.HyperbandOracle, {"max_epochs": epochs}),
            "swarm": (ParticleSwarmOracle, {"max_trials": _UNLIMITED, "start": start}),
        }
        kind, options = methods[plan.rounds[state.round]]
        self._oracle = type(kind.__name__, (_InMemory, kind), {})(
            objective=OBJECTIVE,
            hyperparameters=hyperparameters,
            # KerasTuner counts up from the seed for each value that it draws, and takes 0 for none.
            seed=(1 + seed * 1_000_003 + state.round * 100_003) % 2**31 or 1,
            max_consecutive_failed_trials=_UNLIMITED,
            **options,
        )
        self._oracle.verbose = 0
        if state.oracle:
            self._restore(state)

    def propose(self, number: int) -> Any:
        """Ask the oracle for the next trial.

        Args:
            number: The number that the trial will have in the search.

        Returns:
            A KerasTuner trial. Its status is RUNNING if it is to be run, IDLE if other trials must end first, and
            STOPPED if nothing is left to try.
        """
        return self._oracle.create_trial(str(number))

    def report(self, record: TrialRecord) -> None:
        """Tell the oracle a trial's score.

        Args:
            record: A trial of this round that has ended.
        """
        trial = self._oracle.trials[record.proposal]
        # A setting that cannot be used scores 0, which steers the search away from it.
        self._oracle.update_trial(trial.trial_id, {"f1": record.f1})
        trial.status = "COMPLETED"
        self._oracle.end_trial(trial)

    def get_state(self) -> dict[str, Any]:
        """Return a copy of the oracle's state, to be stored in `SearchState.oracle`."""
        return copy.deepcopy(
            {key: dict(v) if isinstance(v, dict) else v for key, v in self._oracle.get_state().items()}
        )

    def _restore(self, state: SearchState) -> None:
        for record in state.records:
            if record.round == state.round:
                values = self._oracle.get_space()
                values.values = dict(record.values)
                trial = self._oracle.trials[record.proposal] = Trial(values, record.proposal)
                if not record.is_open:
                    trial.status, trial.score = "COMPLETED", record.f1
        self._oracle.set_state(state.oracle)
