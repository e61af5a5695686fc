"""Storing a network's matrices as int8, so that it runs in integers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays.ops import Array
from kerasner.network.spec import ModelSpec, Weights
from kerasner.network.weights import WeightStore
from kerasner.network.word_stage import encode_words
from kerasner.text.words import Words

_LEVELS = 63
"""Seven bits, so that two products added together cannot saturate on processors without VNNI."""
_HEADROOM = 1.05
_MOST_WORDS = 4000


class _Measuring(WeightStore):
    """Notes the largest value of each input to each matrix."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.ranges: Weights = {}

    def multiply(self, inputs: Array, name: str, columns: Array = None) -> Array:
        self.ranges[name] = np.abs(inputs).max(axis=0)
        return super().multiply(inputs, name, columns)


def quantize(parts: ModelSpec, words: Iterable[str]) -> ModelSpec:
    """Give the int8 tagger. The ranges of the word stage's values are measured on `words`, in every letter case."""
    weights, shape = as_float(parts).weights, parts.description.architecture
    for name, largest in _ranges(replace(parts, weights=weights), words).items():
        weights[f"{name}/ranges"] = np.maximum(largest * _HEADROOM, 1e-6).astype(np.float32)
        weights |= _as_int8(name, weights[name] * weights[f"{name}/ranges"][:, None])
    # The other matrices read an LSTM's states or a window's, which lie within ±1.
    bounded = [f"output_{head}/kernel" for head in range(2)]
    bounded += [
        f"bilstm/{kind}_{level}"
        for kind in ("kernel", "recurrent_kernel")
        for level in range(shape["layers"])
    ]
    for name in bounded:
        if name in weights and f"{name}/steps" not in weights:
            weights |= _as_int8(name, weights[name])
    return replace(parts, weights=weights, description=replace(parts.description, quantized=True))


def as_float(parts: ModelSpec) -> ModelSpec:
    """Give the float model. What an int8 one has lost stays lost, and word tables stay as they are."""
    stored = WeightStore(parts.weights)
    weights = {
        name: stored[name] if f"{name}/steps" in stored else value
        for name, value in parts.weights.items()
        if not name.endswith(("/steps", "/ranges"))
    }
    return replace(parts, weights=weights, description=replace(parts.description, quantized=False))


def _ranges(parts: ModelSpec, words: Iterable[str]) -> Weights:
    distinct = sorted(set(words))
    sample = distinct[:: len(distinct) // _MOST_WORDS + 1]
    forms = Words.of([form for word in sample for form in (word, word.lower(), word.upper())]).normalised()
    stored = _Measuring(parts.weights)
    placed = np.abs(encode_words(parts, stored, parts.featuriser.word_features(forms))).max(axis=0)
    if categories := parts.featuriser.categories:
        codes = np.abs(stored["matches/embeddings"])
        placed = np.r_[placed, codes.reshape(categories, -1, codes.shape[1]).max(axis=1).ravel()]
    # As int8, the projection would cause half of all the error and save little time.
    stored.ranges.pop("projection/kernel", None)
    return stored.ranges | ({"bilstm/kernel_0": placed} if "bilstm/kernel_0" in stored else {})


def _as_int8(name: str, matrix: NDArray[Any]) -> Weights:
    steps = np.maximum(np.abs(matrix).max(axis=-2, keepdims=True), 1e-12) / _LEVELS
    return {name: np.rint(matrix / steps).astype(np.int8), f"{name}/steps": steps.astype(np.float32)}
