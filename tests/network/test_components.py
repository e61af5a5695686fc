"""One test takes every kind of component through fitting, saving, export, int8 and restoring."""

import keras
import numpy as np
import onnx
import pytest

from kerasner import Tagger
from kerasner.export.convert import convert_tagger
from kerasner.export.int8 import quantize
from kerasner.modelfile.model_file import ModelFile
from kerasner.models.restore import build_tagger
from kerasner.models.weights import get_weights
from kerasner.network.decoders import DECODERS
from kerasner.network.encoders import ENCODERS
from kerasner.network.weights import keras_weights
from kerasner.training.loop import Loop
from kerasner.training.tagger.trainer import TaggerTrainer
from support import demo_features, demo_sentences, operators

SENTENCES = [sentence.tokens for sentence in demo_sentences("dev")[:30]] + [["Oslo"], ["A4", "in", "2009"]]
SMALL = {"units": 6, "char_filters": 8, "epochs": 2, "batch_size": 100, "calibrate": False, "narrow_to": 0}

VARIANTS = {
    "bilstm": {
        "transitions": "shared",
        "char_types": True,
        "vectors": ["none", "none"],
        "lexicon_matching": ["partial"],
    },
    "separate": {"transitions": True, "highway_layers": 0, "fold_digits": True},
    "window": {"transitions": False, "char_filters": 0, "loss": "cross-entropy", "lexicon_encoding": "yn"},
    "gru": {"vectors": [], "capitalisation": False, "split_digits": True, "char_widths": [2, 5]},
    "convolution": {"projection": 9},
    "custom": {"encoder": lambda: keras.layers.Conv1D(5, 3, padding="same")},
}
"""Each encoder, with other settings that between them cover every decoder and every part of the embedder."""


def test_the_variants_cover_every_kind():
    assert VARIANTS.keys() == ENCODERS.keys()
    assert {settings.get("transitions") for settings in VARIANTS.values()} >= DECODERS.keys()


@pytest.mark.parametrize("encoder", VARIANTS)
def test_a_component_fits_saves_exports_quantises_and_comes_back(encoder, write, tmp_path):
    names = write("New York City,LOC\nOslo,LOC\nAda Hale,PER\n", "names.csv")
    settings = SMALL | {"encoder": encoder, "layers": 2, "lexicons": [str(names)]} | VARIANTS[encoder]
    config, prepared = demo_features(
        **{name: value() if callable(value) else value for name, value in settings.items()}
    )
    trainer = TaggerTrainer(config, prepared)
    before = get_weights(trainer.model.encoder)
    first, last = Loop(trainer).run()
    assert last.loss < first.loss
    assert all((value != before[name]).any() for name, value in get_weights(trainer.model.encoder).items())

    # Random weights give varied tags, which test an export harder than those of a barely trained model.
    model, rng = trainer.finished_model(), np.random.default_rng(0)
    for weight in model.trainable_weights:
        weight.assign(rng.normal(0, 0.3, weight.shape) if weight.shape else 1.5)
    model, spec = convert_tagger(model, prepared.featuriser, [], SENTENCES)
    model.save(tmp_path / "model.keras")
    np.testing.assert_equal(
        get_weights(keras.saving.load_model(tmp_path / "model.keras")), get_weights(model)
    )

    ModelFile.of(spec).write(tmp_path / "model.onnx")
    names.unlink()
    onnx.checker.check_model(tmp_path / "model.onnx")
    file = ModelFile.read(tmp_path / "model.onnx")
    assert {domain for domain, _ in operators(file)} <= {"", "kerasner"}
    assert ModelFile.of(file.spec()).graph == file.graph
    np.testing.assert_equal(get_weights(build_tagger(file.spec())), get_weights(model))

    int8 = ModelFile.of(quantize(file.spec(), [token for tokens in SENTENCES for token in tokens]))
    assert operators(int8).count(("com.microsoft", "DynamicQuantizeLSTM")) == operators(file).count(
        ("", "LSTM")
    )
    tagger = Tagger(int8)
    tags = [np.concatenate(own.tag_tokens(SENTENCES)) for own in (Tagger(file), tagger)]
    assert len(set(tags[0])) > 1 and (tags[0] == tags[1]).mean() > 0.85
    assert tagger.spans(SENTENCES) == [
        pytest.approx(tagger.spans([tokens])[0], abs=1e-4) for tokens in SENTENCES
    ]
    texts = [" ".join(tokens) for tokens in SENTENCES]
    assert [[e[:3] for e in found] for found in tagger.tag_many(texts)] == [
        [e[:3] for e in tagger.tag(t)] for t in texts
    ]
    for name, value in keras_weights(int8.spec().weights).items():
        assert np.abs(value.astype(float) - spec.weights[name]).mean() < 0.04, name
