import itertools
import json

import pytest
from chat_mock import chat_server, completion
from hypothesis import given
from hypothesis import strategies as st

from kerasner import KerasnerError, distill
from kerasner.config import settings
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.corpus.types import Document, Sentence, labels_of, sentences_of
from kerasner.text.tags import Span
from kerasner.training.tagger.data import load_data
from kerasner.training.teachers.contest import Contest
from kerasner.training.teachers.resemblance import most_alike
from kerasner.training.teachers.transformer import WordClassifier
from support import TINY, demo_features

NAMES = ["".join(letters[::-1]).title() for letters in itertools.product("lrs", "aiou", "bdkmt")]
SENTENCES = [[*start.split(), name, "."] for name in NAMES for start in ("we met", "ask", "it was sent to")]


def conll(sentences):
    return "".join(
        "".join(f"{word} {'B-NAME' if word in NAMES else 'O'}\n" for word in tokens) + "\n"
        for tokens in sentences
    )


@pytest.fixture
def files(write, monkeypatch):
    """The settings that name the data. The model of the labels alone trains briefly."""
    monkeypatch.setattr(settings, "_MOST_EPOCHS", 12)
    text = "".join(json.dumps({"text": " ".join(tokens)}) + "\n" for tokens in SENTENCES[90:])
    parts = {"train": conll(SENTENCES[:60]), "dev": conll(SENTENCES[60:90])}
    return {
        "text": write(text, "text.jsonl"),
        **{name: write(own, f"{name}.txt") for name, own in parts.items()},
    }


def test_an_encoder_learns_the_labels_and_never_the_dev_set(tiny_encoder, files, tmp_path, monkeypatch):
    seen, fine_tune = set(), WordClassifier.fine_tune

    def watched(self, batches, steps, depth):
        fine_tune(
            self, ((seen.update(*words), (words, allowed))[1] for words, allowed in batches), steps, depth
        )
        (probabilities,) = self.probabilities([["ask", "Bal", "."]])
        assert probabilities.argmax(1).tolist() == [2, 0, 2]  # The tags are B-NAME, I-NAME and O.

    monkeypatch.setattr(WordClassifier, "fine_tune", watched)
    options = {"dev": files["dev"], "epochs": 8, "output": tmp_path / "run", **TINY}
    run = distill(tiny_encoder, files["text"], files["train"], **options)
    assert seen.intersection(NAMES) == set(NAMES[:20])
    assert (run.contest.kept, run.contest.entities) == ("student", 30) and run.contest.student > 0.9
    assert run.contest.describe() in run.notes

    monkeypatch.delattr(WordClassifier, "fine_tune")
    data = load_data(build_config(TaggerConfig, file=tmp_path / "run" / "config.toml"))
    right = [
        s.spans == [(len(s.tokens) - 2, len(s.tokens) - 1, "NAME")]
        for s in sentences_of(data.teacher_labelled)
    ]
    assert len(right) == 90 and sum(right) > 45


def test_an_encoder_teaches_only_the_new_type_to_a_model_that_keeps_its_own(tiny_encoder, files):
    options = files | {"teacher": tiny_encoder, "init": "en", "keep_types": True}
    taught = sentences_of(load_data(build_config(TaggerConfig, options=options)).teacher_labelled)
    assert set(labels_of(taught)) == {"NAME"}
    assert all(sentence.uncertain[0] == {"NAME": 0} and len(sentence.spans) <= 1 for sentence in taught)


def test_an_encoder_needs_whole_labels(tiny_encoder, files):
    for options, message in (({"train": None}, "needs labels"), ({"partial": "entities"}, "partial labels")):
        with pytest.raises(KerasnerError, match=message):
            load_data(build_config(TaggerConfig, options=files | TINY | options | {"teacher": tiny_encoder}))


def test_the_labels_alone_are_kept_if_the_teacher_does_harm(files, write, tmp_path):
    types = write('NAME = "A name."', "types.toml")
    with chat_server(lambda text: completion([(text.split()[0], "NAME")])) as server:
        run = distill(
            "wrong", files["text"], files["train"], dev=files["dev"], teacher_url=server.url, types=types,
            epochs=1, output=tmp_path / "run", **TINY,
        )  # fmt: skip
    assert run.contest.kept == "labels alone" and run.dev.f1 > 0.9 > run.contest.student
    assert len(run.history) == 12 and "teacher" not in [source.kind for source in run.sources]


@pytest.mark.parametrize(
    ("student", "entities", "kept"),
    [(0.7, 40, "student"), (0.55, 40, "student"), (0.5, 40, "labels alone"), (0.59, 200, "labels alone")],
)
def test_a_student_is_dropped_unless_its_loss_may_be_luck(student, entities, kept):
    assert Contest.decide(student, 0.6, entities).kept == kept


def test_labels_are_repeated_among_the_teacher_s_and_have_the_last_pass():
    from dataclasses import replace

    from kerasner.training.batches import examples_of
    from kerasner.training.tagger.trainer import TaggerTrainer

    config, prepared = demo_features(**TINY | {"vectors": ["none"], "epochs": 3})
    taught = examples_of([Document([Sentence(["taught"], [Span(0, 1, "PER")])])] * 900)
    trainer = TaggerTrainer(config, replace(prepared, train=prepared.train[:10], teacher_labelled=taught))
    first, last = ([s.tokens == ["taught"] for s, _ in trainer._examples(epoch)] for epoch in (0, 2))
    assert (first.count(False), first.count(True)) == (100, 900)
    assert last and not any(last)


def test_a_budget_is_spent_on_text_like_the_labelled():
    music, other = "the band released an album".split(), "the river floods in spring".split()
    assert most_alike([other] * 20 + [music] * 5 + [other] * 20, [["their", "album", "sold"]], 3) == [
        20,
        21,
        22,
    ]


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1), min_size=1), st.integers(1, 5))
def test_the_chosen_sentences_are_distinct_and_as_many_as_asked(sentences, count):
    chosen = most_alike(sentences, [["a", "x"]], count)
    assert len(set(chosen) & set(range(len(sentences)))) == len(chosen) == min(count, len(sentences))
