import itertools
import multiprocessing
import os
import pickle
import runpy
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kerasner
from kerasner import KerasnerError, Tagger
from kerasner.runtime import session
from kerasner.runtime.cores import usable_cores
from support import ANY_TEXT, cli, demo_sentences

TEXTS = [" ".join(sentence.tokens) for sentence in demo_sentences()]


def unscored(results):
    return [[entity[:4] for entity in entities] for entities in results]


@given(st.lists(ANY_TEXT | st.sampled_from(TEXTS), max_size=5))
def test_offsets_are_exact_and_neighbours_change_nothing(english, texts):
    together, alone = list(english.tag_many(texts)), list(map(english.tag, texts))
    assert unscored(together) == unscored(alone)
    assert [e.score for own in together for e in own] == pytest.approx(
        [e.score for own in alone for e in own], abs=1e-5
    )
    for text, entities in zip(texts, together, strict=True):
        assert all(text[e.start : e.end] == e.text and 0 <= e.score <= 1 for e in entities)


def test_tokens(english):
    assert english.tag_tokens([[], ["Ada", "flew", "to", "New", "York"], []]) == [
        [],
        ["B-PER", "O", "O", "B-LOC", "I-LOC"],
        [],
    ]
    assert english.tag_tokens([]) == []
    assert len(english.tag_tokens([["", "\0", "\ud83d"]])[0]) == 3
    with pytest.raises(TypeError, match="list of tokens"):
        english.tag_tokens(["Ada flew"])


def test_tag_many_is_lazy(english):
    assert next(english.tag_many(itertools.repeat("Flights to Germany resumed.")))[0].text == "Germany"


@pytest.mark.parametrize(
    "start",
    ["and then " * 2500, "x" * 400_000 + " ", "It rained. " * 20_000, "a" + "\u0301\u0323" * 100_000 + " "],
    ids=len,
)
def test_nothing_is_cut_off(english, start):
    text = start + "they flew to Germany"
    assert english.tag(text)[-1][:4] == (len(text) - 7, len(text), "LOC", "Germany")


def test_threads_share_a_tagger(english):
    tagger = Tagger(english.model, threads=2)
    expected = unscored(english.tag_many(TEXTS))
    with ThreadPoolExecutor(4) as pool:
        assert unscored(pool.map(tagger.tag, TEXTS)) == expected
    assert unscored(tagger.tag_many(TEXTS * 20)) == expected * 20


def test_a_tagger_can_be_sent_to_another_process(english):
    expected = english.tag(TEXTS[0])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        found = pool.submit(english.tag, TEXTS[0]).result()
    assert unscored([found]) == unscored([expected])
    assert [entity.score for entity in found] == pytest.approx(
        [entity.score for entity in expected], abs=1e-4
    )


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "50000 100000\n"},
        {"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"},
    ],
)
def test_a_container_s_quota_limits_the_cores(files, write, tmp_path):
    for name, content in files.items():
        write(content, name)
    assert usable_cores(tmp_path) == 1


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_child_can_tag_after_a_fork_while_other_threads_tag(english):
    done = threading.Event()

    def keep_tagging():
        while not done.is_set():
            english.tag(TEXTS[0])

    threads = [threading.Thread(target=keep_tagging) for _ in range(3)]
    for thread in threads:
        thread.start()
    try:
        for _ in range(25):
            child = multiprocessing.get_context("fork").Process(
                target=english.tag, args=[TEXTS[1]], daemon=True
            )
            child.start()
            child.join(30)
            assert child.exitcode == 0
    finally:
        done.set()


def test_recall_trades_precision_and_evaluate_shows_it(demo_run):
    tagger, texts = Tagger.load(demo_run), [text.lower() for text in TEXTS[:60]]
    covered = [
        sum(len(e.text) for entities in tagger.with_recall(recall).tag_many(texts) for e in entities)
        for recall in (-8, 0, 8)
    ]
    assert covered[0] < covered[1] < covered[2]
    scores = kerasner.evaluate(tagger, demo_run / "dev.jsonl")
    assert scores.recall_curve["0"].f1 == scores.f1
    assert scores.recall_curve["6"].precision < scores.precision
    with pytest.raises(KerasnerError, match="recall must be"):
        Tagger.load(demo_run, recall=float("nan"))


def test_only_some_types(english):
    text = "Ada Lee flew to Germany."
    assert [e.text for e in Tagger(english.model, types=["loc"]).tag(text)] == ["Germany"]
    assert cli("tag", "--text", text, "--types", "PER,ORG", "--jobs", 2).stdout.split("\t")[3::2] == [
        "PER",
        "Ada Lee\n",
    ]
    with pytest.raises(KerasnerError, match=r"no type CITY; it has .*LOC"):
        Tagger(english.model, types="PER,CITY")


def test_sentences_stand_alone_unless_they_are_a_document(demo_run):
    tagger = Tagger.load(demo_run)
    sentences = [["Anna", "Quirel", "joined", "Vantor", "."], ["Quirel", "said", "so", "."]]
    alone = [tagger.spans([tokens])[0] for tokens in sentences]
    assert tagger.spans(sentences) == [pytest.approx(spans, abs=1e-5) for spans in alone]
    assert tagger.spans(sentences, document=True)[1][0, 1, "PER"] > alone[1].get((0, 1, "PER"), 0) + 0.001
    assert tagger.document_spans([sentences[:1], [[]], sentences[1:]]) == tagger.spans(
        [sentences[0], [], sentences[1]]
    )


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("count", [0, 3, 3000])
def test_tag_many_gives_every_earlier_result_before_the_error_of_its_iterable(english, threads, count):
    def texts():
        yield from ["Flights to Germany resumed."] * count
        raise ConnectionError("the database went away")

    results = Tagger(english.model, threads).tag_many(texts())
    assert [entities[0].text for entities in itertools.islice(results, count)] == ["Germany"] * count
    with pytest.raises(ConnectionError):
        next(results)


def test_pickled_entities_do_not_hold_their_source_text(english):
    entities = english.tag("Flights to Germany resumed, and the password is swordfish.")
    assert b"swordfish" not in pickle.dumps(entities)
    assert pickle.loads(pickle.dumps(entities)) == entities != []


@pytest.mark.parametrize(("setting", "calls"), [("1", 1), ("0", 0)])
def test_telemetry_is_also_turned_off_by_a_call_unless_the_user_wants_it(setting, calls, monkeypatch):
    made = []
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", setting)
    monkeypatch.setattr(onnxruntime, "disable_telemetry_events", lambda: made.append(True))
    monkeypatch.delattr(os, "register_at_fork", raising=False)
    runpy.run_path(session.__file__)
    assert len(made) == calls
