import json
from dataclasses import replace

import numpy as np
import pytest

import kerasner
from kerasner import KerasnerError, Tagger
from kerasner.corpus.types import Sentence
from kerasner.export.compress import compress
from kerasner.export.convert import convert_tagger
from kerasner.export.int8 import quantize
from kerasner.export.parity import checked_tagger
from kerasner.export.tables import keep_commonest, product_quantize
from kerasner.modelfile.model_file import ModelFile
from kerasner.models.restore import build_tagger
from kerasner.models.weights import get_weights
from kerasner.network.weights import keras_weights
from kerasner.training.tagger.trainer import TaggerTrainer
from support import ROOT, TINY, cli, demo_features, demo_sentences, operators

SENTENCES = [sentence.tokens for sentence in demo_sentences("dev")[:30]] + [["Oslo"], ["A4", "in", "2009"]]
WORDS = [token for tokens in SENTENCES for token in tokens]


def random_model(**settings):
    """Untrained weights give varied tags, which tests an export harder than trained ones."""
    config, prepared = demo_features(**{"units": 6, "calibrate": False, "narrow_to": 0} | settings)
    model, rng = TaggerTrainer(config, prepared).finished_model(), np.random.default_rng(0)
    for weight in model.trainable_weights:
        weight.assign(rng.normal(0, 0.3, weight.shape))
    centroids = [table.centroids for table in prepared.tables]
    return convert_tagger(model, prepared.featuriser, [], SENTENCES, centroids)


@pytest.fixture(scope="module")
def exported():
    return random_model()


def test_an_export_that_differs_from_keras_fails(exported):
    model, parts = exported
    wrong = parts.weights | {"output_0/kernel": -parts.weights["output_0/kernel"]}
    with pytest.raises(KerasnerError, match="disagree"):
        checked_tagger(model, replace(parts, weights=wrong), SENTENCES)


def test_the_margin_for_skipping_o_tokens_is_widened_until_viterbi_is_exact(exported):
    model, spec = exported
    narrow = spec.with_settings(confident_margin=0.01)
    widened = checked_tagger(model, narrow, SENTENCES)
    assert widened.architecture.confident_margin > 3
    tags = [Tagger(ModelFile.of(own)).tag_tokens(SENTENCES) for own in (narrow, widened, spec)]
    assert tags[0] != tags[1] == tags[2]
    assert checked_tagger(model, spec, SENTENCES) is spec


def test_int8_that_loses_too_much_gives_float_unless_it_was_asked_for(exported, capsys):
    def f1(tagger):
        return 0.8 if tagger.model.description.quantized else 0.9

    assert ("", "LSTM") in operators(compress(exported[1], f1, WORDS).file)
    assert "written as float" in capsys.readouterr().err
    with pytest.raises(KerasnerError, match="nothing was written"):
        compress(exported[1], f1, WORDS, int8=True)


def test_int8_weights_cannot_saturate(english):
    matrices = [
        w for name, w in english.model.spec().weights.items() if w.dtype == np.int8 and "kernel" in name
    ]
    assert len(matrices) >= 5
    assert max(np.abs(matrix).max() for matrix in matrices) == 63


def test_a_default_model_with_full_tables_is_under_6_mb_and_loses_nothing_to_its_centroids():
    _, parts = random_model(vectors=["en", "en"], units=126, narrow_to=110)
    file = ModelFile.of(quantize(product_quantize(parts), WORDS))
    assert 5e6 < len(file.to_bytes()) < 6e6
    before, after = (
        w["words_0/codes"] * w["words_0/scales"] for w in (parts.weights, keras_weights(file.spec().weights))
    )
    assert np.abs(before - after).mean() < 0.01 * np.abs(before).mean()


def test_pruning_keeps_the_commonest_words_with_their_vectors(english):
    from kerasner.network.weights import WeightStore
    from kerasner.text.words import Words

    def vectors(parts):
        rows = parts.featuriser.vocabularies[0].find(Words.of(["the", "germany", "harbour"]))
        return WeightStore(parts.weights).vectors("words_0", rows)

    full = english.model.spec()
    np.testing.assert_equal(vectors(ModelFile.of(keep_commonest(full, 0.3)).spec()), vectors(full))


def test_a_size_is_met(tmp_path):
    done = cli("export", "en", "--output", tmp_path / "m.onnx", "--max-size", "3MB", "--tolerance", 10)
    assert "lost" in done.stdout
    assert 2_900_000 < (tmp_path / "m.onnx").stat().st_size <= 3_000_000
    assert "passed" in cli("bench", tmp_path / "m.onnx", "--sentences", 20).stdout


def test_float_from_a_run_has_the_exact_weights(demo_run, tmp_path):
    import keras

    kerasner.export_model(demo_run, tmp_path / "m.onnx", quantize="none")
    file, saved = ModelFile.read(tmp_path / "m.onnx"), keras.saving.load_model(demo_run / "model.keras")
    assert {domain for domain, _ in operators(file)} == {""}
    np.testing.assert_equal(get_weights(build_tagger(file.spec())), get_weights(saved))


def test_a_lossy_export_that_loses_too_much_writes_nothing(demo_run, tmp_path):
    least = len(ModelFile.of(keep_commonest(ModelFile.read(demo_run).spec(), 0.05)).to_bytes())
    for size, message in ((1000, "cannot fit"), (least + 1000, "nothing was written")):
        with pytest.raises(KerasnerError, match=message):
            kerasner.export_model(demo_run, tmp_path / "m.onnx", max_size=size, tolerance=0)
    assert not list(tmp_path.iterdir())
    with pytest.raises(KerasnerError, match="finished run"):
        kerasner.export_model("en", demo_run / "model.onnx")


def test_a_model_holds_no_word_and_no_order_of_its_text(tmp_path):
    secret = "Zorvan quietly owes Mirelda seventeen".split()
    tables = []
    for number, words in enumerate((secret, secret[::-1])):
        records = [
            {"tokens": s.tokens, "tags": s.tags} for s in demo_sentences()[:40] + [Sentence(words, [])] * 2
        ]
        run = kerasner.train(records, records[:40], output=tmp_path / str(number), epochs=1, **TINY)
        assert not any(
            word.lower().encode() in (run.folder / "model.onnx").read_bytes().lower() for word in secret
        )
        tables.append(run.tagger.model.spec().featuriser.vocabularies[0])
    assert tables[0].keys.tolist() == tables[1].keys.tolist() == sorted(tables[0].keys.tolist())
    assert tables[0].tiers.tolist() == tables[1].tiers.tolist()


def test_exporting_a_model_of_format_1_removes_its_words(tmp_path):
    old = ROOT / "tests" / "format1" / "run"
    kerasner.export_model(old, tmp_path / "m.onnx", quantize="none")
    assert b"\nminister\n" in (old / "model.onnx").read_bytes()
    assert b"minister" not in (tmp_path / "m.onnx").read_bytes()
    sentences = json.loads((old.parent / "expected.json").read_text())["sentences"]
    assert Tagger.load(tmp_path / "m.onnx").tag_tokens(sentences) == Tagger.load(old).tag_tokens(sentences)
