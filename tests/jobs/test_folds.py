import json
from dataclasses import replace

import numpy as np
import pytest

from kerasner import KerasnerError, Tagger, read
from kerasner.corpus.splits import split_into_folds
from kerasner.corpus.types import Document, labels_of, sentences_of
from kerasner.evaluation.folds import estimate, folds_page, summarise
from kerasner.evaluation.label_error_reports import correction_tasks, label_errors_page
from kerasner.evaluation.label_errors import find_label_errors
from kerasner.evaluation.odds import span_log_odds
from kerasner.evaluation.scores import Rates, score
from kerasner.text.tags import Span
from support import ROOT, demo_sentences, run_command


def test_folds_keep_documents_and_their_copies_whole():
    sentences = demo_sentences()
    documents = [Document(sentences[at : at + 5]) for at in range(0, 200, 5)]
    folds = split_into_folds([*documents, replace(documents[0])], 4)
    assert sum(map(len, folds)) == 41
    assert sorted(fold.count(documents[0]) for fold in folds) == [0, 0, 0, 2]
    entities = [labels_of(sentences_of(fold)).total() for fold in folds]
    assert max(entities) < 1.3 * min(entities)
    assert sum(map(len, split_into_folds([Document(sentences[:40])], 4))) == 40
    with pytest.raises(KerasnerError, match="too few for 4 folds"):
        split_into_folds([Document(sentences[:3])], 4)


def test_the_interval_and_the_advice():
    found = estimate([0.70, 0.72, 0.74, 0.76, 0.78])
    assert (found.mean, found.high - found.mean) == pytest.approx(
        (0.74, 2.776 * 0.03162 * 0.45**0.5), abs=1e-4
    )

    def scores(rising, flat):
        return replace(score([]), types={"<b>": Rates(0, 0, rising, 10), "flat": Rates(0, 0, flat, 10)})

    folds = [[scores(0.5, 0.9), scores(0.6 + noise, 0.9 + noise)] for noise in (-0.002, 0, 0.002)]
    rising, flat = summarise(folds, "<b>"), summarise(folds, "flat")
    assert (rising.advice, flat.advice, rising.support) == ("would help", "would add little", 30)
    assert rising.curve == pytest.approx([0.5, 0.6])
    assert ">&lt;b&gt;" in folds_page("x", {"<b>": rising, None: flat}, [0.5, 1], 3)
    without_curve = folds_page("x", {None: summarise([fold[1:] for fold in folds], "flat")}, [1], 3)
    assert "without <code>--no-curve" in without_curve
    assert "found by 6 other models" in without_curve


def test_label_errors_have_their_line_and_fix(write):
    rows = (
        "Obama O|flew O|to O|Oslo B-LCO|. O||She O|<i> O|met B-LOC|with B-PER|Angela I-PER|Merkel I-PER|. O"
    )
    path, tagger = write(rows.replace("|", "\n")), Tagger.load()
    documents = read(path).documents
    errors = find_label_errors([(tagger, documents)])
    assert {error.fix: error.place for error in errors} == {
        "add 'Obama' (PER)": f"{path}, line 1",
        "change 'Oslo' (LCO) to 'Oslo' (LOC)": f"{path}, line 4",
        "remove 'met' (LOC)": f"{path}, line 9",
        "change 'with Angela Merkel' (PER) to 'Angela Merkel' (PER)": f"{path}, line 10",
    }
    errors = [replace(error, evidence=1.0) for error in errors]
    assert dict(task[:2] for task in correction_tasks(errors, documents).tasks) == {
        "Obama flew to Oslo .": [(0, 5, "PER"), (14, 18, "LOC")],
        "She <i> met with Angela Merkel .": [(17, 30, "PER")],
    }
    assert "<i>" not in label_errors_page("x", errors)
    texts = ["Obama left.", "Obama left. He saw Oslo."]
    raw = read([{"text": text, "entities": [(0, 5, "PER")]} for text in texts]).documents
    errors = [replace(e, evidence=1.0) for e in find_label_errors([(tagger, raw[:1]), (tagger, raw[1:])])]
    (task,) = correction_tasks(errors, raw).tasks
    assert task.entities == [(0, 5, "PER"), (19, 23, "LOC")]


def test_a_mild_disagreement_is_not_a_likely_error(english):
    rows = {"Bastia beat Lille .": "B-ORG O B-ORG O", "He met Obama .": "O B-PER I-PER O"}
    documents = read(
        [{"tokens": text.split(), "tags": tags.split()} for text, tags in rows.items()]
    ).documents
    errors = [error for document in documents for error in find_label_errors([(english, [document])])]
    assert [error.text for error in errors if error.is_likely] == ["Obama"]


def test_only_likely_fixes_are_applied_and_repeats_are_shown_once(english):
    names = ["Obama", "Obama", "Merkel"]
    documents = read([{"tokens": [name, "left", "."], "tags": ["O"] * 3} for name in names]).documents
    errors = [
        replace(error, evidence=2.5 if error.text == "Obama" else -0.5)
        for error in find_label_errors([(english, documents)])
    ]
    assert sorted(error.text for error in errors) == sorted(names)
    assert [task.text for task in correction_tasks(errors, documents).tasks] == ["Obama left ."] * 2
    page = label_errors_page("x", errors)
    likely, _, unlikely = page.partition("<h2>")
    assert (likely.count("add &#39;Obama"), likely.count("Merkel")) == (1, 0)
    assert "add &#39;Merkel" in unlikely and "not applied" in unlikely
    assert "evidence +2.5 · 2 times" in page


@pytest.mark.parametrize("tool", ["doccano", "prodigy", "label-studio"])
@pytest.mark.parametrize(
    "record",
    [
        {"text": "𝐱 Obama saw Oslo and Zorp", "entities": [(12, 16, "LOC")], "unknown": [[21, 25, ["PER"]]]},
        {"tokens": ["𝐱", "Obama", "saw", "Oslo", "and", "Zorp"], "tags": ["O", "O", "O", "B-LOC", "O", "-"]},
    ],
)
def test_an_accepted_correction_keeps_its_unknown_tokens(english, record, tool):
    documents = read([record]).documents
    errors = [
        replace(e, evidence=1.0) for e in find_label_errors([(english, documents)]) if e.text == "Obama"
    ]
    (task,) = correction_tasks(errors, documents).records(tool)
    if tool == "label-studio":
        task = {"data": task["data"], "annotations": [{"result": task["predictions"][0]["result"]}]}
    added_by_the_tool = {"prodigy": {"answer": "accept"}, "doccano": {"id": 1}}.get(tool, {})
    (accepted,) = read([task | added_by_the_tool]).sentences
    assert accepted.spans == [(1, 2, "PER"), (3, 4, "LOC")]
    assert accepted.uncertain == documents[0].sentences[0].uncertain


def test_a_document_that_two_taggers_have_not_seen_gives_each_error_once():
    documents = read([{"tokens": ["Obama", "left", "."], "tags": ["O"] * 3}]).documents
    taggers = Tagger.load(), Tagger.load(ROOT / "tests/format1/float.onnx")
    (both,) = find_label_errors([(taggers[0], documents), (taggers[0], documents)])
    assert [both] == find_label_errors([(taggers[0], documents)])
    assert (both.fix, len(find_label_errors([(tagger, documents) for tagger in taggers]))) == (
        "add 'Obama' (PER)",
        1,
    )


def test_an_error_ranks_higher_when_other_labels_agree_with_its_fix():
    def evidence(*others):
        rows = [["O", "O", "O"], *([tag, "O", "O"] for tag in others)]
        documents = read([{"tokens": ["Oslo", "is", "cold"], "tags": tags} for tags in rows]).documents
        return find_label_errors([(Tagger.load(), documents)])[0].evidence

    assert evidence("B-LOC", "B-LOC", "B-LOC") > evidence("B-LOC") > evidence("B-LOC", "O", "O")


def test_labels_nearby_count_for_more_than_those_far_away():
    def evidence(gap):
        rows = [("Oslo", "O"), *[("It", "O")] * gap, ("Oslo", "B-LOC")]
        documents = read(
            [{"tokens": [word, "is", "cold"], "tags": [tag, "O", "O"]} for word, tag in rows]
        ).documents
        return find_label_errors([(Tagger.load(), documents[::-1])])[0].evidence

    assert evidence(0) == evidence(2) > evidence(3) == evidence(9)


@pytest.mark.parametrize("model", ["en", ROOT / "tests/format1/float.onnx"])
def test_the_odds_on_a_lone_word_give_the_score_that_the_tagger_gives(model):
    tagger = Tagger.load(model)
    ((span, score),) = tagger.with_recall(20).spans([["Paris"]])[0].items()
    spans = [Span(2, 3, label) for label in [*tagger.labels, "unknown"]]
    *odds, unknown = np.exp(span_log_odds(tagger.model, [["It", "is"], [], ["Paris"]], spans))
    assert np.isnan(unknown)
    assert odds[tagger.labels.index(span.label)] / (1 + sum(odds)) == pytest.approx(score, abs=0.1)


def test_the_command_scores_every_entity_and_writes_its_pages(tmp_path):
    labels = ROOT / "docs" / "doccano-export.jsonl"
    run_command(
        "train", "--train", labels, "--folds", 2, "--no-curve", "--epochs", 15, "-o", tmp_path / "runs/mine"
    )
    folds = json.loads((tmp_path / "runs/mine/folds.json").read_text())
    assert folds["support"] == read(labels).sizes["entities"]
    assert folds["f1"]["low"] <= folds["f1"]["mean"] > 0.5
    assert {"slips.html", "slips-prodigy.jsonl", "model.onnx"} < {
        p.name for p in (tmp_path / "runs/mine").iterdir()
    }
