import json
import shutil

import pytest

import kerasner
from kerasner import KerasnerError
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.jobs import tune as job
from kerasner.tuning.space import Space, with_values
from support import ROOT, run_command

SMALL = ROOT / "kerasner" / "data" / "demo" / "train.conll"


class Started(Exception):
    """Carries the config and the space with which a search would have run."""


@pytest.mark.parametrize(
    ("options", "init", "searched", "words"),
    [
        ({}, "en", "anchoring", "--init none"),
        ({"init": "none"}, None, "units", ""),
        ({"space": "new-network"}, None, "units", "searches char_filters, units, which fine-tuning cannot"),
        ({"space": "dropout.toml"}, "en", "dropout", "--init none"),
        ({"max_size": "20MB", "max_cost": 1000}, "en", "anchoring", "--init none"),
        ({"max_size": "1MB"}, None, "units", "MB is over the limit"),
        ({"max_cost": 20}, None, "units", "its cost of"),
        ({"output": "earlier", "resume": True}, None, "units", "begun without it"),
    ],
)
def test_the_command_and_the_function_start_as_train_does_if_they_can(
    options, init, searched, words, write, tmp_path, monkeypatch, capsys
):
    def search(config, space, *_, **__):
        raise Started(config, space)

    monkeypatch.setattr(job, "search", search)
    monkeypatch.chdir(tmp_path)
    write("dropout = [0.2, 0.4]", "dropout.toml")
    shutil.copytree(ROOT / "tests" / "format2" / "search", "earlier")
    flags = [f"--{k.replace('_', '-')}" + ("" if v is True else f"={v}") for k, v in options.items()]
    for start in (
        lambda: kerasner.tune(SMALL, **options),
        lambda: run_command("tune", "--train", SMALL, *flags),
    ):
        with pytest.raises(Started) as started:
            start()
        config, space = started.value.args
        assert config.init == init
        assert searched in space.ranges
        assert words in capsys.readouterr().err


def test_a_starting_model_and_a_space_that_changes_its_network_are_refused(tmp_path):
    with pytest.raises(KerasnerError, match="searches units, which the model given to --init decides"):
        kerasner.tune(SMALL, init="en", space={"units": [8, 16]}, output=tmp_path)


@pytest.mark.parametrize("keep_types", [False, True])
def test_fine_tuning_allows_every_setting_of_its_space(keep_types):
    config = build_config(TaggerConfig, options={"init": "en", "keep_types": keep_types})
    highest = {name: values["max"] for name, values in Space.default_for(config).ranges.items()}
    assert with_values(config, highest).model_dump(include=set(highest)) == highest


def test_training_repeats_the_winner_and_the_finalist_from_the_english_model(tmp_path):
    plan = {"rounds": "random", "trials": 1, "finalists": 1, "seeds": 1}
    search = kerasner.tune(
        SMALL, space={"learning_rate": [1e-5]}, epochs=2, output=tmp_path / "search", **plan
    )
    finalist, defaults = search.trials[1:]
    # One seed cannot beat the defaults, so they are what `train` alone would use.
    assert search.finalists[0][0] == defaults.settings == {}
    plain = build_config(TaggerConfig, options={"train": SMALL, "epochs": 2, "init": "en"})
    assert dict(build_config(TaggerConfig, file=search.best)) == dict(plain)
    run = kerasner.train(config=search.folder / "finalist.toml", seed=finalist.seed, output=tmp_path / "run")
    metrics = json.loads((run.folder / "metrics.json").read_text())
    assert metrics["init"] == "en"
    assert [epoch["dev_f1"] for epoch in metrics["history"]] == pytest.approx(finalist.curve)
    assert finalist.curve != defaults.curve


def test_an_earlier_search_resumes_with_the_three_seeds_that_were_its_default(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "format2" / "search", tmp_path / "search")
    stored = json.loads((folder / "search.json").read_text())
    stored["plan"]["seeds"] = 3
    (folder / "search.json").write_text(json.dumps(stored))
    options = {"dataset": "demo", "char_filters": 12, "epochs": 2, "space": {"units": [8, 16]}}
    for _ in range(2):  # The first time rewrites the search in today's format.
        search = kerasner.tune(**options, rounds="random", trials=2, finalists=1, output=folder, resume=True)
        assert build_config(TaggerConfig, file=search.best).units == 16
