"""The graphs of `kerasner.layers.CharCNN` and `kerasner.layers.Highway`, which both embedders use."""

from collections.abc import Sequence

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.features.characters import PADDING, Alphabet
from kerasner.network.weights import WeightStore
from kerasner.text.words import Words

_NEVER_THE_MAXIMUM = -1e9


def char_cnn(
    store: WeightStore, spelled: Words, alphabet: Alphabet, widths: Sequence[int], *, with_types: bool = False
) -> Array:
    """Convolve each word's characters, and take each filter's maximum over the word.

    With embeddings E and a kernel K[j] for each position j in the window, the response at character t is
    Σⱼ E[id[t + j]] · K[j]. The products E · K[j] do not depend on the text, so a runtime works them out when it
    loads the graph, and the convolution becomes a sum of table rows with no multiplication.

    Args:
        store: The model's weights.
        spelled: The words, with character ids in place of code points.
        alphabet: The model's characters.
        widths: The width of each convolution.
        with_types: Whether a vector for the character's type is joined to its embedding.

    Returns:
        (words, filters of all widths). A word without characters gives zeros.
    """
    table = store["char_cnn/embeddings"]
    if with_types:
        table = ops.concat([table, ops.take(store["char_cnn/types"], np.array(alphabet.types))], 1)
    # onnxruntime finds a maximum along a middle axis several times as fast as along the first.
    ids, reach, pooled = alphabet.grid(spelled).transpose(1, 0), max(widths) // 2, []
    # A window whose middle is padding lies past the end of its word.
    past_the_end = (
        _NEVER_THE_MAXIMUM * (np.arange(len(alphabet.types)) == PADDING).astype(np.float32)[:, None]
    )
    for number, width in enumerate(widths):
        kernel = store[f"char_cnn/kernel_{number}"].reshape(width, ops.length(table, 1), -1)
        middle = (width - 1) // 2
        responses = ops.take(table @ kernel[middle] + past_the_end, ids)
        for offset in (position - middle for position in range(width) if position != middle):
            neighbours = ops.pad(ids, 1, reach, reach)[:, reach + offset : offset - reach or None]
            responses = responses + ops.take(table @ kernel[middle + offset], neighbours)
        pooled.append(responses.max(1))
    features = ops.concat(pooled, 1) + store["char_cnn/bias"]
    # Only a token that the caller gave can be empty, and those never take the shortcut.
    return features if ops.on_shortcut(ids) else features * (spelled.sizes > 0).astype(np.float32)[:, None]


def highways(store: WeightStore, vectors: Array, layers: int, activation: str = "relu") -> Array:
    """Apply highway layers: y = x + sigmoid(gate(x)) · (activation(transform(x)) - x).

    Args:
        store: The model's weights.
        vectors: (words, size)
        layers: How many layers there are.
        activation: "relu" or "linear".

    Returns:
        (words, size)
    """
    for layer in range(layers):
        transformed, gate = (
            store.dense(f"highway_{layer}/{name}", vectors) for name in ("transform", "gate")
        )
        if activation == "relu":
            transformed = ops.clip(transformed, 0, np.inf)
        vectors = vectors + ops.sigmoid(gate) * (transformed - vectors)
    return vectors
