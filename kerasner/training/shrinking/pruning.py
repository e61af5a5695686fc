"""Taking units out of a trained LSTM, which makes tagging faster.

Dropout leaves the units partly redundant. One at a time, the unit goes that the others can best stand in for, and
its readers get a least-squares estimate of it from them instead, much as in Optimal Brain Surgeon.
"""

from collections.abc import Iterable

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers.types import Tensor
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import copy_weights
from kerasner.training.batches import Inputs
from kerasner.training.steps import compiled

_TEMPERATURE, _LEAST_DOUBT = 4.0, 0.05
"""A token counts by the model's doubt about its tag at this temperature, and a little even without any."""
_RIDGE = 1e-5


def pruned_shape(model: TaggerModel, share: float) -> TaggerModel:
    """Give an untrained model without that `share` of the units, or `model` itself unless it has one plain BiLSTM."""
    units = max(round((1 - share) * model.shape.units), 1)
    if model.shape.encoder != "bilstm" or model.shape.layers > 1 or units == model.shape.units:
        return model
    return model.reshaped(units=units)


def pruned(model: TaggerModel, share: float, batches: Iterable[Inputs]) -> TaggerModel:
    """Give the `pruned_shape`, fitted to behave like `model` on these batches."""
    if (small := pruned_shape(model, share)) is model:
        return model
    (kernels, recurrents, biases), (output, output_bias) = (
        [weight.numpy() for weight in weights] for weights in (model.bilstm.levels[0], model.heads[0].weights)
    )
    lstms, outputs = [], []
    for moments, kernel, recurrent, bias, head in zip(
        _moments(model, batches), kernels, recurrents, biases, np.split(output, 2), strict=True
    ):
        kept, estimate = _kept_units(
            moments, [recurrent, head - head.mean(1, keepdims=True)], small.shape.units
        )
        gates = np.arange(len(bias)).reshape(4, -1)[:, kept].ravel()
        recurrent, head = estimate @ recurrent[:, gates], estimate @ head
        lstms.append((kernel[:, gates], recurrent[:-1], bias[gates] + recurrent[-1]))
        outputs.append(head[:-1])
        output_bias = output_bias + head[-1]
    changed = [*map(np.stack, zip(*lstms, strict=True)), np.concatenate(outputs), output_bias]
    copy_weights(model, small, zip([*small.bilstm.levels[0], *small.heads[0].weights], changed, strict=True))
    return small


def _moments(model: TaggerModel, batches: Iterable[Inputs]) -> NDArray[np.float64]:
    """Give each direction's second moments of its states and then a constant 1, as (2, units + 1, units + 1)."""

    def measure(inputs: dict[str, Tensor]) -> Tensor:
        states = model.bilstm(model.read_words(inputs, False), lengths=inputs["lengths"])
        states = tf.boolean_mask(states, tf.sequence_mask(inputs["lengths"], tf.shape(states)[1]))
        doubt = 1 - tf.reduce_max(tf.nn.softmax(model.emit(states) / _TEMPERATURE), 1, keepdims=True)
        rows = tf.pad(tf.stack(tf.split(states, 2, 1)), [[0, 0], [0, 0], [0, 1]], constant_values=1)
        return tf.matmul(rows, rows * (doubt + _LEAST_DOUBT), transpose_a=True)

    function = compiled(measure)
    return np.asarray(sum(function(inputs).numpy().astype(np.float64) for inputs in batches))


def _kept_units(
    moments: NDArray[np.float64], readers: list[NDArray[np.float32]], count: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Choose `count` units. Give them, and the matrix that estimates all units from them and a constant 1.

    The `readers` are the matrices that the states are multiplied by, and each counts as much as the other.
    """
    units = len(moments) - 1
    moments = moments + _RIDGE * moments[-1, -1] * np.eye(units + 1)
    weights = np.hstack([reader / (np.linalg.norm(reader) or 1) for reader in readers])
    weights, inverse = np.pad(weights, [(0, 1), (0, 0)]), np.linalg.inv(moments)
    kept = np.arange(units)
    while len(kept) > count:
        unit = kept[(np.square(weights[kept]).sum(1) / inverse[kept, kept]).argmin()]
        shares = inverse[:, unit] / inverse[unit, unit]
        weights, inverse = (
            weights - np.outer(shares, weights[unit]),
            inverse - np.outer(shares, inverse[unit]),
        )
        kept = kept[kept != unit]
    known = np.r_[kept, units]
    return kept, np.linalg.solve(moments[np.ix_(known, known)], moments[known, :units])
