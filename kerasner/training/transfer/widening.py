"""Adding types to a model without changing the scores of its own.

As in progressive networks (Rusu et al. 2016), the old network is frozen and new units are set beside each layer. They
read the old units, but nothing old reads them. Only they and the output scores of the data's types learn.
"""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers.types import Tensor
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import without
from kerasner.network.component_layer import ALL_OLD, Mask
from kerasner.network.embedders.base import MATCH_CODES
from kerasner.text.tags import bioes_tags
from kerasner.training.calibration.context import prior_context
from kerasner.training.transfer.fine_tuning import Pretrained, meaning

_NEW_TYPE_PENALTY = 6.0
"""A wholly new type starts with the scores of O minus this, so that it is at first almost never predicted."""
_SYNONYM_PENALTY = 1.0
"""A type that seems to mean the same as a kept one starts with that type's scores minus this."""


class Pinned(keras.constraints.Constraint):
    """Keeps some columns of a weight from learning, by putting their values back after each update.

    Args:
        values: The weight's values.
        columns: Which positions along its last axis keep them.
    """

    def __init__(self, values: NDArray[Any], columns: Mask) -> None:
        self._values, self._columns = values, columns

    def __call__(self, weight: Tensor) -> Tensor:
        """Give `weight` with the pinned columns set back to their values."""
        return tf.where(self._columns, self._values, weight)


def widen(old: Pretrained, model: TaggerModel, kept: Sequence[str]) -> None:
    """Copy a trained model into a wider one, and freeze all that the scores of O and of its types depend on.

    Args:
        old: The trained model.
        model: An untrained model with more units, whose word tables are filled already.
        kept: The old types that the training data does not have. The others go on learning.
    """
    names = {id(variable): name for name, variable in model.named_weights().items()}
    in_embedder, inputs = model.embedder.grown_weights(old.architecture)
    # Only the new units read a new lexicon, whose columns come last.
    inputs[model.embedder.word_size + old.featuriser.categories * MATCH_CODES :] = False
    in_encoder, states = model.encoder.grown_weights(old.architecture, inputs)
    for variable, masks in in_embedder + in_encoder:
        _embed(variable, old.weights[names[id(variable)]], masks, pinned=masks[-1])

    relatives = [_relative(label, old.labels) for label in model.labels]
    _widen_decoder(old, model, dict(zip(model.labels, relatives, strict=True)), kept, states)
    _copy_context(old, model, relatives)

    in_tables = [weight for table in model.embedder.tables for weight in table.weights]
    done = [
        *(grown.variable for grown in in_embedder + in_encoder),
        *in_tables,
        *model.decoder.weights,
        *model.context,
    ]
    stored = model.embedder.with_new_lexicon(old.weights)
    for variable in without(model.weights, done):
        variable.assign(stored[names[id(variable)]])
        variable.trainable = False


def _relative(label: str, old: Sequence[str]) -> str | None:
    """Find the old type whose weights a type starts from: the one with its name, or else one with its meaning."""
    same = [other for other in old if other.casefold() == label.casefold()]
    return next(iter(same or [other for other in old if meaning(other) == meaning(label)]), None)


def _widen_decoder(
    old: Pretrained, model: TaggerModel, relatives: dict[str, str | None], kept: Sequence[str], states: Mask
) -> None:
    """Start each tag's output weights and transitions from its relative's, and pin those of O and the kept types."""
    numbers, tags = {tag: number for number, tag in enumerate(bioes_tags(old.labels))}, model.decoder.tags
    # A type without a relative starts from tag 0, which is O.
    sources = np.array([numbers.get(f"{tag[:2]}{relatives.get(tag[2:])}", 0) for tag in tags])
    is_kept = np.array([tag == "O" or tag[2:] in kept for tag in tags])
    shares_a_kept_type = np.array([relatives.get(tag[2:]) in kept for tag in tags])
    penalty = ~is_kept * (_NEW_TYPE_PENALTY * (sources == 0) + _SYNONYM_PENALTY * shares_a_kept_type)
    for head in model.decoder.heads:
        _embed(head.kernel, old.weights[f"{head.name}/kernel"][:, sources], [states, ALL_OLD], is_kept)
        _embed(head.bias, old.weights[f"{head.name}/bias"][sources] - penalty, [ALL_OLD], is_kept)
    for weight, value in model.decoder.stored_transitions(old.weights):
        if value.ndim:
            _embed(weight, value[np.ix_(*[sources] * value.ndim)], [ALL_OLD] * value.ndim, is_kept)
        else:  # All types share it, the kept ones too.
            weight.assign(value)
            weight.trainable = False


def _copy_context(old: Pretrained, model: TaggerModel, relatives: Sequence[str | None]) -> None:
    """Give each type its relative's weights for document context, or else the prior."""
    for weight, values in zip(model.context, prior_context(len(model.labels)), strict=False):
        stored = old.weights.get(weight.name, values)
        if stored is not values and stored.ndim == 3:  # The last axis is the type.
            for number, relative in enumerate(relatives):
                if relative:
                    values[:, :, number] = stored[:, :, old.labels.index(relative)]
            stored = values
        weight.assign(stored)


def _embed(weight: Any, old: NDArray[Any], masks: Sequence[Mask], pinned: Mask) -> None:
    """Copy an old weight into a larger one.

    Args:
        weight: The larger variable. Its old columns are set to zero in the new rows, so that old units read no new
            ones.
        old: The old values.
        masks: For each axis, the positions that the old values go to.
        pinned: The columns that must not learn.
    """
    values, masks = weight.numpy(), list(map(np.resize, masks, weight.shape))
    values[..., masks[-1]] = 0
    values[np.ix_(*masks)] = old
    weight.assign(values)
    weight.constraint = Pinned(values, np.resize(pinned, values.shape[-1]))
