"""Calibration: adjusting a trained tagger on the dev set, so that its scores are probabilities of being correct.

The steps run in this order, each on the result of the one before.

1. Temperature scaling (Guo et al. 2017). All scores are multiplied by the inverse temperature that gives the
   predicted entities' probabilities the lowest log loss. This does not change the best path.
2. An entity bonus. A constant is added to the score of every B and S tag, which trades precision for recall. It
   changes the probabilities, so step 1 is then repeated.
3. The weights of document context are fitted, and step 1 is repeated with context applied.
4. A minimum score is set, below which an entity is left out.

Steps 2 and 4 are chosen by F1, so they are skipped on a dev set with fewer than 200 entities.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kerasner.network.context import ContextWeights
from kerasner.text.tags import starts_entity
from kerasner.training.calibration.context import fit_context, prior_context
from kerasner.training.calibration.dev_set import DevSet, Entities

# The factors are sorted so that, of those that do equally well, the one nearest to 1 is chosen.
_FACTORS = sorted(np.linspace(0.55, 1.2, 14).round(2).tolist(), key=lambda factor: abs(factor - 1))
_PRIOR_MEDIAN, _PRIOR_SIGMA = 0.6, 0.2
"""The log-normal prior on the inverse temperature.

With under 200 dev entities the temperature cannot be fitted reliably, so this prior keeps it near its usual value.
"""
_BONUSES = (0.0, 0.6, 1.2, 1.8, 2.4, 3.0)
_CONTEXT_SCALES = (0.5, 0.25, 0.75, 0.0)
_CLEAR_GAIN = 0.002
"""A smaller difference in F1, on its scale from 0 to 1, is taken for noise."""
_MINIMUM_SCORE_PER_F1 = 0.42
"""The minimum score is this times the dev F1.

Keeping an entity raises the expected F1 only if its probability exceeds half of F1 (Lipton et al. 2014). The factor
is below a half because F1 is lower on new text.
"""


def fit_on_dev(dev: DevSet, *, calibrate: bool) -> None:
    """Calibrate a model in place, as this module's docstring describes.

    Args:
        dev: The dev set, which holds the model. If it is empty or too incompletely labelled, the model only gets the
            prior weights for document context.
        calibrate: Whether to run all the steps. If false, only the weights of document context are fitted.
    """
    model, context = dev.model, prior_context(len(dev.model.labels))
    if dev.can_fit:
        emissions = _calibrated(dev) if calibrate else dev.emissions()
        if model.context:
            context = _best_context(dev, emissions)
            if calibrate:
                # A word's uses are not independent evidence, so pooling them makes the scores overconfident.
                model.scale_scores(factor := best_inverse_temperature(dev, emissions, context))
                emissions, context = factor * emissions, context.times(factor)
        if calibrate and dev.is_large:
            model.least_score = _minimum_score(
                dev, dev.entities(emissions, context if model.context else None)
            )
    for weight, value in zip(model.context, context, strict=False):
        weight.assign(value)


def best_inverse_temperature(
    dev: DevSet, emissions: NDArray[np.float32], context: ContextWeights | None = None
) -> float:
    """Search a grid for the factor on all scores that gives the predicted entities the lowest log loss.

    Args:
        dev: The dev set. If it is small, the negative log of the prior is added to the loss.
        emissions: (tokens, tags) The emissions at the model's present inverse temperature.
        context: The weights of document context, if it is to be applied.

    Returns:
        The factor by which to multiply the present inverse temperature, from 0.55 to 1.2.
    """

    def loss(factor: float) -> float:
        negative_log_prior = (
            math.log(factor * dev.model.inverse_temperature.numpy() / _PRIOR_MEDIAN) / _PRIOR_SIGMA
        ) ** 2 / 2
        prior = 0 if dev.is_large else negative_log_prior / max(dev.entity_count, 1)
        return dev.log_loss(dev.entities(emissions, context, factor)) + prior

    return float(min(_FACTORS, key=loss))


def best_entity_bonus(f1_with: Callable[[float], float]) -> float:
    """Find the bonus for starting an entity at which F1 is highest.

    On text unlike its training data, a tagger misses far more entities than it invents, and a bonus evens that out.
    F1 is too noisy for a direct search, so a parabola is fitted to its values at six bonuses.

    Args:
        f1_with: Gives the dev F1, from 0 to 1, with a given bonus.

    Returns:
        The bonus from 0 to 3 at which the parabola is highest, or 0 unless it clearly helps.
    """
    choices = np.linspace(0, _BONUSES[-1], 13)
    smooth = np.polyval(np.polyfit(_BONUSES, list(map(f1_with, _BONUSES)), 2), choices)
    return float(choices[smooth.argmax()]) if smooth.max() > smooth[0] + _CLEAR_GAIN else 0.0


def _best_context(dev: DevSet, emissions: NDArray[np.float32]) -> ContextWeights:
    """Choose the weights of document context.

    Fitting them needs each token's softmax to be its probabilities. With learnt transitions that is not so, and the
    prior weights are used instead, at the scale that gives the best F1.
    """
    if dev.model.components.decoder.has_token_probabilities:
        return fit_context(emissions, dev.keys, dev.tags)
    choices = map(prior_context(len(dev.model.labels)).times, _CONTEXT_SCALES)
    return max(choices, key=lambda context: dev.f1(dev.entities(emissions, context)))


def _minimum_score(dev: DevSet, entities: Entities) -> float:
    """Give the score below which entities are left out, or 0 if that would clearly lower the dev F1."""
    f1 = dev.f1(entities)
    minimum = round(_MINIMUM_SCORE_PER_F1 * f1, 3)
    kept = [{span: score for span, score in predicted.items() if score >= minimum} for predicted in entities]
    return minimum if dev.f1(kept) > f1 - _CLEAR_GAIN else 0.0


def _calibrated(dev: DevSet) -> NDArray[np.float32]:
    """Fit the temperature, the entity bonus and the temperature again, and give the changed model's emissions."""
    model = dev.model

    def temperature_scaled(emissions: NDArray[np.float32]) -> NDArray[np.float32]:
        model.scale_scores(factor := best_inverse_temperature(dev, emissions))
        return factor * emissions

    emissions = temperature_scaled(dev.emissions())
    is_start = np.array(list(map(starts_entity, model.decoder.tags)), np.float32)

    def with_bonus(bonus: float) -> NDArray[np.float32]:
        return emissions + np.float32(bonus) * is_start[dev.order]

    if dev.is_large and (bonus := best_entity_bonus(lambda bonus: dev.f1(dev.entities(with_bonus(bonus))))):
        model.decoder.heads[0].bias.assign_add(bonus * is_start / model.inverse_temperature.numpy())
        return temperature_scaled(with_bonus(bonus))
    return emissions
