"""An encoder of the user's own."""

import json
import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

import kerasner
from kerasner import KerasnerError
from kerasner.config.building import validated
from kerasner.config.settings import TaggerConfig
from kerasner.network.encoders import custom_layer
from kerasner.training.loop import Loop
from support import python_examples, run_command


class Function(layers.Layer):
    """An unregistered layer that applies one of `FUNCTIONS`."""

    def __init__(self, function, **kwargs):
        super().__init__(**kwargs)
        self.function = function

    def call(self, inputs):
        return FUNCTIONS[self.function](inputs)


FUNCTIONS = {
    "centre the batch": lambda x: x - tf.reduce_mean(x, 0, keepdims=True),
    "digamma": lambda x: tf.math.digamma(2 + x * x),
    "reverse scan": lambda x: tf.transpose(
        tf.scan(tf.add, tf.transpose(x, [1, 0, 2]), 0 * x[:, 0], reverse=True), [1, 0, 2]
    ),
    "positions": lambda x: x + tf.gather(tf.ones((128, 1)), tf.range(tf.shape(x)[1])),
}


class Wrapper(layers.Layer):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner


def functional(size=8):
    inputs = keras.Input((None, size))
    states = layers.BatchNormalization()(layers.Dense(4, kernel_regularizer="l2")(inputs))
    return keras.Model(inputs, layers.Concatenate()([states, layers.Softmax()(inputs * 2)]))


def make_layer(layer):
    return validated(TaggerConfig, {"encoder": layer}).components().encoder.make_layer(8)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (
            lambda: keras.Sequential([layers.Dense(4), layers.Conv1D(4, 3, padding="same")]),
            "depends on its padding",
        ),
        (lambda: Function("centre the batch"), "other sentences in its batch"),
        (lambda: Function("digamma"), "tf2onnx cannot convert the TensorFlow operations Digamma"),
        (lambda: Function("reverse scan"), "gives other results than in Keras"),
        (lambda: Function("positions"), "failed on 2,048 tokens"),
        (lambda: layers.GRU(4), "return_sequences=True"),
        (lambda: layers.Conv1D(4, 3), "padding='same'"),
        (lambda: functional(size=5), r"\(batch, steps, 8\)"),
        (lambda: Wrapper(object()), "get_config"),
        (lambda: layers.Dense, "an instance of a Keras layer"),
    ],
)
def test_a_layer_that_cannot_be_exported_is_refused_with_the_reason(make, reason):
    with pytest.raises(KerasnerError, match=reason):
        make_layer(make()).to_onnx()


def test_the_mask_reaches_every_layer_of_a_recurrent_stack():
    inputs = keras.Input((None, 8))
    states = layers.Dense(3)(layers.LSTM(2, return_sequences=True)(inputs))
    assert make_layer(
        keras.Model(inputs, layers.Bidirectional(layers.GRU(2, return_sequences=True))(states))
    ).to_onnx()


def test_the_refusal_comes_before_any_training(tmp_path, monkeypatch):
    monkeypatch.setattr(Loop, "run", lambda *_: pytest.fail("training began"))
    with pytest.raises(KerasnerError, match="cannot be exported"):
        kerasner.train(dataset="demo", encoder=Function("centre the batch"), output=tmp_path / "run")
    assert not (tmp_path / "run" / "config.toml").exists()


def test_the_same_code_gives_the_same_description_and_a_built_layer_gives_its_weights():
    first, second = functional(), functional()
    assert TaggerConfig(encoder=first) == TaggerConfig(encoder=second)
    layer = make_layer(second)
    layer.initialise()
    assert layer.network is not second and layer.losses and layer.to_onnx()
    np.testing.assert_equal(layer.network.get_weights(), second.get_weights())


@pytest.mark.parametrize("make", [lambda: layers.Lambda(lambda x: 2 * x), lambda: Function("digamma")])
def test_a_stored_description_runs_no_code(make, monkeypatch):
    description = custom_layer.describe_layer(make())
    assert custom_layer.rebuild_layer(description)(np.ones((1, 2, 3))).shape == (1, 2, 3)
    monkeypatch.setattr(custom_layer, "_given", {})
    with pytest.raises(KerasnerError, match="Give the layer again"):
        custom_layer.rebuild_layer(description)


def test_the_example_in_the_docs_resumes_and_its_file_needs_no_tensorflow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole_run, example = Loop.run, python_examples("layers.md")[0]

    def interrupted(loop, *arguments):
        yield next(whole_run(loop, *arguments))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Loop, "run", interrupted)
        exec(example, {})
    names = {}
    exec(example.replace("epochs=5", "epochs=5, resume=True"), names)
    run = names["run"]
    assert len(run.history) == 5 and run.test.f1 > 0.5

    # The class is registered, so the stored description is enough for the commands.
    monkeypatch.setattr(custom_layer, "_given", {})
    run_command("export", run.folder, "--output", "float.onnx", "--quantize", "none")
    with pytest.raises(KerasnerError, match="custom encoder cannot take more"):
        kerasner.train(dataset="demo", init=run.folder, keep_types=True)
    text = "Ada flew to Oslo."
    script = (
        "import json, sys; sys.modules['tensorflow'] = sys.modules['keras'] = None; from kerasner import Tagger; "
        f"print(json.dumps([e[:3] for e in Tagger.load('float.onnx').tag({text!r})]))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert json.loads(printed) == [list(entity[:3]) for entity in run.tagger.tag(text)] != []
