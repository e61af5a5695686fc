import json
import logging
import os
import random
import re
import shutil
import signal
import subprocess
import sys

import pytest

import kerasner
from kerasner import Entity, KerasnerError
from kerasner.jobs import folder as folders
from kerasner.jobs import seeds
from kerasner.jobs import train as training
from kerasner.runtime.display import TaggedText
from support import ROOT, TINY, metrics, run_command

PEOPLE = ["Ada", "Ulo Kest", "Mira", "Jon Hale", "Tove", "Ravi"]
PLACES = ["Oslo", "Port Vell", "Lima", "Kyoto", "Accra", "Quito"]
DATA = [
    {"text": f"{a} flew to {b}.", "entities": [(0, len(a), "PER"), (len(a) + 9, len(a + b) + 9, "LOC")]}
    for a in PEOPLE
    for b in PLACES
]
QUICK = TINY | {"epochs": 6, "learning_rate": 0.03}


def surroundings():
    root = logging.getLogger()
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    return list(root.handlers), root.level, root.manager.disable, handlers, os.getcwd(), random.getstate()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return kerasner.train(DATA, output=tmp_path_factory.mktemp("api"), **QUICK)


def test_a_run_from_memory_has_typed_results_that_tagging_reaches(run):
    assert [(e.text, e.label) for e in run.tagger.tag("Mira flew to Lima.")] == [
        ("Mira", "PER"),
        ("Lima", "LOC"),
    ]
    assert (run.test, [epoch.epoch for epoch in run.history]) == (None, [1, 2, 3, 4, 5, 6])
    assert (run.dev.f1, run.dev.raw_text, list(run.dev.types), run.mistakes) == (1, True, ["LOC", "PER"], [])
    texts = [json.loads(line)["text"] for line in (run.folder / "dev.jsonl").read_text().splitlines()]
    assert len(texts) == 4 and set(texts) < {record["text"] for record in DATA}
    assert kerasner.evaluate(run, run.folder / "dev.jsonl").types == run.dev.types
    assert kerasner.Run.load(run.folder) == run
    assert run._repr_html_().count("<svg") == 2


def test_scores_name_their_mistakes(run):
    scores = kerasner.evaluate(
        run.tagger, [DATA[0], {"text": "Ada flew to Oslo.", "entities": [(0, 3, "PER")]}]
    )
    assert (scores.precision, scores.recall) == (0.75, 1)
    assert [(m.kind, m.text, m.predicted) for m in scores.mistakes] == [("spurious", "Oslo", (12, 16, "LOC"))]
    assert scores.mistakes[0].place.startswith("record 1")


def test_a_run_is_exported(run, tmp_path):
    exported = kerasner.export_model(run, tmp_path / "m.onnx", quantize="int8")
    assert (exported.size, exported.loss.before) == (exported.path.stat().st_size, 1)
    assert kerasner.evaluate(exported.path, run.folder / "dev.jsonl").f1 == exported.loss.after == 1


def test_an_interrupt_leaves_the_process_as_it_was_and_a_run_that_resumes(run, write, tmp_path, monkeypatch):
    def interrupt(message):
        if message.startswith("epoch 2/"):
            raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs" / "train").mkdir(parents=True)
    vectors = {"vectors": write("flew 1 0\nto 0 1\n", "v.txt"), "lexicons": write("Oslo,LOC\n", "names.csv")}
    before = surroundings()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folders, "say", interrupt)
        kerasner.train(DATA, **QUICK | vectors)
    with pytest.raises(KerasnerError, match="train was"):
        kerasner.train(DATA[1:], resume=True)
    for name, changed in {"v.txt": "flew 0 1\nto 1 0\n", "names.csv": "Lima,LOC\n"}.items():
        original = (tmp_path / name).read_text()
        write(changed, name)
        with pytest.raises(KerasnerError, match="vectors or lexicons have changed"):
            kerasner.train(output="runs/train-2", resume=True)
        write(original, name)
    moved = shutil.move(tmp_path / "runs" / "train-2", tmp_path / "moved")
    resumed = kerasner.train(output=moved, resume=True)
    assert (resumed.folder, len(resumed.history)) == (moved, 6)
    shutil.move(moved, tmp_path / "runs" / "train-2")
    resumed = kerasner.train(DATA, resume=True)
    assert resumed.folder == tmp_path / "runs" / "train-2"
    assert len(list((resumed.folder / ".data").iterdir())) == 1
    assert surroundings() == before


def test_a_finished_run_refuses_changed_data_and_tags_its_dev_set_once_for_each_graph(
    write, tmp_path, monkeypatch
):
    def save(records, name):
        return write("\n".join(map(json.dumps, records)), name)

    def noting(tagger, documents):
        tagged.append((tagger.model.graph, id(documents)))
        return predict(tagger, documents)

    tagged, predict, folder = [], training.predict, tmp_path / "seeds" / "seed-1"
    monkeypatch.setattr(training, "predict", noting)
    parts = {"training": DATA[:24], "dev": DATA[24:30], "test": DATA[30:]}
    files = [save(records, f"{name}.jsonl") for name, records in parts.items()]
    run = kerasner.train(*files, output=folder, **TINY, epochs=1)
    assert len(tagged) == len(set(tagged))
    shutil.copy(folder / "config.toml", folder.parent)
    for name, records in parts.items():
        save(records[1:], f"{name}.jsonl")
        for call in (
            lambda: kerasner.train(output=folder, resume=True),
            lambda: kerasner.cross_validate(output=folder, resume=True, folds=2),
            lambda: kerasner.train_seeds(output=folder.parent, resume=True, seeds=2),
        ):
            with pytest.raises(KerasnerError, match=f"the {name} data has changed"):
                call()
        save(records, f"{name}.jsonl")
    assert kerasner.train(output=folder, resume=True) == run
    # Metrics of format 1 have no fingerprints, but the run has its dev set.
    (folder / "metrics.json").write_text(json.dumps(metrics(folder) | {"format": 1, "fingerprints": None}))
    assert kerasner.train(output=folder, resume=True) == run
    save(DATA[25:30], "dev.jsonl")
    with pytest.raises(KerasnerError, match="the dev data has changed"):
        kerasner.train(output=folder, resume=True)


def test_the_function_and_the_command_train_seeds_with_the_same_settings(write, tmp_path, monkeypatch):
    def stop(config, *arguments, **options):
        configs.append(config)
        raise KerasnerError("stopped")

    configs = []
    monkeypatch.setattr(seeds, "run_seeds", stop)
    file = write("Ada B-PER\nis O\nin O\nthe O\nhouse O\n")
    with pytest.raises(KerasnerError, match="stopped"):
        kerasner.train_seeds(file, seeds=2, output=tmp_path / "a")
    with pytest.raises(KerasnerError, match="stopped"):
        run_command("train", "--train", file, "--seeds", 2, "--output", tmp_path / "b")
    assert configs[0] == configs[1] and configs[0].init == "en"


@pytest.mark.parametrize("name", ["", "model.onnx"])
def test_suggest_leaves_out_a_run_s_own_texts_however_the_model_is_named(run, name, tmp_path):
    copy, texts = shutil.copytree(run.folder, tmp_path / "copy"), [DATA[0]["text"], "Nothing else happened."]
    config = copy / "config.toml"
    config.write_text(config.read_text().replace(str(run.folder), "/gone"))
    assert [task.text for task in kerasner.suggest(model=copy / name, texts=texts).tasks] == texts[1:]


def test_a_call_that_is_refused_leaves_nothing_in_the_way(tmp_path):
    with pytest.raises(KerasnerError, match="did you mean epochs"):
        kerasner.train(DATA, output=tmp_path, epoch=3)
    with pytest.raises(KerasnerError, match="record 36"):
        kerasner.train([*DATA, {"text": "Hi", "entities": [(0, 9, "PER")]}], output=tmp_path, strict=True)
    with pytest.raises(KerasnerError, match="too few entities"):
        kerasner.train(DATA[:1], output=tmp_path, **QUICK)
    assert {file.name for file in tmp_path.iterdir()} <= {".lock"}


def test_train_may_repeat_and_takes_the_options_of_reading(write, tmp_path):
    first = write("".join(f"{name.split()[0]} B-PER B-X\nran O O\n\n" for name in PEOPLE), "a.txt")
    second = write("".join(f"in O O\n{name.split()[0]} B-LOC B-Y\n\n" for name in PLACES), "b.txt")
    settings = [f"--set={name}={value}" for name, value in TINY.items()]
    options = ["--tag-column", 2, "--keep-empty", "--strict", "--epochs", 1, "-o", tmp_path / "run"]
    run_command("train", "--train", first, "--train", second, *settings, *options)
    assert kerasner.Tagger.load(tmp_path / "run").labels == ["LOC", "PER"]
    assert [source["name"] for source in metrics(tmp_path / "run")["sources"]] == ["a.txt", "b.txt"]
    scores = json.loads(run_command("evaluate", tmp_path / "run", first, "--tag-column", 2, "--json"))
    assert scores["types"]["PER"]["support"] == 6


@pytest.mark.parametrize(
    "command",
    [["train", "--train"], ["tune", "--train"], ["unseen", "train", "--train"], ["evaluate", "en"]],
    ids=" ".join,
)
def test_strict_refuses_a_repair_in_every_command(command, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = [*DATA, {"text": "Ada flew to Quito.", "entities": [(12, 16, "LOC")]}]
    with pytest.raises(KerasnerError, match=r"slip\.jsonl, line 37"):
        run_command(*command, write("\n".join(map(json.dumps, records)), "slip.jsonl"), "--strict")


def test_reading_and_scoring_need_nothing_from_the_train_extra():
    code = f"""
import sys, kerasner
assert not [name for name in sys.modules if name.startswith(("kerasner.jobs", "jinja2"))]
kerasner.evaluate("en", kerasner.read({DATA[:2]!r}))._repr_html_()
kerasner.Run.load({str(ROOT / "tests" / "format1" / "run")!r})._repr_html_()
assert not sys.modules.keys() & {{"tensorflow", "pydantic", "scipy", "seqeval", "filelock", "tomli_w"}}
kerasner.train
assert "tensorflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_tagged_text_is_a_list_that_shows_its_text_as_text():
    entities = [Entity(2, 10, '"><i>', "<script>", 0.9)]
    tagged = TaggedText(entities, "& <script> $1 \ud800")
    assert (tagged, repr(tagged)) == (entities, repr(entities))
    shown = tagged._repr_html_()
    assert set(re.findall(r"<(\w+)", shown)) == {"div", "mark", "b"}
    assert re.sub("<.*?>", "", shown) == "&amp; &lt;script&gt;&quot;&gt;&lt;i&gt; $1 \\ud800"


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook, names = json.loads((ROOT / "examples" / "train.ipynb").read_text()), {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["scores"].f1 > 0.7
    found = kerasner.Tagger.load("orders.onnx").tag("Please send 3 crates of pears to Bergen.")
    assert [(e.text, e.label) for e in found] == [("pears", "PRODUCT"), ("Bergen", "CITY")]
