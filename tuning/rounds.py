"""The chief's oracle: rounds of search, then the finalists over several seeds.

KerasTuner's protocol has no heartbeat and drops error messages. Workers therefore call `update_trial` every few
seconds to keep their trial, and put results and messages among its hyperparameter values.
"""

import statistics
import threading
import time
from pathlib import Path
from typing import Any

import keras_tuner
import numpy as np
from keras_tuner.engine.trial import Trial

from kerasner.tuning.ledger import Ledger, Record
from kerasner.tuning.proposals import OBJECTIVE, Proposals
from kerasner.tuning.space import Space

LEASE = 30.0
"""Seconds of silence after which a worker's trial goes to another."""

_ATTEMPTS = 3
_DRAWS_PER_TRIAL = 30
_MAX_FAILURES = 10
_MIN_TRIALS_FOR_STOPPING = 4


class RoundsOracle(keras_tuner.Oracle):
    """Hands out trials and records their results. A worker's id must start with `key`, a hash of the job."""

    def __init__(self, ledger: Ledger, path: Path, space: Space, *, key: str, seed: int, epochs: int) -> None:
        super().__init__(objective=OBJECTIVE)
        self.ledger, self._path, self._space = ledger, path, space
        self._key, self._seed, self._epochs = key, seed, epochs
        self._lock = threading.RLock()
        self._clock = time.monotonic() - ledger.elapsed
        self._heard = {record.number: time.monotonic() for record in ledger.records}
        self._workers = 1
        self._proposals = self._new_proposals()
        self.save()

    @property
    def is_done(self) -> bool:
        """Whether every round and every finalist has ended."""
        with self._lock:
            return self._proposals is None and not any(record.is_open for record in self.ledger.records)

    def create_trial(self, tuner_id: str) -> Any:
        """Give a worker a RUNNING trial, or IDLE while it must wait, or STOPPED when it should leave."""
        with self._lock:
            if not tuner_id.startswith(self._key):
                return _trial(
                    "STOPPED",
                    "",
                    {"search/message": "this worker's data or settings differ from the chief's"},
                )
            self.release(tuner_id)
            record = self._next()
            if record is None:
                return _trial("STOPPED" if self.is_done else "IDLE", "", {})
            record.status, record.worker, record.curve = "running", tuner_id, []
            self._heard[record.number] = time.monotonic()
            self._workers = max(self._workers, sum(r.status == "running" for r in self.ledger.records))
            self.save()
            plan = self.ledger.plan
            extra = {"seed": record.seed, "max_bytes": plan.max_bytes, "max_cost": plan.max_cost}
            extra = {f"search/{name}": value for name, value in extra.items() if value is not None}
            return _trial("RUNNING", f"{record.number} {tuner_id}", record.values | extra)

    def update_trial(self, trial_id: str, metrics: Any, step: int = 0) -> Any:
        """Take a sign of life, with an epoch's F1 if `step` is not 0. The answer STOPPED ends the trial early."""
        with self._lock:
            record = self._held(trial_id)
            if record is None:
                return _trial("INVALID", trial_id, {})
            self._heard[record.number] = time.monotonic()
            if step == len(record.curve) + 1:
                record.curve.append(metrics["f1"])
            return _trial("STOPPED" if step and self._is_hopeless(record) else "RUNNING", trial_id, {})

    def end_trial(self, trial: Any) -> None:
        """Record a trial's result, unless the trial has gone to another worker."""
        with self._lock:
            if record := self._held(trial.trial_id):
                for name in ("status", "f1", "seconds", "bytes", "cost", "message"):
                    setattr(
                        record,
                        name,
                        trial.hyperparameters.values.get(f"search/{name}", getattr(record, name)),
                    )
                self._close(record)

    def release(self, worker: str, *, crashed: bool = False) -> None:
        """Take back a worker's trial, to be run again."""
        with self._lock:
            for record in self.ledger.records:
                if record.status == "running" and record.worker == worker:
                    self._take_back(record, crashed=crashed)

    def save(self) -> None:
        """Write the ledger, with the time used and the round's oracle."""
        with self._lock:
            self.ledger.elapsed = time.monotonic() - self._clock
            self.ledger.oracle = self._proposals.state() if self._proposals else None
            self.ledger.write(self._path)

    def _held(self, trial_id: str) -> Record | None:
        """The open trial that this worker was the last to be given."""
        number, _, worker = trial_id.partition(" ")
        record = self.ledger.records[int(number)]
        if not record.is_open or record.worker != worker:
            return None
        record.status = "running"
        return record

    def _take_back(self, record: Record, *, crashed: bool) -> None:
        record.status, record.attempts = "waiting", record.attempts + crashed
        if record.attempts >= _ATTEMPTS:
            record.status, record.message = "failed", f"its worker died {_ATTEMPTS} times; out of memory?"
            self._close(record)

    def _close(self, record: Record) -> None:
        if self._proposals:
            self._proposals.report(record)
        self.save()

    def _next(self) -> Record | None:
        ledger = self.ledger
        for record in ledger.records:
            if record.status == "running" and time.monotonic() - self._heard[record.number] > LEASE:
                self._take_back(record, crashed=True)
        while self._proposals and not any(record.status == "waiting" for record in ledger.records):
            trial = self._proposals.propose(len(ledger.records)) if self._round_has_room() else None
            if trial and trial.status == "RUNNING":
                values = {
                    k: v.item() if isinstance(v, np.generic) else v
                    for k, v in trial.hyperparameters.values.items()
                }
                ledger.records.append(
                    Record(len(ledger.records), ledger.round, values, self._seed, trial.trial_id)
                )
            elif any(record.is_open for record in ledger.records):
                return None
            else:
                self._next_round()
        return next((record for record in ledger.records if record.status == "waiting"), None)

    def _next_round(self) -> None:
        ledger = self.ledger
        ledger.round, ledger.round_started, ledger.oracle = (
            ledger.round + 1,
            time.monotonic() - self._clock,
            None,
        )
        self._proposals = self._new_proposals()
        if self._proposals is None:
            # The rounds favoured settings that were lucky with their seed, so the finalists get fresh seeds.
            # A trial that changes no setting trains the defaults, for the winner to be compared with.
            finalists = [record.settings for record in ledger.ranked()[: ledger.plan.finalists]]
            for seed in range(self._seed + 1, self._seed + 1 + ledger.plan.seeds):
                for settings in [*finalists, {}] if finalists else []:
                    ledger.records.append(Record(len(ledger.records), ledger.round, settings, seed))
        self.save()

    def _new_proposals(self) -> Proposals | None:
        if self.ledger.round >= len(self.ledger.plan.rounds):
            return None
        return Proposals(self.ledger, self._space, self._seed, self._epochs)

    def _round_has_room(self) -> bool:
        ledger, plan = self.ledger, self.ledger.plan
        own = [record for record in ledger.records if record.round == ledger.round]
        tried = sum(record.status != "over limit" for record in own)
        if len(own) >= _DRAWS_PER_TRIAL * (tried + 1) or (plan.trials and tried >= plan.trials):
            return False
        if sum(r.status == "failed" for r in ledger.records) >= _MAX_FAILURES and not ledger.ranked():
            return False
        if not plan.budget or not ledger.ranked():
            return True
        # Set aside the time that the finalists and the defaults will take.
        # The rounds that are left share the rest equally.
        seconds = [r.seconds for r in ledger.ranked() if r.status == "finished"][: plan.finalists] or [0.0]
        reserve = min(
            (plan.finalists + 1) * plan.seeds * statistics.fmean(seconds) / self._workers, 0.7 * plan.budget
        )
        share = (plan.budget - reserve - ledger.round_started) / (len(plan.rounds) - ledger.round)
        return time.monotonic() - self._clock - ledger.round_started < share

    def _is_hopeless(self, record: Record) -> bool:
        """Past a third of its epochs, and behind three quarters of the earlier trials at the same point.

        Those that were stopped count too. Among survivors alone the bar would rise until few could pass it.
        """
        if not (self._proposals and self.ledger.plan.early_stopping) or "tuner/epochs" in record.values:
            return False
        done = len(record.curve) / self._epochs_of(record)
        others = [
            max(r.curve[: max(round(done * self._epochs_of(r)), 1)])
            for r in self.ledger.records
            if r.has_score and r.curve and "tuner/epochs" not in r.values
        ]
        return (
            1 / 3 <= done < 0.9
            and len(others) >= _MIN_TRIALS_FOR_STOPPING
            and max(record.curve) < float(np.quantile(others, 0.25))
        )

    def _epochs_of(self, record: Record) -> int:
        return int(record.values.get("epochs") or self._epochs)


def _trial(status: str, trial_id: str, values: dict[str, Any]) -> Any:
    hyperparameters = keras_tuner.HyperParameters()
    hyperparameters.values = values
    return Trial(hyperparameters, trial_id, status)
