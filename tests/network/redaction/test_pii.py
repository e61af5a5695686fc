import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner import Tagger
from kerasner.modelfile.model_file import PII
from kerasner.runtime.session import Session, text_feeds

LETTER = (
    "Dear Ms Okafor,\n\nOn 3 March, Siemens moved you to Berlin. Write to ann@corp.local or call +44 20 7946 0958.\n"
    "Username: cmarsh730\nDOB: 09.07.1984\nMy password is Tr0ub4dor&3 if you need it.\n\n"
    "Send Clara_Dunn_CV.pdf to 7120 Cedar Hollow Drive."
)
WORDS = [*LETTER.split(" "), "\n", "王", "😀", "\\u00e9", "\u200b", "4111", '"']


@pytest.fixture(scope="module")
def pii():
    return Tagger.load("pii")


@pytest.fixture(scope="module")
def run(pii):
    session = Session(pii.model)
    return lambda text, outputs, **feeds: session.run(outputs, text_feeds([text])[0] | feeds)


def test_the_file_is_small():
    assert PII.stat().st_size <= 5_000_000


def test_a_letter_gives_exactly_its_identifiers(pii):
    assert [(entity.text, entity.label) for entity in pii.tag(LETTER)] == [
        ("Okafor", "PERSON"),
        ("ann@corp.local", "EMAIL"),
        ("+44 20 7946 0958", "PHONE"),
        ("cmarsh730", "USERNAME"),
        ("09.07.1984", "BIRTH_DATE"),
        ("Tr0ub4dor&3", "SECRET"),
        ("Clara_Dunn", "PERSON"),
        ("7120 Cedar Hollow Drive", "ADDRESS"),
    ]


@pytest.mark.parametrize(
    ("types", "expected"),
    [(["ORG", "LOC", "DATE"], ["3 March", "Siemens", "Berlin"]), (["EMAIL"], ["ann@corp.local"]), ([], [])],
)
def test_the_input_hidden_chooses_the_types(pii, run, types, expected):
    (spans,) = run(LETTER, ["code_points"], hidden=np.isin(pii.labels, types).astype(np.float32))
    assert [LETTER[start:end] for start, end in spans] == expected


@given(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join))
def test_spans_are_in_order_and_more_recall_exposes_nothing(pii, text):
    earlier = set()
    for recall in (-20, -2, 0, 0.5, 3, 20):
        found = pii.with_recall(recall).tag(text)
        hidden = [at for entity in found for at in range(entity.start, entity.end)]
        assert hidden == sorted(set(hidden))
        assert all(0 < entity.score <= 1 for entity in found)
        assert earlier <= set(hidden)
        earlier = set(hidden)


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join), max_size=5))
def test_texts_in_one_call_do_not_affect_each_other(pii, texts):
    together = [[entity[:3] for entity in found] for found in pii.tag_many(texts)]
    assert together == [[entity[:3] for entity in pii.tag(text)] for text in texts]


def test_all_units_agree_after_escapes_and_wide_characters(run):
    text = "😀 " + json.dumps({"note": "Call José García\nat ann@corp.local"})
    points, in_bytes, utf16 = run(text, ["code_points", "bytes", "utf16"])
    assert [text[start:end] for start, end in points] == ["Jos\\u00e9 Garc\\u00eda", "ann@corp.local"]
    assert (in_bytes == points + 3).all() and (utf16 == points + 1).all()


def test_a_callers_own_tokens_get_one_tag_each(pii):
    tags = pii.tag_tokens([["Call", "Ada", "Byron", "at", "a@b.example,203.0.113.7"], [""], ["Fine"]])
    assert tags == [["O", "B-PERSON", "I-PERSON", "O", "B-EMAIL"], ["O"], ["O"]]
