"""A user's own model of our layers converts with plain tf2onnx."""

import keras
import numpy as np
import onnxruntime
import pytest
import tensorflow as tf
import tf2onnx

from kerasner.layers import CRF, StackedBiLSTM, StackedLSTM
from support import python_examples


def converted(function, *signature):
    model, _ = tf2onnx.convert.from_function(tf.function(function), signature)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return lambda *inputs: session.run(
        None, {spec.name: x for spec, x in zip(signature, inputs, strict=True)}
    )


def test_the_example_in_the_docs_gives_keras_s_tags_for_any_padding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = {}
    exec(python_examples("layers.md")[1], example)
    assert example["predicted"].tolist() == example["tag_numbers"].tolist()
    rng, session = np.random.default_rng(0), onnxruntime.InferenceSession("tagger.onnx")
    for shape in ((7, 9), (1, 1)):
        words = np.concatenate([example["character_ids"].reshape(-1, 5), rng.integers(60, 120, (6, 5))])
        characters = rng.choice(words, shape).astype(np.int32)
        (found,) = session.run(None, {"characters": characters})
        assert found.tolist() == CRF.decode(example["model"](characters)).numpy().tolist()


def test_viterbi_keeps_its_direction():
    rng, crf = np.random.default_rng(0), CRF()
    crf.build((None, None, 6))
    crf.set_weights([rng.normal(size=weight.shape) for weight in crf.weights])
    inputs = rng.normal(size=(4, 11, 6)).astype(np.float32), np.array([11, 5, 1, 8], np.int32)
    signature = tf.TensorSpec([None, None, 6], name="emissions"), tf.TensorSpec([None], tf.int32, "lengths")
    assert converted(crf.viterbi, *signature)(*inputs)[0].tolist() == crf.viterbi(*inputs).numpy().tolist()


@pytest.mark.parametrize(
    "make", [lambda: StackedBiLSTM(units=3, layers=2, separate=True), lambda: StackedLSTM(units=3)]
)
def test_the_other_stacks_convert(make):
    model, inputs = (
        keras.Sequential([make()]),
        np.random.default_rng(0).normal(size=(2, 5, 4)).astype(np.float32),
    )
    expected = model(inputs)
    (found,) = converted(lambda x: model(x), tf.TensorSpec([None, None, 4], name="x"))(inputs)
    np.testing.assert_allclose(found, expected, atol=1e-5)
