"""Where a long text is cut."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner.text.pieces import _BREAKS, PIECE, cut_texts
from support import ROOT

NAMES = ["John F. Kennedy", "St. Louis", "J. K. Rowling", "Martin Luther King Jr. Day", "А. С. Пушкин"]
FRAMES = ["Then {} returned. ", "We saw {} today. ", "We saw {}\ntoday ", "they wrote about {} and "]


@given(st.sampled_from(NAMES), st.sampled_from(FRAMES), st.integers(0, 60))
def test_no_cut_falls_inside_a_name_with_a_full_stop(name, frame, shift):
    count = 3 * PIECE // len(frame.format(name))
    pieces = list(cut_texts(["x" * shift + " " + frame.format(name) * count]))
    assert len(pieces) > 2
    assert sum(piece.text.count(name) for piece in pieces) == count


@pytest.mark.parametrize("file", ["examples/c/tag.c", "examples/web/tagger/pieces.js"])
def test_other_languages_have_the_same_table_of_breaks(file):
    table = re.search(r"(?is)breaks(?:\[\])? = (.*?);", (ROOT / file).read_text(encoding="utf-8"))[1]
    assert re.findall(r'"(.*?)"', table) == [repr(pattern)[1:-1] for pattern in _BREAKS]
