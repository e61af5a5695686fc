"""Any corpus reads back the same from any layout, and a damaged file gives a result or a clear error."""

import csv
import io
import json
import random
import zipfile
from contextlib import suppress
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasner import KerasnerError
from kerasner.corpus.formats import read
from kerasner.corpus.types import Document, Sentence
from kerasner.corpus.writing import as_conll, as_jsonl, as_spans_jsonl
from kerasner.text.tags import from_iob2
from support import CASES


def sentences(words, labels):
    tags = st.sampled_from(["O", "O", *(f"{prefix}-{label}" for label in labels for prefix in "BI")])
    rows = st.lists(st.tuples(words, tags), min_size=1, max_size=4)
    return rows.map(lambda row: Sentence([word for word, _ in row], from_iob2([tag for _, tag in row])))


AWKWARD = st.text("aB#,;\"' é\u00a0\u2028{[1O", min_size=1, max_size=4).map(lambda word: word.strip() or "x")
WORDS = st.sampled_from(["Ulo", "kest", "Zoë", "NA", "null", "🚚", "42", ",", "Ελένη"])
CORPORA = st.lists(sentences(WORDS, ["PER", "my-type"]), min_size=1, max_size=4).map(
    lambda found: [
        Sentence(["Ulo", "Kest", "met", "Kai"], from_iob2(["B-PER", "I-PER", "O", "B-PER"])),
        *found,
    ]
)


def raw(sentence, size=len):
    """The text, and each entity's offsets in the unit of `size`, its label and its own text."""
    starts = list(accumulate((size(word) + 1 for word in sentence.tokens), initial=0))
    spans = [(starts[s.start], starts[s.end] - 1, s.label, sentence.text_of(s)) for s in sentence.spans]
    return " ".join(sentence.tokens), spans


def utf16(word):
    return len(word.encode("utf-16-le")) // 2


def jsonl(record):
    return lambda corpus: "".join(json.dumps(record(sentence)) + "\n" for sentence in corpus)


def by_token(row, top=""):
    def lines(s):
        return "".join(row.format(n + 1, word, s.tags[n]) + "\n" for n, word in enumerate(s.tokens))

    return lambda corpus: top + "\n".join(map(lines, corpus))


def table(header, rows):
    def write(corpus):
        out = io.StringIO()
        csv.writer(out).writerows([header, *(row for n, s in enumerate(corpus) for row in rows(n, s))])
        return out.getvalue()

    return write


def regions(sentence):
    return [{"start": a, "end": b, "labels": [label], "text": text} for a, b, label, text in raw(sentence)[1]]


def webanno(corpus):
    lines = ["#FORMAT=WebAnno TSV 3.3", "#T_SP=a.NamedEntity|identifier|value"]
    for n, s in enumerate(corpus, 1):
        cells = {at: f"{label}[{n}{start}]" for start, end, label in s.spans for at in range(start, end)}
        lines += ["", *(f"{n}-{at + 1}\t0-1\t{w}\t_\t{cells.get(at, '_')}" for at, w in enumerate(s.tokens))]
    return "\n".join(lines)


def brat_zip(corpus):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for n, (text, spans) in enumerate(map(raw, corpus)):
            archive.writestr(zipfile.ZipInfo(f"{n}.txt"), text)
            lines = (f"T{a}\t{label} {a} {b}\t{own}\n" for a, b, label, own in spans)
            archive.writestr(zipfile.ZipInfo(f"{n}.ann"), "".join(lines))
    return out.getvalue()


def parquet(corpus):
    import pyarrow.parquet

    out = io.BytesIO()
    pyarrow.parquet.write_table(
        pyarrow.Table.from_pylist([{"tokens": s.tokens, "tags": s.tags} for s in corpus]), out
    )
    return out.getvalue()


LAYOUTS = {
    "columns": by_token("{1} {2}"),
    "CoNLL-U": by_token("{0}\t{1}\t_\tX\t_\t_\t0\troot\t_\tname={2}"),
    "CoNLL-U Plus": by_token("{0}\t{1}\t{2}", "# global.columns = ID FORM NE\n"),
    "a sentence on each line": lambda c: "".join(f"{' '.join(s.tokens)}\t{' '.join(s.tags)}\n" for s in c),
    "a row for each token": table(
        ["sentence_id", "word", "tag"], lambda n, s: [[n, *row] for row in zip(s.tokens, s.tags, strict=True)]
    ),
    "a row for each sentence": table(["tokens", "tags"], lambda n, s: [[s.tokens, s.tags]]),
    "token spans": jsonl(
        lambda s: {"tokens": s.tokens, "ner": [[a, b - 1, label] for a, b, label in s.spans]}
    ),
    "Doccano": jsonl(lambda s: {"text": raw(s)[0], "label": [span[:3] for span in raw(s, utf16)[1]]}),
    "spaCy's pairs": jsonl(lambda s: [raw(s)[0], {"entities": [span[:3] for span in raw(s)[1]]}]),
    "Label Studio": jsonl(
        lambda s: {
            "data": {"body": raw(s)[0]},
            "annotations": [{"result": [{"value": r} for r in regions(s)]}],
        }
    ),
    "Label Studio's CSV": table(
        ["annotation_id", "annotator", "label", "text"],
        lambda n, s: [[n, 1, json.dumps(regions(s)), raw(s)[0]]],
    ),
    "Dataturks": jsonl(
        lambda s: {
            "content": raw(s)[0],
            "annotation": [{"label": r["labels"], "points": [r | {"end": r["end"] - 1}]} for r in regions(s)],
        }
    ),
    "WebAnno": webanno,
    "brat": brat_zip,
    "Parquet": parquet,
}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("round-trips")

    def save(content, suffix=".txt"):
        (path := folder / f"data{suffix}").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return path

    return save


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=20)
@given(corpus=CORPORA)
def test_any_layout_reads_back_the_same(save, layout, corpus):
    assert read(save(LAYOUTS[layout](corpus)), strict=True, keep_empty=True).sentences == corpus


@pytest.mark.parametrize("writer", [as_conll, as_jsonl, as_spans_jsonl])
@given(st.lists(st.lists(sentences(AWKWARD, ["a b", "X-1"]), min_size=1, max_size=2), min_size=1, max_size=3))
def test_writing_keeps_tokens_and_documents(save, writer, groups):
    documents = list(map(Document, groups))
    assert read(save("".join(writer(documents)))).documents == documents


@given(CORPORA)
def test_writing_spans_keeps_the_raw_text(save, corpus):
    records = [{"text": f"{text}\r\n\r\n 🚚", "entities": spans} for text, spans in map(raw, corpus)]
    documents = read([*records, *[{"text": "It rained", "entities": []}] * 5]).documents
    assert read(save("".join(as_spans_jsonl(documents))), strict=True).documents == documents


def samples():
    corpus = [Sentence(["Ulo", "Kest", "met", "Kai"], from_iob2(["B-PER", "I-PER", "O", "B-LOC"]))] * 2
    for name, layout in LAYOUTS.items():
        yield pytest.param(layout(corpus), ".txt", id=name)
    for name in ("exports.jsonl", "more-exports.jsonl"):
        for case in map(json.loads, (CASES / name).read_text(encoding="utf-8").splitlines()):
            yield pytest.param(case["file"], case.get("suffix", ".txt"), id=case["name"])


@pytest.mark.parametrize(("content", "suffix"), list(samples()))
def test_a_damaged_file_gives_a_result_or_a_clear_error(save, content, suffix, tries=25):
    rng = random.Random(0)
    junk = [b"", b"", b"\n", b"\t", b" ", b'"', b"[", b"]", b"{}", b"null", b"-1", b"9", b"\xff", b"\0", b"#"]
    for _ in range(tries):
        data = bytearray(content if isinstance(content, bytes) else content.encode())
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 4, 30])] = rng.choice(junk)
        with suppress(KerasnerError):
            read(save(bytes(data), suffix))


def changed(value, rng):
    """Copy a JSON value with one part of it, at any depth, replaced by a value of another kind."""
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = value.copy()
        value[key] = changed(value[key], rng)
        return value
    return rng.choice([None, True, -1, 1e400, 2.5, "", "x", [], [[]], [None], [1, 2], ["a", "b"], {}, [{}]])


def test_a_record_with_a_wrong_value_gives_a_result_or_a_clear_error(save, tries=30):
    rng = random.Random(0)
    for content, _ in (sample.values for sample in samples()):
        if isinstance(content, bytes) or not content.startswith(("[", "{")):
            continue
        is_array = content[:1] == "[" and "\n[" not in content
        value = json.loads(content if is_array else content.splitlines()[0])
        for _ in range(tries):
            with suppress(KerasnerError):
                read(save(json.dumps(changed(value, rng)), ".json"))
