import json

import numpy as np
import pytest

from kerasner import KerasnerError, Tagger, evaluate_detector, train_detector
from kerasner.config.settings import DetectorConfig
from kerasner.corpus.types import Sentence
from kerasner.data.datasets import DEMO
from kerasner.evaluation.detector import Truth
from kerasner.lexicon.lists import read_names
from kerasner.models.detector import IGNORED
from kerasner.runtime.detector import ENTITY, REST, Detector
from kerasner.text.tags import Span
from kerasner.training.detector.targets import epoch_targets
from support import cli, demo_sentences, run_command

NEWS = "Yesterday Xavi Brontz flew to Oslo. He thanked Xavi Brontz for the help."


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unseen")
    train_detector(dataset="demo", epochs=15, output=folder)
    return folder


def test_find_lists_new_names_and_writes_a_lexicon(run, tmp_path):
    out = cli(
        "unseen",
        "find",
        "--model",
        run,
        "--text",
        NEWS,
        "--json",
        "--min-count",
        2,
        "--write-lexicon",
        tmp_path,
    )
    (name,) = map(json.loads, out.stdout.splitlines())
    assert (name["text"], name["count"]) == ("Xavi Brontz", 2)
    assert name["example"].startswith("Yesterday Xavi Brontz flew")
    assert read_names(tmp_path) == {"NEW": ["Xavi Brontz"]}
    assert Detector.load(run).find(["", " "]) == []


def test_a_higher_threshold_trades_precision_for_recall(run, tmp_path):
    out = cli("unseen", "evaluate", run, DEMO / "test.conll", "--json", "--report", tmp_path / "r.html")
    scores = json.loads(out.stdout)
    low, high = scores["curve"][2], scores["curve"][-1]
    assert high["recall"] > max(low["recall"] + 0.2, 0.95)
    assert high["precision"] < scores["precision"] - 0.1
    assert scores["f1"] > 0.7
    assert "per entity" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("settings", "name", "rare_capital"),
    [
        ({}, IGNORED, ENTITY),
        ({"rare_capitals_as_names": False}, IGNORED, REST),
        ({"learn_entities": True}, ENTITY, REST),
    ],
)
def test_what_teaches_class_0(settings, name, rare_capital):
    sentence = Sentence(["Ulo", "met", "Zorn", "glumly"], [Span(0, 1, "PER")])
    targets = epoch_targets([sentence], ["met"], DetectorConfig(**settings), np.random.default_rng(0))
    assert targets.tolist() == [name, REST + 1, rare_capital, REST]


def test_frequent_words_are_subsampled_and_rare_ones_are_not():
    sentence = Sentence(["the"] * 2000 + ["met"] * 5 + ["glumly"] * 200, [])
    targets = epoch_targets([sentence], ["the", "met"], DetectorConfig(), np.random.default_rng(0))
    assert (targets[:2000] != IGNORED).sum() == pytest.approx(100, abs=30)
    assert IGNORED not in targets[2000:]


def test_the_two_shared_classes_are_subsampled_so_that_they_do_not_outweigh_known_words():
    sentence = Sentence(["Zorn"] * 4000 + ["glumly"] * 4000, [])
    targets = epoch_targets([sentence], ["met"], DetectorConfig(), np.random.default_rng(0))
    assert [(targets == shared).sum() for shared in (ENTITY, REST)] == pytest.approx([1000, 1000], abs=100)
    assert IGNORED not in epoch_targets(
        [sentence], [], DetectorConfig(thin_above=0), np.random.default_rng(0)
    )


def test_a_detector_s_stored_scores_are_those_that_evaluating_gives(run):
    assert evaluate_detector(run, DEMO / "test.conll") == train_detector(output=run, resume=True).test


def test_a_report_never_replaces_the_detector_s_input(run, write):
    gold = write("Ulo B-PER\nran O\n")
    with pytest.raises(KerasnerError, match="is an input"):
        run_command("unseen", "evaluate", run, gold, "--report", gold)


def test_a_detector_is_not_a_tagger(run):
    with pytest.raises(KerasnerError, match="holds a detector"):
        Tagger.load(run)


def test_seen_entities_are_left_out_of_the_score():
    gold = [
        Sentence(["Ulo", "met", "Port", "Vell"], [Span(0, 1, "PER"), Span(2, 4, "LOC")]),
        Sentence(["Hi"], []),
    ]
    tokens, entities = Truth(gold, [Sentence(["Ulo"], [Span(0, 1, "ORG")])]).score(
        np.array([1, 0, 1, 1, 1], bool)
    )
    assert (tokens.precision, tokens.recall, tokens.support) == (2 / 3, 1, 2)
    assert (entities.precision, entities.recall) == (0.5, 1)


def test_plain_text_with_a_gazetteer_and_the_paper_s_optimiser(write, tmp_path):
    text = "\n\n".join(" ".join(sentence.tokens) for sentence in demo_sentences())
    options = {
        "text": [write(text)], "lexicons": [write("Oslo,LOC\n", "g.csv")], "vocabulary": 150, "epochs": 3,
        "char_filters": [8] * 7, "units": 16, "batch_size": 4, "highway_activation": "linear",
    }  # fmt: skip
    result = train_detector(preset="paper", **options, output=tmp_path / "run")
    assert result.history[-1].loss < result.history[0].loss
    assert "Xavi Brontz" in " ".join(name.text for name in result.detector.find([NEWS], 0.99))
