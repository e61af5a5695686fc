from dataclasses import replace

import numpy as np
import onnx
import pytest
from scipy.special import logsumexp

from kerasner import KerasnerError, Tagger
from kerasner.data.datasets import load_dataset
from kerasner.export.convert import export_tagger
from kerasner.export.parity import check_parity
from kerasner.models.restore import build_tagger, stored_weights
from kerasner.models.weights import get_weights
from kerasner.runtime.model_file import ModelFile
from kerasner.training.batches import Encoded
from kerasner.training.config import TaggerConfig
from kerasner.training.material import prepare
from kerasner.training.trainer import TaggerTrainer, initial_model
from support import cli, legal_paths

SPLITS = load_dataset("demo")
SENTENCES = [sentence.tokens for sentence in SPLITS.dev[:30]] + [["Oslo"], ["A4", "in", "2009"]]


def random_model(**settings):
    """Untrained weights give varied tags, which tests an export harder than trained ones."""
    config = TaggerConfig(**{"vectors": ["none"], "units": 6, "calibrate": False} | settings)
    material = prepare(config, SPLITS, [])
    model, rng = TaggerTrainer(config, material).finished_model(), np.random.default_rng(0)
    for weight in model.trainable_weights:
        weight.assign(rng.normal(0, 0.5, weight.shape))
    return model, material.featuriser


@pytest.mark.parametrize(
    ("settings", "lstms"),
    [
        ({"layers": 2, "char_types": True, "vectors": ["none", "none"], "lexicon_matching": ["partial"]}, 2),
        ({"encoder": "separate", "layers": 2, "projection": 0, "highway_layers": 0, "fold_digits": True}, 4),
        ({"encoder": "window", "char_filters": 0, "loss": "cross-entropy", "lexicon_encoding": "yn"}, 0),
        ({"vectors": [], "capitalisation": False, "split_digits": True}, 1),
    ],
)
def test_every_variant_exports_and_comes_back(settings, lstms, write, tmp_path):
    names = write("New York City,LOC\nOslo,LOC\nAda Hale,PER\n", "names.csv")
    model, featuriser = random_model(**settings, lexicons=[str(names)])
    export_tagger(model, featuriser, [], SENTENCES).write(tmp_path / "m.onnx")
    names.unlink()
    onnx.checker.check_model(tmp_path / "m.onnx")
    kinds = [node.op_type for node in onnx.load(tmp_path / "m.onnx").graph.node]
    assert (kinds.count("LSTM"), kinds.count("Loop")) == (lstms, 0)
    file = ModelFile.read(tmp_path / "m.onnx")
    check_parity(model, file, SENTENCES)
    np.testing.assert_equal(
        get_weights(build_tagger(file.about, file.featuriser, stored_weights(file))), get_weights(model)
    )
    assert list(map(len, Tagger(file).tag_tokens(SENTENCES))) == list(map(len, SENTENCES))


@pytest.fixture(scope="module")
def exported():
    model, featuriser = random_model()
    # Without this push, a random model gives only entities of one token.
    model.crf.transitions.assign_add(
        [[2.0 * (tag[0] in "IE") for tag in model.crf.tags]] * len(model.crf.tags)
    )
    return model, export_tagger(model, featuriser, [], SENTENCES)


def test_a_score_is_the_entity_s_probability_under_the_crf(exported):
    model, file = exported
    sentences = [tokens[:size] for tokens in SENTENCES[:6] for size in (1, 3)]
    transitions, start, end = model.crf.get_weights()
    sizes = set()
    for tokens, found in zip(sentences, Tagger(file).spans(sentences), strict=True):
        emissions = model(Encoded(file.featuriser, [tokens]).batch(np.array([0]))[0])[0].numpy()
        paths = np.array(legal_paths(model.crf.tags, len(tokens)))
        scores = emissions[np.arange(len(tokens)), paths].sum(1) + start[paths[:, 0]] + end[paths[:, -1]]
        scores += transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        names = np.array(model.crf.tags)[paths]
        for (first, last, label), chance in found.items():
            marks = "S" if last - first == 1 else "B" + "I" * (last - first - 2) + "E"
            agree = (names[:, first:last] == [f"{mark}-{label}" for mark in marks]).all(axis=1)
            assert chance == pytest.approx(np.exp(logsumexp(scores[agree]) - logsumexp(scores)), abs=1e-4)
            sizes.add(last - first)
    assert len(sizes) > 1


def test_an_export_that_differs_from_keras_fails(exported):
    model, file = exported
    proto = onnx.load_model_from_string(file.graph)
    tensor = next(tensor for tensor in proto.graph.initializer if tensor.name == "crf/transitions")
    tensor.CopyFrom(onnx.numpy_helper.from_array(-onnx.numpy_helper.to_array(tensor), tensor.name))
    with pytest.raises(KerasnerError, match="disagree"):
        check_parity(model, replace(file, graph=proto.SerializeToString()), SENTENCES)


def test_int8_within_a_size(tmp_path):
    done = cli("export", "en", "--output", tmp_path / "m.onnx", "--quantize", "int8", "--max-size", "5MB")
    assert "lost" in done.stdout
    assert 4_900_000 < (tmp_path / "m.onnx").stat().st_size <= 5_000_000
    assert "DynamicQuantizeLSTM" in {node.op_type for node in onnx.load(tmp_path / "m.onnx").graph.node}
    assert "passed" in cli("bench", tmp_path / "m.onnx", "--sentences", 20).stdout


def test_a_lossy_export_that_loses_too_much_writes_nothing(demo_run, tmp_path):
    from kerasner.jobs.export import export

    size = (demo_run / "model.onnx").stat().st_size
    for max_bytes, message in ((1000, "cannot fit"), (size - 14_000, "nothing was written")):
        with pytest.raises(KerasnerError, match=message):
            export(str(demo_run), tmp_path / "m.onnx", int8=False, max_bytes=max_bytes, dev=None, tolerance=0)
    assert not list(tmp_path.iterdir())
    with pytest.raises(KerasnerError, match="finished run"):
        export("en", demo_run / "model.onnx", int8=False, max_bytes=None, dev=None, tolerance=None)


def test_a_default_model_with_full_tables_is_at_most_15_mb():
    config = TaggerConfig(vectors=["en"] * len(TaggerConfig().vectors))
    material = prepare(config, SPLITS, [])
    file = export_tagger(initial_model(config, material), material.featuriser, [], SENTENCES)
    assert 14e6 < len(file.to_bytes()) <= 15e6
