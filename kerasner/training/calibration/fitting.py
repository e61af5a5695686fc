"""What is fitted on the dev set after training: a temperature, a bonus for entities, context and a least score."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kerasner.network.context import ContextWeights
from kerasner.text.tags import starts_entity
from kerasner.training.calibration.context import fit_context, prior_context
from kerasner.training.calibration.dev_set import DevSet, Entities

# Of factors that do equally well, the first is taken.
_FACTORS = sorted(np.linspace(0.55, 1.2, 14).round(2).tolist(), key=lambda factor: abs(factor - 1))
_PRIOR_MEDIAN, _PRIOR_SIGMA = 0.6, 0.2
"""A small dev set says little about the sharpness, which is then held near the usual one by a log-normal prior."""
_BONUSES = (0.0, 0.6, 1.2, 1.8, 2.4, 3.0)
_CONTEXT_SCALES = (0.5, 0.25, 0.75, 0.0)
_CLEAR_GAIN = 0.002
_MINIMUM_SCORE_PER_F1 = 0.42
"""Times the dev F1. An entity raises F1 only if its chance of being right is over half of F1, and new text has less."""


def fit_on_dev(dev: DevSet, *, calibrate: bool) -> None:
    """Give the dev set's model its weights for context and, with `calibrate`, the rest."""
    model, context = dev.model, prior_context(len(dev.model.labels))
    if dev.can_fit:
        emissions = _calibrated(dev) if calibrate else dev.emissions()
        if model.context:
            context = _best_context(dev, emissions)
            if calibrate:
                # A word's uses are not independent evidence, so scores are too sure once they are pooled.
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
    """Give the factor on all scores, or inverse temperature, at which they best tell if an entity is right."""

    def loss(factor: float) -> float:
        negative_log_prior = (
            math.log(factor * dev.model.inverse_temperature.numpy() / _PRIOR_MEDIAN) / _PRIOR_SIGMA
        ) ** 2 / 2
        prior = 0 if dev.is_large else negative_log_prior / max(dev.entity_count, 1)
        return dev.log_loss(dev.entities(emissions, context, factor)) + prior

    return float(min(_FACTORS, key=loss))


def best_entity_bonus(f1_with: Callable[[float], float]) -> float:
    """Give the bonus for starting an entity at which F1 is highest, or 0 unless one clearly helps.

    On text unlike its training data a tagger misses far more than it invents, and a bonus evens that out.
    F1 is too noisy to be climbed step by step, so a parabola is fitted.
    """
    choices = np.linspace(0, _BONUSES[-1], 13)
    smooth = np.polyval(np.polyfit(_BONUSES, list(map(f1_with, _BONUSES)), 2), choices)
    return float(choices[smooth.argmax()]) if smooth.max() > smooth[0] + _CLEAR_GAIN else 0.0


def _best_context(dev: DevSet, emissions: NDArray[np.float32]) -> ContextWeights:
    """With full transitions, a token's own scores are no probabilities, so only the strength of the prior is chosen."""
    if dev.model.components.decoder.has_token_probabilities:
        return fit_context(emissions, dev.keys, dev.tags)
    choices = map(prior_context(len(dev.model.labels)).times, _CONTEXT_SCALES)
    return max(choices, key=lambda context: dev.f1(dev.entities(emissions, context)))


def _minimum_score(dev: DevSet, entities: Entities) -> float:
    """A model whose scores are too low would lose right entities, so it gets no least score."""
    f1 = dev.f1(entities)
    minimum = round(_MINIMUM_SCORE_PER_F1 * f1, 3)
    kept = [{span: score for span, score in predicted.items() if score >= minimum} for predicted in entities]
    return minimum if dev.f1(kept) > f1 - _CLEAR_GAIN else 0.0


def _calibrated(dev: DevSet) -> NDArray[np.float32]:
    """The bonus is sought among calibrated scores. It changes the probabilities, so they are fitted again."""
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
