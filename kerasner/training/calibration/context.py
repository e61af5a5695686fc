"""Fitting the weights of document context on the dev set, after training.

A model is too sure of its training text to learn there how far a word's other uses should count.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from kerasner.network.context import OUTSIDE_MARGIN, ContextWeights, bonus, evidence, find_repeats
from kerasner.network.decoders.roles import Candidates

# Rows are B, I, E and S elsewhere, and columns the same here. A full name's last word often stands alone later.
_PRIOR = np.array([[1, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0.7, 2], [0.7, 0, 0, 1.3]])
_SHARED_RIDGE, _TYPE_RIDGE = 0.5, 2.0
_BOLDNESS = 1.4
"""Neighbouring tokens hold each other back when a path is chosen, so weights fitted token by token are too timid."""


def fit_context(
    emissions: NDArray[np.float32], keys: NDArray[np.int64], tags: NDArray[np.intp]
) -> ContextWeights:
    """Give the weights under which the right `tags` are likeliest, token by token. `DevSet` has the arguments.

    They are held near a prior, at which they stay if the dev set has no documents.
    """
    types = emissions.shape[1] // 4
    candidates = Candidates.among(emissions, OUTSIDE_MARGIN)
    repeats = find_repeats(candidates, keys)
    ridge = np.r_[np.full(33, _SHARED_RIDGE), np.full(16 * types, _TYPE_RIDGE)]

    def weights(values: NDArray[np.float64]) -> ContextWeights:
        shared, across, outside, own = np.split(values, [16, 32, 33])
        return ContextWeights(
            (_PRIOR + shared.reshape(4, 4))[:, :, None] + own.reshape(4, 4, -1), across.reshape(4, 4), outside
        )

    values = np.zeros(len(ridge))
    if len(repeats.rows):
        scores, pool = candidates.emissions[repeats.rows], evidence(candidates.emissions, repeats)
        right = tags[candidates.tokens[repeats.rows], None] == np.arange(emissions.shape[1])
        roles = pool[1:].T.reshape(len(scores), 4, types)

        def loss(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            logarithms = log_softmax(scores + bonus(pool, weights(values)), axis=1)
            errors = np.exp(logarithms) - right
            by_roles = errors[:, 1:].reshape(roles.shape)
            own = np.einsum("nrk,nqk->rqk", roles, by_roles)
            slopes = own.sum(2), roles.sum(2).T @ by_roles.sum(2), pool[0] @ errors[:, 0], own
            gradient = np.concatenate([np.ravel(slope) for slope in slopes])
            return float(ridge @ values**2 - logarithms[right].sum()), gradient + 2 * ridge * values

        values = minimize(loss, values, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
    return ContextWeights(*((_BOLDNESS * part).astype(np.float32) for part in weights(values)))


def prior_context(types: int) -> ContextWeights:
    """Give the weights that a model has until they are fitted."""
    own = np.repeat(_BOLDNESS * _PRIOR[:, :, None], types, 2)
    return ContextWeights(own.astype(np.float32), np.zeros((4, 4), np.float32), np.zeros(1, np.float32))
