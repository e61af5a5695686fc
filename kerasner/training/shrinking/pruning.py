"""Removing units from a trained encoder, which makes tagging faster.

This module measures the encoder's states on typical text. The encoder's own layer then chooses the units; for stacked
BiLSTMs, `kerasner.network.encoders.bilstm_pruning` explains how.
"""

from collections.abc import Iterable

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers.types import Tensor
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights, set_weights
from kerasner.training.batches import Inputs
from kerasner.training.steps import compiled

_TEMPERATURE, _LEAST_DOUBT = 4.0, 0.05
"""A token counts by the model's doubt about its tag at this temperature, and a little even without any doubt."""


def pruned(model: TaggerModel, share: float, batches: Iterable[Inputs]) -> TaggerModel:
    """Prune a model's encoder.

    Args:
        model: A trained tagger, which does not change.
        share: The share of the units to remove.
        batches: Typical inputs. They are read only if there is something to prune.

    Returns:
        A smaller model that behaves like `model` on those inputs, or `model` itself if its encoder cannot be pruned.
    """
    if not (changes := model.components.encoder.pruned(share)):
        return model
    (head,), small = model.decoder.heads, model.reshaped(**changes)
    encoder = model.encoder.prune(
        _second_moments(model, batches), head.kernel.numpy(), small.architecture.units
    )
    output = {
        f"{head.name}/kernel": encoder.output_kernel,
        f"{head.name}/bias": head.bias.numpy() + encoder.output_shift,
    }
    set_weights(small, get_weights(model) | encoder.weights | output)
    return small


def _second_moments(model: TaggerModel, batches: Iterable[Inputs]) -> list[NDArray[np.float64]]:
    """Give for each group of units Σ weight · h hᵀ over the tokens, where h is the state and then a constant 1."""

    def measure(inputs: dict[str, Tensor]) -> Tensor:
        is_real = tf.sequence_mask(inputs["lengths"], tf.shape(inputs["tokens"])[1])
        groups, output = model.encoder.prunable_states(model.embedder(inputs), inputs["lengths"])
        states = tf.stack([tf.boolean_mask(group, is_real) for group in groups])
        emissions = model.emissions(tf.boolean_mask(output, is_real))
        doubt = 1 - tf.reduce_max(tf.nn.softmax(emissions / _TEMPERATURE), 1, keepdims=True)
        rows = tf.pad(states, [[0, 0], [0, 0], [0, 1]], constant_values=1)
        return tf.matmul(rows, rows * (doubt + _LEAST_DOUBT), transpose_a=True)

    function = compiled(measure)
    return list(np.asarray(sum(function(inputs).numpy().astype(np.float64) for inputs in batches)))
