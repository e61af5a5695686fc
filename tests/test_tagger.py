import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner import KerasnerError, Tagger
from kerasner.data.datasets import load_dataset
from kerasner.data.formats import read_corpus
from kerasner.evaluation.scores import score
from kerasner.runtime import network
from kerasner.runtime.cores import usable_cores
from kerasner.runtime.model_file import ENGLISH
from kerasner.runtime.reference import failed_references
from support import SHARED_DATA, cases, needs_corpora

TEXTS = [" ".join(sentence.tokens) for sentence in load_dataset("demo").train]
AWKWARD = st.lists(st.sampled_from(["Ada", "New York", "Germany’s", *" .\n\r\0\ud83d🚀é"]), max_size=12).map(
    "".join
)


def unscored(results):
    return [[entity[:4] for entity in entities] for entities in results]


@pytest.mark.parametrize("case", cases("text"))
def test_reported_faults(case, english):
    assert [{"start": e.start, "end": e.end, "label": e.label} for e in english.tag(case["text"])] == case[
        "entities"
    ]


@given(st.lists(AWKWARD, max_size=5))
def test_offsets_are_exact_and_neighbours_change_nothing(english, texts):
    together = list(english.tag_many(texts))
    assert unscored(together) == unscored(map(english.tag, texts))
    for text, entities in zip(texts, together, strict=True):
        assert all(text[e.start : e.end] == e.text and 0 < e.score <= 1 for e in entities)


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


@pytest.mark.parametrize("start", ["and then " * 2500, "x" * 400_000 + " ", "It rained. " * 20_000], ids=len)
def test_nothing_is_cut_off(english, start):
    text = start + "they flew to Germany"
    assert english.tag(text)[-1][:4] == (len(text) - 7, len(text), "LOC", "Germany")


def test_threads_share_a_tagger_whose_cache_keeps_filling_up(english, monkeypatch):
    monkeypatch.setattr(network, "_CACHE_WORDS", 16)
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


@given(st.floats(0, 1, exclude_max=True))
def test_a_cut_off_file_is_refused(demo_run, share):
    data, path = (demo_run / "model.onnx").read_bytes(), demo_run.parent / "cut.onnx"
    path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(KerasnerError, match="cut short"):
        Tagger.load(path)


def test_foreign_and_newer_files_are_refused(english, write):
    for content in (b"hello", english.model.graph):
        with pytest.raises(KerasnerError, match="not a kerasner model"):
            Tagger.load(write(content))
    with pytest.raises(KerasnerError, match=r"format version 2.*upgrade"):
        Tagger.load(write(english.model.to_bytes()[:-1] + b"2"))


def test_the_self_check_notices_other_answers(english):
    assert failed_references(english) == []
    case = {"text": "Flights to Germany resumed.", "entities": [[11, 18, "LOC", 0.2]]}
    assert failed_references(
        Tagger(replace(english.model, about=english.model.about | {"reference": [case]}))
    )


def test_the_english_model_is_small_and_free_of_restricted_files(english):
    assert ENGLISH.stat().st_size <= 15_000_000
    assert not {"senna", "glove"} & {source["name"] for source in english.model.about["sources"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Hi Tom,\n\nSee the PDF at https://example.org/Docs.\n\nCheers,\nMaria Lopez",
            ["Tom", "Maria Lopez"],
        ),
        (
            "## Getting Started\n\n- Ask **Priya Nair** about [Berlin](https://example.org)",
            ["Priya Nair", "Berlin"],
        ),
        ("LOL, just landed in Paris 🎉", ["Paris"]),
    ],
)
def test_everyday_text(english, text, expected):
    assert [entity.text for entity in english.tag(text)] == expected


@needs_corpora
def test_the_english_model_keeps_its_accuracy_in_batches_and_alone(english):
    gold = read_corpus(SHARED_DATA / "conll2003" / "valid.txt").sentences
    found = english.spans([sentence.tokens for sentence in gold])
    assert score(gold, found)["f1"] > 0.94
    assert [list(english.spans([sentence.tokens])[0]) for sentence in gold] == list(map(list, found))
