"""Character spans: their repairs, the unit of their offsets, and the tokeniser that is settled for them."""

import json
import zipfile

import pytest

from kerasner import KerasnerError
from kerasner.corpus.checks import warnings_for
from kerasner.corpus.formats import read
from kerasner.text.tokens import Tokenizer


def entities(corpus):
    return [(d.text[start:end], label) for d in corpus.documents for start, end, label in d.entities]


def kinds(corpus):
    return [note.kind for note in corpus.notes]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def marked(text, *names, key="label"):
    return {"text": text, key: [[text.index(name), text.index(name) + len(name), "X"] for name in names]}


@pytest.mark.parametrize(
    ("spans", "wanted", "kind", "shown"),
    [
        ([[14, 18, "A"]], [("Zorvia", "A")], "span widened to its word", "Zorv|ia"),
        ([[2, 8, "A"]], [("Ulo Kest", "A")], "span widened to its word", "Ul|o Kest"),
        ([[14, 17, "A"]], [("Zor", "A")], "word split by a span", "Zor|via"),
        ([[3, 9, "A"]], [("Kest", "A")], "span trimmed", " Kest "),
        ([[4, 8, "B"], [0, 8, "A"]], [("Ulo Kest", "A")], "overlapping span dropped", "Kest"),
        ([[3, 4, "A"]], [], "span without a word or a type dropped", "3-4"),
        (
            [{"start": 1, "end": 5, "label": "A", "text": "Kest"}],
            [("Kest", "A")],
            "span moved to its own text",
            "Kest",
        ),
    ],
)
def test_a_slip_is_repaired_and_shown_or_refused(spans, wanted, kind, shown, write):
    path = write(jsonl([marked("Port Vell froze"), {"text": "Ulo Kest left Zorvia", "label": spans}]))
    corpus = read(path)
    assert entities(corpus) == wanted
    assert [(s.text_of(span), span.label) for s in corpus.sentences for span in s.spans] == wanted
    (warning,) = warnings_for(corpus.notes)
    assert kind in warning and "line 2" in warning and shown in warning
    with pytest.raises(KerasnerError, match=f"line 2: {kind}"):
        read(path, strict=True)


def test_spans_that_touch_inside_a_word_both_stay():
    corpus = read([{"text": "take ABCD now", "entities": [(5, 7, "A"), (7, 9, "B")]}])
    assert entities(corpus) == [("AB", "A"), ("CD", "B")]


def test_text_without_spaces_needs_no_repair():
    assert entities(read([marked("我在北京工作", "北京")], strict=True)) == [("北京", "X")]


@pytest.mark.parametrize(
    ("shift", "cause"),
    [((0, -1), "inclusive"), ((1, 1), "count from 1"), ((3, 3), "changed after labelling")],
)
def test_wrong_offsets_are_refused_with_their_cause(shift, cause, write):
    text = "Then Mirabel reached Zorvia without trouble"
    spans = [[start + shift[0], end + shift[1], "X"] for start, end in [(5, 12), (21, 27)]]
    with pytest.raises(KerasnerError, match=f"line 1.*offsets must be wrong.*{cause}"):
        read(write(jsonl([{"text": text, "label": spans}] * 3)))


def test_one_record_with_wrong_offsets_is_left_out_of_a_file(write):
    drifted = {"text": "Mirabel reached Zorvia", "label": [[2, 4, "X"], [9, 12, "X"], [17, 19, "X"]]}
    records = [marked("Ulo ran", "Ulo")] * 10 + [drifted]
    with pytest.raises(KerasnerError, match=r"record 10 .*3 of its 3 spans cut words"):
        read(records)
    corpus = read(write(jsonl(records)))
    assert entities(corpus) == [("Ulo", "X")] * 10
    assert kinds(corpus) == ["record with wrong offsets left out"]


@pytest.mark.parametrize(
    ("text", "start", "unit"),
    [
        ("🚚 so Ulo ran", 5, None),
        ("🚚 so Ulo ran", 6, "UTF-16 units,"),
        ("a\r\nso Ulo ran", 6, None),
        ("a\r\nso Ulo ran", 5, "CRLF as one"),
        ("🚚🚚\r\nso Ulo ran", 8, "UTF-16 units, with CRLF as one"),
    ],
)
def test_the_unit_of_offsets_is_found_and_named(text, start, unit):
    corpus = read([{"text": text, "label": [[start, start + 3, "X"]]}], strict=True)
    assert entities(corpus) == [("Ulo", "X")]
    assert [unit in note.detail for note in corpus.notes] == ([True] if unit else [])


def test_the_file_and_then_the_tool_decide_a_span_that_fits_two_words():
    text = "🚚🚚🚚🚚 Ulo saw Kai"
    assert entities(read([{"text": text, "label": [[9, 12, "X"]]}])) == [("Ulo", "X")]
    assert entities(read([(text, {"entities": [(9, 12, "X")]})])) == [("saw", "X")]
    in_code_points = marked("🚚 Mirabel ran", "Mirabel")
    assert entities(read([{"text": text, "label": [[9, 12, "X"]]}, in_code_points]))[0] == ("saw", "X")


def test_documents_that_nobody_reached_are_left_out(write):
    named, empty = marked("Ulo ran", "Ulo"), marked("It rained")
    path = write(jsonl([named] * 10 + [empty] * 6))
    assert len(read(path).documents) == 10
    assert "line 11" in read(path).notes[0].place
    assert len(read(path, keep_empty=True).documents) == 16
    assert len(read(write(jsonl([empty, named] * 5 + [empty] * 6))).documents) == 16


def test_the_files_of_doccanos_zip_are_merged(tmp_path):
    texts = ["Ulo ran", "Kai ran", "It rained"]
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for user, name in (("admin", "Ulo"), ("mira", "Kai")):
            rows = [{"id": n} | marked(t, *[name] * (name in t)) for n, t in enumerate(texts)]
            archive.writestr(f"{user}.jsonl", jsonl(rows))
        archive.writestr("__MACOSX/._admin.jsonl", b"\0\5")
    corpus = read(tmp_path / "export.zip")
    assert [document.text for document in corpus.documents] == texts
    assert entities(corpus) == [("Ulo", "X"), ("Kai", "X")]


def test_a_brat_folder(write, tmp_path):
    write("Ulo\nKest left Zorvia", "brat/a.txt")
    spans = "T1\tPER 0 3;4 8\tUlo Kest\nR1\tLeft Arg1:T1 Arg2:T2\nT2\tLOC 14 19\tZorvi\n"
    write(spans, "brat/a.ann")
    write("[entities]\nPER\n", "brat/annotation.conf")
    for path in ("brat", "brat/a.ann", "brat/a.txt"):
        corpus = read(tmp_path / path)
        assert entities(corpus) == [("Ulo\nKest", "PER"), ("Zorvia", "LOC")]
        assert [note.place[-13:] for note in corpus.notes if note.repair] == ["a.ann, line 3"]


def test_a_models_entities_never_replace_a_persons_empty_list():
    found = [{"start": 0, "end": 2, "label": "ORG", "text": "It", "score": 0.6}]
    assert entities(read([{"text": "It rained", "label": [], "entities": found}])) == []
    assert entities(read([{"text": "It rained", "answer": "accept", "entities": found}])) == []
    assert kinds(read([{"text": "It rained", "entities": found}])) == ["labels from a model"]


@pytest.mark.parametrize(
    ("text", "name"), [("an Oslo-based firm", "Oslo"), ("at Kest Inc. now", "Kest Inc"), ("a b_Ulo c", "Ulo")]
)
def test_the_settled_tokeniser_gives_the_tokens_that_were_aligned(text, name):
    plain = [marked("Kai came by", "Kai")] * 400
    corpus = read([[marked(text, name)] * 2 + plain, [marked(text, name)]])
    found = corpus.tokenizer.split([document.text for document in corpus.documents])
    assert [words for tokens in found for words in tokens.by_sentence()] == [
        s.tokens for s in corpus.sentences
    ]
    assert not corpus.notes


def test_a_given_tokeniser_is_used_and_the_gold_stays():
    settled = read([marked("a well-run Oslo-based firm", "Oslo")])
    corpus = read(settled, tokenizer=Tokenizer())
    assert corpus.tokenizer == Tokenizer()
    assert corpus.sentences[0].tokens == ["a", "well-run", "Oslo", "-", "based", "firm"]
    assert entities(corpus) == [("Oslo", "X")]
    assert settled.sentences[0].tokens[1] == "well"
