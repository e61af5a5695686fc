"""A trained model's word vectors, such as those of `en`, for use in other models."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.types import Source
from kerasner.errors import KerasnerError
from kerasner.features.vocabulary import Vocabulary
from kerasner.modelfile.model_file import ModelFile
from kerasner.network.weights import WeightStore

_EN_TERMS = (
    "from Explosion's vectors (CC0) and bert-base-cased's (Apache 2.0), with columns fitted to en's teacher"
)
_FIRST_EN_COLUMNS = 77, 64
"""The English model of format 1 had so many columns, and lent those that CoNLL-2003's labels had not shaped."""


class ModelVectors(NamedTuple):
    """A row of `matrix` for each word, and the centroids that most rows are made of, if there are any."""

    vocabulary: Vocabulary
    matrix: NDArray[np.float32]
    centroids: NDArray[Any] | None
    source: Source


def is_model(name: str) -> bool:
    """Tell whether a name in the `vectors` setting stands for a model."""
    return Path(name).name == "en" or name.lower().endswith(".onnx")


def model_vectors(name: str) -> ModelVectors:
    """Give a model's first word table."""
    spec = ModelFile.read(name).spec()
    if not spec.featuriser.vocabularies:
        raise KerasnerError(f"{name} has no word vectors")
    vocabulary = spec.featuriser.vocabularies[0]
    matrix = WeightStore(spec.weights).vectors("words_0", np.arange(len(vocabulary)) + 1)
    centroids = spec.weights.get("words_0/centroids")
    if centroids is None and matrix.shape[1] == _FIRST_EN_COLUMNS[0]:
        matrix = matrix[:, : _FIRST_EN_COLUMNS[1]]
    kept = np.flatnonzero(matrix.any(axis=1))
    terms = (
        _EN_TERMS
        if Path(name).name == "en" and centroids is not None
        else "a model's own; the terms of its sources apply"
    )
    return ModelVectors(
        vocabulary.select(kept), matrix[kept], centroids, Source("vectors", Path(name).name, terms)
    )
