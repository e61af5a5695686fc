import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner import KerasnerError
from kerasner.documents import json_lines
from kerasner.documents.json_lines import read_record


@given(st.text(st.sampled_from('a "\\/\nué語🚀\ud83d')), st.booleans(), st.integers(0, 40))
def test_a_record_may_arrive_in_any_parts(text, is_ascii, cut):
    line = json.dumps({"id": text, "text": text, "meta": {"text": 1.5}}, ensure_ascii=is_ascii)
    assert read_record("here", ["\ufeff", line[:cut], line[cut:]]) == (
        text,
        {"id": text, "meta": {"text": 1.5}},
    )


def test_numbers_that_a_float_cannot_hold_stay_valid_json():
    _, fields = read_record("here", ['{"text": "", "a": [1e400, -1.5E400, NaN, -Infinity, 0.1]}'])
    assert json.loads(json.dumps(fields, allow_nan=False)) == {"a": [10**400, -15 * 10**399, None, None, 0.1]}


@pytest.mark.parametrize(
    "line",
    ['{"text": "a', '{"text": "a"} b', '{"text": null}', '["a"]', '{"tokens": [1]}', "[" * 100_000,
     '{"text": "", "n": 1e99999}', '{"text": "", "n": 1e99999999999999999999}',
     '{"text": "", "n": ' + "[" * 200 + "]" * 200 + "}"],
    ids=range(9),
)  # fmt: skip
def test_a_bad_record_is_refused_with_its_place(line):
    with pytest.raises(KerasnerError, match=r"^here: "):
        read_record("here", [line])


def test_a_record_over_the_limit_is_refused_before_it_is_all_read(monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_RECORD", 1000)
    with pytest.raises(KerasnerError, match="may have 1,000 bytes"):
        read_record("here", iter(lambda: "x" * 300, None))
