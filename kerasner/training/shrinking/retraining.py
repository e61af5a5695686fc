"""How a pruned or narrowed model wins back what it lost: it trains on, and imitates the model that it came from.

The full model reads each batch without dropout, so its scores also teach what the labels cannot: how sure to be.
"""

import tensorflow as tf

from kerasner.config.settings import SizedConfig
from kerasner.layers.types import Tensor

DROPOUT_SHARE = 1 / 3
"""Times `dropout`. Fewer units have less to spare."""
_RATE_SHARE = 0.5
_TEMPERATURE, _WEIGHT = 3.0, 4.5


def retraining_config(config: SizedConfig) -> SizedConfig:
    """Give the settings of the epochs that follow a run with `config`. There may be no such epochs."""
    return config.model_copy(
        update={
            "epochs": max(round(config.retraining * config.epochs), 1) if config.retraining else 0,
            "learning_rate": _RATE_SHARE * config.learning_rate,
            "schedule": "cosine",
            "weight_decay": 0.0,
            "anchoring": 0.0,
            "converged_f1": 0.0,
        }
    )


def distillation_loss(emissions: Tensor, teacher_emissions: Tensor, lengths: Tensor) -> Tensor:
    """Give the cross-entropy of each token's softened tag probabilities against the `imitated` ones, summed."""
    soft_targets = tf.stop_gradient(tf.nn.softmax(teacher_emissions / _TEMPERATURE))
    losses = tf.nn.softmax_cross_entropy_with_logits(soft_targets, emissions / _TEMPERATURE)
    return _WEIGHT * tf.reduce_sum(losses * tf.sequence_mask(lengths, tf.shape(losses)[1], losses.dtype))
