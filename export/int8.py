"""Storing a network's matrices as int8, so that it runs in integers. `kerasner.network.weights` has the layout."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays.ops import Array
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import Weights, WeightStore
from kerasner.text.words import Words

_LARGEST_CODE = 63
"""Seven bits, so that two products added together cannot saturate on processors without VNNI."""
_HEADROOM = 1.05
_MOST_WORDS = 4000


def quantize(spec: ModelSpec, words: Iterable[str]) -> ModelSpec:
    """Make a tagger int8, as far as its components allow.

    An int8 matrix expects inputs within ±1. An LSTM's states lie there anyway. For the matrices that read the
    embedder's values, the range of each input is measured, and folded into the matrix's rows.

    Args:
        spec: The tagger.
        words: Typical words, on which the ranges are measured in every letter case.

    Returns:
        The int8 tagger. Its word tables stay as they are.
    """
    spec = as_float(spec)
    weights, measured = dict(spec.weights), _largest_inputs(spec, words)
    for name in spec.components.int8_kernels():
        if name in measured:
            weights[f"{name}/ranges"] = np.maximum(measured[name] * _HEADROOM, 1e-6).astype(np.float32)
            weights[name] = weights[name] * weights[f"{name}/ranges"][:, None]
        weights |= _as_int8(name, weights[name])
    return replace(spec, weights=weights, description=replace(spec.description, quantized=True))


def as_float(spec: ModelSpec) -> ModelSpec:
    """Give `spec` with float matrices. What an int8 one has lost stays lost, and word tables stay as they are."""
    store = WeightStore(spec.weights)
    weights = {
        name: store[name] if store.is_int8(name) else value
        for name, value in spec.weights.items()
        if not name.endswith(("/steps", "/ranges"))
    }
    return replace(spec, weights=weights, description=replace(spec.description, quantized=False))


class _MeasuringStore(WeightStore):
    """Records the largest magnitude of each input to each matrix."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.largest: Weights = {}

    def multiply(self, inputs: Array, name: str, bias: Array = None, **options: Array) -> Array:
        self.largest[name] = np.abs(inputs).max(axis=0)
        return super().multiply(inputs, name, bias, **options)


def _largest_inputs(spec: ModelSpec, words: Iterable[str]) -> Weights:
    """Run the embedder on NumPy, and give the largest inputs (rows,) of each matrix that reads its values."""
    distinct, featuriser, embedder = sorted(set(words)), spec.featuriser, spec.components.embedder
    sample = distinct[:: len(distinct) // _MOST_WORDS + 1]
    forms = Words.of([form for word in sample for form in (word, word.lower(), word.upper())]).normalised()
    store = _MeasuringStore(spec.weights)
    vectors = embedder.embed_words(store, featuriser.word_features(forms), featuriser.alphabet)
    if name := spec.components.encoder.input_kernel:
        of_lexicons = embedder.largest_match_values(store, featuriser.categories)
        store.largest[name] = np.r_[np.abs(vectors).max(axis=0), of_lexicons]
    return store.largest


def _as_int8(name: str, matrix: NDArray[Any]) -> Weights:
    scales = np.maximum(np.abs(matrix).max(axis=-2, keepdims=True), 1e-12) / _LARGEST_CODE
    return {name: np.rint(matrix / scales).astype(np.int8), f"{name}/steps": scales.astype(np.float32)}
