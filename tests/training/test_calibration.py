from dataclasses import replace

import keras
import numpy as np
import pytest

from kerasner.export.convert import convert_tagger
from kerasner.modelfile.model_file import ModelFile
from kerasner.runtime.tagger import Tagger
from kerasner.training.batches import Encoded, Example
from kerasner.training.calibration import fitting as calibration
from kerasner.training.calibration.dev_set import DevSet
from kerasner.training.calibration.fitting import best_entity_bonus, best_inverse_temperature, fit_on_dev
from kerasner.training.tagger.trainer import initial_model
from support import demo_features


def untrained(sentences_in_document=1, copies=1, **settings):
    config, prepared = demo_features(units=4, char_filters=4, **settings)
    examples = [
        Example(replace(e.sentence), at // sentences_in_document)
        for at, e in enumerate(prepared.dev * copies)
    ]
    prepared = replace(prepared, dev=examples, encoded_dev=Encoded.of_examples(prepared.featuriser, examples))
    model, rng = initial_model(config, prepared), np.random.default_rng(0)
    model.decoder.heads[0].kernel.assign(rng.normal(0, 6, model.decoder.heads[0].kernel.shape))
    return DevSet(model, prepared), prepared


@pytest.mark.parametrize(("peak", "expected"), [(2.0, 2.0), (0.1, 0.0), (-1.0, 0.0), (9.0, 3.0)])
def test_the_entity_bonus_finds_the_peak_past_a_dip(peak, expected):
    def f1_with(bonus):
        return 0.5 - 0.01 * (bonus - peak) ** 2 - 0.022 * (peak > 1 and 0.5 < bonus < 0.7)

    assert best_entity_bonus(f1_with) == pytest.approx(expected, abs=0.3)


def test_the_fit_finds_the_temperature_at_which_entities_are_as_often_right_as_they_say():
    (dev, _), rng = untrained(copies=30), np.random.default_rng(0)
    emissions = 3 * dev.emissions()
    for factor in (0.65, 1.1):
        for sentence, own in zip(dev.sentences, dev.entities(emissions, factor=factor), strict=True):
            sentence.spans = [span for span, score in own.items() if rng.random() < score]
        assert best_inverse_temperature(dev, emissions) == pytest.approx(factor, abs=0.06)


def test_a_few_lucky_sentences_do_not_make_a_model_sure():
    dev, _ = untrained()
    emissions = 3 * dev.emissions()
    for sentence, own in zip(dev.sentences, dev.entities(emissions), strict=True):
        sentence.spans = list(own)
    dev.entity_count, dev.is_large = 10, False
    assert best_inverse_temperature(dev, emissions) < 0.8
    dev.is_large = True
    assert best_inverse_temperature(dev, emissions) == 1.2


@pytest.mark.parametrize("transitions", [False, True])
def test_the_last_fit_sees_what_the_exported_file_finds(monkeypatch, transitions):
    (dev, prepared), seen = untrained(sentences_in_document=10, transitions=transitions), []
    dev.is_large = True
    dev.model.decoder.crf.transitions.assign_add(transitions * np.eye(len(dev.order)))

    def inverse_temperature(dev, emissions, context=None):
        seen.append(dev.entities(emissions, context, 0.8))
        return 0.8

    monkeypatch.setattr(calibration, "best_entity_bonus", lambda _: 1.0)
    monkeypatch.setattr(calibration, "best_inverse_temperature", inverse_temperature)
    fit_on_dev(dev, calibrate=True)
    _, parts = convert_tagger(dev.model, prepared.featuriser, [], [["Ada"]], [None] * len(prepared.tables))
    documents = [[s.tokens for s in dev.sentences[at : at + 10]] for at in range(0, len(dev.sentences), 10)]
    assert len(seen) == 3 and any(seen[-1])
    assert parts.weights["context_across"].any() != transitions
    kept = [
        {span: score for span, score in own.items() if score >= dev.model.least_score} for own in seen[-1]
    ]
    assert Tagger(ModelFile.of(parts)).document_spans(documents) == [pytest.approx(x, abs=1e-3) for x in kept]


def test_context_that_lowers_the_dev_f1_of_a_model_with_transitions_is_turned_off():
    dev, _ = untrained(sentences_in_document=10, transitions=True)
    for sentence, own in zip(dev.sentences, dev.entities(dev.emissions()), strict=True):
        sentence.spans = list(own)
    fit_on_dev(dev, calibrate=False)
    assert not dev.model.context[0].numpy().any()


def test_a_model_that_is_right_but_unsure_gets_no_minimum_score(monkeypatch):
    dev, _ = untrained()
    dev.model.scale_scores(0.3)
    for sentence, own in zip(dev.sentences, dev.entities(dev.emissions()), strict=True):
        sentence.spans = list(own)
    dev.is_large = True
    monkeypatch.setattr(calibration, "best_inverse_temperature", lambda *_: 1.0)
    fit_on_dev(dev, calibrate=True)
    assert dev.f1(dev.entities(dev.emissions())) == 1 and dev.model.least_score == 0


def test_the_least_score_follows_the_dev_f1_and_is_saved_with_the_model(monkeypatch, tmp_path):
    dev, prepared = untrained()
    monkeypatch.setattr(dev, "f1", lambda _: 0.5)
    for is_large, calibrate in ((False, True), (True, False)):
        dev.is_large = is_large
        fit_on_dev(dev, calibrate=calibrate)
        assert dev.model.least_score == 0
    fit_on_dev(dev, calibrate=True)
    model, parts = convert_tagger(
        dev.model, prepared.featuriser, [], [["Ada"]], [None] * len(prepared.tables)
    )
    model.save(tmp_path / "model.keras")
    ModelFile.of(parts).write(tmp_path / "model.onnx")
    assert keras.saving.load_model(tmp_path / "model.keras").least_score == 0.21
    assert ModelFile.read(tmp_path).description.least_score == 0.21
