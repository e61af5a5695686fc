import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner import KerasnerError
from kerasner.data.records import read_record

AWKWARD = st.text(st.sampled_from('a "\\/\nué語🚀'), min_size=1, max_size=7)


@given(AWKWARD, st.booleans())
def test_a_long_text_comes_in_blocks_with_its_other_fields(unit, is_ascii):
    text = unit * (1_100_000 // len(json.dumps(unit, ensure_ascii=is_ascii)[1:-1].encode()))
    line = json.dumps({"id": unit, "text": text, "meta": {"text": 1}}, ensure_ascii=is_ascii)
    blocks, fields = read_record("here", ["\ufeff", line[:9], line[9:]])
    blocks = list(blocks)
    assert len(blocks) > 10
    assert ("".join(blocks), fields) == (text, {"id": unit, "meta": {"text": 1}})


def test_another_field_may_be_the_long_one():
    fields = {"meta": {"text": "x" * 2_000_000}}
    assert read_record("here", [json.dumps(fields | {"text": "short"})]) == (["short"], fields)


@pytest.mark.parametrize("end", ["", '\\q"}', '\t"}', '"} more'])
def test_a_long_record_is_checked_before_any_of_it_is_used(end):
    with pytest.raises(KerasnerError, match="here: this is not valid JSON"):
        read_record("here", ['{"text": "' + 'say \\"a\\" ' * 200_000 + end])
