import json
import random

import numpy as np
import pytest

from kerasner import KerasnerError, Tagger
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.corpus.partial import leave_open
from kerasner.corpus.types import Document, Sentence
from kerasner.evaluation.predictions import predict
from kerasner.export.convert import convert_tagger
from kerasner.jobs.fit import fit
from kerasner.jobs.setup import called_from_python
from kerasner.labelling.names import NameList
from kerasner.lexicon.matching import BEGIN, END, INSIDE, OUTSIDE, SINGLE
from kerasner.modelfile.model_file import ModelFile
from kerasner.models.restore import build_tagger
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer
from kerasner.training.batches import Encoded
from kerasner.training.loop import Loop
from kerasner.training.supervision.entity_share import estimate_entity_share, share_for_a_list
from kerasner.training.supervision.list_lexicon import hide_matches
from kerasner.training.tagger.data import load_data
from kerasner.training.tagger.prepared import prepare
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from support import TINY, demo_features, demo_sentences

DEMO_NAMES = sorted({(s.text_of(span), span.label) for s in demo_sentences() for span in s.spans})
HALF = random.Random(0).sample(DEMO_NAMES, len(DEMO_NAMES) // 2)


@pytest.fixture
def from_list(write):
    """Give the config of a run on the demo corpus's text, with a list of (name, type) pairs."""

    def config(listed, sentences=None, **options):
        names = write("name,type\n" + "".join(f"{name},{label}\n" for name, label in listed), "names.csv")
        records = (json.dumps({"tokens": s.tokens}) + "\n" for s in demo_sentences()[:sentences])
        text = write("".join(records), "text.jsonl")
        return build_config(TaggerConfig, options={"names": names, "text": text} | options)

    return config


def emissions(model, featuriser, tokens):
    return model(Encoded(featuriser, [tokens]).batch(np.arange(1))[0]).numpy()


def test_a_list_teaches_names_outside_it_and_the_file_holds_the_list(from_list, write, capsys):
    not_in_text = [("Zorvane", "ORG"), ("Zorvale", "LOC"), ("Zorvate", "PER")]
    config = from_list([*HALF, *not_in_text, ("quux", "ABSENT")], init="en", epochs=6)
    tagger = Tagger(fit(config, load_data(config)))
    assert "are in entities; to find more or fewer, change --set entity_share=0." in capsys.readouterr().err
    others = [
        span in p.predicted
        for p in predict(tagger, [Document([s]) for s in demo_sentences()])
        for span in p.gold
        if (p.text_between(*span[:2]), span.label) not in HALF
    ]
    assert np.mean(others) > 0.7
    (lexicon,) = tagger.model.spec().featuriser.lexicons
    assert list(lexicon.categories) == tagger.labels
    found = [(e.text, e.label) for name, _ in not_in_text for e in tagger.tag(f"They saw {name} today.")]
    assert found == not_in_text
    with pytest.raises(KerasnerError, match="0 times"):
        load_data(config.model_copy(update={"text": [str(write("Nothing is named here."))]}))


def test_a_list_and_texts_in_memory_are_kept_with_the_run(tmp_path):
    settings = {
        "names": {"City": ["Oslo", "Washington, DC"]},
        "texts": (f"{n} flew to Washington, DC from Oslo." for n in "abcdefghij"),
        **TINY,
    }
    with called_from_python(
        TaggerConfig, None, settings, output=tmp_path, resume=False, preset=None, config=None
    ) as (config, _):
        assert load_data(config).splits.train[0].sentences[0].spans == [(3, 6, "CITY"), (7, 8, "CITY")]


@pytest.mark.parametrize("keep_types", [False, True])
def test_a_new_lexicon_leaves_the_starting_model_s_scores_alone(from_list, english, keep_types):
    """In plain fine-tuning that holds at the start, and for kept types it holds after training too."""
    listed = [(name, "TOWN") for name, label in HALF if label == "LOC"]
    config = from_list(listed, 100, init="en", keep_types=keep_types, epochs=1)
    prepared, tokens = prepare(config, data := load_data(config)), ["Ada", "left", *listed[0][0].split()]
    assert list(prepared.listed) == ["TOWN"]
    if keep_types:
        list(Loop(trainer := TaggerTrainer(config, prepared)).run())
        model, old, featuriser = trainer.model, build_tagger(spec := english.model.spec()), spec.featuriser
    else:
        without = prepare(plain := config.model_copy(update={"names_as_lexicon": False}), data)
        model, old, featuriser = (
            initial_model(config, prepared),
            initial_model(plain, without),
            without.featuriser,
        )
    after = emissions(model, prepared.featuriser, tokens)[
        :, :, list(map(model.decoder.tags.index, old.decoder.tags))
    ]
    np.testing.assert_allclose(after, emissions(old, featuriser, tokens), atol=1e-3)


def test_an_encoder_that_cannot_take_more_inputs_gets_no_lexicon(from_list, tmp_path):
    config, first = demo_features(units=6, char_filters=4, encoder="window")
    ModelFile.of(convert_tagger(initial_model(config, first), first.featuriser, [], [["Ada"]])[1]).write(
        tmp_path / "old.onnx"
    )
    config = from_list(HALF, 100, init=tmp_path / "old.onnx")
    assert initial_model(config, prepare(config, load_data(config))).embedder.categories == 0


@pytest.mark.parametrize("version", [1, 2])
def test_stored_settings_keep_their_matches_and_features(from_list, write, version):
    today = from_list([(name.lower(), label) for name, label in HALF], 100, **TINY)
    stored = {"format": version, "names": today.names, "text": today.text} | TINY | {"vectors": ["none"]}
    toml = "".join(f"{name} = {json.dumps(value)}\n" for name, value in stored.items())
    earlier = build_config(TaggerConfig, file=write(toml, "config.toml"))
    for config, is_today in ((today, True), (earlier, False)):
        data = load_data(config)
        assert bool(data.names.find(HALF[0][0].upper().split())) == is_today
        assert bool(prepare(config, data).featuriser.lexicons) == is_today


def test_fine_tuning_on_a_list_alone_is_short():
    from_a_list = TaggerConfig(names="names.csv", text=["texts"], init="en")
    assert [from_a_list.sized_for(sentences).epochs for sentences in (300, 4000, 20_000)] == [40, 6, 4]
    for other in ({"init": None}, {"train": ["labels.jsonl"]}, {"keep_types": True}):
        assert from_a_list.model_copy(update=other).sized_for(4000).epochs == 34


def test_matches_are_hidden_whole_and_one_by_one():
    sentence = [BEGIN, INSIDE, END, SINGLE, OUTSIDE, BEGIN, END]
    codes = np.tile(np.array(sentence, np.int32)[None, :, None], (500, 1, 2))
    hide_matches(codes, np.random.default_rng(0))
    kept = codes[:, [0, 3, 5]] != OUTSIDE
    np.testing.assert_array_equal(codes, kept[:, [0, 0, 0, 1, 1, 2, 2]] * np.array(sentence)[:, None])
    assert kept.mean() == pytest.approx(0.5, abs=0.03)
    assert (kept[:, 0] & kept[:, 1]).mean() == pytest.approx(0.25, abs=0.04)


def drug_text(listed):
    """Make sentences in which a fifth of the tokens are among 200 drugs, and mark the first `listed` of those."""
    rng = random.Random(0)

    def words(count, ending):
        return ["".join(rng.choices("abcdefghiklmnoprstu", k=5)) + ending for _ in range(count)]

    drugs, others = words(200, "mycin"), words(600, "")
    names = NameList({"DRUG": drugs[:listed]}, Tokenizer())
    texts = [[*rng.choices(others, k=4), rng.choice(drugs)] for _ in range(1500)]
    sentences = [Sentence(tokens, names.find(tokens)) for tokens in texts]
    leave_open([Document(sentences)])
    return sentences


@pytest.mark.parametrize("listed", [30, 100, 200])
def test_the_entity_share_is_estimated_whatever_the_list_covers(listed):
    assert estimate_entity_share(drug_text(listed), []) == pytest.approx(0.2, rel=0.4)


def test_the_estimate_is_shown_and_counts_the_types_that_only_labels_have(capsys):
    sentences = drug_text(200)
    labelled = Sentence(list("abcdefghij"), [Span(0, 1, "PER"), Span(1, 4, "DRUG")])
    assert share_for_a_list([*sentences, labelled], []) == pytest.approx(0.3)
    assert "marks 20.0% of the tokens, and an estimated 30.0% are in entities" in capsys.readouterr().err
    assert share_for_a_list(drug_text(5), []) is None
    assert "too few of the list's names occur" in capsys.readouterr().err


def test_a_given_share_is_not_estimated(from_list, capsys):
    config = from_list(HALF, 100, entity_share=0.3, **TINY)
    assert prepare(config, load_data(config)).entity_share is None
    assert "estimated" not in capsys.readouterr().err
