"""The part of a network that sees each word alone. It runs once for each distinct word of a call."""

from functools import reduce
from operator import add

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import Batching, in_batches, inverse
from kerasner.features.characters import PADDING, Alphabet
from kerasner.features.featuriser import WordFeatures
from kerasner.graph.parts import Parts
from kerasner.graph.roles import NEVER
from kerasner.graph.weights import Stored
from kerasner.text.words import Words

_BATCHING = Batching(size=192, slack=256)
_EPSILON = 1e-3
"""Keras's, for batch normalisation."""


def encode_words(parts: Parts, stored: Stored, features: WordFeatures) -> Array:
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


def dense(stored: Stored, layer: str, inputs: Array) -> Array:
    """Apply a dense layer, without its activation."""
    return stored.multiply(inputs, f"{layer}/kernel") + stored[f"{layer}/bias"]


def _char_cnn(stored: Stored, spelled: Words, widths: list[int], alphabet: Alphabet) -> Array:
    """A convolution over characters is a sum of rows from one small table for each place in the window."""
    table = stored["char_cnn/embeddings"]
    if "char_cnn/types" in stored:
        table = ops.concat([table, ops.take(stored["char_cnn/types"], np.array(alphabet.types))], 1)
    reach, bias, taps = max(widths) // 2, stored["char_cnn/bias"], []
    for number, width in enumerate(widths):
        kernel, middle = (
            stored[f"char_cnn/kernel_{number}"].reshape(width, ops.length(table, 1), -1),
            (width - 1) // 2,
        )
        # A window whose middle is padding lies past the end of its word.
        beyond = NEVER * (np.arange(len(alphabet.types)) == PADDING).astype(np.float32)[:, None]
        taps.append({at - middle: table @ kernel[at] + (at == middle) * beyond for at in range(width)})

    def pooled(words: Words) -> Array:
        ids = alphabet.grid(words)

        def rows(tap: Array, at: int) -> Array:
            return ops.take(
                tap, ops.pad(ids, 0, reach, reach)[reach + at : at - reach or None] if at else ids
            )

        return ops.concat([reduce(add, map(rows, own.values(), own)).max(0) for own in taps], 1)

    if ops.on_shortcut(spelled.codes):
        return pooled(spelled) + bias
    order, (maxima,) = in_batches(
        ops.minimum(spelled.sizes, alphabet.max_length),
        lambda numbers, _: [
            pooled(Words(spelled.codes, *(ops.take(edges, numbers) for edges in spelled[1:])))
        ],
        [np.zeros((0, len(stored.weights["char_cnn/bias"])), np.float32)],
        _BATCHING,
    )
    return (ops.take(maxima, inverse(order)) + bias) * (spelled.sizes > 0).astype(np.float32)[:, None]
