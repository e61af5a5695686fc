"""Adding types to a model without changing the scores of its own.

As in progressive networks (Rusu et al. 2016), the old network is frozen and new units are set beside each layer. They
read the old units, but nothing old reads them. Only they and the output scores of the data's types learn.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.features.characters import CASE_CLASSES
from kerasner.layers.types import Tensor
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import named_variables
from kerasner.text.tags import bioes_tags
from kerasner.training.calibration.context import prior_context
from kerasner.training.transfer.fine_tuning import Pretrained, meaning

Mask = NDArray[np.bool_]

_ALL = np.ones(1, bool)
_RARITY = 6.0
"""A new type starts with the scores of O, less this."""


class Pinned(keras.constraints.Constraint):
    """Puts back the `values` of a weight's `columns` after each update."""

    def __init__(self, values: NDArray[Any], columns: Mask) -> None:
        self._values, self._columns = values, columns

    def __call__(self, weight: Tensor) -> Tensor:
        """Give the weight with those columns as they were."""
        return tf.where(self._columns, self._values, weight)


def widen(old: Pretrained, model: TaggerModel, kept: Sequence[str]) -> None:
    """Copy `old` into a wider model, and freeze all that the scores of O and the `kept` types depend on."""
    relatives = {label: _relative(label, old.labels) for label in model.labels}
    numbers = {tag: number for number, tag in enumerate(bioes_tags(old.labels))}
    tags = model.crf.tags
    sources = np.array([numbers.get(f"{tag[:2]}{relatives.get(tag[2:])}", 0) for tag in tags])
    is_kept = np.array([tag == "O" or tag[2:] in kept for tag in tags])
    stored = {id(weight): old.weights.get(name) for name, weight in named_variables(model).items()}

    def take(weight: Any) -> Any:
        return stored.pop(id(weight), None)

    units = np.arange(model.shape.units) < old.architecture["units"]
    for weight, masks in _grown(model, old.architecture, units):
        _embed(weight, take(weight), masks, pinned=masks[-1])
    rarity = _RARITY * ((sources == 0) & ~is_kept)
    for head in model.heads:
        _embed(head.kernel, take(head.kernel)[:, sources], [units, _ALL], is_kept)
        _embed(head.bias, take(head.bias)[sources] - rarity, [_ALL], is_kept)
    for weight in model.crf.weights:
        if (value := take(weight)) is not None:
            _embed(weight, value[np.ix_(*[sources] * value.ndim)], [_ALL] * value.ndim, is_kept)
    for weight, prior in zip(model.context, prior_context(len(model.labels)), strict=False):
        if (value := take(weight)) is not None and value.ndim == 3:
            for at, relative in enumerate(relatives.values()):
                prior[:, :, at] = value[:, :, old.labels.index(relative)] if relative else prior[:, :, at]
        weight.assign(prior if value is None or value.ndim == 3 else value)
    for weight in (weight for table in model.tables for weight in table.weights):
        take(weight)
    for weight in model.weights:
        if id(weight) in stored:
            weight.assign(take(weight))
            weight.trainable = False


def _relative(label: str, old: Sequence[str]) -> str | None:
    same = [other for other in old if other.casefold() == label.casefold()]
    return next(iter(same or [other for other in old if meaning(other) == meaning(label)]), None)


def _grown(model: TaggerModel, old: Mapping[str, Any], units: Mask) -> Iterator[tuple[Any, list[Mask]]]:
    """Yield each weight below the output layer that has grown, and for each of its axes which places are old."""
    shape = model.shape
    filters = np.arange(shape.char_filters) < old["char_filters"]
    if shape.char_filters:
        yield from ((kernel, [_ALL, filters]) for kernel in model.char_cnn.kernels)
        yield model.char_cnn.bias, [filters]
    vectors, cases = sum(table.size for table in model.tables), CASE_CLASSES * shape.capitalisation
    word = np.r_[np.ones(vectors, bool), np.tile(filters, len(shape.char_widths)), np.ones(cases, bool)]
    for layer in model.mixers[: shape.highway_layers]:
        yield from ((weight, [word] * len(weight.shape)) for weight in layer.weights)
    if shape.projection:
        projected = np.arange(shape.projection) < old["projection"]
        yield model.mixers[-1].kernel, [word, projected]
        word = projected
    inputs = np.r_[word, np.ones(model.placed_size - model.word_size, bool)]
    if shape.encoder == "window":
        yield from ((model.hidden.kernel, [inputs, units]), (model.hidden.bias, [units]))
        return
    for kernel, recurrent, bias in model.bilstm.levels:
        yield from ((kernel, [_ALL, inputs, units]), (recurrent, [_ALL, units, units]), (bias, [_ALL, units]))
        inputs = units


def _embed(weight: Any, old: NDArray[Any], masks: Sequence[Mask], pinned: Mask) -> None:
    """Put old values where the `masks` say, each repeated along its axis. Old columns get nothing from new rows."""
    values, masks = weight.numpy(), list(map(np.resize, masks, weight.shape))
    values[..., masks[-1]] = 0
    values[np.ix_(*masks)] = old
    weight.assign(values)
    weight.constraint = Pinned(values, np.resize(pinned, values.shape[-1]))
