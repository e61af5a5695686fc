import numpy as np
import pytest

from kerasner.training.shrinking.narrowing import narrowed
from kerasner.training.tagger.trainer import initial_model
from support import demo_features


def untrained(**settings):
    config, prepared = demo_features(vector_size=8, char_filters=8, units=6, **settings)
    return initial_model(config, prepared), [inputs for inputs, _ in prepared.encoded_dev.in_order()]


@pytest.mark.parametrize("settings", [{}, {"projection": 12, "encoder": "separate", "layers": 2}])
def test_nothing_is_lost_where_the_lstm_reads_only_a_few_directions(settings, write):
    model, batches = untrained(**settings, lexicons=[str(write("Oslo,LOC\nAda,PER\n", "names.csv"))])
    rng, kernel = np.random.default_rng(0), model.encoder.bilstm.levels[0][0]
    directions = np.linalg.qr(rng.normal(size=(model.embedder.word_size, 4)))[0]
    values = kernel.numpy()
    values[:, : model.embedder.word_size] = directions @ directions.T @ values[:, : model.embedder.word_size]
    kernel.assign(values)
    enough, too_few = (narrowed(model, size, batches, rng) for size in (4, 3))
    assert (enough.embedder.word_size, too_few.embedder.word_size) == (4, 3)
    np.testing.assert_allclose(enough(batches[0]), model(batches[0]), atol=1e-4)
    assert np.abs(too_few(batches[0]) - model(batches[0])).max() > 1e-3


@pytest.mark.parametrize(("settings", "size"), [({}, 0), ({"projection": 8}, 8), ({"encoder": "window"}, 4)])
def test_a_model_with_nothing_to_narrow_stays_as_it_is(settings, size):
    model, batches = untrained(**settings)
    assert narrowed(model, size, batches, np.random.default_rng(0)) is model
