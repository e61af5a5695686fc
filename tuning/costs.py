"""What a tagger will cost on the device, worked out from its shape and without timing it."""

import math
from typing import Any, NamedTuple

import numpy as np

from kerasner.config.settings import TaggerConfig
from kerasner.features.centroids import GROUP
from kerasner.models.tagger import TaggerModel
from kerasner.network.component_layer import kernels_of
from kerasner.training.shrinking.shape import in_final_shape
from kerasner.training.tagger.prepared import PreparedData

_GRAPH_BYTES = 320_000
"""The graph's nodes, and the tokeniser's tables."""
_NEW_WORDS = 0.2
"""The share of a call's tokens that are distinct words, roughly."""
_WORD_LENGTH = 7


class Costs(NamedTuple):
    """What a model costs once it has been pruned, narrowed and exported as int8.

    Attributes:
        bytes: A little more than the size of its file.
        cost: The thousands of multiply-adds that it takes for a word of running text.
    """

    bytes: int
    cost: float


def exported_costs(model: TaggerModel, config: TaggerConfig, prepared: PreparedData) -> Costs:
    """Work out what a model will cost, before it is trained.

    Args:
        model: The model as it is trained.
        config: The run's settings, which say how far it is then made smaller.
        prepared: The run's word tables and lexicons.

    Returns:
        The costs of the smaller model.
    """
    exported = in_final_shape(model, config)
    return Costs(_file_bytes(exported, prepared), _multiply_adds(exported) / 1000)


def _file_bytes(model: TaggerModel, prepared: PreparedData) -> int:
    in_tables = {id(weight) for table in model.embedder.tables for weight in table.weights}
    int8, size = model.components.int8_kernels(), _GRAPH_BYTES
    for name, weight in model.named_weights().items():
        if name in int8:  # with a float for each row and column
            size += math.prod(weight.shape) + 4 * sum(weight.shape[-2:]) * math.prod(weight.shape[:-2])
        elif id(weight) not in in_tables:
            size += 4 * math.prod(weight.shape)
    for table in prepared.tables:
        rows, width = table.matrix.shape
        rare = 0 if table.centroids is None else int(np.count_nonzero(table.vocabulary.tiers))
        size += (
            (rows - rare) * (width + 16) + rare * (math.ceil(width / GROUP) + 5) + 512 * width * bool(rare)
        )
    return int(size) + sum(9 * len(lexicon.keys) for lexicon in prepared.featuriser.lexicons)


def _multiply_adds(model: TaggerModel) -> float:
    def size(layer: Any) -> int:
        return sum(math.prod(kernel.shape) for kernel in kernels_of(layer)) if layer else 0

    for_a_word = size(model.embedder) + (_WORD_LENGTH - 1) * size(model.embedder.char_cnn)
    return _NEW_WORDS * for_a_word + size(model.encoder) + size(model.decoder)
