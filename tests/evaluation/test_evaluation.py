import json
import math
import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score, precision_score, recall_score

from kerasner import Entity, KerasnerError, Scores, compare, evaluate, evaluate_detector, read
from kerasner.corpus.types import Document, Sentence
from kerasner.evaluation.confidence import f1_intervals
from kerasner.evaluation.mistakes import confusion, find_mistakes
from kerasner.evaluation.predictions import Passage, predict
from kerasner.evaluation.report import example_mistakes, report
from kerasner.evaluation.scores import score
from kerasner.text.tags import Span, from_iob2
from support import ROOT, metrics, run_command

TAG = st.sampled_from(["O", "B-A", "I-A", "B-B"])
RUN = ROOT / "tests" / "format1" / "run"


def passage(tokens, gold, predicted, **more):
    return Passage(tokens, gold, predicted, Sentence(tokens, gold, **more))


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=6), min_size=1, max_size=4))
def test_scores_agree_with_seqeval(rows):
    wanted, found = ([[pair[side] for pair in row] for row in rows] for side in (0, 1))
    pairs = zip(wanted, found, strict=True)
    scores = score([passage(a, from_iob2(a), dict.fromkeys(from_iob2(b), 1.0)) for a, b in pairs])
    for name, oracle in {"precision": precision_score, "recall": recall_score, "f1": f1_score}.items():
        assert getattr(scores, name) == pytest.approx(oracle(wanted, found, zero_division=0))


def test_familiarity_and_genres_survive_being_stored():
    spans = [Span(0, 3, "ORG"), Span(3, 5, "ORG"), Span(5, 7, "ORG"), Span(7, 8, "LOC")]
    tokens = ["Bank", "of", "Zorvia", "Ulo", "Bank", "of", "Kest", "Zorvia"]
    scores = score(
        [passage(tokens, spans, {spans[0]: 0.9, spans[2]: 0.7}, genre="nw")], [("Bank of Zorvia", "ORG")]
    )
    scores = Scores.from_json(json.loads(json.dumps(scores.to_json())))
    groups = {name: (group.support, group.recall) for name, group in scores.familiarity.items()}
    assert groups == {"seen": (1, 1), "partly seen": (1, 0), "new": (2, 0.5)}
    assert scores.genres["nw"].recall == 0.5
    assert scores.calibration_error == pytest.approx(0.2)


def test_kinds_of_mistake():
    gold = [Span(0, 1, "A"), Span(1, 3, "A"), Span(3, 4, "A"), Span(6, 7, "B")]
    found = {Span(0, 1, "B"): 0.6, Span(2, 3, "A"): 0.9, Span(5, 6, "A"): 0.7, Span(6, 7, "B"): 1.0}
    passages = [passage(list("abcdefg"), gold, found)]
    kinds = [(mistake.kind, mistake.text) for mistake in find_mistakes(passages)]
    assert kinds == [("boundary", "c"), ("spurious", "f"), ("type", "a"), ("missed", "d")]
    assert confusion(passages) == Counter({("A", "B"): 1, ("A", None): 2, (None, "A"): 2, ("B", "B"): 1})


def test_intervals_hold_the_score_and_narrow_with_more_data():
    def interval(count):
        span = Span(0, 1, "A")
        return f1_intervals([passage(["a"], [span], found) for found in [{span: 1.0}, {}] * (count // 2)])[
            None
        ]

    assert interval(20)[0] < interval(500)[0] < 2 / 3 < interval(500)[1] < interval(20)[1]


def test_character_spans_are_scored_against_what_tag_finds(english, write):
    text = "Ada flew to Oslo. The Paris-Rome train was late."
    found = {entity[:3] for entity in english.tag(text)}
    gold = {(0, 3, "PER"), (12, 16, "LOC"), (22, 27, "LOC"), (28, 32, "LOC")}
    scores = evaluate(english, write(json.dumps({"text": text, "label": sorted(gold)})))
    assert scores.raw_text
    assert {span for part in scores.passages for span in part.predicted} == found
    assert scores.f1 == 2 * len(gold & found) / (len(gold) + len(found))


def test_a_full_stop_more_or_less_is_a_mistake_and_a_span_may_cross_sentences():
    class Fixed:
        def document_spans(self, documents):
            return [{} for document in documents for _ in document]

        def tag_many(self, texts):
            return iter([[Entity(0, 9, "ORG", "Acme Inc.", 0.9), Entity(14, 23, "PER", "Ulo. Kest", 0.8)]])

    sentences = [Sentence(["?"], [], offsets=[(start, start + 1)]) for start in (0, 10, 19)]
    raw = Document(sentences, "Acme Inc. Ask Ulo. Kest", [Span(0, 8, "ORG"), Span(19, 23, "PER")])
    scores = score(predict(Fixed(), [Document([Sentence(["Hi"], [])]), raw]))
    assert (scores.f1, len(scores.passages)) == (0, 3)
    assert [(m.kind, m.text) for m in scores.mistakes] == [
        ("boundary", "Acme Inc."),
        ("boundary", "Ulo. Kest"),
    ]


def test_evaluating_leaves_a_corpus_as_it_was(english, write):
    corpus = read(write("Ada B-per\nflew O\nto O\nOslo B-loc\n"))
    assert evaluate(english, corpus).f1 == 1
    assert corpus.sentences[0].tags == ["B-per", "O", "O", "B-loc"]


@pytest.mark.parametrize("source", [["<script>alert(1)</script>", "x"], "<script>alert(1)</script>"])
@pytest.mark.parametrize("predicted", [{}, {Span(1, 2, '"><script>b'): 0.5}])
def test_a_report_and_a_notebook_s_table_keep_text_as_text(source, predicted):
    scores = score([passage(source, [Span(0, 1, "<script>a")], predicted, path="<script>")], [])
    page = report("<script>", scores, sources=[])
    assert "<script" not in page + scores._repr_html_()
    assert "&gt;alert(1)" in page
    assert "&lt;script&gt;a" in scores._repr_html_()


@pytest.mark.parametrize("target", ["gold.txt", "train.txt", "m.onnx", "run/report.html"])
def test_a_report_or_an_export_never_replaces_an_input_or_a_run_s_file(target, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shutil.copytree(RUN, tmp_path / "run") / "model.onnx", "m.onnx")
    write("Ada B-PER\nflew O\n", "gold.txt"), write("Ulo B-PER\nran O\n", "train.txt")
    before, dev = (tmp_path / target).read_bytes(), target if target.endswith("txt") else "gold.txt"
    with pytest.raises(KerasnerError, match="choose another file"):
        run_command("evaluate", "m.onnx", "gold.txt", "--seen-in", "train.txt", "--report", target)
    with pytest.raises(KerasnerError, match="choose another file"):
        run_command("export", "m.onnx", "--dev", dev, "--output", target)
    assert (tmp_path / target).read_bytes() == before


OPEN = {"text": "Obama flew to Oslo.", "entities": [(0, 5, "PER")], "unknown": [[6, 19]]}
COMPLETE = {"text": "Merkel flew to Rome.", "entities": [(0, 6, "PER"), (15, 19, "LOC")]}


def test_labels_that_hide_false_positives_give_recall_alone(english, write, tmp_path):
    file, page = write(json.dumps(OPEN), "open.jsonl"), tmp_path / "report.html"
    scores = evaluate(english, file, seen_in=file, report=page)
    rows = [scores, *scores.types.values(), *scores.familiarity.values(), *scores.recall_curve.values()]
    assert scores.recall == 1
    assert all(math.isnan(row.precision) and math.isnan(row.f1) for row in rows)
    stored = json.loads(run_command("evaluate", "en", file, "--json"), parse_constant=pytest.fail)
    assert (stored["f1"], stored["calibration_error"], stored["partial_labels"]) == (None, None, True)
    assert math.isnan(Scores.from_json(stored).f1)
    for shown in (run_command("evaluate", "en", file), page.read_text(), scores._repr_html_()):
        assert "false positives cannot be seen" in shown
        assert "nan" not in shown


def test_partial_labels_keep_the_scores_that_they_can_measure(english):
    by_type = evaluate(english, [OPEN | {"unknown": [[6, 19, ["PER"]]]}])
    assert (by_type.f1, by_type.partial_labels, len(by_type.notes)) == (1, True, 1)
    assert evaluate(english, [COMPLETE] * 30 + [OPEN]).f1 == 1
    mixed = evaluate(english, [COMPLETE, OPEN])
    assert [mixed.has_precision, mixed.types["PER"].has_precision, mixed.types["LOC"].f1] == [False, False, 1]
    assert evaluate(english, [COMPLETE]).notes == []


def test_a_detector_has_no_precision_on_such_labels_either(tmp_path):
    scores = evaluate_detector(RUN.parent / "detector.onnx", [OPEN], report=tmp_path / "report.html")
    assert (scores.to_json()["f1"], scores.to_json()["entities"]["precision"], scores.support) == (
        None,
        None,
        1,
    )
    assert "nan" not in (tmp_path / "report.html").read_text()


def test_a_report_has_examples_of_each_type_and_kind_and_no_score_for_a_type_without_labels():
    a, b, c = (Span(0, 1, label) for label in "ABC")
    passages = [passage([f"w{number}"], [], {a: 0.99}) for number in range(50)]
    passages += [passage(["ok"], [a], {a: 0.9}), passage(["x"], [], {c: 0.5})] + [passage(["y"], [b], {})] * 2
    scores = score(passages)
    found = {label: [(m.kind, n) for m, n in own] for label, own in example_mistakes(scores).items()}
    assert list(found.items()) == [
        ("B", [("missed", 2)]),
        ("A", [("spurious", 1)] * 3),
        ("C", [("spurious", 1)]),
    ]
    page = report("x", scores, sources=[])
    assert '"name">B' in page and '"name">C' not in page and "C (1)" in page


def test_compare(write, tmp_path):
    for name, scores in {"a": [0.90, 0.91, 0.92, 0.93], "b": [0.94, 0.95, 0.96, 0.97, 0.1]}.items():
        for seed, f1 in enumerate(scores):
            run = metrics(RUN) | {"converged": f1 > 0.5}
            run["test"]["f1"] = f1
            write(json.dumps(run), f"{name}/seed-{seed}/metrics.json")
    result = compare(tmp_path / "a", tmp_path / "b")["test"]
    assert (result.difference, result.p) == pytest.approx((0.04, 2 / 70))
    assert "91.50 ± 1.29" in run_command("compare", tmp_path / "a", tmp_path / "b")
