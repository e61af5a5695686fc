import keras
import numpy as np
import pytest
import tensorflow as tf

from kerasner.layers import CRF, CharCNN, Highway, StackedBiLSTM, StackedLSTM
from kerasner.layers.dropout import ByteDropout
from kerasner.text.tags import bioes_tags

RNG = np.random.default_rng(0)
FLOATS = RNG.normal(size=(3, 5, 4)).astype("float32")
CHARACTERS = np.array([[[3, 1, 2, 0], [4, 0, 0, 0], [0, 0, 0, 0]]] * 3)


@pytest.mark.parametrize(
    ("layer", "inputs"),
    [
        (
            CharCNN(alphabet_size=5, widths=(1, 2, 5), filters=(2, 3, 4), character_types=[0, 1, 1, 2, 3]),
            CHARACTERS,
        ),
        (Highway(activation="linear"), FLOATS),
        (StackedBiLSTM(units=3, layers=2, dropout=0.1), FLOATS),
        (StackedBiLSTM(units=3, layers=2, separate=True), FLOATS),
        (StackedLSTM(units=3, layers=2), FLOATS),
    ],
)
def test_a_layer_fits_saves_and_loads_in_safe_mode(layer, inputs, tmp_path):
    given = keras.Input((None, inputs.shape[2]), dtype=str(inputs.dtype))
    model = keras.Model(given, keras.layers.Dense(1)(layer(given)))
    model.compile(keras.optimizers.Adam(0.01), "mse")
    far = np.full((*inputs.shape[:2], 1), 10.0)
    before, weights = model(inputs).numpy(), layer.get_weights()
    model.fit(inputs, far, epochs=5, verbose=0)
    assert model(inputs).numpy().mean() > before.mean()
    assert not any(map(np.array_equal, layer.get_weights(), weights))
    model.save(tmp_path / "m.keras")
    np.testing.assert_allclose(
        keras.saving.load_model(tmp_path / "m.keras", safe_mode=True)(inputs), model(inputs)
    )


def test_the_layers_make_a_tagger_in_a_model_of_one_s_own(tmp_path):
    characters = np.array([[[1, 2], [3, 0], [4, 4]], [[4, 4], [1, 2], [0, 0]], [[0, 0], [3, 0], [1, 2]]])
    tags = np.array([[1, 3, 0], [0, 4, 0], [0, 0, 4]])
    given = keras.Input((None, None), dtype="int32")
    states = StackedBiLSTM(units=8)(Highway()(CharCNN(alphabet_size=5, filters=8)(given)))
    model = keras.Model(given, CRF(tags=bioes_tags(["X"]))(keras.layers.Dense(5)(states)))
    model.compile(keras.optimizers.Adam(0.05), loss=CRF.loss)
    model.fit(np.tile(characters, (40, 1, 1)), np.tile(tags, (40, 1)), batch_size=3, verbose=0)
    model.save(tmp_path / "m.keras")
    loaded = keras.saving.load_model(tmp_path / "m.keras")
    assert CRF.decode(loaded.predict(characters, batch_size=2, verbose=0)).numpy().tolist() == tags.tolist()
    assert loaded.evaluate(characters, tags, verbose=0) < 0.2


@pytest.mark.parametrize("mask", [[1, 1, 1, 1, 1], [1, 1, 1, 0, 0], [0, 0, 1, 0, 1]])
def test_the_bilstm_and_its_gradient_match_keras(mask):
    masks = tf.constant([mask, [1] * 5, [1, 0, 0, 0, 0]]) > 0
    ours, theirs = (
        StackedBiLSTM(units=3),
        keras.layers.Bidirectional(keras.layers.LSTM(3, return_sequences=True)),
    )
    for layer in (ours, theirs):
        layer.build(FLOATS.shape)
    theirs.set_weights([weight[side] for side in (0, 1) for weight in ours.get_weights()])
    inputs, results = tf.constant(FLOATS), []
    for layer in (ours, theirs):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs = layer(inputs, mask=masks)
            loss = tf.reduce_sum(tf.sin(outputs + 1))
        results.append([outputs, *tape.gradient(loss, [inputs, *layer.weights])])
    stacked = [
        *results[1][:2],
        *(np.stack(pair) for pair in zip(results[1][2:5], results[1][5:], strict=True)),
    ]
    for found, expected in zip(results[0], stacked, strict=True):
        np.testing.assert_allclose(tf.convert_to_tensor(found), tf.convert_to_tensor(expected), atol=1e-5)


@pytest.mark.parametrize("training", [False, True])
def test_the_char_cnn_is_a_convolution_that_ignores_padding(training):
    layer = CharCNN(alphabet_size=5, embedding_size=3, widths=(4,), filters=6)
    found = layer(
        np.array([[3, 1, 0, 0, 0, 0, 0], [1, 2, 3, 4, 1, 2, 3], [0] * 7]), training=training
    ).numpy()
    table, kernel, _ = layer.get_weights()
    expected = np.max([table[window].ravel() @ kernel for window in ([0, 3, 1, 0], [3, 1, 0, 0])], axis=0)
    np.testing.assert_allclose(found[0], expected, atol=1e-6)
    assert not found[2].any()


@pytest.mark.parametrize("rate", [0.0, 0.1, 0.68])
def test_byte_dropout_drops_its_share_and_keeps_the_mean(rate):
    layer, ones = ByteDropout(rate, seed=0), tf.ones((101, 33, 31))
    first, second = (layer(ones, training=True).numpy() for _ in range(2))
    assert ((first == 0).mean(), first.mean()) == pytest.approx((rate, 1), abs=0.015)
    assert (first != second).any() == (rate > 0)
    assert (layer(ones).numpy() == 1).all()
