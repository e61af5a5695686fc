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
"""The size of the vectors in the English model of format 1, and how many of their leading columns are used.

The other columns were fitted to CoNLL-2003's labels.
"""


class ModelVectors(NamedTuple):
    """The word vectors of a trained model.

    Attributes:
        vocabulary: The words.
        matrix: (words, size) Their vectors, with no row for unknown words.
        centroids: (groups, 256, 4) The product-quantisation codebooks that most rows are made of, if there are any.
        source: The model's name and the terms of its vectors.
    """

    vocabulary: Vocabulary
    matrix: NDArray[np.float32]
    centroids: NDArray[Any] | None
    source: Source


def is_model(name: str) -> bool:
    """Tell whether a `name` in the `vectors` setting stands for a model (`en` or an .onnx file)."""
    return Path(name).name == "en" or name.lower().endswith(".onnx")


def model_vectors(name: str) -> ModelVectors:
    """Read a model's first word table.

    Args:
        name: `en`, or the path of an .onnx file.

    Returns:
        Its vectors, without the words whose vector is all zeros.

    Raises:
        KerasnerError: If the model cannot be read, or has no word vectors.
    """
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
