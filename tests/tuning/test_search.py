import os
import random
import select
import signal
import socket
import subprocess
from contextlib import ExitStack

import pytest

from kerasner import KerasnerError, tune
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.export.convert import convert_tagger
from kerasner.export.int8 import quantize
from kerasner.modelfile.model_file import ModelFile
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from kerasner.tuning import rounds
from kerasner.tuning.costs import exported_costs
from kerasner.tuning.display import search_report
from kerasner.tuning.outcome import outcome_of
from kerasner.tuning.rounds import RoundsOracle
from kerasner.tuning.space import SPACES, Space
from kerasner.tuning.state import Plan, SearchState
from support import KERASNER, TINY, cli, demo_features, wait_for

SPACE = Space({"dropout": {"min": 0.0, "max": 0.9}, "units": [8, 16]})


def chief(path, plan=None):
    state = SearchState({}, plan) if plan else SearchState.read(path)
    return RoundsOracle(state, path, SPACE, key="k", seed=1, epochs=9)


def finish(oracle, trial, **result):
    values = trial.hyperparameters.values
    result = {
        "status": "finished",
        "f1": 1 - values.get("dropout", 0.95),
        "cost": values.get("units", 8),
    } | result
    values.update({f"search/{name}": value for name, value in result.items()})
    oracle.end_trial(trial)


@pytest.mark.parametrize("methods", [["random", "swarm"], ["hyperband", "bayesian"]])
def test_a_restart_at_every_step_loses_and_repeats_nothing(methods, tmp_path):
    path, done = tmp_path / "search.json", []
    chief(path, Plan(methods, trials=6, finalists=2, seeds=2))
    while (trial := chief(path).create_trial("k1")).status == "RUNNING":
        finish(chief(path), trial)
        finish(chief(path), trial, f1=0.0)  # a call that the worker repeats
        done.append(int(trial.trial_id.split()[0]))
    state = SearchState.read(path)
    assert done == list(range(18))
    assert [record.seed for record in state.records[12:]] == [2, 2, 2, 3, 3, 3]
    assert state.finalists()[0][0]["dropout"] == min(r.values["dropout"] for r in state.ranked())
    assert state.frontier()[-1].f1 == max(record.f1 for record in state.records)


def test_a_silent_worker_s_trial_goes_to_another_and_at_last_fails(tmp_path, monkeypatch):
    oracle = chief(tmp_path / "search.json", Plan(["random"], trials=1))
    first = oracle.create_trial("k1")
    assert oracle.create_trial("k2").status == "IDLE"
    monkeypatch.setattr(rounds, "LEASE", -1)
    assert oracle.create_trial("k2").hyperparameters.values == first.hyperparameters.values
    assert oracle.update_trial(first.trial_id, {}).status == "INVALID"
    assert [oracle.create_trial(worker).status for worker in ("k3", "k4")] == ["RUNNING", "STOPPED"]
    assert "died" in oracle.state.records[0].message


def test_a_hopeless_trial_stops_early_and_a_stranger_is_turned_away(tmp_path):
    oracle = chief(tmp_path / "search.json", Plan(["random"], trials=9))
    for f1 in (0.8, 0.8, 0.8, 0.8, 0.1):
        trial = oracle.create_trial("k1")
        answers = [oracle.update_trial(trial.trial_id, {"f1": f1}, epoch).status for epoch in (1, 2, 3)]
        assert answers == ["RUNNING", "RUNNING", "STOPPED" if f1 < 0.5 else "RUNNING"]
        finish(oracle, trial)
    assert "differ" in oracle.create_trial("other").hyperparameters.values["search/message"]


def test_early_stopping_spares_most_trials_however_long_the_search(tmp_path):
    oracle, rng = chief(tmp_path / "search.json", Plan(["random"], trials=60)), random.Random(0)
    for _ in range(60):
        trial, level, status = oracle.create_trial("k1"), rng.random(), "finished"
        for epoch in range(1, 10):
            if oracle.update_trial(trial.trial_id, {"f1": level + epoch / 50}, epoch).status == "STOPPED":
                status = "stopped early"
                break
        finish(oracle, trial, status=status)
    assert 8 <= sum(record.status == "stopped early" for record in oracle.state.records) <= 24


def test_a_budget_of_time_leaves_room_for_the_finalists(tmp_path, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(rounds.time, "monotonic", lambda: now[0])
    oracle = chief(
        tmp_path / "search.json", Plan(["random", "swarm"], trials=None, budget=200, finalists=2, seeds=2)
    )
    while (trial := oracle.create_trial("k1")).status == "RUNNING":
        now[0] += 10
        finish(oracle, trial, seconds=10)
    assert [record.round for record in oracle.state.records] == [0] * 7 + [1] * 7 + [2] * 6


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"f1": 0.01}, "That is more than the variation"),
        ({"f1": 1.0}, "nothing better than the defaults"),
        ({"status": "over limit"}, "they exceed the limit"),
    ],
)
def test_the_winner_is_compared_with_the_defaults_on_the_same_seeds(result, expected, tmp_path):
    oracle = chief(tmp_path / "search.json", Plan(["random"], trials=2, finalists=1, seeds=4))
    while (trial := oracle.create_trial("k1")).status == "RUNNING":
        finish(oracle, trial, **({} if "dropout" in trial.hyperparameters.values else result))
    state = oracle.state
    assert [record.seed for record in state.default_trials()] == [2, 3, 4, 5]
    assert [len(scores) for _, scores in state.finalists()] == [4]
    assert expected in outcome_of(state).verdict
    assert expected in search_report("x", state, SPACE, TaggerConfig())


def test_a_search_refuses_a_dev_set_that_cannot_measure_f1(tmp_path):
    with pytest.raises(KerasnerError, match="give --dev a fully labelled file"):
        data = [{"tokens": [name, "ran"], "tags": ["B-PER", "O"]} for name in "ABCDEFGHIJ"]
        tune(data, partial="entities", output=tmp_path, **TINY)


def test_spaces(write):
    assert all(Space.load(file.stem).ranges for file in SPACES.iterdir())
    for text, message in {
        "vectors = ['a']": "cannot be searched",
        "units = {min = 9, max = 1}": "min = 1",
        "dropout = [2.0]": "line 1",
    }.items():
        with pytest.raises(KerasnerError, match=message):
            Space.load(write(text, "s.toml"))


def test_a_chief_and_two_workers_survive_being_killed(write, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    job = [
        "tune",
        "--dataset",
        "demo",
        "--set",
        "layers=1",
        "--epochs",
        "2",
        "--space",
        str(write("units = {min = 4, max = 30}", "s.toml")),
    ]
    plan = [
        *job,
        "--trials",
        "2",
        "--finalists",
        "1",
        "--seeds",
        "2",
        "--output",
        str(tmp_path / "out"),
        "--resume",
    ]
    path = tmp_path / "out" / "search.json"

    def finished():
        return (
            [record for record in SearchState.read(path).records if record.has_score] if path.exists() else []
        )

    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(subprocess.Popen([*KERASNER, *arguments], start_new_session=True))
            stack.callback(process.kill)
            return process

        first = start(*plan, "--workers", "0", "--listen", port)
        doomed, survivor = start(*job, "--join", port), start(*job, "--join", port)
        wait_for(finished, 240)
        first.kill()
        os.killpg(doomed.pid, signal.SIGKILL)
        first.wait()
        before = finished()
        assert start(*plan, "--workers", "0", "--listen", port).wait(300) == 0
        assert survivor.wait(60) == 0
    assert len(finished()) == 8
    assert all(record in finished() for record in before)
    assert (
        build_config(TaggerConfig, file=tmp_path / "out" / "finalist.toml").units
        == SearchState.read(path).ranked()[0].values["units"]
    )
    assert "Finalists" in (tmp_path / "out" / "report.html").read_text()
    write("units = {min = 4, max = 31}", "s.toml")
    older = SearchState.read(path)
    del older.job["narrow_to"]  # as if the setting had come in a later release
    older.write(path)
    refusal = cli(*plan, ok=False).stderr
    assert "space.units was" in refusal
    assert "narrow_to" not in refusal


def test_a_search_in_which_every_trial_fails_says_why_and_never_reads_the_test_set(write, tmp_path):
    space = write("learning_rate = [1e30]", "s.toml")
    settings = ["--set", "optimizer=sgd", "--set", "clip_norm=0", "--set", f"test={tmp_path / 'missing'}"]
    done = cli(
        "tune",
        "--dataset",
        "demo",
        "--space",
        space,
        "--rounds",
        "random",
        *settings,
        "-o",
        tmp_path / "out",
        ok=False,
    )
    assert "no trial succeeded: Diverged" in done.stderr


def test_tuning_from_python_keeps_to_its_limits_and_away_from_a_proxy(tmp_path, monkeypatch, write):
    lexicon = write("Oslo,LOC\n", "names.csv")
    options = TINY | {"dataset": "demo", "epochs": 1, "lexicons": lexicon, "output": tmp_path / "out"}
    options |= {"space": {"units": [8, 60, 200]}, "rounds": "random", "finalists": 1, "seeds": 1}
    options |= {"max_cost": 40, "max_size": "1MB"}
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("http_proxy", "https_proxy", "grpc_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY", "no_grpc_proxy"):
            monkeypatch.delenv(name, raising=False)
        search = tune(**options)
        assert not select.select([proxy], [], [], 0)[0]
    statuses = {trial.values["units"]: trial.status for trial in search.trials if trial.values}
    assert search.against_defaults.a.runs == 1
    assert statuses == {8: "finished", 60: "over limit", 200: "over limit"}
    best = build_config(TaggerConfig, file=search.best)
    assert [settings for settings, _ in search.finalists] == [{}, {"units": 8}]
    assert (best.units, best.vector_megabytes) == (8, 0.7)
    assert best.prune_tolerance == 100
    write("Bergen,LOC\n", "names.csv")
    with pytest.raises(KerasnerError, match="lexicons' fingerprint was"):
        tune(**options, resume=True)


def test_a_trial_s_costs_are_those_of_its_exported_file():
    config, prepared = demo_features(
        units=10, char_filters=6, highway_layers=0, capitalisation=False, calibrate=False, narrow_to=0
    )
    model = initial_model(config, prepared)
    costs = exported_costs(model, config, prepared)
    lstms, output, characters = 2 * (56 + 10) * 40, 20 * 17, 3 * 25 * 6
    assert costs.cost == pytest.approx((lstms + output + 0.2 * 7 * characters) / 1000)
    finished = TaggerTrainer(config, prepared, model).finished_model()
    _, parts = convert_tagger(finished, prepared.featuriser, [], [["Oslo"]])
    size = len(ModelFile.of(quantize(parts, ["Oslo"])).to_bytes())
    assert size < costs.bytes < size + 120_000
