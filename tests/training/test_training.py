import json
import subprocess
from dataclasses import replace

import keras
import numpy as np
import pytest

from kerasner import KerasnerError, Tagger, train
from kerasner.config.building import build_config, read_toml
from kerasner.config.settings import TaggerConfig
from kerasner.data.datasets import DEMO
from kerasner.modelfile.model_file import ModelFile
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights
from kerasner.network.component_layer import kernels_of
from kerasner.network.weights import keras_weights
from kerasner.text.words import Words
from kerasner.training.loop import Diverged, Epoch, Loop
from kerasner.training.tagger.data import load_data
from kerasner.training.tagger.prepared import prepare
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from support import KERASNER, cli, demo_features, metrics, run_command, wait_for


def test_a_run_folder(demo_run):
    names = {file.name for file in demo_run.iterdir()} - {".lock"}
    assert names == {"config.toml", "model.keras", "model.onnx", "metrics.json", "report.html", "dev.jsonl"}
    result = metrics(demo_run)
    assert result["test"]["f1"] > 0.85
    assert result["dev"]["f1"] == pytest.approx(max(epoch["dev_f1"] for epoch in result["history"]), abs=0.02)
    assert read_toml(demo_run / "config.toml").keys() == TaggerConfig.model_fields.keys()
    assert isinstance(keras.saving.load_model(demo_run / "model.keras", safe_mode=True), TaggerModel)
    assert "model-labelled" in ModelFile.read(demo_run).description.sources[0].terms


def test_tensorflow_stays_off_the_screen(demo_run):
    lines = (demo_run.parent / "stderr.txt").read_text().splitlines()
    assert all(line.startswith(("400 train", "epoch ", "training: ", "wrote ")) for line in lines), lines


def test_a_finished_run_is_never_overwritten(demo_run):
    before = (demo_run / "model.onnx").stat().st_mtime_ns
    assert "never overwritten" in cli("train", "--dataset", "demo", "--output", demo_run, ok=False).stderr
    assert (
        "seed was 1 and is now 2"
        in cli("train", "--output", demo_run, "--resume", "--seed", 2, ok=False).stderr
    )
    assert "test" in cli("train", "--output", demo_run, "--resume").stdout
    assert (demo_run / "model.onnx").stat().st_mtime_ns == before


def test_a_killed_run_resumes_to_the_same_model(demo_run, tmp_path):
    command = [*KERASNER, "train", "--config", demo_run / "config.toml", "--output", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_for((tmp_path / "checkpoint.npz").exists)
        assert "another process" in cli("train", "--output", tmp_path, "--resume", ok=False).stderr
        process.kill()
    assert not (tmp_path / "metrics.json").exists()
    assert "epoch 1/" not in cli("train", "--output", tmp_path, "--resume").stderr
    first, second = (
        get_weights(keras.saving.load_model(run / "model.keras")) for run in (demo_run, tmp_path)
    )
    np.testing.assert_equal(first, second)


def test_a_word_that_training_never_met_uses_its_vector(write, tmp_path):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in range(120)]
    labels = ["FISH", "TREE"] * 60
    rows = [
        f"{w} {(x == 'FISH') - 0.5} {rng.normal(0, 0.1):.3f}\n" for w, x in zip(words, labels, strict=True)
    ]
    data = "".join(f"a O\n{w} B-{x}\n\n" for w, x in zip(words[:100], labels, strict=False))
    options = {
        "train": write(data),
        "vectors": [write("".join(rows), "v.txt")],
        "char_filters": 0,
        "layers": 1,
        "units": 8,
        "epochs": 12,
    }
    train(**options, output=tmp_path / "run")
    found = Tagger.load(tmp_path / "run").tag_tokens([["a", word] for word in words[100:]])
    assert [tags[1][2:] for tags in found] == labels[100:]


def test_fine_tuning_with_new_labels_and_words(demo_run, write, tmp_path):
    text = (
        (DEMO / "dev.conll").read_text(encoding="utf-8").replace("-PER", "-person").replace("-MISC", "-folk")
    )
    options = {"train": write(text + "Жук\tB-folk\nЖук\tO\n"), "init": demo_run, "epochs": 2}
    run = train(**options, output=tmp_path / "run")
    tuned = Tagger.load(tmp_path / "run")
    assert [e.label for e in tuned.tag("Ada flew to Oslo.")] == ["person", "LOC"]
    assert tuned.model.spec().featuriser.vocabularies[0].find(Words.of(["жук"])).all()
    assert metrics(run.folder)["init"] == str(demo_run)
    before, after = (
        keras_weights(ModelFile.read(run).spec().weights) for run in (demo_run, tmp_path / "run")
    )
    assert np.abs(before["projection/kernel"] - after["projection/kernel"]).mean() < 0.002
    assert np.abs(before["bilstm/kernel_0"] - after["bilstm/kernel_0"]).mean() > 0.002
    assert [source.kind for source in tuned.model.description.sources] == ["data", "model", "data"]


def test_only_kernels_decay_and_stored_vectors_stay_out_of_checkpoints():
    model = initial_model(*demo_features(units=4, char_widths=[2, 3], projection=6))
    names = {id(variable): name for name, variable in model.named_weights().items()}
    assert {names[id(kernel)] for kernel in kernels_of(model)} == {
        "char_cnn/kernel_0", "char_cnn/kernel_1", "highway_0/transform/kernel", "highway_0/gate/kernel",
        "projection/kernel", "bilstm/kernel_0", "bilstm/recurrent_kernel_0", "output_0/kernel",
    }  # fmt: skip
    assert [names[id(variable)] for variable in model.stored_vectors()] == ["words_0/codes", "words_0/scales"]


def test_the_paper_s_recipe_learns_and_uses_the_last_epoch():
    options = {"dataset": "demo", "vectors": ["none"], "units": 16, "epochs": 3}
    config = build_config(TaggerConfig, preset="chiu-conll2003", assignments=["lexicons=[]"], options=options)
    prepared = prepare(config, load_data(config))
    loop = Loop(TaggerTrainer(config, prepared))
    first, _, last = loop.run()
    assert (len(prepared.train), last.dev_f1, loop.best_epoch) == (480, None, last)
    assert last.loss < 0.8 * first.loss


@pytest.mark.parametrize(("copies", "kept"), [(1, 3), (5, 1)])
def test_only_a_large_dev_set_prefers_an_early_epoch_by_a_little(copies, kept):
    config, prepared = demo_features(units=16)
    dev = [example for example in prepared.dev if example.sentence.spans][:40] * copies
    loop = Loop(TaggerTrainer(config, replace(prepared, dev=dev)))
    loop.history = [Epoch(n, 0.0, f1, 0.0) for n, f1 in enumerate([0.82, 0.6, 0.8, 0.65], 1)]
    assert loop.best_epoch.epoch == kept


def test_a_trial_that_blows_up_fails_in_that_epoch():
    settings = {"optimizer": "sgd", "learning_rate": 1.0, "clip_norm": 0.0, "converged_f1": 0.5}
    loop = Loop(TaggerTrainer(*demo_features(units=16, schedule="constant", **settings)))
    with pytest.raises(Diverged, match="epoch 1 did worse than guessing"):
        next(loop.run())


def test_seeds_that_fail_to_converge_are_replaced_a_bounded_number_of_times(tmp_path):
    options = [
        "--dataset",
        "demo",
        "--epochs",
        1,
        "--set",
        "converged_f1=0.999",
        "--seeds",
        1,
        "--output",
        tmp_path,
    ]
    done = cli("train", *options, ok=False)
    assert done.stdout.count("failed to converge") == 2
    assert list(json.loads((tmp_path / "summary.json").read_text())["seeds"]) == ["1", "2"]
    before = {file: file.stat().st_mtime_ns for file in tmp_path.glob("seed-*")}
    with pytest.raises(KerasnerError, match="only 0 of 2 seeds converged"):
        run_command("train", "--output", tmp_path, "--resume")
    assert {file: file.stat().st_mtime_ns for file in tmp_path.glob("seed-*")} == before
    (tmp_path / "seeds.json").unlink()  # Format 1 did not record the number.
    with pytest.raises(KerasnerError, match="go on with --seeds N --resume"):
        run_command("train", "--output", tmp_path, "--resume")
