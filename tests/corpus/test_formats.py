import json
import re

import pytest

from kerasner import KerasnerError
from kerasner.corpus import formats
from kerasner.corpus.types import labels_of
from support import SHARED_DATA, cases, cli, needs_corpora

CLEAN = [
    (["Ulo", "Kest", "saw", "NA", ",", "null"], ["B-PER", "I-PER", "O", "O", "O", "O"]),
    (["Zorvia", "voted"], ["B-LOC", "O"]),
]
TEXT = "Ulo Kest saw NA, null\n\nZorvia voted"


def read(path, **options):
    return [(s.tokens, s.tags) for s in formats.read(path, **options).sentences]


def columns(row, tags=None, between="\n"):
    """The clean sentences with each line made by `row`."""
    tags = tags or [tags for _, tags in CLEAN]
    return between.join(
        "".join(
            row(word=w, tag=t, n=n + 1, s=s + 1) + "\n"
            for n, (w, t) in enumerate(zip(words, own, strict=True))
        )
        for s, ((words, _), own) in enumerate(zip(CLEAN, tags, strict=True))
    )


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def quoted(word):
    return f'"{word}"' if word == "," else word


def region(start, end, label, text=TEXT):
    return {"start": start, "end": end, "text": text[start:end], "labels": [label]}


def task(*versions, text=TEXT):
    results = [{"result": [{"type": "labels", "value": value} for value in version]} for version in versions]
    return {"id": 1, "data": {"text": text}, "annotations": results}


PLAIN = columns("{word} {tag}".format)
SPANS = [[0, 8, "PER"], [23, 29, "LOC"]]
KAGGLE = "Sentence #,Word,POS,Tag\n" + columns(
    lambda word, tag, n, s: f"{f'Sentence: {s}' if n == 1 else ''},{quoted(word)},NN,{tag}", between=""
)
SAME = {
    "spaces": PLAIN,
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "many blank lines": "\n \n" + PLAIN.replace("\n\n", "\n\t\n\n\n"),
    "aligned with tabs": columns("{word}\t\t{tag}\t".format),
    "chunks and parts of speech": columns("{word} NN B-NP {tag}".format),
    "chunks last": columns("{word} {tag} I-NP".format),
    "index and comments": "# text = Ulo O\n# two words\n" + columns("{n}\t{word}\t{tag}\t-\t-".format),
    "offsets": columns("{word}\t{n}\t{s}\t{tag}".format),
    "sentence numbers": columns("{s}\t{word}\t{tag}".format, between=""),
    "tag first": columns("{tag}\t{word}".format),
    "semicolons without a header": columns("{word};{tag}".format, between=";\n"),
    "lower-case prefixes": PLAIN.replace(" O", " o").replace("B-", "b-"),
    "one type in another case": PLAIN.replace("I-PER", "I-Per"),
    **{
        name: columns("{word} {tag}".format, [[a, b, *"OOOO"], [c, "O"]])
        for name, (a, b, c) in {
            "IO": ("I-PER", "I-PER", "I-LOC"),
            "BIOES": ("B-PER", "E-PER", "S-LOC"),
            "BILOU": ("B-PER", "L-PER", "U-LOC"),
            "underscores": ("B_PER", "I_PER", "B_LOC"),
            "no prefix": ("PER", "PER", "LOC"),
        }.items()
    },
    "Kaggle": KAGGLE,
    "Kaggle with a title and empty rows": "My export,,,\n,,,\n" + KAGGLE.replace("\n,saw", "\n,,,\n,saw"),
    "TSV in another order": "TAG\tsentence_id\tToken\n" + columns("{tag}\t{s}\t{word}".format, between=""),
    "a sentence in each row": "sentence,tags\n" + "".join(f'"{" ".join(w)}","{t}"\n' for w, t in CLEAN),
    "tokens and tags": jsonl(
        *({"id": 1, "tokens": w, "pos_tags": [1] * len(w), "ner_tags": t} for w, t in CLEAN)
    ),
    "a JSON array": json.dumps([{"words": w, "labels": t} for w, t in CLEAN], indent=1),
    "Doccano": jsonl({"id": 1, "text": TEXT, "label": SPANS[::-1], "Comments": []}),
    "Doccano with relations": jsonl(
        {"text": TEXT, "entities": [{"label": x, "start_offset": a, "end_offset": b} for a, b, x in SPANS]}
    ),
    "Prodigy": jsonl(
        {
            "text": TEXT,
            "spans": [{"start": a, "end": b, "label": x} for a, b, x in SPANS],
            "answer": "accept",
        },
        {"text": "Wrong", "spans": [{"start": 0, "end": 5, "label": "LOC"}], "answer": "reject"},
    ),
    "Label Studio": json.dumps([task([region(*span) for span in SPANS]), task(text="Not done")]),
    "Label Studio, short": json.dumps([{"text": TEXT, "names": [region(*span) for span in SPANS]}]),
    "Label Studio, with a line end in a CSV cell": "id,annotation_id,annotator,body,names\n"
    + '1,1,1,"{}","{}"\n2,,,Not done,\n'.format(
        TEXT, json.dumps([region(*s) for s in SPANS]).replace('"', '""')
    ),
    "a line of (token, tag) pairs": jsonl(*(list(zip(w, t, strict=True)) for w, t in CLEAN)),
    "a list in Python": f"TRAIN_DATA = [\n    ({TEXT!r}, {{'entities': {list(map(tuple, SPANS))}}}),\n]\n",
    "NER Annotator": json.dumps({"classes": ["PER"], "annotations": [[TEXT, {"entities": SPANS}], None]}),
    "token spans with exclusive ends": jsonl(
        {"tokens": CLEAN[0][0], "entities": [{"start": 0, "end": 2, "type": "PER"}]},
        {"tokens": CLEAN[1][0], "entities": [{"start": 0, "end": 1, "type": "LOC"}]},
    ),
    "each word with its tag": "".join(" ".join(map("{}|NN|{}".format, w, t)) + "\n" for w, t in CLEAN),
    "a blank token between spaces": PLAIN.replace("saw O\n", "saw O\n O\n"),
    "the inner column first": columns(
        lambda word, tag, n, s: f"{word} {'B-X' if word == 'Ulo' else 'O'} {tag}"
    ),
    "a header that names several columns": "TOKEN\tNE-COARSE\tMISC\n" + columns("{word}\t{tag}\t_".format),
    "a span with a space": jsonl({"text": TEXT, "label": [[0, 9, "PER"], SPANS[1]]}),
}


@pytest.mark.parametrize("name", SAME)
def test_every_layout_gives_the_same_sentences(name, write):
    assert read(write(SAME[name])) == CLEAN


@pytest.mark.parametrize("case", cases("corpus") + cases("exports") + cases("more-exports"))
def test_reported_faults(case, write):
    if "error_names" in case:
        with pytest.raises(KerasnerError, match=case["error_names"]):
            read(write(case["file"], "data" + case.get("suffix", ".txt")))
    else:
        assert read(write(case["file"], "data" + case.get("suffix", ".txt"))) == [
            (s["tokens"], s["tags"]) for s in case["sentences"]
        ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a NN O\nb NN O\nc NN\n", "line 3"),
        ("a O\nNew York B-LOC\nb O\n", "line 2: 3 columns"),
        ("a O\n#tag\nb O\n", "line 2"),
        ("a B-X\nb PER\n", "line 2: the label 'PER'"),
        ("a 0\nb 3\n", "line 2: the label '3' is a number"),
        ("Ulo B-PER O\nsaw O B-LOC\n", "columns 2 and 3.*--tag-column"),
        ("Ulo B-PER\n\tB-LOC\nran O\n", "line 2: the label 'B-LOC' has no token"),
        ("a name=O\nb name=O\nc name=B-X\n", "line 1: 'name=O' does not look like a type"),
        ("the DT\ncat NN\nsat VB\n\n" * 20, "none of the 60 tokens is tagged O"),
        ("a O\nb B-X\n" * 2500, "no sentence break in 5,000 tokens"),
        ("1\ta\ta\tX\t_\t_\t0\troot\t_\tSpaceAfter=No\n", "CoNLL-U file has no entity tags"),
        ('[{"text": "a", "label": []}', "never closed"),
        (b"\x80\x04]q", "a pickle"),
        (b"PK\3\4cut", "zip is damaged"),
        ("tokens,tags\n\"['a' 'b' ... 'c']\",\"['O', 'O', 'O', 'O']\"\n", "line 2.*not a whole list"),
        (b"PAR1\x15cut", "Parquet"),
        ("word,tag\na,O\n,,O\n", "line 3"),
        ("sentence,word,tag\n,a,O\n,b,O\n", "where sentences end"),
        ("word,tag\na,O\n.,O\nb,O\n.,O\n", "where sentences end"),
        (
            '{"tokens": ["a"], "tags": ["O"]}\n\n{"tokens": ["a", "b"], "tags": ["O"]}',
            "line 3: 2 tokens but 1",
        ),
        ('{"tokens": ["a"], "tags": ["O"]}\n{"tokens": [', "line 2: this is not valid JSON"),
        ('{"tokens": ["a"], "tags": [1]}', "labels.txt"),
        ('{"text": "unlabelled"}', "line 1: this is not labelled data in any known layout"),
        (jsonl({"text": "short", "label": [[0, 9, "LOC"]]}), "line 1.*does not lie"),
        (json.dumps([task([]), task([region(0, 3, "A")], [region(0, 8, "A")])]), "record 2.*disagree"),
        ("a O\ncafé O\n".encode("cp1252"), "line 2.*--encoding"),
        ("a O\n".encode("utf-16"), "--encoding"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_bad_input_names_its_place(content, message, write):
    with pytest.raises(KerasnerError, match=message):
        read(write(content))


def test_another_encoding(write):
    assert read(write("café B-ORG\n".encode("utf-16")), encoding="utf-16") == [(["café"], ["B-ORG"])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.txt", "O\nB-PER\n"),
        ("label.json", '{"O": 0, "B-PER": 1}'),
        (
            "dataset_info.json",
            '{"features": {"pos": [{"names": ["X"]}], "ner_tags": [{"names": ["O", "B-PER"]}]}}',
        ),
        ("dataset_info.json", '{"features": {"ner_tags": {"feature": {"names": ["O", "B-PER"]}}}}'),
    ],
)
def test_integer_tags_take_their_names_from_a_file(name, content, write):
    write(content, name)
    assert read(write('{"tokens": ["Ulo", "ran"], "ner_tags": [1, 0]}')) == [(["Ulo", "ran"], ["B-PER", "O"])]


def test_a_span_splits_a_token_and_keeps_a_sentence_whole(write):
    corpus = formats.read(
        write(jsonl({"text": "Oslo-based Yes! Foods grew", "label": [[0, 4, "LOC"], [11, 21, "ORG"]]}))
    )
    (sentence,) = corpus.sentences
    assert [sentence.text_of(span) for span in sentence.spans] == ["Oslo", "Yes ! Foods"]
    assert corpus.tokenizer.split(["Oslo-based"])[0].words == sentence.tokens[:3] == ["Oslo", "-", "based"]


def test_offsets_counted_by_a_browser(write):
    value = {"start": 3, "end": 6, "text": "Ulo", "labels": ["PER"]}
    assert read(write(json.dumps([task([value], text="🚀 Ulo ran")]))) == [
        (["🚀", "Ulo", "ran"], ["O", "B-PER", "O"])
    ]


def test_an_ill_formed_sequence_is_noted(write):
    corpus = formats.read(write("a B-X\nb O\nc B-X\nd O\ne I-X\n"))
    assert [note.place[-6:] for note in corpus.notes] == ["line 5"]


@needs_corpora
@pytest.mark.parametrize(
    ("file", "sentences", "entities"),
    [
        ("conll2003/train.txt", 14041, 23499),
        ("conll2003/valid.txt", 3250, 5942),
        ("conll2003/test.txt", 3453, 5648),
        ("formats/conll2003-iob1.testb", 3453, 5648),
        ("formats/uner-ewt-dev.iob2", 2001, 966),
        ("formats/ontonotes-example.gold_conll", 4, 5),
        ("conll2002-nl/ned.train", 15806, 13344),
        ("conll2002-nl/ned.testa", 2895, 2616),
        ("conll2002-nl/ned.testb", 5195, 3941),
        ("wnut17/wnut17train.conll", 3394, 1975),
        ("wnut17/emerging.dev.conll", 1009, 836),
        ("wnut17/emerging.test.annotated", 1287, 1079),
        ("anem/AnEM.train", 2815, 1879),
        ("anem/AnEM.test", 1882, 1256),
    ],
)
def test_public_corpora(file, sentences, entities):
    found = formats.read(SHARED_DATA / file).sentences
    assert (len(found), labels_of(found).total()) == (sentences, entities)


@needs_corpora
def test_wikigold():
    assert sum(len(read(SHARED_DATA / "wikigold" / name)) for name in ("dev.txt", "test.txt")) == 1696


def test_data_check_points_at_each_problem(write):
    train = write("Ulo B-PER\nran O\n\nUlo B-ORG\nran O\n\nto O\nKest I-LOC\n", "train.txt")
    test = write("Ulo B-PER\nran O\n\nMk2 B-PART\n", "test.txt")
    out = cli("data", "check", train, test).stdout
    assert "IOB2" in out
    for kind, where in {
        "ill-formed sequence": "train.txt, line 8",
        "same sentence labelled differently": "train.txt, line 4",
        "same name labelled differently": "train.txt, line 4",
        "type missing from train": "test.txt, line 4",
        "sentence shared by train and test": "test.txt, line 1",
    }.items():
        assert re.search(f"{kind}: 1\n.*{where}", out), out


def test_data_convert(write):
    out = cli("data", "convert", write(KAGGLE), "--to", "jsonl").stdout
    assert list(map(json.loads, out.splitlines())) == [{"tokens": w, "tags": t} for w, t in CLEAN]
