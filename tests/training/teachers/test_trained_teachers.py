import json
import os
import re
import shutil
import string

import pytest

from kerasner import KerasnerError, Run, distill
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.training.tagger.data import load_data
from kerasner.training.teachers.spacy_teacher import SpacyTeacher
from kerasner.training.teachers.tagger_teacher import TaggerTeacher
from kerasner.training.teachers.transformer import Checkpoint, WordClassifier
from support import demo_sentences, run_command

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEXT = "\n\n".join(" ".join(sentence.tokens) for sentence in demo_sentences())


@pytest.fixture
def teacher(tmp_path):
    """A real BERT without layers, set by hand to call every capitalised word a NAME."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_letters]
    pieces += [f"##{letter}" for letter in string.ascii_letters]
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=2,
        num_hidden_layers=0,
        num_attention_heads=1,
        id2label={0: "O", 1: "B-NAME"},
    )
    model = transformers.BertForTokenClassification(config)
    vectors = [[0.0, 9.0] if piece in string.ascii_uppercase else [9.0, 0.0] for piece in pieces]
    model.bert.embeddings.word_embeddings.weight.data = torch.tensor(vectors)
    model.classifier.weight.data = torch.eye(2)
    model.save_pretrained(tmp_path / "teacher")
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(tmp_path / "teacher")
    return str(tmp_path / "teacher")


def test_labelling_goes_on_from_the_cache_on_any_processor(teacher, monkeypatch):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported", raising=False)
    asked, read = [], WordClassifier.probabilities
    monkeypatch.setattr(
        WordClassifier, "probabilities", lambda self, block: asked.extend(block) or read(self, block)
    )
    sentences = [["Ulo", "ran"], ["to", "Port", "Vell"], ["x" * 99] * 9]
    TaggerTeacher(Checkpoint.find(teacher)).label(sentences[:1])
    found = TaggerTeacher(Checkpoint.find(teacher)).label(sentences)
    assert asked == sentences
    assert found == [[(0, 1, "NAME")], [(1, 2, "NAME"), (2, 3, "NAME")], None]


def test_a_student_without_gold_data(teacher, write, tmp_path):
    options = ["--vectors", "none", "--epochs", 3, "--set", "units=8", "-o", tmp_path / "run"]
    printed = run_command(
        "distill", "--teacher", teacher, "--text", write(TEXT), write("Hi", "b.txt"), *options
    )
    run = Run.load(tmp_path / "run")
    assert run.tagger.tag_tokens([["we", "met", "Ulo"]]) == [["O", "O", "B-NAME"]]
    assert [source.kind for source in run.sources] == ["teacher", "text", "text"]
    assert re.search(rf"agreement with the teacher .* {100 * run.dev.f1:.2f}", printed)
    assert "agreement with the teacher" in (tmp_path / "run" / "report.html").read_text()


def test_the_teacher_s_text_is_split_as_the_labelled_data_is(teacher, write):
    gold = write("Ulo B-NAME\n- O\nled O\n\n" * 12, "train.txt")
    options = {"teacher": teacher, "text": [write("Kest-born ones")], "train": gold, "dev": gold}
    data = load_data(build_config(TaggerConfig, options=options))
    assert data.teacher_labelled[0].sentences[0].tokens == ["Kest", "-", "born", "ones"]


def test_the_teacher_reads_the_chosen_column_of_a_table(teacher, write):
    gold = write("Ulo B-NAME\nled O\n\n" * 12, "train.txt")
    table = write("id,note\n7,Kest left\n", "notes.csv")
    options = {"teacher": teacher, "text": [table], "text_column": "note", "train": gold, "dev": gold}
    data = load_data(build_config(TaggerConfig, options=options))
    assert [s.tokens for document in data.teacher_labelled for s in document.sentences] == [["Kest", "left"]]


def test_a_teacher_without_a_fast_tokeniser_is_refused(teacher, write, tmp_path):
    (tmp_path / "teacher" / "tokenizer.json").unlink()
    write(json.dumps({"tokenizer_class": "ByT5Tokenizer"}), "teacher/tokenizer_config.json")
    with pytest.raises(KerasnerError, match="no fast tokeniser"):
        distill(teacher, write("Ulo ran"), vectors="none", output=tmp_path / "run")


def test_with_gold_data_the_types_must_agree_and_dev_stays_unseen(teacher, write):
    options = {"teacher": teacher, "text": [write("Ulo ran\n\nKest sat")]}
    with pytest.raises(KerasnerError, match="differ"):
        load_data(build_config(TaggerConfig, options=options | {"dataset": "demo"}))
    gold = {"train": write("Vell B-name\n", "train.txt"), "dev": write("Ulo B-name\nran O\n", "dev.txt")}
    (taught,) = load_data(build_config(TaggerConfig, options=options | gold)).teacher_labelled[0].sentences
    assert (taught.tokens, taught.tags) == (["Kest", "sat"], ["B-name", "O"])


def test_a_spacy_pipeline_teaches_and_its_types_can_be_renamed(write, tmp_path, monkeypatch):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    names = {"Ulo Kest": "PERSON", "Zorvia": "GPE", "Monday": "DATE"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": label, "pattern": name} for name, label in names.items()]
    )
    nlp.to_disk(tmp_path / "teacher")
    lines = (
        f'{{"text": "On Monday Ulo\\nKest saw {n} Zorvia-based mills. It rained {n} times."}}\n'
        for n in range(40)
    )
    config = TaggerConfig(
        teacher=str(tmp_path / "teacher"),
        text=[str(write("".join(lines), "text.jsonl"))],
        teacher_types=["PERSON=PER", "GPE=LOC", "*=O"],
        vectors=["none"],
    )
    data = load_data(config)
    first, second = data.splits.train[0].sentences
    assert [(first.text_of(span), span.label) for span in first.spans] == [
        ("Ulo Kest", "PER"),
        ("Zorvia", "LOC"),
    ]
    assert (second.spans, "-" in data.tokenizer.joiners) == ([], False)
    monkeypatch.delattr(spacy, "load")
    assert load_data(config).fingerprint() == data.fingerprint()


def test_a_new_revision_on_the_hub_is_asked_again_and_never_converted(teacher, tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("DISABLE_SAFETENSORS_CONVERSION", "0")
    repository = tmp_path / "models--someone--tagger"
    for commit, label in (("a" * 40, "B-OLD"), ("b" * 40, "B-NEW")):
        config = shutil.copytree(teacher, repository / "snapshots" / commit) / "config.json"
        config.write_text(config.read_text().replace("B-NAME", label))
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text(commit)
        assert TaggerTeacher(Checkpoint.find("someone/tagger")).label([["Ulo"]]) == [[(0, 1, label[2:])]]
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"


def test_an_upgraded_spacy_pipeline_is_asked_again(write, tmp_path, monkeypatch):
    spacy = pytest.importorskip("spacy")
    write("", "xx_teacher/__init__.py")
    monkeypatch.syspath_prepend(tmp_path)
    for version, label in (("1.0", "OLD"), ("2.0", "NEW")):
        nlp = spacy.blank("en")
        nlp.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": "Ulo"}])
        monkeypatch.setattr(spacy, "load", lambda name, exclude, nlp=nlp: nlp)
        write(json.dumps({"version": version}), "xx_teacher/meta.json")
        assert SpacyTeacher("xx_teacher").label(["Ulo ran"]) == [[(0, 3, label)]]
