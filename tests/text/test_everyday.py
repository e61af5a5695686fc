"""Tokens and sentences of text as programs and chats give it: escapes, markup, code, emoji, footnotes and lists."""

import json

import numpy as np
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasner.arrays.graph import Graph
from kerasner.arrays.hashing import code_points
from kerasner.text.tokens import BREAK, LAST, Tokenizer

TOKENIZER = Tokenizer(joiners=".&'_", footnotes=True, separators=True)
PARTS = [
    *"\\\\\"'<>/=:{} \n.,ntux1",
    "\\u00e9",
    "\\ud83d\\ude00",
    "\\xe9",
    "Lee",
    "C:",
    "🎉",
    "•",
    "\u200b",
    "&amp;",
]


def sentences(text, tokenizer=TOKENIZER):
    return [" ".join(words) for words in tokenizer.split([text])[0].by_sentence()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Dear Ines,\n\nBjorn left.", ["Dear Ines ,", "Bjorn left ."]),
        (r"Ines Roca\r\nBjorn Ek", ["Ines Roca", "Bjorn Ek"]),
        (r"Ines\tLima", ["Ines", "Lima"]),
        (r"Ines\\nBjorn", ["Ines", "Bjorn"]),
        (r"Ren\u00e9e and Zo\xeb O\'Hara", ["Renée and Zoë O'Hara"]),
        (r"Ines \ud83d\ude00 Bjorn", ["Ines", "😀", "Bjorn"]),
        (r"Ines \u0026amp; Bjorn", ["Ines & Bjorn"]),
        (r'"ines\nbjorn"', ['" ines', 'bjorn "']),
    ],
)
def test_an_escape_reads_as_its_character(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    "text",
    [r"C:\new\temp", r'"D:\Users\tina\notes"', r"CORP\nadia", r"\textbf{x} \newline", r"\u12 \xg1", "\\"],
)
def test_paths_and_commands_keep_their_backslashes(text):
    assert "".join(TOKENIZER.words([text])[0]) == text.replace(" ", "")


@given(st.lists(st.text("abzéñŁ𐐷", min_size=1, max_size=5).map(str.title), min_size=1, max_size=5))
def test_offsets_in_a_json_string_point_at_the_escaped_words(words):
    text = json.dumps("\n".join(words))
    (tokens,) = TOKENIZER.split([text])
    written = [text[start:end] for start, end in zip(tokens.starts[1:-1], tokens.ends[1:-1], strict=True)]
    assert tokens.words[1:-1] == words == [json.loads(f'"{word}"') for word in written]


@pytest.mark.parametrize("mark", "\u200b\u200c\u200d\u200e\u2060\ufeff\xad")
def test_a_zero_width_character_does_not_split_a_word(mark):
    assert TOKENIZER.words([f"{mark}In{mark}{mark}es{mark} Roca"]) == [[f"In{mark}{mark}es", "Roca"]]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"Ines{between}Bjorn"
            for between in (" 🙂 ", "❤️", " 🇳🇴 ", " • ", " · ", " → ", " ▪ ", "<br>", "<br />")
        ),
        "<li>Ines</li><li>Bjorn</li>",
        '<a title="Ines">Bjorn</a>',
        "Ines <!-- note --> Bjorn",
        '{"Ines": "x", "b": "Bjorn"}',
        "call(a='Ines', b='Bjorn')",
        'from="Ines" Bjorn',
    ],
)
def test_no_sentence_runs_across_a_separator(text):
    assert not any("Ines" in sentence and "Bjorn" in sentence for sentence in sentences(text))


@pytest.mark.parametrize(
    "text", ["Acme® Tools sold 3 < 4 and 5 > 2", 'Ines "Nes" Roca spoke', "Gal·la Roca", "name=\"Ines O'Hara"]
)
def test_marks_that_belong_to_prose_end_no_sentence(text):
    assert len(sentences(text)) == 1


def test_a_footnote_is_split_from_its_word_only_when_asked():
    text = "Roca2, Ek1,4 and Lima.31 but B12, mp3, Roca2024 and v1.2"
    assert sentences(text) == ["Roca 2 , Ek 1,4 and Lima . 31 but B12 , mp3 , Roca2024 and v1.2"]
    assert "Roca2" in sentences(text, Tokenizer())[0]
    assert sentences("Roca² wrote", Tokenizer()) == ["Roca ² wrote"]


def test_short_lines_in_lower_case_are_a_list_unless_they_make_a_sentence():
    assert sentences("ines roca\nbjorn ek\nlima") == ["ines roca", "bjorn ek", "lima"]
    assert sentences("we met ines\nroca there.") == ["we met ines roca there ."]
    assert sentences("we heard that\nold Ek left") == ["we heard that old Ek left"]


def test_by_default_no_separator_ends_a_sentence():
    assert len(sentences("Ines 🙂 Bjorn <b>Ek</b>", Tokenizer())) == 1
    assert len(sentences("ines roca\nbjorn ek", Tokenizer())) == 1


@pytest.fixture(scope="module")
def session():
    graph = Graph()
    split = TOKENIZER.apply(graph.input("text", np.int64, ["characters"]))
    return onnxruntime.InferenceSession(graph.finish(split._asdict()))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_numpy_and_the_graph_agree_on_code_and_markup(session, text):
    codes = code_points(BREAK + text + LAST).astype(np.int64)
    np.testing.assert_equal(session.run(None, {"text": codes}), list(TOKENIZER.apply(codes)))
