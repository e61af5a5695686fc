"""The array code gives the same on NumPy and as a graph, and the same as Python's own string functions."""

import hashlib
import re
import unicodedata

import numpy as np
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasner.arrays.graph import Graph
from kerasner.arrays.hashing import KEY_BITS, HashTable, keys_of
from kerasner.features.characters import Alphabet, case_classes
from kerasner.features.featuriser import Featuriser
from kerasner.features.vocabulary import Vocabulary
from kerasner.lexicon.blake2b import blake2b
from kerasner.lexicon.compiling import compile_lexicon
from kerasner.network.reading import distinct_words
from kerasner.network.spec import named_tensors, parse_model
from kerasner.text.normal import split_digits
from kerasner.text.tokens import BREAK, LAST, Tokenizer
from kerasner.text.utf8 import decode
from kerasner.text.words import Words
from support import ANY_TEXT

FEATURISER = Featuriser(
    Tokenizer(handles=True),
    Alphabet("aZé北", 4),
    tuple(Vocabulary.of_words(["the", "Mr", "e", "a0", "Z"], cased=cased) for cased in (True, False)),
    (compile_lexicon({"PER": [["a", "Z"], ["Mr", ".", "a"]], "LOC": [["the"]]}, matching="partial"),),
)
# Old scripts only, so that every version of Unicode agrees.
WORDS = st.lists(
    st.text(st.sampled_from("aeZ09İΣσßﬁ…½Ｂ\u0301\u0302\u0308é한\u1112\u1161\u11ab-"), max_size=6), min_size=1
)


def front_end(data):
    text = decode(data.astype(np.int64))
    split = FEATURISER.tokenizer.apply(text.codes)
    words, tokens = distinct_words(split)
    spelled, rows, cases = FEATURISER.word_features(words)
    matches = FEATURISER.lexicon_codes(words, tokens, split.sentences)
    return [*text, *split, *words, *spelled, *rows, cases, matches, blake2b(words)]


@pytest.fixture(scope="module")
def session():
    graph = Graph()
    results = front_end(graph.input("text", np.uint8, ["bytes"]))
    return onnxruntime.InferenceSession(
        graph.finish({f"output{n}": value for n, value in enumerate(results)})
    )


@settings(max_examples=400)
@given(ANY_TEXT.map(lambda text: text.encode(errors="surrogatepass")) | st.binary(max_size=30))
def test_numpy_and_the_graph_agree_on_any_bytes(session, data):
    data = np.frombuffer(BREAK.encode() + data + LAST.encode(), np.uint8)
    np.testing.assert_equal(session.run(None, {"text": data}), front_end(data))


@given(ANY_TEXT)
def test_decoding_gives_python_s_code_points_and_offsets(text):
    codes, in_bytes, in_utf16 = decode(np.array([12, *text.encode(errors="surrogatepass")]))
    assert codes[1:].tolist() == list(map(ord, text))
    for offsets, encoding, unit in ((in_bytes, "utf-8", 1), (in_utf16, "utf-16-le", 2)):
        expected = [len(text[:end].encode(encoding, "surrogatepass")) // unit for end in range(len(text) + 1)]
        assert (offsets[1:] - 1).tolist() == expected


def test_broken_utf8_spoils_no_neighbour():
    data = b"a\x80b\xe2\x82c\xffd\xc0\x80e\xf4\x90\x80\x80"
    assert "".join(map(chr, decode(np.array([*data])).codes)) == "a\ufffdb\ufffdc\ufffdd\ufffde\ufffd"


@given(WORDS)
def test_spellings_are_python_s(strings):
    plain = [unicodedata.normalize("NFKC", word) for word in strings]
    words = Words.of(strings).normalised()
    assert words.strings() == plain
    assert words.digits_folded().strings() == [re.sub(r"\d+", "0", word) for word in plain]
    assert words.keys().tolist() == keys_of(plain).tolist()
    assert blake2b(words).astype("<i8").tobytes() == b"".join(
        hashlib.blake2b(word.encode(), digest_size=8).digest() for word in plain
    )
    assert split_digits(strings)[0] == [part for w in strings for part in re.findall(r"\d|\D+", w) or [""]]


def test_cases_and_accents():
    words = Words.of(["ΟΔΟΣ", "o'brien", "Zürich", "McCoy", "A4", "12", "", "iPad"])
    assert words.lower().strings()[:2] == ["οδος", "o'brien"]
    assert words.recased()[0].strings()[:4] == ["Οδος", "O'Brien", "Zürich", "Mccoy"]
    assert words.without_accents().strings()[2] == "Zurich"
    assert case_classes(words).tolist() == [0, 2, 1, 3, 0, 4, 4, 3]


def test_a_missing_word_is_tried_in_other_spellings():
    vocabulary = Vocabulary.of_words(["Paris", "paris", "USA", "Zurich", "0.0"], cased=True)
    words = Words.of(["paris", "PARIS", "usa", "ZÜRICH", "12.50", "Oslo", ""])
    assert vocabulary.find(words).tolist() == [2, 1, 3, 4, 5, 0, 0]


def test_a_long_word_keeps_its_two_ends():
    ids = Featuriser(Tokenizer(), Alphabet("abcde", 4)).words(["abcde", "é", "Q"])["characters"]
    assert ids.tolist() == [[5, 6, 8, 9], [9, 0, 0, 0], [1, 0, 0, 0]]


@pytest.mark.parametrize("size", [0, 1, 300, 70_000])
def test_a_hash_table_finds_its_keys_and_no_others(size):
    keys = keys_of([f"w{number}" for number in range(size + 500)])
    own, values = np.sort(keys[:size]), np.arange(size) % 16
    table = HashTable(own, values)
    assert table.positions(np.r_[own, keys[size:]]).tolist() == [*range(1, size + 1), *[0] * 500]
    assert table.values(np.r_[own, keys[size:]]).tolist() == [*values, *[0] * 500]


@pytest.mark.parametrize("limit", [2, 256, 1024])
def test_a_huge_hash_table_keeps_to_four_bytes_for_each_key(limit):
    rng = np.random.default_rng(0)
    keys = np.unique(rng.integers(2**KEY_BITS, size=4_300_000))
    values = rng.integers(limit, size=len(keys))
    table, graph = HashTable(keys, values, "own", limit), Graph()
    model = graph.finish({"values": table.values(graph.input("keys", np.int64, ["keys"]))})
    assert len(model) < 4.5 * len(keys)
    (found,) = onnxruntime.InferenceSession(model).run(None, {"keys": np.r_[keys[::99], keys[:99] + 1]})
    assert found.tolist() == [*values[::99], *[0] * 99]
    np.testing.assert_array_equal(table.positions(keys[::7]), np.arange(len(keys))[::7] + 1)
    np.testing.assert_equal(HashTable.read(named_tensors(parse_model(model)), "own", limit), (keys, values))
