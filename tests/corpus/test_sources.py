"""Data in memory, binary formats, folders, and the choice of a column."""

import gzip
import json

import pyarrow
import pyarrow.parquet
import pytest
from typer.testing import CliRunner

from kerasner import KerasnerError
from kerasner.cli.data import command
from kerasner.corpus.formats import read

TEXT = "Ulo Kest left Zorvia"
SPANS = [(0, 8, "PER"), (14, 20, "LOC")]
WORDS, TAGS = TEXT.split(), ["B-PER", "I-PER", "O", "B-LOC"]
NAMES = ["O", "B-PER", "I-PER", "B-LOC"]
FEATURES = {
    "tokens": {"feature": {"dtype": "string", "_type": "Value"}, "_type": "List"},
    "ner_tags": {"feature": {"names": NAMES, "_type": "ClassLabel"}, "_type": "List"},
}
NUMBERED = [{"tokens": WORDS, "pos_tags": [9, 9, 9, 9], "ner_tags": [1, 2, 0, 3]}]


def tagged(source, **options):
    return [(sentence.tokens, sentence.tags) for sentence in read(source, **options).sentences]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "entities": SPANS},
        (TEXT, {"entities": SPANS}),
        (TEXT, SPANS),
        (TEXT, {"words": WORDS, "entities": ["B-PER", "L-PER", "O", "U-LOC"]}),
        {"tokens": WORDS, "tags": TAGS},
        (WORDS, TAGS),
        {"sentence": TEXT, "tags": " ".join(TAGS)},
        {"text": TEXT, "label": {"PER": {"Ulo Kest": [[0, 7]]}, "LOC": {"Zorvia": [[14, 19]]}}},
        list(zip(WORDS, TAGS, strict=True)),
        {"tokenized_text": WORDS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]},
        {"text": TEXT, "spans": {"start": [0, 14], "end": [8, 20], "label": ["PER", "LOC"]}},
        {"text": TEXT, "tokens": WORDS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]},
        {"sentence": TEXT, "tokens": WORDS, "entities": SPANS},
        NUMBERED[0] | {"tag_names": NAMES},
    ],
)
def test_records_in_memory(record):
    assert tagged([record, record]) == tagged(iter([record, record])) == [(WORDS, TAGS)] * 2


def test_an_error_names_the_records_index():
    with pytest.raises(KerasnerError, match=r"record 1 .*4 tokens but 1 tags"):
        read([{"tokens": WORDS, "tags": TAGS}, {"tokens": WORDS, "tags": ["O"]}])


def test_frames():
    pandas = pytest.importorskip("pandas")
    by_token = pandas.DataFrame({"Sentence #": ["1", None, None, None], "Word": WORDS, "Tag": TAGS})
    by_text = pandas.DataFrame({"text": [TEXT], "entities": [SPANS]})
    from_csv = pandas.DataFrame({"tokens": [str(WORDS)], "tags": [str(TAGS)]})
    with_arrays = pyarrow.table({"tokens": [WORDS], "tags": [TAGS]}).to_pandas()
    assert tagged([by_token, by_text, from_csv, with_arrays]) == [(WORDS, TAGS)] * 4


def test_a_hugging_face_dataset_gives_its_label_names():
    class Features(dict):
        to_dict = dict.copy

    class Dataset(list):
        features = Features(FEATURES)

    assert tagged(Dataset(NUMBERED)) == [(WORDS, TAGS)]
    with pytest.raises(KerasnerError, match="splits train, test"):
        read({"train": Dataset(NUMBERED), "test": Dataset(NUMBERED)})


def test_parquet_gives_its_label_names(tmp_path):
    metadata = {"huggingface": json.dumps({"info": {"features": FEATURES}})}
    pyarrow.parquet.write_table(
        pyarrow.Table.from_pylist(NUMBERED, metadata=metadata), tmp_path / "a.parquet"
    )
    assert tagged(tmp_path / "a.parquet") == [(WORDS, TAGS)]


def test_spacy_docs(tmp_path):
    spacy = pytest.importorskip("spacy")
    doc = spacy.blank("en")(TEXT)
    doc.ents = [doc.char_span(*span) for span in SPANS]
    spacy.tokens.DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    assert tagged([doc]) == tagged(tmp_path / "a.spacy") == [(WORDS, TAGS)]
    doc.set_ents(doc.ents, default="missing")
    assert list(read([doc]).sentences[0].uncertain) == [at for at, tag in enumerate(TAGS) if tag == "O"]


def test_a_folder_of_files_without_document_marks(write, tmp_path):
    write("Ulo B-PER\nran O\n\nIt O\n", "set/a.txt")
    write(gzip.compress(b"Kai S-per\n"), "set/more/b.txt.gz")
    write("# About\nthis set", "set/README.md")
    corpus = read(tmp_path / "set")
    assert [sentence.tags for sentence in corpus.sentences] == [["B-PER", "O"], ["O"], ["B-PER"]]
    assert len(corpus.documents) == 3 and not corpus.has_documents and corpus.tokenizer is None


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("Zorvia B-ORG B-LOC\nMills I-ORG O\n", 3),
        ("# global.columns = ID FORM NE INNER\n1\tZorvia\tB-ORG\tB-LOC\n2\tMills\tI-ORG\tO\n", "inner"),
        ("word,tag,inner\nZorvia,B-ORG,B-LOC\nMills,I-ORG,O\n", "inner"),
        ('{"tokens": ["Zorvia", "Mills"], "tags": ["B-ORG", "I-ORG"], "inner": ["B-LOC", "O"]}', "inner"),
        (
            "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.Name|value\n#T_SP=a.Inner|value\n\n"
            "1-1\t0-6\tZorvia\tORG[1]|GPE[2]\tLOC\n1-2\t7-12\tMills\tORG[1]\t_\n",
            "inner",
        ),
    ],
)
def test_tag_column_picks_another(content, column, write):
    assert tagged(write(content))[0][1] == ["B-ORG", "I-ORG"]
    assert tagged(write(content), tag_column=column)[0][1] == ["B-LOC", "O"]
    with pytest.raises(KerasnerError, match="'other'"):
        read(write(content), tag_column="other")


def test_webanno_cuts_a_token_at_an_annotated_piece(write):
    rows = "1-1\t0-10\tOslo-based\t_\n1-1.1\t0-4\tOslo\tMY\\_LOC\n1-2\t11-15\tfirm\t_\n"
    path = write("#FORMAT=WebAnno TSV 3.3\n#T_SP=a.Name|value\n\n#Text=Oslo-based firm\n" + rows)
    assert tagged(path) == [(["Oslo", "-based", "firm"], ["B-MY_LOC", "O", "O"])]


def test_a_corpus_shows_users_text_as_text():
    corpus = read([{"text": TEXT, "entities": [(0, 8, "<b>")]}])
    assert repr(corpus) == "<Corpus (text with spans): 1 documents, 1 sentences, 4 tokens, 1 entities>"
    assert "&lt;b&gt;" in corpus._repr_html_() and "<b>" not in corpus._repr_html_()


def test_data_check_spells_out_terminal_escapes(write):
    path = write("\x1b[2J B-X\x1b[31m\nran O\n\n\x1b[2J O\nran O\n")
    out = CliRunner().invoke(command, ["check", str(path)], color=True).stdout
    assert "\\x1b[2J" in out and "X\\x1b[31m" in out and "\x1b" not in out


def test_data_convert_keeps_its_inputs(write):
    spans, text = write("T1\tPER 0 8\tUlo Kest\n", "a.ann"), write(TEXT, "a.txt")
    for output in (spans, text):
        done = CliRunner().invoke(command, ["convert", str(spans), "--to", "conll", "-o", str(output)])
        assert "is an input" in str(done.exception)
    assert text.read_text() == TEXT
