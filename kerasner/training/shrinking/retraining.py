"""Retraining a pruned or narrowed model, so that it regains the accuracy that it lost.

The small model trains for a few more epochs, on the labels and by knowledge distillation (Hinton, Vinyals and Dean
2015) from the full model. The full model reads each batch without dropout, and its scores teach what the labels
cannot: how confident to be.
"""

import tensorflow as tf

from kerasner.config.settings import SizedConfig
from kerasner.layers.types import Tensor

DROPOUT_SHARE = 1 / 3
"""The dropout rate is multiplied by this in retraining, since a model with fewer units has less to spare."""
_RATE_SHARE = 0.5
_TEMPERATURE, _WEIGHT = 3.0, 4.5


def retraining_config(config: SizedConfig) -> SizedConfig:
    """Derive the settings for retraining.

    Args:
        config: The settings of the main run.

    Returns:
        Settings with a share `config.retraining` of the epochs, which may be none, half the learning rate on a cosine
        schedule, and no weight decay or anchoring.
    """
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
    """Compute the distillation loss: 4.5 · Σ cross-entropy(softmax(teacher / 3), softmax(student / 3)) over tokens.

    Args:
        emissions: (batch, steps, tags) The small model's scores.
        teacher_emissions: (batch, steps, tags) The full model's scores, which get no gradient.
        lengths: (batch,) The number of tokens in each sentence.

    Returns:
        The loss summed over the batch, as a scalar.
    """
    soft_targets = tf.stop_gradient(tf.nn.softmax(teacher_emissions / _TEMPERATURE))
    losses = tf.nn.softmax_cross_entropy_with_logits(soft_targets, emissions / _TEMPERATURE)
    return _WEIGHT * tf.reduce_sum(losses * tf.sequence_mask(lengths, tf.shape(losses)[1], losses.dtype))
