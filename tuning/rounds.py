"""The chief's oracle: it runs the rounds of a search, and then the finalists over several seeds.

This is the procedure of Chiu and Nichols (2016). Each round proposes trials by one method, and ends when its trials
or its share of the time are used up. The best settings of all rounds, and the defaults, are then trained again with
fresh seeds. `kerasner.tuning.outcome` chooses the winner among them.

KerasTuner's protocol has no heartbeat and drops error messages. A worker therefore holds its trial on a lease, which
it renews by calling `update_trial` every few seconds. It sends results and messages among the trial's hyperparameter
values, under names that start with "search/".
"""

import statistics
import threading
import time
from pathlib import Path
from typing import Any

import keras_tuner
import numpy as np
from keras_tuner.engine.trial import Trial

from kerasner.tuning.proposals import OBJECTIVE, Proposals
from kerasner.tuning.space import Space
from kerasner.tuning.state import SearchState, TrialRecord

LEASE = 30.0
"""Seconds of silence after which a worker's trial goes to another."""

_MAX_ATTEMPTS = 3
_DRAWS_PER_TRIAL = 30
_MAX_FAILURES = 10
_MIN_TRIALS_FOR_STOPPING = 4


class RoundsOracle(keras_tuner.Oracle):
    """Hands out trials to workers and records their results. Its methods may be called from several threads.

    Args:
        state: The search so far, which this oracle updates.
        path: The file in which the state is stored after every change.
        space: The ranges of the searched settings.
        key: A hash of the data and the fixed settings. A worker whose id does not start with it is refused.
        seed: The seed of the rounds' trials. The finalists use the seeds after it.
        epochs: The epochs of a full trial.
    """

    def __init__(
        self, state: SearchState, path: Path, space: Space, *, key: str, seed: int, epochs: int
    ) -> None:
        super().__init__(objective=OBJECTIVE)
        self.state, self._path, self._space = state, path, space
        self._key, self._seed, self._epochs = key, seed, epochs
        self._lock = threading.RLock()
        self._clock = time.monotonic() - state.elapsed
        self._last_heartbeat = {record.number: time.monotonic() for record in state.records}
        self._workers = 1
        self._proposals = self._new_proposals()
        self.save()

    @property
    def is_done(self) -> bool:
        """Whether every round and every finalist has ended."""
        with self._lock:
            return self._proposals is None and not any(record.is_open for record in self.state.records)

    def create_trial(self, tuner_id: str) -> Any:
        """Give a worker its next trial. A trial that the worker still held is queued again.

        Args:
            tuner_id: The worker's id.

        Returns:
            A KerasTuner trial. Its status is RUNNING if it is to be run, IDLE if the worker should ask again later,
            and STOPPED if the worker should exit.
        """
        with self._lock:
            if not tuner_id.startswith(self._key):
                return _trial(
                    "STOPPED",
                    "",
                    {"search/message": "this worker's data or settings differ from the chief's"},
                )
            self.release(tuner_id)
            record = self._next_waiting_trial()
            if record is None:
                return _trial("STOPPED" if self.is_done else "IDLE", "", {})
            record.status, record.worker, record.curve = "running", tuner_id, []
            self._last_heartbeat[record.number] = time.monotonic()
            self._workers = max(self._workers, sum(r.status == "running" for r in self.state.records))
            self.save()
            plan = self.state.plan
            extra: dict[str, Any] = {
                "seed": record.seed,
                "max_bytes": plan.max_bytes,
                "max_cost": plan.max_cost,
            }
            extra["is_last_round"] = record.round == len(plan.rounds)
            extra = {f"search/{name}": value for name, value in extra.items() if value is not None}
            return _trial("RUNNING", f"{record.number} {tuner_id}", record.values | extra)

    def update_trial(self, trial_id: str, metrics: Any, step: int = 0) -> Any:
        """Renew a worker's lease on its trial, and record an epoch's score.

        Args:
            trial_id: The id that `create_trial` gave.
            metrics: The epoch's dev F1, under "f1".
            step: The epoch's number from 1, or 0 for a heartbeat without a score.

        Returns:
            A KerasTuner trial. Its status is RUNNING to continue, STOPPED to stop early, and INVALID if the trial has
            gone to another worker.
        """
        with self._lock:
            record = self._leased_trial(trial_id)
            if record is None:
                return _trial("INVALID", trial_id, {})
            self._last_heartbeat[record.number] = time.monotonic()
            if step == len(record.curve) + 1:
                record.curve.append(metrics["f1"])
            return _trial("STOPPED" if step and self._should_stop_early(record) else "RUNNING", trial_id, {})

    def end_trial(self, trial: Any) -> None:
        """Record a trial's result, unless the trial has gone to another worker.

        Args:
            trial: The trial, with its result among its values under "search/status", "search/f1" and so on.
        """
        with self._lock:
            if record := self._leased_trial(trial.trial_id):
                for name in ("status", "f1", "seconds", "bytes", "cost", "message"):
                    setattr(
                        record,
                        name,
                        trial.hyperparameters.values.get(f"search/{name}", getattr(record, name)),
                    )
                self._close(record)

    def release(self, worker: str, *, crashed: bool = False) -> None:
        """Queue a worker's trial again.

        Args:
            worker: The worker's id.
            crashed: Whether the worker died. A trial fails once three workers have died on it.
        """
        with self._lock:
            for record in self.state.records:
                if record.status == "running" and record.worker == worker:
                    self._requeue(record, crashed=crashed)

    def save(self) -> None:
        """Store the search's state, with the time used so far and the state of the round's oracle."""
        with self._lock:
            self.state.elapsed = time.monotonic() - self._clock
            self.state.oracle = self._proposals.get_state() if self._proposals else None
            self.state.write(self._path)

    def _leased_trial(self, trial_id: str) -> TrialRecord | None:
        """Return the trial if it has not ended and this worker was the last to be given it, and otherwise None."""
        number, _, worker = trial_id.partition(" ")
        record = self.state.records[int(number)]
        if not record.is_open or record.worker != worker:
            return None
        record.status = "running"
        return record

    def _requeue(self, record: TrialRecord, *, crashed: bool) -> None:
        record.status, record.attempts = "waiting", record.attempts + crashed
        if record.attempts >= _MAX_ATTEMPTS:
            record.status, record.message = "failed", f"its worker died {_MAX_ATTEMPTS} times; out of memory?"
            self._close(record)

    def _close(self, record: TrialRecord) -> None:
        if self._proposals:
            self._proposals.report(record)
        self.save()

    def _next_waiting_trial(self) -> TrialRecord | None:
        state = self.state
        for record in state.records:
            if record.status == "running" and time.monotonic() - self._last_heartbeat[record.number] > LEASE:
                self._requeue(record, crashed=True)
        while self._proposals and not any(record.status == "waiting" for record in state.records):
            trial = self._proposals.propose(len(state.records)) if self._round_may_continue() else None
            if trial and trial.status == "RUNNING":
                values = {
                    k: v.item() if isinstance(v, np.generic) else v
                    for k, v in trial.hyperparameters.values.items()
                }
                state.records.append(
                    TrialRecord(len(state.records), state.round, values, self._seed, trial.trial_id)
                )
            elif any(record.is_open for record in state.records):
                return None
            else:
                self._next_round()
        return next((record for record in state.records if record.status == "waiting"), None)

    def _next_round(self) -> None:
        state = self.state
        state.round, state.round_started, state.oracle = (
            state.round + 1,
            time.monotonic() - self._clock,
            None,
        )
        self._proposals = self._new_proposals()
        if self._proposals is None:
            # The rounds favoured settings that were lucky with their seed, so the finalists get fresh seeds.
            # A trial that changes no setting trains the defaults, which the others have to beat.
            finalists = [record.settings for record in state.ranked()[: state.plan.finalists]]
            for seed in range(self._seed + 1, self._seed + 1 + state.plan.seeds):
                for settings in [*finalists, {}] if finalists else []:
                    state.records.append(TrialRecord(len(state.records), state.round, settings, seed))
        self.save()

    def _new_proposals(self) -> Proposals | None:
        if self.state.round >= len(self.state.plan.rounds):
            return None
        return Proposals(self.state, self._space, self._seed, self._epochs)

    def _round_may_continue(self) -> bool:
        state, plan = self.state, self.state.plan
        own = [record for record in state.records if record.round == state.round]
        tried = sum(record.status != "over limit" for record in own)
        if len(own) >= _DRAWS_PER_TRIAL * (tried + 1) or (plan.trials and tried >= plan.trials):
            return False
        if sum(r.status == "failed" for r in state.records) >= _MAX_FAILURES and not state.ranked():
            return False
        if not plan.budget or not state.ranked():
            return True
        # Set aside the time that the finalists and the defaults will take.
        # The rounds that are left share the rest equally.
        seconds = [r.seconds for r in state.ranked() if r.status == "finished"][: plan.finalists] or [0.0]
        reserve = min(
            (plan.finalists + 1) * plan.seeds * statistics.fmean(seconds) / self._workers, 0.7 * plan.budget
        )
        share = (plan.budget - reserve - state.round_started) / (len(plan.rounds) - state.round)
        return time.monotonic() - self._clock - state.round_started < share

    def _should_stop_early(self, record: TrialRecord) -> bool:
        """Apply the median stopping rule (Golovin et al. 2017), with the lower quartile in place of the median.

        A trial stops if it has done between a third and 90% of its epochs, and its best F1 so far is below that of
        three quarters of the earlier trials at the same share of their epochs. Trials that were stopped count among
        the earlier ones, or the bar would rise until few could pass it. Finalists and Hyperband's trials never stop
        early.
        """
        if not (self._proposals and self.state.plan.early_stopping) or "tuner/epochs" in record.values:
            return False
        done = len(record.curve) / self._epochs_of(record)
        others = [
            max(r.curve[: max(round(done * self._epochs_of(r)), 1)])
            for r in self.state.records
            if r.has_score and r.curve and "tuner/epochs" not in r.values
        ]
        return (
            1 / 3 <= done < 0.9
            and len(others) >= _MIN_TRIALS_FOR_STOPPING
            and max(record.curve) < float(np.quantile(others, 0.25))
        )

    def _epochs_of(self, record: TrialRecord) -> int:
        return int(record.values.get("epochs") or self._epochs)


def _trial(status: str, trial_id: str, values: dict[str, Any]) -> Any:
    hyperparameters = keras_tuner.HyperParameters()
    hyperparameters.values = values
    return Trial(hyperparameters, trial_id, status)
