"""The packaged model, and the runs that start from it."""

import re
import shutil
from pathlib import Path

import pytest

import kerasner
from kerasner import KerasnerError, Tagger
from kerasner.config import kept_english
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.jobs.setup import config_and_folder
from kerasner.modelfile.model_file import ENGLISH
from support import ROOT, SHARED_DATA, cases, needs_corpora, run_command

STORED = ROOT / "tests" / "format1"
DEMO = ROOT / "kerasner" / "data" / "demo"


@pytest.mark.parametrize("case", cases("text") + cases("layout"))
def test_reported_faults(case, english):
    found = Tagger(english.model, types=["PER", "ORG", "LOC"]).tag(case["text"])
    assert [{"start": e.start, "end": e.end, "label": e.label} for e in found] == case["entities"]


def test_its_types_and_where_its_spans_end(english):
    text = "The Lisbon-based firm paid $4 million on 3 May 2021 for a third of the World Bank's Kenyan loans."
    found = {e.text: e.label for e in english.tag(text)}
    assert {
        "Lisbon": "LOC",
        "$4 million": "MONEY",
        "3 May 2021": "DATE",
        "World Bank": "ORG",
        "Kenyan": "NORP",
    }.items() <= found.items()
    assert len(english.labels) == 17


def test_it_is_small_and_its_sources_are_credited(english):
    assert ENGLISH.stat().st_size <= 6_000_000
    sources, notice = english.model.description.sources, (ROOT / "NOTICE").read_text()
    assert all(source.name in notice for source in sources)
    assert not any(re.search("research|non-commercial", source.terms) for source in sources)


def test_the_ten_lines_in_the_docs_work(tmp_path, monkeypatch, capsys):
    shutil.copy(ENGLISH, tmp_path / "model.onnx")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "model-file.md").read_text(), re.DOTALL)[1])
    assert capsys.readouterr().out == "Ada PER\nSão Paulo LOC\n"


@needs_corpora
def test_it_keeps_its_accuracy(english):
    assert kerasner.evaluate(english, SHARED_DATA / "wikigold" / "dev.txt").types["PER"].f1 > 0.85


def start_of(options, **given):
    return config_and_folder(TaggerConfig, options, output=None, resume=False, may_fine_tune=True, **given)[
        0
    ].init


def test_only_small_english_data_with_no_design_starts_from_it(write, capsys):
    small = {"train": [DEMO / "train.conll"]}
    assert start_of(small | {"epochs": 3}) == "en"
    assert "--init none" in capsys.readouterr().err
    dutch = write(
        "Gisteren O\nreed O\nJan B-PER\nnaar O\nhuis O\nomdat O\nhij O\nmoe O\nwas O\n\n" * 30, "nl.txt"
    )
    large = write((DEMO / "train.conll").read_text() * 6, "large.txt")
    for options in (
        *(
            small | setting
            for setting in ({"init": "none"}, {"units": 8}, {"vectors": ["none"]}, {"lexicons": ["x"]})
        ),
        *({"train": [dutch]}, {"train": [large]}, {"dataset": "wnut17"}),
    ):
        assert start_of(options) is None
    assert start_of(small, preset="two-layer") is start_of(small, file=write("seed = 2", "c.toml")) is None


def test_a_stored_config_gets_the_new_model_and_says_so(write, capsys):
    stored = write("format = 1\ninit = 'en'\nunits = 144\nprojection = 112\ndataset = 'demo'\n", "old.toml")
    assert start_of({}, file=stored) == "en"
    assert "new model" in capsys.readouterr().err


def test_a_run_keeps_the_model_that_it_began_with(tmp_path, write, monkeypatch):
    config = write("format = 2\nvectors = ['glove', 'en']\n", "config.toml")
    kept_english.keep_english(build_config(TaggerConfig, file=config), tmp_path)
    assert build_config(TaggerConfig, file=config).vectors == ["glove", "en"]
    monkeypatch.setattr(kept_english, "ENGLISH", write(b"a later release's", "later.onnx"))
    assert Path(build_config(TaggerConfig, file=config).vectors[1]).read_bytes() == ENGLISH.read_bytes()


def test_a_run_of_format_1_resumes_when_given_the_old_model(tmp_path):
    """A small model stands in for the old `en`, in a run that was killed before its first checkpoint."""
    old, run = STORED / "run" / "model.onnx", tmp_path / "run"
    run.mkdir()
    (run / "config.toml").write_text("format = 1\ndataset = 'demo'\ninit = 'en'\nunits = 16\nepochs = 1\n")
    with pytest.raises(KerasnerError, match=r"--resume --init FILE\.onnx"):
        run_command("train", "--output", run, "--resume")
    run_command("train", "--output", run, "--resume", "--init", old)
    assert kerasner.Run.load(run).scores["dev"].f1 > 0.7
