"""Particle swarm optimisation (Kennedy and Eberhart 1995) as a KerasTuner oracle and tuner.

Each hyperparameter is mapped to the interval [0, 1) on its own scale (linear, logarithmic, or equal steps for a list
of choices). A particle has a position x and a velocity v in that cube, and remembers the position p at which it
scored best. With g the best p of the whole swarm, each dimension of a particle moves by

    v = 0.5 v + 1.5 r1 (p - x) + 1.5 r2 (g - x)
    x = x + v

where r1 and r2 are drawn uniformly from [0, 1). The first v is uniform in [-0.3, 0.3], and positions are uniform
until some trial has a score. A particle that hits a wall stops there, and its velocity is reversed and halved.

There are two departures from the textbook, both because a trial takes minutes:

- The swarm is asynchronous. A particle moves as soon as its own trial ends, so no worker waits for the slowest trial
  of a generation. If every particle is busy, the swarm gains one.
- No settings are tried twice. A particle that lands on known settings makes Gaussian jumps, wrapping round the cube,
  with a standard deviation of k / 40 at the k-th jump. If 40 jumps find nothing new, the search ends.
"""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import keras_tuner

from kerasner.files import replacing, write_json

_INERTIA = 0.5
_ACCELERATION = 1.5
_MAX_JUMPS = 40
_MAX_POSITION = 1 - 1e-9

Point = dict[str, float]
"""A position or a velocity: a number for each hyperparameter, in units in which its range is 0 to 1."""


@dataclass
class _Particle:
    """One particle. The fields' names are stored in searches, so they must not change.

    Attributes:
        place: Its position.
        velocity: Its velocity.
        best: The position at which it scored best.
        fitness: That score, negated if the objective is minimised, or None before it has one.
        trial: The id of the trial that is running at its position, if any.
        moves: How many trials it has been given.
    """

    place: Point = field(default_factory=dict)
    velocity: Point = field(default_factory=dict)
    best: Point = field(default_factory=dict)
    fitness: float | None = None
    trial: str | None = None
    moves: int = 0


class ParticleSwarmOracle(keras_tuner.Oracle):
    """A KerasTuner oracle that proposes trials with an asynchronous particle swarm.

    Args:
        objective: The metric to optimise, as for any KerasTuner oracle.
        max_trials: The most trials to propose, or None for no limit.
        swarm_size: The number of particles to start with.
        seed: The random seed. KerasTuner's own oracles take 0 for no seed, but here it is a seed.
        start: Pairs of hyperparameter values and score from earlier trials, best first. They become the first
            particles' positions and personal bests.
        **kwargs: The other arguments of `keras_tuner.Oracle`.
    """

    def __init__(
        self,
        objective: Any = None,
        max_trials: int | None = 100,
        swarm_size: int = 8,
        seed: int | None = None,
        start: Sequence[tuple[Mapping[str, Any], float]] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(objective=objective, max_trials=max_trials, seed=seed, **kwargs)
        if seed is not None:
            self.seed = self._seed_state = seed
        self._particles = [_Particle() for _ in range(swarm_size)]
        self._start = start

    def populate_space(self, trial_id: str) -> dict[str, Any]:
        """Move the idle particle that has had the fewest trials, and propose its new position.

        Args:
            trial_id: The id of the new trial.

        Returns:
            The "status" RUNNING with the hyperparameters' "values", or STOPPED if no untried settings were found.
        """
        self._update_bests()
        rng = random.Random(f"{self.seed} {trial_id}")
        if all(particle.trial for particle in self._particles):
            self._particles.append(_Particle())
        particle = min((p for p in self._particles if not p.trial), key=lambda p: p.moves)
        self._move(particle, rng)
        # Discrete parameters bring particles back to settings already tried. Ever larger jumps get them out.
        for attempt in range(1, _MAX_JUMPS + 1):
            values = self._values_at(particle.place)
            if not self._duplicate(values):
                particle.trial, particle.moves = trial_id, particle.moves + 1
                return {"status": "RUNNING", "values": values}
            particle.place = {
                name: (x + rng.gauss(0, attempt / _MAX_JUMPS)) % 1 for name, x in particle.place.items()
            }
        return {"status": "STOPPED", "values": None}

    def _update_bests(self) -> None:
        """Update the personal bests from the trials that have ended, and free their particles.

        This is done before each move, not when a trial ends, so that ending a trial changes no state to be saved.
        """
        sign = 1 if self.objective.direction == "max" else -1
        for particle, (values, score) in zip(self._particles, self._start, strict=False):
            if particle.fitness is None:
                space = [hp for hp in self.hyperparameters.space if hp.name in values]
                particle.best = {hp.name: float(hp.value_to_prob(values[hp.name])) for hp in space}
                particle.place, particle.fitness = dict(particle.best), sign * score
        for particle in self._particles:
            trial = self.trials.get(particle.trial)
            if trial and trial.status not in ("COMPLETED", "FAILED"):
                continue
            particle.trial = None
            if (
                trial
                and trial.status == "COMPLETED"
                and (particle.fitness is None or sign * trial.score > particle.fitness)
            ):
                particle.best, particle.fitness = dict(particle.place), sign * float(trial.score)

    def _move(self, particle: _Particle, rng: random.Random) -> None:
        """Apply the velocity and position updates that the module's docstring gives."""
        scored = [p for p in self._particles if p.fitness is not None]
        global_best = max(scored, key=lambda p: p.fitness or 0.0, default=particle)
        for name in dict.fromkeys(hp.name for hp in self.hyperparameters.space):
            if name not in particle.place or not scored:
                particle.place[name] = rng.random()
                continue
            x = particle.place[name]
            velocity = _INERTIA * particle.velocity.get(name, rng.uniform(-0.3, 0.3))
            velocity += sum(
                _ACCELERATION * rng.random() * (p.best.get(name, x) - x) for p in (particle, global_best)
            )
            particle.place[name] = min(max(x + velocity, 0.0), _MAX_POSITION)
            particle.velocity[name] = velocity if 0 < x + velocity < 1 else -velocity / 2

    def _values_at(self, place: Point) -> dict[str, Any]:
        chosen = keras_tuner.HyperParameters()
        for hp in self.hyperparameters.space:
            chosen.merge([hp])
            if chosen.is_active(hp):
                chosen.values[hp.name] = hp.prob_to_value(place[hp.name])
        return dict(chosen.values)

    def get_best_trials(self, num_trials: int = 1) -> list[Any]:
        """List the best trials, without the failed ones with which KerasTuner pads its answer.

        Args:
            num_trials: The most trials to return.

        Returns:
            Completed trials, best first.
        """
        return [trial for trial in super().get_best_trials(num_trials) if trial.status == "COMPLETED"]

    def get_state(self) -> dict[str, Any]:
        """Return KerasTuner's state together with the particles, in a form that JSON can hold."""
        return {**super().get_state(), "particles": list(map(asdict, self._particles))}

    def set_state(self, state: dict[str, Any]) -> None:
        """Restore the oracle.

        Args:
            state: The result of `get_state`.
        """
        super().set_state(state)
        self._particles = [_Particle(**particle) for particle in state["particles"]]

    def save(self) -> None:
        """Write the state atomically, which KerasTuner does not."""
        with replacing(Path(self._get_oracle_fname())) as scratch:
            scratch.write_text(json.dumps(self.get_state()))

    def _save_trial(self, trial: Any) -> None:
        with replacing(Path(self._get_trial_dir(trial.trial_id), "trial.json")) as scratch:
            trial.save(str(scratch))

    def reload(self) -> None:
        """Read the saved search, and queue the trials that had not ended."""
        super().reload()
        # KerasTuner saves a trial as ongoing when it ends, so its own queue would repeat that one.
        self._retry_queue = [
            name for name, t in self.trials.items() if t.status not in ("COMPLETED", "FAILED")
        ]


class ParticleSwarm(keras_tuner.Tuner):
    """A particle swarm tuner for any Keras model, which is used like `keras_tuner.RandomSearch`.

    Args:
        hypermodel: A `HyperModel`, or a function from hyperparameters to a model.
        objective: The metric to optimise, such as "val_loss".
        max_trials: The most trials to run, or None for no limit.
        swarm_size: The number of particles to start with.
        seed: The random seed.
        **kwargs: The other arguments of `ParticleSwarmOracle` and of `keras_tuner.Tuner`.
    """

    def __init__(
        self,
        hypermodel: Any = None,
        objective: Any = None,
        max_trials: int | None = 100,
        swarm_size: int = 8,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        own = (
            "start",
            "hyperparameters",
            "tune_new_entries",
            "allow_new_entries",
            "max_retries_per_trial",
            "max_consecutive_failed_trials",
        )
        options = {name: kwargs.pop(name) for name in own if name in kwargs}
        super().__init__(
            ParticleSwarmOracle(objective, max_trials, swarm_size, seed, **options), hypermodel, **kwargs
        )

    def on_search_begin(self) -> None:
        """Save at once, or a restart during the first trial would not find the search."""
        self.save()

    def save(self) -> None:
        """Write the oracle's state and the tuner's atomically."""
        if isinstance(self.oracle, ParticleSwarmOracle):
            self.oracle.save()
        write_json(Path(self._get_tuner_fname()), self.get_state())
