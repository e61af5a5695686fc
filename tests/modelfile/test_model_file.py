"""The file by itself: what any language gets from it, and what is refused."""

import zlib

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasner import KerasnerError, Tagger
from kerasner.modelfile.container import metadata_entry
from kerasner.modelfile.model_file import ModelFile
from kerasner.runtime.reference import failed_references
from kerasner.runtime.session import Session, token_feeds
from support import ANY_TEXT, ROOT

NAMED = st.lists(
    ANY_TEXT | st.sampled_from([" Ada Lee ", " in Germany ", "São Paulo", " 🚀 "]), max_size=5
).map("".join)


_MARKS = [
    *"aZ1 .?!'\"-#/,|()~\f",
    "   ",
    "n't",
    "'s",
    "Mr",
    "U.S.",
    "The ",
    "www.",
    "...",
    "1996-12",
    "x" * 25,
]
_NAMES = [" Ada Lee ", " LEE ", " in Germany ", " of the Bank of England", " Qwzrtk "]
PLAIN = st.lists(st.sampled_from(_MARKS + _NAMES), max_size=25).map("".join)


@pytest.fixture(scope="module")
def rebuilt(english):
    """The packaged weights in the graph that the code makes now."""
    return Tagger(ModelFile.of(english.model.spec()))


@pytest.fixture(scope="module", params=["english", "rebuilt"])
def tagger(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def bare(tagger):
    """As a stranger would load it, with every default."""
    session = onnxruntime.InferenceSession(tagger.model.to_bytes())
    names = [output.name for output in session.get_outputs()]
    return lambda data: dict(
        zip(names, session.run(None, {"text": np.frombuffer(data, np.uint8)}), strict=True)
    )


def test_a_given_sentence_without_tokens_changes_nothing(rebuilt):
    session, (feeds, _) = Session(rebuilt.model), token_feeds([["Ada", "left"], ["Oslo"]])
    (spans,) = session.run(["token_spans"], feeds | {"sentences": np.array([0, 0, 2, 2])})
    assert spans.tolist() == session.run(["token_spans"], feeds)[0].tolist() == [[0, 1], [2, 3]]


def test_the_graph_reads_an_endless_sentence_in_the_tokenizer_s_parts(rebuilt):
    text = "and Ada Lee met us " * 1500
    sentences = rebuilt.tokenizer.split([text])[0].by_sentence()
    found = zip(sentences, rebuilt.spans(sentences, document=True), strict=True)
    expected = [" ".join(tokens[span.start : span.end]) for tokens, spans in found for span in spans]
    assert [entity.text for entity in rebuilt.tag(text)] == expected
    assert len(sentences) == 4
    assert expected.count("Ada Lee") > 1490


@settings(max_examples=200)
@given(NAMED)
def test_text_alone_gives_the_tagger_s_entities_in_three_units(bare, tagger, text):
    found, expected = bare(text.encode(errors="surrogatepass")), tagger.tag(text)
    assert found["labels"][found["types"]].tolist() == [entity.label for entity in expected]
    assert found["scores"].tolist() == pytest.approx([entity.score for entity in expected], abs=1e-4)
    assert found["code_points"].tolist() == [[entity.start, entity.end] for entity in expected]
    for unit, encoding, size in (("bytes", "utf-8", 1), ("utf16", "utf-16-le", 2)):
        data = text.encode(encoding, "surrogatepass")
        stretches = [data[size * start : size * end] for start, end in found[unit]]
        assert stretches == [entity.text.encode(encoding, "surrogatepass") for entity in expected]


@given(st.binary(max_size=40))
def test_any_bytes_leave_the_rest_readable(bare, noise):
    data = noise + b"\n\nFlights to Germany resumed."
    assert [len(data) - 16, len(data) - 9] in bare(data)["bytes"].tolist()


@settings(max_examples=400)
@given(PLAIN, st.sampled_from([-2, 0, 3]))
def test_the_shortcut_gives_what_the_whole_graph_gives(rebuilt, text, recall):
    tagger = rebuilt.with_recall(recall)
    alone, (together, _) = tagger.tag(text), tagger.tag_many([text, "Zürich"])
    assert [entity[:4] for entity in alone] == [entity[:4] for entity in together]
    assert [e.score for e in alone] == pytest.approx([e.score for e in together], abs=1e-4)


def test_an_entity_under_the_least_score_comes_back_with_more_recall(rebuilt):
    text = "Jordan met Qwzrtk at Chase in Germany, and Brook saw Apollo."
    scores = sorted(entity.score for entity in rebuilt.tag(text))
    strict = Tagger(ModelFile.of(rebuilt.model.described(least_score=scores[1]).spec()))
    assert sorted(entity.score for entity in strict.tag(text)) == scores[1:]
    assert strict.with_recall(1).tag(text) == rebuilt.with_recall(1).tag(text)


def test_empty_input_gives_no_entities(bare):
    assert bare(b"")["bytes"].shape == (0, 2)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "small.onnx"
    return path, Tagger.load(ROOT / "tests" / "format1" / "run").model.to_bytes()


@given(st.floats(0, 1, exclude_max=True) | st.integers(1, 2500), st.integers(0, 7))
def test_a_cut_off_file_or_a_flipped_bit_is_refused_as_damaged(small, place, bit):
    path, data = small
    at = int(place * len(data)) if isinstance(place, float) else len(data) - place
    for content in (data[:at], data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]):
        path.write_bytes(content)
        with pytest.raises(KerasnerError, match="damaged"):
            Tagger.load(path)


def test_a_language_that_is_not_packaged_points_to_the_recipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match=r"packaged models are 'en' and 'pii'.*Another language"):
        Tagger.load("de")
    assert "# Another language" in (ROOT / "docs" / "distilling.md").read_text(encoding="utf-8")


def test_a_written_file_credits_unicode(small):
    metadata = {entry.key: entry.value for entry in onnx.load_from_string(small[1]).metadata_props}
    assert "Unicode License v3" in metadata["kerasner.notice"]


def test_foreign_and_newer_files_are_refused(english, write):
    for content in (b"hello", english.model.graph):
        with pytest.raises(KerasnerError, match="not a kerasner model"):
            Tagger.load(write(content))
    with pytest.raises(KerasnerError, match=r"format version 3.*upgrade"):
        Tagger.load(write(english.model.graph + metadata_entry("kerasner.format", b"3")))


@pytest.mark.parametrize("is_old", [True, False])
def test_weights_in_another_file_are_refused(small, write, is_old):
    model = onnx.load_from_string(
        (ROOT / "tests/format1/run/model.onnx").read_bytes() if is_old else small[1]
    )
    tensor = next(tensor for tensor in model.graph.initializer if tensor.name == "output_0/bias")
    onnx.external_data_helper.set_external_data(tensor, write(tensor.raw_data, "other.bin").name)
    tensor.ClearField("raw_data")
    if not is_old:
        model.metadata_props.pop()
    data = model.SerializeToString()
    data += b"" if is_old else metadata_entry("kerasner.checksum", b"%08x" % zlib.crc32(data))
    with pytest.raises(KerasnerError, match="another file"):
        Tagger.load(write(data))


def test_the_self_check_notices_other_answers(english):
    assert failed_references(english) == []
    wrong = [("Flights to Germany resumed.", [(11, 18, "LOC", 0.2)])]
    assert failed_references(Tagger(english.model.described(reference=wrong)))
