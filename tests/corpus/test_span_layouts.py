"""Entities as strings, tables of entities, labels inside the text, PubTator, BioC, Excel, and unknown layouts."""

import json
import sys

import pytest

from kerasner import KerasnerError
from kerasner.corpus.checks import warnings_for
from kerasner.corpus.formats import read

TEXT = "Ulo Kest left Zorvia"
EXPECTED = [(TEXT.split(), ["B-PER", "I-PER", "O", "B-LOC"])]
ENTITIES = [("Ulo Kest", "PER", 0, 8), ("Zorvia", "LOC", 14, 20)]


def tagged(source, **options):
    return [(sentence.tokens, sentence.tags) for sentence in read(source, **options).sentences]


def entities(corpus):
    return [(d.text[start:end], label) for d in corpus.documents for start, end, label in d.entities]


def each(shape):
    return [shape(*entity) for entity in ENTITIES]


def rows(header, row):
    return header + "\n" + "".join(row.format(*entity, text=TEXT) + "\n" for entity in ENTITIES)


@pytest.mark.parametrize(
    "spans",
    [
        each(lambda words, label, *_: {"text": words, "type": label}),
        each(lambda words, label, *_: {"name": words, "entityType": label}),
        each(lambda words, label, *_: {"entity": words.upper(), "label": label}),
        each(lambda words, label, *_: {"type": label, "mentions": [words]}),
        each(lambda words, label, *_: {"text": words, "label": label, "start": -1, "end": -1}),
        each(lambda words, label, *_: {"text": words, "label": label, "start": None, "end": None}),
        each(lambda words, label, *_: [words, label]),
        each(lambda words, label, *_: [label, words]),
        each(lambda words, label, *_: {words: label}),
        each(lambda words, label, a, b: [words, label, a + 1, b + 3]),
        each(lambda words, label, a, b: [words, [a, b], label]),
        each(lambda words, label, a, b: {"span": [a, b], "type": label}),
        each(lambda words, label, a, b: {"span": words, "type": label}),
        each(lambda words, label, a, b: {"BeginOffset": a, "EndOffset": b, "Type": label}),
        each(lambda words, label, a, b: {"position": {"start": a, "end": b}, "category": label}),
        each(lambda words, label, a, b: {"start": a, "end": b, "entity": label, "value": "left"}),
        each(lambda words, label, a, b: {"start": a, "word": words, "tag": label}),
        {"Ulo Kest": "PER", "Zorvia": "LOC"},
        {"PER": "Ulo Kest", "LOC": ["Zorvia"], "ORG": [], "DATE": None},
        {"entities": {"PER": [[0, 8]], "LOC": [{"start": 14, "end": 20}]}},
        '```json\n{"PER": ["Ulo Kest"], "LOC": ["Zorvia"]}\n```',
        [[0, 3, "B-PER"], [4, 8, "L-PER"], [9, 13, "O"], [14, 20, "U-LOC"]],
        [[0, 3, "B-PER"], [4, 8, "I-PER"], [14, 20, "LOC"]],
    ],
    ids=lambda spans: str(spans)[:70],
)
def test_every_shape_of_spans_gives_the_same(spans):
    assert (
        tagged([{"text": TEXT, "entities": spans}]) == tagged([{"input": TEXT, "output": spans}]) == EXPECTED
    )


BIOC = {
    "offset": 40,
    "text": TEXT,
    "annotations": each(
        lambda words, label, a, b: {
            "infons": {"type": label},
            "locations": [{"offset": a + 40, "length": b - a}],
        }
    ),
}
FILES = {
    "title.csv": "My labels,,\n,,\n" + rows("Sentence,Entity Text,Entity Type", "{text},{0},{1}"),
    "both-texts.tsv": rows("id\tsentence\ttext\ttype", "1\t{text}\t{0}\t{1}"),
    "offsets.csv": rows("Text;Start;End;Label", "{text};{2}.0;{3}.0;{1}"),
    "one-cell.csv": rows("text,pos,category", '{text},"[{2}, {3}]",{1}'),
    "merged-cells.csv": f"text,entity,label\n{TEXT},Ulo Kest,PER\n,Zorvia,LOC\n",
    "other-spaces.csv": f"text,start,end,label\n{TEXT},0,8,PER\n{TEXT.replace(' ', chr(160))} ,14,20,LOC\n",
    "fenced.json": f'```json\n{{"text": "{TEXT}", "entities": {{"PER": ["Ulo Kest"], "LOC": ["Zorvia"]}}}}\n```\n',
    "rows.jsonl": "\n".join(
        each(lambda w, label, *_: json.dumps({"text": TEXT, "entity": w, "label": label}))
    ),
    "strings.csv": f"text,entities\n{TEXT},\"{{'PER': ['Ulo Kest'], 'LOC': ['Zorvia']}}\"\n",
    "tokens.jsonl": json.dumps(
        {"tokens": TEXT.split(), "entities": {"PER": ["Ulo Kest"], "LOC": ["Zorvia"]}}
    ),
    "token-prefixes.jsonl": json.dumps(
        {"tokens": TEXT.split(), "ner": [[0, 0, "B-PER"], [1, 1, "I-PER"], [3, 3, "B-LOC"]]}
    ),
    "markup.csv": "id,text\n1,<PER>Ulo Kest</PER> left <LOC>Zorvia</LOC>\n",
    "markup.jsonl": '{"text": "[Ulo Kest](PER) left [Zorvia](LOC)"}',
    "muc.sgml": "<DOC>\n<DOCNO> 17 </DOCNO>\n<TEXT>\n<p>\n<ENAMEX TYPE=PER>Ulo\nKest</ENAMEX> left "
    "<enamex type='LOC'>Zorvia</enamex>\n</p>\n</TEXT>\n</DOC>\n",
    "tags.xml": '<?xml version="1.0"?>\n<set>\n<line><PER>Ulo Kest</PER> <b>l</b>eft <LOC>Zorvia</LOC></line>\n</set>',
    "opennlp.train": "<START:PER> Ulo Kest <END> left <START:LOC> Zorvia <END>\n",
    "rasa.txt": "## intent:leave\n- [Ulo Kest](PER:ulo) left [Zorvia](LOC)\n\n## synonym:ulo\n- Ulo\n",
    "rasa.yml": "nlu:\n- intent: leave\n  examples:\n  - text: |\n      [Ulo Kest](PER) left "
    '[Zorvia][{"entity": "LOC", "role": "from"}]\n- lookup: LOC\n  examples: |\n    - Oslo\n',
    "records.yaml": f"- text: {TEXT}\n  entities:\n    PER: [Ulo Kest]\n    LOC: [Zorvia]\n",
    "bioc.json": json.dumps({"source": "", "documents": [{"id": "1", "passages": [BIOC]}]}),
    "pubtator.txt": f"1|t|{TEXT}\n1|a|\n1\t0\t8\tUlo Kest\tPER\n1\t14\t20\tZorvia\tLOC\tD1\n1\tCID\tD1\tD2\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same(name, line_end, write):
    assert tagged(write(FILES[name].replace("\n", line_end).encode(), name), strict=True) == EXPECTED


def test_strings_match_whole_words_and_the_rest_is_reported():
    text = "Ivo left New York for York with ivory and 3.5 kg, said Ivo"
    corpus = read([{"text": text, "entities": {"A": ["Ivo", "York", "vory", "3"], "B": ["New York"]}}])
    assert entities(corpus) == [("Ivo", "A"), ("New York", "B"), ("York", "A"), ("Ivo", "A")]
    assert [(note.kind, note.detail.split()[0]) for note in corpus.notes] == [
        ("entity not found in its text", "'vory'"),
        ("entity not found in its text", "'3'"),
    ]


def test_two_spans_with_wrong_offsets_do_not_move_to_one_place():
    spans = [{"text": "Ivo", "label": "A", "start": at, "end": at + 3} for at in (1, 2)]
    corpus = read([{"text": "Ivo said " + "so " * 200 + "Ivo", "entities": spans}])
    assert entities(corpus) == [("Ivo", "A")] * 2
    assert [note.kind for note in corpus.notes] == ["span moved to its own text"] * 2


def test_a_type_that_only_looks_like_a_tag_stays():
    corpus = read([{"text": TEXT, "entities": [(0, 8, "E-MAIL"), (9, 13, "B-cell"), (14, 20, "LOC")]}])
    assert [label for _, label in entities(corpus)] == ["E-MAIL", "B-cell", "LOC"]


def test_a_string_is_found_whichever_way_its_accents_are_stored():
    assert entities(read([{"text": "to Ta\u0308rtu", "entities": {"A": ["Tärtu"]}}])) == [
        ("Ta\u0308rtu", "A")
    ]


def test_tag_column_names_the_types_of_entity_rows(write):
    path = write(rows("Sentence,Term,role,from,to", "{text},{0},{1},{2},{3}"), "a.csv")
    assert tagged(path, tag_column="role") == EXPECTED


def test_fragments_with_shifted_offsets_are_found_by_their_words(write):
    write("so renal and hepatic failure", "a.txt")
    corpus = read(write("T1\tX 5 10;23 30\trenal failure\n", "a.ann"))
    assert entities(corpus) == [("renal and hepatic failure", "X")]


def test_a_split_token_is_explained_once():
    corpus = read([{"text": "We saw Ulo... and left", "entities": [(7, 11, "A")]}])
    (warning,) = warnings_for(corpus.notes + read(corpus).notes)
    assert "×1" in warning and "keeps '...' whole" in warning


def test_a_name_never_becomes_the_type():
    spans = each(lambda words, label, a, b: {"entity": words, "sort": label, "start": a, "end": b})
    with pytest.raises(KerasnerError, match="label is its own words"):
        read([{"text": TEXT, "entities": spans}])


def test_a_line_with_broken_markup_is_left_out(write):
    corpus = read(write("<PER>Ulo</PER> &amp; <unk> ran\n<PER>Kai</LOC> saw <LOC>Oslo</LOC>\n"))
    assert [document.text for document in corpus.documents] == ["Ulo & <unk> ran"]
    assert [(note.kind, note.place[-6:]) for note in corpus.notes] == [
        ("record with broken markup left out", "line 2")
    ]


def test_excel(tmp_path, monkeypatch):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Please mark every name in the next sheet"])
    sheet = book.create_sheet("Labels")
    for row in [["text", "start", "end", "label"], *each(lambda _, label, a, b: [TEXT, a, float(b), label])]:
        sheet.append(row)
    book.save(path := tmp_path / "labels.xlsx")
    assert tagged(path) == EXPECTED
    assert [note.kind for note in read(path).notes] == ["file left out"]
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(KerasnerError, match=r"kerasner\[documents\]"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.xml",
            '<!DOCTYPE c [<!ENTITY a "aa">]><c><passage><offset>0</offset></passage></c>',
            "never expanded",
        ),
        ("a.yml", "- !!python/name:os.getcwd\n", "not valid YAML"),
        ("a.yml", "a: &a [1]\nb: [*a, *a]\n", "line 2: YAML aliases"),
        ("a.csv", "word,tag,label\nUlo,B-PER,O\nleft,O,O\nZorvia,O,B-LOC\n", "tag and label.*--tag-column"),
        ("a.jsonl", '{"tokens": ["a", "b"], "tags": ["B-X", "O"], "labels": ["O", "B-X"]}', "--tag-column"),
    ],
)
def test_refusals(name, content, message, write):
    with pytest.raises(KerasnerError, match=message):
        read(write(content, name))


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("a.jsonl", '{"question": "Who left?", "reply": "Ulo"}', "question, reply"),
        ("a.jsonl", '{"text": "Ulo left", "things": [{"x": 0}]}', "text, things"),
        ("a.jsonl", '{"text": "Ulo left", "entities": [{"x": 0, "y": 3}]}', "x, y"),
        ("a.jsonl", '{"tokens": ["Ulo"], "lemmas": ["ulo"]}', "tokens, lemmas"),
        ("a.csv", "name,age,town\nUlo Kest,31,Zorvia\nKai,40,Oslo\n", "name, age, town"),
        ("a.csv", "text,label\nWhat a good film,positive\nIt was far too long,negative\n", "text, label"),
        ("a.tsv", "What a good film\tpositive\nSo very good\tpositive\nIt was long\tpositive\n", "good film"),
        ("a.txt", "I saw Ulo Kest leave Zorvia by night.\nThen it rained.\n", "I saw Ulo"),
        ("a.xml", "<set><row><name>Ulo</name><town>Zorvia</town></row></set>", "<row>, <name>"),
    ],
)
def test_an_unknown_layout_gets_one_message(name, content, shown, write):
    with pytest.raises(KerasnerError, match="not labelled data in any known layout") as error:
        read(write(content, name))
    message = str(error.value).partition(": ")[2]
    assert shown in message and "column" not in message
    assert read([json.loads(message.splitlines()[-1])]).sizes["entities"] == 2
