import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import log_softmax, logsumexp

import kerasner
from kerasner import KerasnerError, read
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.corpus.partial import leave_open
from kerasner.corpus.types import Document, Sentence
from kerasner.corpus.writing import as_conll, as_jsonl, as_spans_jsonl
from kerasner.evaluation.predictions import predict
from kerasner.export.convert import convert_tagger
from kerasner.layers import CRF
from kerasner.modelfile.model_file import ModelFile
from kerasner.models.restore import build_tagger
from kerasner.text.tags import Span, bioes_tags
from kerasner.training.batches import Encoded
from kerasner.training.loop import Loop
from kerasner.training.supervision.partial_loss import hidden_share, marked_share
from kerasner.training.tagger.data import load_data
from kerasner.training.tagger.prepared import prepare
from kerasner.training.tagger.targets import targets_of
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from support import TINY, demo_features, demo_sentences, legal_paths, run_command

TEXT = "Ada met Bo in New York."
QUICK = TINY | {"units": 24, "char_filters": 24, "learning_rate": 0.01}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def answer(start, end, label, given):
    return {
        "text": TEXT,
        "spans": [{"start": start, "end": end, "label": label}],
        "answer": given,
        "_view_id": "ner",
    }


BINARY = lines(
    answer(0, 3, "PER", "accept"),
    answer(8, 10, "LOC", "reject"),
    answer(14, 22, "PER", "reject"),
    answer(4, 7, "PER", "ignore"),
)


@pytest.mark.parametrize(
    ("content", "spans", "uncertain"),
    [
        (lines({"tokens": ["a", "b", "c"], "tags": ["U-X", "-", "O"]}), [(0, 1, "X")], {1: {}}),
        (lines({"tokens": ["a", " ", "c"], "tags": ["B-X", "O", None]}), [(0, 1, "X")], {1: {}}),
        ("a B-X\nb O\nc -\n", [(0, 1, "X")], {2: {}}),
        ("a B-X\nb -\nc -\n", [(0, 1, "X")], None),
        ("a U-X\nb B-X\nc -\nd O\n", [(0, 1, "X")], {1: {}, 2: {}}),
        ("a U-X\nb U-!X\nd O\n", [(0, 1, "X")], {1: {"S-X": 0}}),
        (lines({"text": "Ada met Bo", "entities": [[0, 3, "X"], [8, 10, "-"]]}), [(0, 1, "X")], {2: {}}),
        (BINARY, [(0, 1, "PER")], {1: {}, 2: {"S-LOC": 0}, 3: {}, 4: {"B-PER": 0}, 5: {}, 6: {}}),
    ],
)
def test_what_is_unknown_is_read_and_survives_writing(write, content, spans, uncertain):
    corpus = read(write(content))
    assert [(s.spans, s.uncertain) for s in corpus.sentences] == [(spans, uncertain)]
    for writer in (as_jsonl, as_spans_jsonl):
        assert read(write("".join(writer(corpus.documents)), "again.jsonl")).sentences == corpus.sentences


def test_bad_partial_input(write):
    with pytest.raises(KerasnerError, match=r"line 1: each item of \"unknown\""):
        read(write(lines({"text": "a b", "spans": [], "unknown": [[2, 1]]})))
    with pytest.raises(KerasnerError, match="line 1: a column file cannot hold"):
        list(as_conll(read(write(BINARY)).documents))
    with pytest.raises(KerasnerError, match="'entities' or 'types'"):
        read(write(BINARY), partial="yes")
    with pytest.raises(KerasnerError, match="needs --init"):
        build_config(TaggerConfig, options={"keep_types": True})


def test_the_loss_on_files_for_other_types_against_every_path(write):
    files = [write("a B-X\nb O\nc O\n", "x.txt"), write("a O\nb O\nc B-Y\n", "y.txt")]
    sentences, tags = read(files, partial="types").sentences, bioes_tags("XY")
    targets, crf = targets_of(sentences, "XY").reshape(2, 3, 9), CRF(tags=tags)
    crf.build((None, None, 9))
    emissions = np.random.default_rng(0).normal(0, 2, (2, 3, 9)).astype(np.float32)
    paths = np.array(legal_paths(tags, 3))
    names = np.array(tags)[paths]
    agree = [
        [own[0] == "S-X" and "X" not in own[1] + own[2] for own in names],
        [own[2] == "S-Y" and "Y" not in own[0] + own[1] for own in names],
    ]
    log_p = log_softmax(emissions[:, np.arange(3), paths].sum(2), 1)
    for favour in (1, 3):
        weights = np.array(agree) * favour ** (paths == 0).sum(1)
        loss = crf.total_loss(tf.constant(emissions), targets * np.float32([favour, *[1] * 8]), [3, 3])
        assert float(loss) == pytest.approx(-logsumexp(log_p, 1, weights).sum(), abs=1e-4)


class Answers:
    def tag_many(self, texts):
        spans = [(0, 3, "PER"), (4, 7, "PER"), (8, 10, "LOC"), (14, 22, "LOC")]
        return ([kerasner.Entity(*span, "", 0.9) for span in spans] for _ in texts)

    def document_spans(self, documents):
        spans = [Span(0, 1, "PER"), Span(1, 2, "PER"), Span(2, 3, "LOC"), Span(4, 6, "LOC")]
        return [dict.fromkeys(spans, 0.9) for _ in documents]


def test_scores_keep_only_the_predictions_that_the_labels_decide(write):
    (raw,) = read(write(BINARY)).documents
    for document in (raw, Document(raw.sentences)):
        (passage,) = predict(Answers(), [document])
        assert [passage.text_between(start, end) for start, end, _ in passage.predicted] == ["Ada", "Bo"]


def thinned(share):
    rng = random.Random(0)
    sentences = [
        replace(s, spans=[span for span in s.spans if rng.random() < share]) for s in demo_sentences()
    ]
    return [Document([sentence]) for sentence in sentences]


def test_the_share_of_marked_entities_is_estimated():
    for share in (0.3, 0.7):
        leave_open(documents := thinned(share))
        assert marked_share([d.sentences[0] for d in documents]) == pytest.approx(share, abs=0.08)
    one_of_ten = Sentence(list("abcdefghij"), [Span(0, 1, "X")], uncertain={at: {} for at in range(1, 10)})
    assert hidden_share([one_of_ten], None) == pytest.approx(1 / 9)
    assert hidden_share([one_of_ten], 0.4) == pytest.approx(3 / 9)


def test_a_third_of_the_entities_is_enough(tmp_path, capsys):
    run = kerasner.train(thinned(0.35), partial="entities", output=tmp_path, epochs=8, **QUICK)
    scores = kerasner.evaluate(run, [Document([s]) for s in demo_sentences("test")])
    assert min(scores.precision, scores.recall) > 0.65
    assert run.best_epoch == 8
    assert kerasner.evaluate(run, tmp_path / "dev.jsonl").recall == run.dev.recall
    # The dev set was cut from the partial labels, so no precision or F1 is printed or stored for it.
    assert "F1" not in "".join(
        line for line in capsys.readouterr().err.splitlines() if line.startswith("epoch")
    )
    stored = json.loads((tmp_path / "metrics.json").read_text())
    assert {stored["dev"]["f1"], stored["train_f1"], *(epoch["dev_f1"] for epoch in stored["history"])} == {
        None
    }
    assert math.isnan(run.dev.precision) and run.converged
    assert "dev F1" not in (tmp_path / "report.html").read_text()
    assert "n/a" in run_command("train", "--output", tmp_path, "--resume")
    with pytest.raises(KerasnerError, match="on which F1 was measured"):
        kerasner.compare(tmp_path, tmp_path)


def with_snow():
    def snow(tokens):
        return [Span(at, at + 1, "WEATHER") for at, word in enumerate(tokens) if word in ("snow", "storm")]

    return "".join(as_jsonl([Document([Sentence(s.tokens, snow(s.tokens))]) for s in demo_sentences()[:150]]))


def test_kept_types_keep_their_scores_exactly(write, english):
    options = {"train": write(with_snow()), "init": "en", "keep_types": True, "epochs": 6}
    config = build_config(TaggerConfig, options=options)
    prepared = prepare(config, load_data(config))
    assert prepared.labels == sorted([*english.labels, "WEATHER"])
    loop = Loop(trainer := TaggerTrainer(config, prepared))
    assert list(loop.run())[-1].dev_f1 > 0.9
    parts, words = english.model.spec(), [s.tokens for s in demo_sentences("test")[:3]]
    old, new = build_tagger(parts), trainer.finished_model()
    before, after = (
        model(Encoded(featuriser, words).batch(np.arange(3))[0]).numpy()
        for model, featuriser in ((old, parts.featuriser), (new, prepared.featuriser))
    )
    np.testing.assert_allclose(
        after[:, :, list(map(new.decoder.tags.index, old.decoder.tags))], before, atol=1e-3
    )


@pytest.mark.parametrize(("new", "gone"), [("GROUP", []), ("MISC", []), ("person", []), ("org", ["ORG"])])
def test_a_new_type_replaces_only_an_old_one_of_its_own_name(write, english, new, gone):
    options = {"train": write(with_snow().replace("WEATHER", new)), "init": "en", "keep_types": True}
    config = build_config(TaggerConfig, options=options)
    prepared = prepare(config, load_data(config))
    assert prepared.labels == sorted({*english.labels, new} - {*gone})
    if new == "GROUP":
        model, words = (
            initial_model(config, prepared),
            Encoded(prepared.featuriser, [["Microsoft", "grew", "."]]),
        )
        assert model.decoder.tags[model.best_tags(words.batch(np.arange(1))[0])[0, 0]] == "S-ORG"


@pytest.mark.parametrize(
    "design",
    [
        {"layers": 2, "transitions": True},
        {"transitions": "shared"},
        {"encoder": "window"},
        {"encoder": "separate", "layers": 2},
    ],
)
def test_any_network_can_be_widened(write, tmp_path, design):

    config, first = demo_features(units=6, char_filters=4, **design)
    old, parts = convert_tagger(initial_model(config, first), first.featuriser, [], [["Ada"]])
    ModelFile.of(parts).write(tmp_path / "old.onnx")
    options = {
        "train": write(with_snow()),
        "init": tmp_path / "old.onnx",
        "keep_types": True,
        "added_units": 4,
    }
    config = build_config(TaggerConfig, options=options)
    second = prepare(config, load_data(config))
    new, words = initial_model(config, second), [["Ada", "flew", "to", "Oslo"]]
    before, after = (
        log_softmax(model(Encoded(featuriser, words).batch(np.arange(1))[0]).numpy()[:, :, :17], 2)
        for model, featuriser in ((old, parts.featuriser), (new, second.featuriser))
    )
    np.testing.assert_allclose(after, before, atol=1e-3)
