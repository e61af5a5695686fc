import statistics

import keras
import keras_tuner
import numpy as np
import pytest

from kerasner.tuning import NERHyperModel, ParticleSwarm, ParticleSwarmOracle

FUNCTIONS = {
    "sphere": lambda x: (x**2).sum(),
    "Rosenbrock": lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum(),
    "Rastrigin": lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(),
    "Ackley": lambda x: (
        20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean())) - np.exp(np.cos(2 * np.pi * x).mean())
    ),
}
LOSS = keras_tuner.Objective("loss", "min")


def in_memory(kind, space, **options):
    oracle = type("Oracle", (kind,), {"save": lambda self: None, "_save_trial": lambda self, trial: None})
    oracle = oracle(objective=LOSS, hyperparameters=space, **options)
    oracle.verbose = 0
    return oracle


def finish(oracle, trial, loss):
    oracle.update_trial(trial.trial_id, {"loss": float(loss)})
    trial.status = "COMPLETED"
    oracle.end_trial(trial)


def lowest(kind, function, seed):
    space = keras_tuner.HyperParameters()
    for name in "abcd":
        space.Float(name, -4, 6)
    oracle = in_memory(kind, space, max_trials=60, seed=1000 * seed + 1)
    while (trial := oracle.create_trial("t")).status == "RUNNING":
        finish(oracle, trial, function(np.array([trial.hyperparameters[name] for name in "abcd"])))
    return oracle.get_best_trials()[0].score


def test_the_swarm_beats_random_search_on_equal_budgets():
    wins = 0
    for function in FUNCTIONS.values():
        kinds = (ParticleSwarmOracle, keras_tuner.oracles.RandomSearchOracle)
        swarm, random = (
            statistics.median(lowest(kind, function, seed) for seed in range(20)) for kind in kinds
        )
        wins += swarm < random
    assert wins >= 3


def mixed_space():
    space = keras_tuner.HyperParameters()
    space.Int("whole", 1, 9)
    space.Int("stepped", 100, 400, step=50)
    space.Float("rate", 1e-4, 1e-1, sampling="log")
    space.Choice("kind", ["a", "b"])
    with space.conditional_scope("kind", ["b"]):
        space.Boolean("flag")
    return space


def test_more_workers_than_particles_get_distinct_legal_settings_that_a_seed_of_0_repeats():
    def search():
        oracle = in_memory(ParticleSwarmOracle, mixed_space(), swarm_size=2, seed=0)
        for _ in range(8):
            for trial in [oracle.create_trial(f"worker{n}") for n in range(4)]:
                finish(oracle, trial, trial.hyperparameters["whole"])
        return [trial.hyperparameters.values for trial in oracle.trials.values()]

    tried = search()
    assert tried == search()
    assert len(set(map(repr, tried))) == 32
    for values in tried:
        assert values["whole"] in range(1, 10) and values["stepped"] in range(100, 401, 50)
        assert 1e-4 <= values["rate"] <= 1e-1
        assert ("flag" in values) == (values["kind"] == "b")


def test_a_swarm_tunes_any_model_and_goes_on_after_a_stop(tmp_path):
    def build(hp):
        model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
        model.compile(keras.optimizers.SGD(hp.Float("rate", 1e-3, 0.3, sampling="log")), "mse")
        return model

    begun = []

    class Interrupted(ParticleSwarm):
        def on_trial_begin(self, trial):
            begun.append(trial.trial_id)
            if len(begun) in (1, 3):
                raise KeyboardInterrupt

    def search():
        tuner = Interrupted(build, "loss", max_trials=3, seed=1, directory=tmp_path)
        tuner.search(np.ones((4, 1)), np.ones(4), epochs=2, verbose=0)
        return tuner

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            search()
    search()
    assert len(search().oracle.get_best_trials(9)) == 3
    assert begun == ["0", "0", "1", "1", "2"]


def test_the_hypermodel_works_with_a_stock_tuner(tmp_path):
    hypermodel = NERHyperModel(dataset="demo")
    tuner = keras_tuner.Hyperband(
        hypermodel, hypermodel.objective, max_epochs=2, factor=2, seed=1, directory=tmp_path
    )
    tuner.search()
    trials = list(tuner.oracle.trials.values())
    assert {trial.status for trial in trials} == {"COMPLETED"}
    assert any("tuner/trial_id" in trial.hyperparameters.values for trial in trials)
    assert tuner.get_best_models()[0].architecture.units == tuner.get_best_hyperparameters()[0]["units"]
