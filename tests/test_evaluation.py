import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score, precision_score, recall_score

from kerasner.data.corpus import Sentence
from kerasner.evaluation.mistakes import confusion, find_mistakes
from kerasner.evaluation.report import report
from kerasner.evaluation.scores import f1_intervals, score
from kerasner.text.tags import Span, from_iob2
from support import cli

TAG = st.sampled_from(["O", "B-A", "I-A", "B-B"])


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=6), min_size=1, max_size=4))
def test_scores_agree_with_seqeval(rows):
    wanted, found = ([[pair[side] for pair in row] for row in rows] for side in (0, 1))
    scores = score(
        [Sentence(tags, from_iob2(tags)) for tags in wanted],
        [dict.fromkeys(from_iob2(t), 1.0) for t in found],
    )
    for name, oracle in {"precision": precision_score, "recall": recall_score, "f1": f1_score}.items():
        assert scores[name] == pytest.approx(oracle(wanted, found, zero_division=0))


def test_familiarity_and_genres():
    train = [Sentence(["Bank", "of", "Zorvia"], [Span(0, 3, "ORG")])]
    spans = [Span(0, 3, "ORG"), Span(3, 5, "ORG"), Span(5, 7, "ORG"), Span(7, 8, "LOC")]
    gold = [Sentence(["Bank", "of", "Zorvia", "Ulo", "Bank", "of", "Kest", "Zorvia"], spans, genre="nw")]
    scores = score(gold, [{spans[0]: 0.9, spans[2]: 0.7}], train)
    groups = {name: (group["support"], group["recall"]) for name, group in scores["familiarity"].items()}
    assert groups == {"seen": (1, 1), "partly seen": (1, 0), "new": (2, 0.5)}
    assert scores["genres"]["nw"]["recall"] == 0.5
    assert scores["calibration_error"] == pytest.approx(0.2)


def test_kinds_of_mistake():
    gold = [Sentence(list("abcdefg"), [Span(0, 1, "A"), Span(1, 3, "A"), Span(3, 4, "A"), Span(6, 7, "B")])]
    found = [{Span(0, 1, "B"): 0.6, Span(2, 3, "A"): 0.9, Span(5, 6, "A"): 0.7, Span(6, 7, "B"): 1.0}]
    assert [m.kind for m in find_mistakes(gold, found)] == ["boundary", "spurious", "type", "missed"]
    assert confusion(gold, found) == Counter({("A", "B"): 1, ("A", None): 2, (None, "A"): 2, ("B", "B"): 1})


def test_intervals_hold_the_score_and_narrow_with_more_data():
    def interval(count):
        span = Span(0, 1, "A")
        return f1_intervals([Sentence(["a"], [span])] * count, [{span: 1.0}, {}] * (count // 2))[None]

    assert interval(20)[0] < interval(500)[0] < 2 / 3 < interval(500)[1] < interval(20)[1]


@pytest.mark.parametrize("predicted", [{}, {Span(1, 2, '"><script>b'): 0.5}])
def test_a_report_keeps_text_as_text(predicted):
    gold = [Sentence(["<script>alert(1)</script>", "x"], [Span(0, 1, "<script>a")], path="<script>")]
    page = report("<script>", gold, [predicted], score(gold, [predicted], gold), sources=[])
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page


def test_compare(write, tmp_path):
    for name, scores in {"a": [0.90, 0.91, 0.92, 0.93], "b": [0.94, 0.95, 0.96, 0.97, 0.1]}.items():
        for seed, f1 in enumerate(scores):
            run = {"format": 1, "test": {"f1": f1, "support": 9}, "converged": f1 > 0.5}
            write(json.dumps(run), f"{name}/seed-{seed}/metrics.json")
    result = json.loads(cli("compare", tmp_path / "a", tmp_path / "b", "--json").stdout)["test"]
    assert (result["difference"], result["p"]) == pytest.approx((0.04, 2 / 70))
