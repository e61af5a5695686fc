from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner.arrays.hashing import code_points
from kerasner.network.redaction.parts import into_parts
from kerasner.text.tokens import BREAK, LAST, Tokenizer
from kerasner.text.words import Words


def passages(text):
    parts, _ = into_parts(Tokenizer().apply(code_points(BREAK + text + LAST)))
    words = Words(parts.codes, parts.starts, parts.ends).strings()
    return [" ".join(words[a:b]) for a, b in pairwise(parts.sentences.tolist())][:-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Clara_Dunn_CV.pdf", ["Clara _ Dunn _ CV . pdf"]),
        ("https://a.io/Omar%20Haddad", ["https : // a . io / Omar % 20 Haddad"]),
        ("ClaraDunn McDonald", ["Clara Dunn McDonald"]),
        (
            "Mr. O'Neil paid AT&T 1,250.00 in the U.S. today",
            ["Mr. O'Neil paid AT&T 1,250.00 in the U.S. today"],
        ),
        ("Login:\tcmarsh\n\nDone", ["Login : | cmarsh ^ Done"]),
        ("Login:\fcmarsh", ["Login :", "cmarsh"]),
        ("so " * 60 + "no. 347", ["so " * 60 + "no . 347"]),
        ("", []),
    ],
)
def test_tokens_are_cut_and_short_lines_are_joined(text, expected):
    assert passages(text) == expected


def test_a_long_list_is_broken_between_its_lines():
    found = passages("Ada Byron\n\n" * 100)
    assert len(found) > 3
    assert all(own.startswith("Ada") and own.endswith("Byron") for own in found)


@given(st.text("aB1._/-' \n\t\fé", max_size=40))
def test_the_parts_cover_exactly_the_tokens(text):
    tokens = Tokenizer().apply(code_points(BREAK + text + LAST))
    parts, is_break = into_parts(tokens)

    def covered(starts, ends):
        return [at for start, end in zip(starts, ends, strict=True) for at in range(start, end)]

    assert covered(parts.starts[~is_break], parts.ends[~is_break]) == covered(tokens.starts, tokens.ends)
