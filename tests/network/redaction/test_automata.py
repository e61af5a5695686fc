import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner.arrays.hashing import code_points
from kerasner.network.redaction.automata import MOST_STEPS, Automata

PATTERNS = [r"-(a+b?)-", r"[-b]((?:ab|a){2,3})[-1]", r"-b*(\d{2,}|a\d?)(?:-|b\D)", r"\W(a*(?:b|1a)*1)\W"]
AUTOMATA = Automata(PATTERNS)


def found(automata, text):
    matches = automata.find(code_points(text), np.arange(len(text)))
    return set(zip(*(values.tolist() for values in matches), strict=True))


@given(st.text("ab1-", min_size=1, max_size=30))
def test_each_origin_gives_the_longest_match_that_re_finds(text):
    text += "  "  # as a page break ends every text that a graph reads
    expected = set()
    for number, pattern in enumerate(map(re.compile, PATTERNS)):
        for start in range(len(text)):
            matches = (pattern.fullmatch(text, start, end) for end in range(len(text), start, -1))
            if longest := next(filter(None, matches), None):
                expected.add((*longest.span(1), number))
    assert found(AUTOMATA, text) == expected


@pytest.mark.parametrize("size", [MOST_STEPS - 2, MOST_STEPS - 1, MOST_STEPS, 5 * MOST_STEPS])
def test_a_match_that_is_too_long_is_kept_as_far_as_it_was_read(size):
    assert found(Automata([r"-(a+)-"]), f"-{'a' * size}-") == {(1, min(1 + size, MOST_STEPS), 0)}
