from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner.labelling.names import NameList
from kerasner.text.tokens import Tokenizer


def found(names, sentence, text=(), **options):
    name_list, tokens = NameList(names, Tokenizer(), **options), sentence.split()
    name_list.learn_case(map(str.split, text))
    return [(" ".join(tokens[start:end]), label) for start, end, label in name_list.find(tokens)]


def test_a_list_marks_its_longest_whole_names():
    names = {"A": ["York", "red blood cell", "Jordan"], "B": ["blood", "Jordan"]}
    marked = found(names, "Red blood cell and blood from York")
    assert marked == [("Red blood cell", "A"), ("blood", "B"), ("York", "A")]
    assert found(names, "to New York or Jordan") == []


@pytest.mark.parametrize(
    ("listed", "written", "as_variant", "strictly"),
    [
        ("aspirin", "Aspirin", True, True),
        ("ışık", "Işık", True, True),
        ("aspirin", "ASPIRIN", True, False),
        ("Turkey", "TURKEY", True, False),
        ("Turkey", "turkey", False, False),
        ("NO", "no", False, False),
        ("AIDS", "Aids", False, False),
        ("us", "US", False, False),
        ("5-fluorouracil", "5 - fluorouracil", True, False),
        ("beta - lactam", "beta-lactam", True, False),
    ],
)
def test_the_spellings_in_which_a_name_matches(listed, written, as_variant, strictly):
    for variants, matches in ((True, as_variant), (False, strictly)):
        assert found({"X": [listed]}, f"of {written} and", variants=variants) == [(written, "X")] * matches


def test_the_text_decides_whether_a_type_is_a_proper_name():
    names = {"ILL": ["Pelvic Pain", "Asthma", "Gout"], "TOWN": ["Reading", "Leeds", "Hull"]}
    text = ["she has asthma in Leeds", "Gout is rare in Hull", "he had gout"]
    sentence = "with pelvic pain from reading in Reading"
    assert found(names, sentence) == [("Reading", "TOWN")]
    assert found(names, sentence, text) == [("pelvic pain", "ILL"), ("Reading", "TOWN")]


def test_a_proper_name_that_is_mostly_an_ordinary_word_does_not_open_a_sentence():
    names, text = {"TOWN": ["Reading", "Leeds", "Hull"]}, ["we like reading in Leeds and Hull"]
    assert found(names, "Reading is fun", text) == []
    assert found(names, "Leeds is near Reading", text) == [("Leeds", "TOWN"), ("Reading", "TOWN")]
    assert found(names, "Reading is fun", text, variants=False) == [("Reading", "TOWN")]


def test_the_listed_letter_case_tells_two_types_apart():
    names = {"ORG": ["Apple"], "FOOD": ["apple"]}
    assert found(names, "an apple from Apple or APPLE") == [("apple", "FOOD"), ("Apple", "ORG")]


WORDS = st.sampled_from(["ab", "Ab", "AB", "abcde", "Abcde", "ABCDE", "-", "ß", "İ"])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), max_size=5), st.lists(WORDS))
def test_matches_are_listed_names_and_never_overlap(names, tokens):
    def letters(text):
        return text.replace(" ", "").upper()

    name_list = NameList({"X": names}, Tokenizer())
    name_list.learn_case([tokens])
    spans = name_list.find(tokens)
    assert all(one.end <= other.start for one, other in pairwise(spans))
    assert {letters("".join(tokens[start:end])) for start, end, _ in spans} <= set(map(letters, names))
