"""The part of a network that sees each word alone. It runs once for each distinct word of a call."""

from collections.abc import Callable

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import inverse
from kerasner.features.characters import PADDING, Alphabet
from kerasner.features.featuriser import WordFeatures
from kerasner.network.roles import NEVER
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import WeightStore
from kerasner.text.words import Words

_BATCH = 160
"""Words. Their values then stay in the processor's cache, and their lengths are much alike."""
_EPSILON = 1e-3
"""Keras's, for batch normalisation."""


def encode_words(parts: ModelSpec, stored: WeightStore, features: WordFeatures) -> Array:
    """Give (words, size), as the Keras models' method of this name does."""
    shape = parts.description.architecture
    columns = [stored.vectors(f"words_{number}", rows) for number, rows in enumerate(features.rows)]
    if "char_cnn/bias" in stored:
        columns.append(
            _char_cnn(stored, features.characters, shape["char_widths"], parts.featuriser.alphabet)
        )
    if "cases/embeddings" in stored:
        columns.append(ops.take(stored["cases/embeddings"], features.cases))
    words = ops.concat(columns, 1)
    if "normalisation/gamma" in stored:
        gamma, beta, mean, variance = (
            stored[f"normalisation/{name}"] for name in ("gamma", "beta", "moving_mean", "moving_variance")
        )
        words = (words - mean) * (gamma * ops.exp(-0.5 * ops.log(variance + _EPSILON))) + beta
    for level in range(shape["highway_layers"]):
        changed, gate = (dense(stored, f"highway_{level}/{name}", words) for name in ("transform", "gate"))
        if shape.get("highway_activation", "relu") == "relu":
            changed = ops.clip(changed, 0, np.inf)
        words = words + ops.sigmoid(gate) * (changed - words)
    return stored.multiply(words, "projection/kernel") if "projection/kernel" in stored else words


def by_length(function: Callable[[WordFeatures], Array], features: WordFeatures) -> Array:
    """Give `function(features)`, worked out in batches of words of about one length."""
    (codes, starts, ends), rows, cases = features
    if ops.on_shortcut(codes):
        return function(features)
    order, count = ops.sort(ends - starts)[1], ops.length(starts)
    batches = (count - 1) // _BATCH + 1
    numbers = ops.take(order, ops.minimum(ops.arange(((count - 1) // batches + 1) * batches), count - 1))

    def batch(own: Array) -> list[Array]:
        spelled = Words(codes, ops.take(starts, own), ops.take(ends, own))
        return [
            function(WordFeatures(spelled, [ops.take(table, own) for table in rows], ops.take(cases, own)))
        ]

    (results,) = ops.scan(batch, [], [numbers.reshape(batches, -1)])
    return ops.take(results.reshape(ops.length(numbers), -1), inverse(order))


def dense(stored: WeightStore, layer: str, inputs: Array) -> Array:
    """Apply a dense layer, without its activation."""
    return stored.multiply(inputs, f"{layer}/kernel") + stored[f"{layer}/bias"]


def _char_cnn(stored: WeightStore, spelled: Words, widths: list[int], alphabet: Alphabet) -> Array:
    """A convolution over characters is a sum of rows from one small table for each place in the window."""
    table = stored["char_cnn/embeddings"]
    if "char_cnn/types" in stored:
        table = ops.concat([table, ops.take(stored["char_cnn/types"], np.array(alphabet.types))], 1)
    # onnxruntime finds the largest along a middle axis several times as fast as along the first.
    ids, reach, pooled = alphabet.grid(spelled).transpose(1, 0), max(widths) // 2, []
    # A window whose middle is padding lies past the end of its word.
    beyond = NEVER * (np.arange(len(alphabet.types)) == PADDING).astype(np.float32)[:, None]
    for number, width in enumerate(widths):
        kernel = stored[f"char_cnn/kernel_{number}"].reshape(width, ops.length(table, 1), -1)
        middle = (width - 1) // 2
        sums = ops.take(table @ kernel[middle] + beyond, ids)
        for step in (at - middle for at in range(width) if at != middle):
            moved = ops.pad(ids, 1, reach, reach)[:, reach + step : step - reach or None]
            sums = sums + ops.take(table @ kernel[middle + step], moved)
        pooled.append(sums.max(1))
    features = ops.concat(pooled, 1) + stored["char_cnn/bias"]
    # Only a given token can be empty.
    return features if ops.on_shortcut(ids) else features * (spelled.sizes > 0).astype(np.float32)[:, None]
