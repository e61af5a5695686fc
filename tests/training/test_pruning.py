import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from kerasner import Tagger, evaluate
from kerasner.data.datasets import DEMO
from kerasner.export.convert import convert_tagger
from kerasner.export.int8 import quantize
from kerasner.modelfile.model_file import ModelFile
from kerasner.models.weights import get_weights
from kerasner.network.encoders.bilstm_pruning import choose_units
from kerasner.training.calibration.dev_set import DevSet
from kerasner.training.loop import Loop
from kerasner.training.shrinking.pruning import pruned
from kerasner.training.shrinking.retraining import distillation_loss
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from support import demo_features, demo_sentences


def untrained(**settings):
    config, prepared = demo_features(vector_size=8, char_filters=8, units=6, **settings)
    return initial_model(config, prepared), [inputs for inputs, _ in prepared.encoded_dev.in_order()]


@pytest.mark.parametrize("layers", [1, 3])
def test_nothing_is_lost_where_some_units_copy_others(layers):
    model, batches = untrained(layers=layers)
    for weight in model.encoder.weights:
        weight.assign(3 * weight.numpy() + 0.1)  # so that the upper layers' states are not tiny
        gates = weight.numpy().reshape(*weight.shape[:-1], 4, 6)
        gates[0, ..., [0, 3]], gates[1, ..., [4, 5]] = gates[0, ..., [1, 2]], gates[1, ..., [0, 0]]
        weight.assign(gates.reshape(weight.shape))
    enough, too_few = (pruned(model, share, batches) for share in (1 / 3, 1 / 2))
    assert (enough.architecture.units, too_few.architecture.units) == (4, 3)
    np.testing.assert_allclose(enough(batches[0]), model(batches[0]), atol=5e-3)
    assert np.abs(too_few(batches[0]) - model(batches[0])).max() > 2e-2


@given(st.integers(0, 2**32), st.integers(1, 5))
def test_the_units_that_nothing_reads_go_first(seed, count):
    rng = np.random.default_rng(seed)
    states, read = np.c_[rng.normal(size=(200, 6)), np.ones(200)], np.sort(rng.permutation(6)[:count])
    reader = np.isin(np.arange(6), read)[:, None] * rng.uniform(1, 2, size=(6, 3))
    kept, estimate = choose_units(states.T @ states, [reader], count)
    assert kept.tolist() == read.tolist()
    np.testing.assert_allclose(states[:, [*kept, 6]] @ estimate @ reader, states[:, :6] @ reader, atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "share"), [({}, 0), ({"encoder": "separate"}, 0.5), ({"encoder": "window"}, 0.5)]
)
def test_a_model_with_nothing_to_prune_stays_as_it_is(settings, share):
    model, batches = untrained(**settings)
    assert pruned(model, share, batches) is model


def test_distillation_is_best_at_the_same_scores_and_ignores_padding():
    scores, other = np.random.default_rng(0).normal(size=(2, 1, 3, 5)).astype(np.float32)
    least, padded = distillation_loss(scores, scores, [2]), np.concatenate([scores[:, :2], other[:, 2:]], 1)
    assert float(distillation_loss(padded + 1, scores, [2])) == pytest.approx(float(least))
    assert distillation_loss(other, scores, [2]) > least


@pytest.fixture(scope="module")
def finished():
    """Finishes one trained model with other settings."""
    config, prepared = demo_features(
        units=16, layers=2, char_filters=8, epochs=6, learning_rate=0.01, calibrate=False
    )
    list(Loop(trainer := TaggerTrainer(config, prepared)).run())

    def finish(**settings):
        model = TaggerTrainer(config.model_copy(update=settings), prepared, trainer.model).finished_model()
        dev = DevSet(model, prepared)
        return model, -log_softmax(dev.emissions(), 1)[np.arange(len(dev.tags)), dev.tags].mean()

    return finish


def test_retraining_improves_the_smaller_model_and_repeats_exactly(finished):
    (_, before), (model, after), (again, _) = (
        finished(narrow_to=12, prune=0.5, retraining=share, prune_tolerance=100) for share in (0, 0.5, 0.5)
    )
    assert (model.architecture.units, model.embedder.word_size) == (8, 12)
    assert after < 0.9 * before
    np.testing.assert_equal(get_weights(again), get_weights(model))


def test_a_pruned_and_retrained_stack_exports_as_int8(finished):
    model, _ = finished(narrow_to=12, prune=0.25, retraining=0.2, prune_tolerance=100)
    sentences = [sentence.tokens for sentence in demo_sentences("dev")]
    _, spec = convert_tagger(model, demo_features()[1].featuriser, [], sentences)
    assert (spec.architecture.layers, spec.architecture.units, spec.architecture.projection) == (2, 12, 12)
    tagger = Tagger(ModelFile.of(quantize(spec, [token for tokens in sentences for token in tokens])))
    assert evaluate(tagger, DEMO / "dev.conll").f1 > 0.6


def test_the_full_model_is_kept_if_the_smaller_one_is_much_worse(finished, capsys):
    model, _ = finished(narrow_to=1, prune=0.95)
    assert (model.architecture.units, model.architecture.projection) == (16, 0)
    assert "so the full one is kept" in capsys.readouterr().err
    assert finished(narrow_to=1, prune=0.95, prune_tolerance=100)[0].architecture.units == 1
    assert "the smaller model loses" in capsys.readouterr().err
