"""What release 0.2.0 stored opens in this release, and gives the same."""

import json
import shutil

import keras
import numpy as np
import pytest

from kerasner import Tagger, export_model
from kerasner.models.detector import DetectorModel
from kerasner.models.weights import get_weights
from kerasner.runtime.detector import Detector
from support import ROOT, metrics, run_command

STORED = ROOT / "tests" / "format2"
EXPECTED = json.loads((STORED / "expected.json").read_text())
SENTENCES = EXPECTED["sentences"]
MODELS = ["run", *sorted(file.name for file in STORED.glob("*-*.onnx"))]


def assert_tags_as_before(model, name, tolerance):
    tagger, expected = Tagger.load(model), EXPECTED[name]
    found = [[[*span, score] for span, score in row.items()] for row in tagger.spans(SENTENCES)]
    found.append([[*entity[:3], entity.score] for entity in tagger.tag(EXPECTED["text"])])
    for now, before in zip(found, [*expected["spans"], expected["entities"]], strict=True):
        assert [entity[:3] for entity in now] == [entity[:3] for entity in before]
        assert [entity[3] for entity in now] == pytest.approx([entity[3] for entity in before], abs=tolerance)


@pytest.mark.parametrize("name", MODELS)
def test_models_give_the_same_entities_and_scores(name):
    assert_tags_as_before(STORED / name, name, 0.001 if "float" in name else 0.02)


@pytest.mark.parametrize("name", MODELS)
def test_models_give_the_same_when_exported_again(name, tmp_path):
    export_model(STORED / name, tmp_path / "again.onnx", quantize="none" if "float" in name else "int8")
    assert_tags_as_before(tmp_path / "again.onnx", name, 0.001 if "float" in name else 0.02)


def test_the_keras_model_of_a_run_gives_the_float_export(tmp_path):
    export_model(STORED / "run", tmp_path / "float.onnx", quantize="none")
    assert_tags_as_before(tmp_path / "float.onnx", "lexicon-float.onnx", 0.001)


def test_a_detector_gives_the_same_classes():
    reading, expected = Detector.load(STORED / "detector.onnx").read(SENTENCES), EXPECTED["detector.onnx"]
    assert reading.classes.tolist() == expected["classes"]
    assert reading.confidence.tolist() == pytest.approx(expected["confidence"], abs=0.001)


def test_a_run_is_scored_compared_and_reported(tmp_path):
    run, report = STORED / "run", tmp_path / "report.html"
    scores = json.loads(run_command("evaluate", run, run / "dev.jsonl", "--json", "--report", report))
    assert scores["f1"] == pytest.approx(metrics(run)["dev"]["f1"])
    assert "Learning curves" in report.read_text()
    compared = json.loads(run_command("compare", run, run, "--json"))
    assert compared["test"]["a"]["mean"] == metrics(run)["test"]["f1"]


@pytest.mark.parametrize("name", ["interrupted", "interrupted-stacked"])
def test_an_interrupted_run_goes_on_to_the_same_model(name, tmp_path):
    run = shutil.copytree(STORED / name, tmp_path / "run")
    run_command("train", "--output", run, "--resume")
    losses = [epoch["loss"] for epoch in metrics(run)["history"]]
    assert losses == pytest.approx(EXPECTED[name]["losses"], rel=0.01)
    assert Tagger.load(run).model.description.architecture["units"] == EXPECTED[name]["units"]
    assert_tags_as_before(run, name, 0.05)


def test_a_search_gives_the_same_finalists(tmp_path):
    search, space = shutil.copytree(STORED / "search", tmp_path / "search"), STORED / "../format1/space.toml"
    printed = run_command(
        "tune", "--dataset", "demo", "--set", "char_filters=12", "--epochs", 2, "--space", space,
        "--rounds", "random", "--trials", 2, "--finalists", 1, "--seeds", 1, "--output", search, "--resume",
    )  # fmt: skip
    assert printed.split()[: len(EXPECTED["search"])] == EXPECTED["search"]


def test_a_detector_s_keras_file_loads_and_saves_again(tmp_path):
    keras.saving.load_model(STORED / "detector.keras").save(tmp_path / "again.keras")
    model = keras.saving.load_model(tmp_path / "again.keras")
    assert isinstance(model, DetectorModel)
    sums = {name: np.abs(value).sum() for name, value in get_weights(model).items()}
    assert sums == pytest.approx(EXPECTED["detector.keras"], abs=0.001)
