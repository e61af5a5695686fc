"""Fitting the weights of document context on the dev set, after training.

`kerasner.network.context` adds to a token's emissions a linear function of the *evidence* from its word's other uses
in the document. Those weights cannot be learnt in training, because a model is so sure of its training text that the
other uses never seem to help.

With the emissions fixed, fitting them is multinomial logistic regression. Over the uncertain tokens whose word is
repeated, L-BFGS minimises

    -Σ log softmax(emissions + bonus(evidence, weights))[correct tag] + Σ ridge · parameter².

The weight from role r at the other uses to role q here, for the type k, is prior[r, q] + shared[r, q] + per_type[r,
q, k]. The per-type part has the stronger ridge penalty, so a rare type follows the others. The remaining parameters
are `across` (4, 4) and `outside` (1,), as `ContextWeights` describes. The bonus is linear in every parameter, so a
parameter's gradient is the sum of its evidence times the error, softmax - one-hot.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from kerasner.network.context import OUTSIDE_MARGIN, ContextWeights, bonus, evidence, find_repeats
from kerasner.network.decoders.roles import Candidates

# Rows are the role (B, I, E, S) at the word's other uses, and columns are its role here. The largest weight says
# that a full name's last word often stands alone later.
_PRIOR = np.array([[1, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0.7, 2], [0.7, 0, 0, 1.3]])
_SHARED_RIDGE, _TYPE_RIDGE = 0.5, 2.0
_WEIGHT_SCALE = 1.4
"""The fitted weights are multiplied by this.

They are fitted token by token, but in decoding a token's neighbours resist a change of its tag, so the weights come
out too small.
"""


def fit_context(
    emissions: NDArray[np.float32], keys: NDArray[np.int64], tags: NDArray[np.intp]
) -> ContextWeights:
    """Fit the weights of document context, as this module's docstring describes.

    Args:
        emissions: (tokens, tags) The dev set's emissions, with the tags in the order of `role_order`.
        keys: (tokens,) The `pooling_keys`, which the uses of one word in one document share.
        tags: (tokens,) The correct tags, in the same numbering as the emissions.

    Returns:
        The weights. If no word is repeated within a document, they are those of `prior_context`.
    """
    types = emissions.shape[1] // 4
    candidates = Candidates.among(emissions, OUTSIDE_MARGIN)
    repeats = find_repeats(candidates, keys)
    ridge = np.r_[np.full(33, _SHARED_RIDGE), np.full(16 * types, _TYPE_RIDGE)]

    def weights(values: NDArray[np.float64]) -> ContextWeights:
        shared, across, outside, per_type = np.split(values, [16, 32, 33])
        return ContextWeights(
            (_PRIOR + shared.reshape(4, 4))[:, :, None] + per_type.reshape(4, 4, -1),
            across.reshape(4, 4),
            outside,
        )

    values = np.zeros(len(ridge))
    if len(repeats.rows):
        scores, evidence_by_tag = candidates.emissions[repeats.rows], evidence(candidates.emissions, repeats)
        is_gold = tags[candidates.tokens[repeats.rows], None] == np.arange(emissions.shape[1])
        roles = evidence_by_tag[1:].T.reshape(len(scores), 4, types)

        def loss(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            log_probabilities = log_softmax(scores + bonus(evidence_by_tag, weights(values)), axis=1)
            errors = np.exp(log_probabilities) - is_gold
            by_roles = errors[:, 1:].reshape(roles.shape)
            per_type = np.einsum("nrk,nqk->rqk", roles, by_roles)
            gradients = (
                per_type.sum(2),
                roles.sum(2).T @ by_roles.sum(2),
                evidence_by_tag[0] @ errors[:, 0],
                per_type,
            )
            gradient = np.concatenate([np.ravel(block) for block in gradients])
            return float(ridge @ values**2 - log_probabilities[is_gold].sum()), gradient + 2 * ridge * values

        values = minimize(loss, values, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
    return ContextWeights(*((_WEIGHT_SCALE * part).astype(np.float32) for part in weights(values)))


def prior_context(types: int) -> ContextWeights:
    """Give the weights of document context that a model with this number of `types` has until they are fitted."""
    per_type = np.repeat(_WEIGHT_SCALE * _PRIOR[:, :, None], types, 2)
    return ContextWeights(per_type.astype(np.float32), np.zeros((4, 4), np.float32), np.zeros(1, np.float32))
