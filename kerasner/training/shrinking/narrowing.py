"""Giving a trained LSTM fewer inputs, which makes tagging faster.

The LSTM reads each word's vector through a linear map, so a projection to the directions that matter can go in the
word stage, where it runs once for each distinct word. A direction matters as far as words vary along it and the
tags' probabilities follow: the best projection is an SVD weighted by the inputs and by their Fisher information.
"""

from collections.abc import Iterable

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers.types import Tensor
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import copy_weights
from kerasner.training.batches import Inputs
from kerasner.training.steps import compiled

_TEMPERATURE = 2.0
"""A model is surer of its training text than of new text."""
_RIDGE = 1e-5


def narrow_shape(model: TaggerModel, size: int) -> TaggerModel:
    """Give an untrained model with a projection to `size`, or `model` itself if there is nothing to narrow."""
    if model.shape.encoder == "window" or not 0 < size < model.word_size:
        return model
    return model.reshaped(projection=size)


def narrowed(
    model: TaggerModel, size: int, batches: Iterable[Inputs], rng: np.random.Generator
) -> TaggerModel:
    """Give the `narrow_shape`, fitted to behave like `model` on these batches."""
    if (narrow := narrow_shape(model, size)) is model:
        return model
    down, up = _factors(_moments(model, batches, rng), size)
    words, lexicons = np.split(model.bilstm.levels[0][0].numpy(), [model.word_size], axis=1)
    kernel = np.concatenate([up @ words, lexicons], axis=1)
    projection = model.mixers[-1].kernel.numpy() @ down if model.shape.projection else down
    copy_weights(
        model, narrow, [(narrow.bilstm.levels[0][0], kernel), (narrow.mixers[-1].kernel, projection)]
    )
    return narrow


def _moments(model: TaggerModel, batches: Iterable[Inputs], rng: np.random.Generator) -> NDArray[np.float64]:
    """Give the second moments of the word vectors, weighted by how far each matters, and of their gradients."""

    def measure(inputs: dict[str, Tensor], normal: Tensor) -> Tensor:
        placed, lengths = model.read_words(inputs, False), inputs["lengths"]
        with tf.GradientTape() as tape:
            tape.watch(placed)
            emissions = model.emit(model.bilstm(placed, lengths=lengths))
        # Noise whose covariance is the Fisher information of each token's scores.
        shares = tf.nn.softmax(emissions / _TEMPERATURE)
        noise = normal * tf.sqrt(shares)
        noise -= shares * tf.reduce_sum(noise, 2, keepdims=True)
        real = tf.sequence_mask(lengths, tf.shape(placed)[1], noise.dtype)[:, :, None]
        gradients = tape.gradient(emissions, placed, noise * real)[:, :, : model.word_size]
        words = placed[:, :, : model.word_size] * tf.norm(gradients, axis=2, keepdims=True)
        both = tf.reshape(tf.stack([words, gradients]), [2, -1, model.word_size])
        return tf.matmul(both, both, transpose_a=True)

    function = compiled(measure, tf.TensorSpec([None, None, None]))
    total = np.zeros((2, model.word_size, model.word_size))
    for inputs in batches:
        normal = rng.standard_normal((*inputs["tokens"].shape, len(model.crf.tags)), np.float32)
        total += function(inputs, normal).numpy()
    return total


def _factors(moments: NDArray[np.float64], size: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Give `down` and `up`, so that x @ down @ up stands for x."""
    words, gradients = moments
    spreads, axes = np.linalg.eigh(words)
    colour = axes * np.sqrt(np.maximum(spreads / (spreads[-1] or 1), _RIDGE))
    kept = np.linalg.eigh(colour.T @ gradients @ colour)[1][:, -size:]
    down, up = np.linalg.solve(colour.T, kept), (colour @ kept).T
    # With orthonormal columns the result is scaled like the input, as fine-tuning and int8 expect.
    down, rest = np.linalg.qr(down)
    return down, rest @ up
