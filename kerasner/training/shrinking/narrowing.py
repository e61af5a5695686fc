"""Giving a trained encoder fewer inputs, which makes tagging faster.

The encoder reads each word's vector x through a matrix K. That matrix is replaced by two, `down` and `up · K`, with a
narrow layer between them. `down` becomes the embedder's projection, so it runs once for each distinct word of a text
and not once for each token.

A direction of x matters as far as words vary along it and the tags' probabilities follow. Let C = E[w · x xᵀ] be the
second moments of the inputs, where w says how sensitive the output is to that token, and let G = E[g gᵀ] be the Fisher
information of the tags with respect to x. With C = L Lᵀ, the best narrow layer keeps the top eigenvectors V of Lᵀ G L:
down = L⁻ᵀ V and up = (L V)ᵀ. This is a Fisher-weighted singular value decomposition.
"""

from collections.abc import Iterable

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers.types import Tensor
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights, set_weights
from kerasner.training.batches import Inputs
from kerasner.training.steps import compiled

_TEMPERATURE = 2.0
"""A model is surer of its training text than of new text, so its probabilities are softened by this."""
_RIDGE = 1e-5
_PROJECTION = "projection/kernel"


def narrowing_changes(model: TaggerModel, size: int) -> dict[str, int]:
    """Give the settings that change when `model` is narrowed to `size`, or nothing if it would not be."""
    return (
        {"projection": size}
        if model.components.encoder.input_kernel and 0 < size < model.embedder.word_size
        else {}
    )


def narrowed(
    model: TaggerModel, size: int, batches: Iterable[Inputs], rng: np.random.Generator
) -> TaggerModel:
    """Narrow the word vectors that a model's encoder reads. The lexicons' columns stay as they are.

    Args:
        model: A trained tagger, which does not change.
        size: The size of the narrow vectors, or 0 to keep the model as it is.
        batches: Typical inputs. They are read only if there is something to narrow.
        rng: The source of the noise by which the Fisher information is estimated.

    Returns:
        A smaller model that behaves like `model` on those inputs, or `model` itself if there is nothing to narrow.
    """
    name = model.components.encoder.input_kernel
    if not (name and (changes := narrowing_changes(model, size))):
        return model
    narrow, weights = model.reshaped(**changes), get_weights(model)
    down, up = _factors(_moments(model, batches, rng), size)
    for_words, for_lexicons = np.split(weights[name], [model.embedder.word_size], axis=-2)
    weights[name] = np.concatenate([up @ for_words, for_lexicons], axis=-2)
    weights[_PROJECTION] = weights[_PROJECTION] @ down if model.embedder.projection else down
    set_weights(narrow, weights)
    return narrow


def _moments(model: TaggerModel, batches: Iterable[Inputs], rng: np.random.Generator) -> NDArray[np.float64]:
    """Give C and G of this module's docstring, as (2, word_size, word_size)."""
    word_size = model.embedder.word_size

    def measure(inputs: dict[str, Tensor], normal: Tensor) -> Tensor:
        vectors, lengths = model.embedder(inputs), inputs["lengths"]
        with tf.GradientTape() as tape:
            tape.watch(vectors)
            emissions = model.emissions(model.encoder(vectors, lengths))
        # This noise has the covariance diag(p) - p pᵀ, which is the Fisher information of a token's scores.
        chances = tf.nn.softmax(emissions / _TEMPERATURE)
        noise = normal * tf.sqrt(chances)
        noise -= chances * tf.reduce_sum(noise, 2, keepdims=True)
        real = tf.sequence_mask(lengths, tf.shape(vectors)[1], noise.dtype)[:, :, None]
        gradients = tape.gradient(emissions, vectors, noise * real)[:, :, :word_size]
        words = vectors[:, :, :word_size] * tf.norm(gradients, axis=2, keepdims=True)
        both = tf.reshape(tf.stack([words, gradients]), [2, -1, word_size])
        return tf.matmul(both, both, transpose_a=True)

    function, total = (
        compiled(measure, tf.TensorSpec([None, None, None])),
        np.zeros((2, word_size, word_size)),
    )
    for inputs in batches:
        normal = rng.standard_normal((*inputs["tokens"].shape, len(model.decoder.tags)), np.float32)
        total += function(inputs, normal).numpy()
    return total


def _factors(moments: NDArray[np.float64], size: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Give `down` (word_size, size) and `up` (size, word_size), so that x @ down @ up stands for x."""
    of_words, of_gradients = moments
    variances, axes = np.linalg.eigh(of_words)
    root = axes * np.sqrt(np.maximum(variances / (variances[-1] or 1), _RIDGE))
    kept = np.linalg.eigh(root.T @ of_gradients @ root)[1][:, -size:]
    down, up = np.linalg.solve(root.T, kept), (root @ kept).T
    # With orthonormal columns the result is scaled like the input, as fine-tuning and int8 expect.
    down, rest = np.linalg.qr(down)
    return down, rest @ up
