"""What the first release stored opens in this one, and gives the same."""

import json
import shutil

import keras
import numpy as np
import pytest

from kerasner import Tagger, export_model
from kerasner.lexicon.lists import read_names
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights
from kerasner.runtime.detector import Detector
from support import ROOT, cli, metrics

STORED = ROOT / "tests" / "format1"
EXPECTED = json.loads((STORED / "expected.json").read_text())
SENTENCES = EXPECTED["sentences"]
OPTIONS = STORED / "options"
BY_OPTIONS = json.loads((OPTIONS / "expected.json").read_text())


def assert_tags_as_before(model, name, tolerance):
    found = Tagger.load(model).spans(SENTENCES)
    assert [list(map(list, spans)) for spans in found] == [[e[:3] for e in row] for row in EXPECTED[name]]
    scores = [score for spans in found for score in spans.values()]
    assert scores == pytest.approx([e[3] for row in EXPECTED[name] for e in row], abs=tolerance)


@pytest.mark.parametrize(("name", "tolerance"), [("float.onnx", 0.001), ("run", 0.001), ("int8.onnx", 0.05)])
def test_models_give_the_same_entities_and_scores(name, tolerance):
    assert_tags_as_before(STORED / name, name, tolerance)


@pytest.mark.parametrize("name", sorted(file.name for file in OPTIONS.glob("*.onnx")))
def test_every_option_of_the_first_release_opens_and_exports_with_the_same_tags(name, tmp_path):
    # An old int8 file rounded its activations by the range of each batch, so by itself it changed a close
    # call, or a score by up to 0.1, with the batch. A window encoder has no LSTM, so nothing in it was rounded.
    was_rounded = "int8" in name and "window" not in name
    export_model(OPTIONS / name, tmp_path / "again.onnx", quantize="none")
    for model in (OPTIONS / name, tmp_path / "again.onnx"):
        pairs = list(zip(Tagger.load(model).spans(BY_OPTIONS["sentences"]), BY_OPTIONS[name], strict=True))
        same = [(now, before) for now, before in pairs if list(map(list, now)) == [e[:3] for e in before]]
        assert len(pairs) - len(same) <= (2 if was_rounded else 0)
        scores = [score for now, _ in same for score in now.values()]
        assert len(scores) > 40
        expected = [entity[3] for _, before in same for entity in before]
        assert scores == pytest.approx(expected, abs=0.1 if was_rounded else 0.001)


def test_a_detector_gives_the_same_classes():
    reading = Detector.load(STORED / "detector.onnx").read(SENTENCES)
    # Classes past the first two are words, which a model now keeps in another order.
    pairs = set(zip(reading.classes.tolist(), EXPECTED["detector.onnx"]["classes"], strict=True))
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values()))
    assert all(min(now, 2) == min(before, 2) for now, before in pairs)
    assert reading.confidence.tolist() == pytest.approx(EXPECTED["detector.onnx"]["confidence"], abs=0.001)


def test_a_run_is_scored_compared_and_reported(tmp_path):
    run = STORED / "run"
    done = cli("evaluate", run, run / "dev.jsonl", "--json", "--report", tmp_path / "report.html")
    assert json.loads(done.stdout)["f1"] == pytest.approx(metrics(run)["dev"]["f1"])
    assert "Learning curves" in (tmp_path / "report.html").read_text()
    assert (
        json.loads(cli("compare", run, run, "--json").stdout)["test"]["a"]["mean"]
        == metrics(run)["test"]["f1"]
    )


def test_an_interrupted_run_goes_on_to_the_same_model(tmp_path):
    run = shutil.copytree(STORED / "interrupted", tmp_path / "run")
    cli("train", "--output", run, "--resume")
    losses = [epoch["loss"] for epoch in metrics(run)["history"]]
    assert losses == pytest.approx(EXPECTED["resumed losses"], rel=0.01)
    assert_tags_as_before(run, "interrupted", 0.05)


def test_a_search_gives_the_same_finalists(tmp_path):
    search = shutil.copytree(STORED / "search", tmp_path / "search")
    done = cli(
        "tune", "--dataset", "demo", "--set", "char_filters=12", "--epochs", 2, "--space", STORED / "space.toml",
        "--rounds", "random", "--trials", 2, "--finalists", 1, "--seeds", 1, "--output", search, "--resume",
    )  # fmt: skip
    assert done.stdout.split() == EXPECTED["search"]


def test_a_built_lexicon_keeps_its_names_and_terms(write):
    names = read_names(STORED / "lexicon")
    assert list(names) == ["LOC", "MISC", "ORG", "PER"]
    assert {"São Paulo", "Terminal 5"} <= set(names["LOC"])
    data = write("São B-LOC\nPaulo I-LOC\nfroze O\n")
    out = cli("lexicon", "coverage", data, "--lexicon", STORED / "lexicon").stdout
    assert out.splitlines()[2].split() == ["LOC", "100.0", "0.0", "0.0", "0.0"]


def test_a_run_s_keras_file_has_the_weights_of_its_model():
    run = ROOT / "tests" / "format1" / "run"
    model, weights = keras.saving.load_model(run / "model.keras"), Tagger.load(run).model.spec().weights
    assert isinstance(model, TaggerModel)
    # The migration sorts the word tables.
    network = {name: value for name, value in get_weights(model).items() if not name.startswith("words_")}
    np.testing.assert_equal(network, {name: weights[name] for name in network})
