import base64
import csv
import io
import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasner import KerasnerError, Key, Redactor
from kerasner.redaction import Restorer, UnknownPlaceholderWarning, document
from kerasner.redaction.file_names import redact_names
from kerasner.text.pieces import PIECE, cut_texts
from stub_tagger import StubTagger
from support import ANY_TEXT, cases

FRAGMENTS = [
    *'<>[]{}()"\\_ -,\n01',
    *"PERSON_1 person_2 <PERSON_1> LITERAL_1 JSON_NUMBER_1 ID_1 Ada &lt; &gt; %3C %3E \\u003c \\u003e".split(),
    "PERSON 1",
]
TRICKY_TEXT = st.lists(st.sampled_from(FRAGMENTS) | ANY_TEXT, max_size=20).map("".join)
JSON_VALUE = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TRICKY_TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TRICKY_TEXT, inner, max_size=3),
    max_leaves=6,
)


def finding_anything(data, text):
    """A redactor whose model finds arbitrary stretches of a text."""
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=8)))
    return Redactor(StubTagger({text[a:b]: "PERSON" for a, b in zip(edges[::2], edges[1::2], strict=False)}))


@pytest.mark.parametrize("case", cases("placeholders"))
def test_the_reference_cases_that_javascript_shares(case):
    redactor, key = Redactor(StubTagger(case["found"]), **case["options"]), Key()
    for turn in case["turns"]:
        result = redactor.redact(turn["text"], key)
        assert result.text == turn["redacted"]
        assert all(turn["text"][e.start : e.end] == e.text for e in result.entities)
    assert [key.restore(turn["redacted"]) for turn in case["turns"]] == [
        turn["text"] for turn in case["turns"]
    ]
    for answer in case.get("answers", []):
        restorer = Restorer(key)
        assert "".join(map(restorer.feed, answer["answer"])) + restorer.feed("", True) == answer["restored"]
        assert restorer.unknown == key.unknown(answer["answer"]) == answer["unknown"]
    names = case.get("file_names", {})
    assert redact_names(redactor, key, list(names)) == list(names.values())


@settings(max_examples=200)
@given(st.lists(TRICKY_TEXT, min_size=1, max_size=3), st.sampled_from(["text", "json", "csv"]), st.data())
def test_every_turn_of_a_conversation_restores_exactly_with_the_final_key(texts, format, data):
    key = Key()
    copies = [finding_anything(data, text).redact(text, key, format=format).text for text in texts]
    for text, copy in zip(texts, copies, strict=True):
        size = data.draw(st.integers(1, 9))
        parts = [copy[at : at + size] for at in range(0, len(copy), size)]
        assert key.restore(copy) == "".join(key.restore_stream(parts)) == text


@given(JSON_VALUE, st.booleans(), st.sampled_from([None, 1]), st.data())
def test_json_stays_valid_whatever_is_hidden(value, ensure_ascii, indent, data):
    text = json.dumps({"a": value}, ensure_ascii=ensure_ascii, indent=indent)
    result = finding_anything(data, text).redact(text)
    assert len(json.loads(result.text)) == 1
    assert result.key.restore(result.text) == text


@given(
    st.lists(st.lists(TRICKY_TEXT, min_size=2, max_size=3), max_size=3), st.sampled_from(",;\t"), st.data()
)
def test_csv_keeps_its_shape_whatever_is_hidden(rows, delimiter, data):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    copy = finding_anything(data, file.getvalue()).redact(file.getvalue(), format="csv").text
    read = csv.reader(io.StringIO(copy, newline=""), delimiter=delimiter, strict=True)
    assert list(map(len, read)) == list(map(len, rows))


def padded(length):
    return ("." * 40 + " ") * (length // 41) + " " * (length % 41)


@pytest.mark.parametrize("value", ["4111 1111 1111 1111", "Ada\nKing\nByron"])
def test_a_value_is_hidden_whole_at_every_position_around_a_cut(value):
    redactor, was_cut = Redactor(StubTagger({value: "ID"})), False
    for start in range(PIECE - len(value) - 2, PIECE + 2):
        text = f"{padded(start - 1)} {value} {padded(100)}"
        was_cut |= start < len(next(cut_texts([text])).text) < start + len(value)
        assert redactor.redact(text).text == text.replace(value, "<ID_1>")
    assert was_cut


@pytest.mark.parametrize("repeat", ["ada king byron", "[ PERSON 1 ]"])
def test_nothing_is_missed_at_any_position_around_the_end_of_a_stretch(repeat):
    redactor = Redactor(StubTagger({"Ada King Byron": "PERSON"}))
    key = redactor.redact("Ada King Byron").key
    for before in range(document._HELD_BACK - 45, document._HELD_BACK + 60, 3):
        text = f"{padded(PIECE - before)} {repeat} {padded(4000)}"
        copy = redactor.redact(text, key).text
        assert "ada" not in copy and "byron" not in copy and key.restore(copy) == text


def test_a_name_at_the_end_of_a_long_document_is_hidden_at_its_start(monkeypatch):
    monkeypatch.setattr(document, "_SPOOLED_IN_MEMORY", 1000)
    text = f"Okafor \ud83d{padded(4 * PIECE)} Maria Okafor"
    result = Redactor(StubTagger({"Maria Okafor": "PERSON"})).redact(text)
    assert [(e.start, e.text) for e in result.entities] == [(0, "Okafor"), (len(text) - 12, "Maria Okafor")]
    assert result.key.restore(result.text) == text


def test_long_json_csv_and_base64_are_followed_across_cuts():
    redactor = Redactor(StubTagger({}))
    records = [{"password": f'é"{n}x', "fax": 10_000 + n, "note": "a,\n" * (n % 9)} for n in range(2500)]
    copies = json.loads(redactor.redact(json.dumps(records)).text)
    assert [list(copy.values()) for copy in copies] == [
        [f"<SECRET_{n}>", f"<JSON_NUMBER_{n}>", record["note"]] for n, record in enumerate(records, 1)
    ]
    csv.writer(file := io.StringIO()).writerows(
        [["note", "pin"], *([r["note"], r["fax"]] for r in records * 2)]
    )
    _, *rows = csv.reader(io.StringIO(redactor.redact(file.getvalue(), format="csv").text, newline=""))
    assert rows == [[record["note"], f"<SECRET_{n}>"] for n, record in enumerate(records, 1)] * 2
    attachment = base64.encodebytes(b"Ada Byron, 12 Mill Lane. " * 4000).decode()
    result = redactor.redact(f"See this:\n\n{attachment}\nBye now")
    assert "".join(entity.text for entity in result.entities).split() == attachment.split()


def test_many_texts_have_keys_of_their_own_unless_one_is_given():
    redactor = pickle.loads(pickle.dumps(Redactor(StubTagger({"Ada": "PERSON", "Tom": "PERSON"}))))
    assert [one.text for one in redactor.redact_many(["Ada", "", "Tom"])] == ["<PERSON_1>", "", "<PERSON_1>"]
    assert [one.text for one in redactor.redact_many(["Ada", "Tom"], Key())] == ["<PERSON_1>", "<PERSON_2>"]


def test_printing_a_result_shows_no_value_and_unknown_placeholders_are_reported():
    result = Redactor(StubTagger({"Ada": "PERSON"})).redact("Hi Ada")
    assert "Ada" not in f"{result} {result.key!r}"
    assert dict(pickle.loads(pickle.dumps(result.key))) == {"<PERSON_1>": "Ada"}
    with pytest.warns(UnknownPlaceholderWarning, match="<PERSON_2>"):
        assert result.key.restore("<PERSON_1> <PERSON_2>") == "Ada <PERSON_2>"


def test_a_streamed_answer_is_held_back_by_one_word_at_most():
    key = Redactor(StubTagger({"Ada": "PERSON"})).redact("Ada").key
    assert list(key.restore_stream(["Dear <PER", "SON_1>, hel", "lo"])) == ["Dear ", "Ada, ", "hello"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"also": ["CITY"]}, "no type CITY"),
        ({"also": "ORG", "keep": "org"}, "both"),
        ({"always": ["a", "!"]}, "string 2"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(KerasnerError, match=message):
        Redactor(StubTagger({}), **options)
