"""Removing units from a trained stack of BiLSTMs, by a structured form of Optimal Brain Surgeon.

The method is Hassibi and Stork's (1993), applied to whole units in place of single weights.

Dropout leaves the units of a layer partly redundant. Let h be one direction's states, followed by a constant 1, let
M = E[h hᵀ] be their second moments on typical text, and let W hold, side by side, every matrix that h is multiplied by.
If unit j is replaced by its least-squares estimate from the other units, the mean squared error of hᵀW is

    ‖W[j]‖² / M⁻¹[j, j].

The unit with the smallest error is removed, W and M⁻¹ are updated, and that is repeated. The matrices that read h
then absorb the estimate of the removed units, and its constant part goes into their biases.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[Any]

_RIDGE = 1e-5


def prune_stack(
    layers: Sequence[Sequence[Matrix]], moments: Sequence[Matrix], output_kernel: Matrix, count: int
) -> tuple[list[list[Matrix]], Matrix, Matrix]:
    """Prune every layer and direction of a stack to `count` units, from the top down.

    Each layer is read by its own recurrent kernel and by the layer above, which has been pruned already, so its units
    are chosen for what remains of their readers.

    Args:
        layers: For each layer from the lowest, its kernel (2, inputs, 4 * units), recurrent kernel
            (2, units, 4 * units) and bias (2, 4 * units). The first axis is the direction.
        moments: For each layer, the second moments (2, units + 1, units + 1) of each direction's states and a 1.
        output_kernel: (2 * units, tags) The kernel of the output layer, which reads the top layer.
        count: The units to keep.

    Returns:
        The layers' smaller weights, the smaller output kernel (2 * count, tags), and what must be added to the
        output layer's bias (tags,).
    """
    # A token's tags all move together with the kernel's mean over the tags, which therefore does not matter.
    weights, reader, shift = _prune_layer(layers[-1], moments[-1], output_kernel, count, centred=True)
    pruned, output_kernel, output_shift = [weights], reader, shift
    for layer, layer_moments in zip(layers[-2::-1], moments[-2::-1], strict=True):
        kernel_above, recurrent_above, bias_above = pruned[0]
        weights, reader, shift = _prune_layer(layer, layer_moments, np.hstack(list(kernel_above)), count)
        pruned[0] = [np.stack(np.hsplit(reader, 2)), recurrent_above, bias_above + shift.reshape(2, -1)]
        pruned.insert(0, weights)
    return pruned, output_kernel, output_shift


def _prune_layer(
    layer: Sequence[Matrix], moments: Matrix, reader: Matrix, count: int, *, centred: bool = False
) -> tuple[list[Matrix], Matrix, Matrix]:
    """Prune one layer, whose states are multiplied by `reader` (2 * units, columns).

    Returns the layer's smaller weights, the smaller reader (2 * count, columns), and the shift of the reader's bias.
    """
    units = len(reader) // 2
    directions, readers = [], []
    for kernel, recurrent, bias, own_moments, above in zip(*layer, moments, np.split(reader, 2), strict=True):
        importance = above - above.mean(1, keepdims=True) if centred else above
        kept, estimate = choose_units(own_moments, [recurrent, importance], count)
        gates = np.arange(4 * units).reshape(4, -1)[:, kept].ravel()
        recurrent = estimate @ recurrent[:, gates]
        directions.append((kernel[:, gates], recurrent[:-1], bias[gates] + recurrent[-1]))
        readers.append(estimate @ above)
    weights = [np.stack(pair) for pair in zip(*directions, strict=True)]
    return weights, np.concatenate([own[:-1] for own in readers]), readers[0][-1] + readers[1][-1]


def choose_units(moments: Matrix, readers: Sequence[Matrix], count: int) -> tuple[NDArray[np.intp], Matrix]:
    """Choose the units to keep in one direction of one layer.

    Args:
        moments: (units + 1, units + 1) The second moments of the states and a constant 1.
        readers: The matrices (units, columns) that the states are multiplied by. Each is scaled to the same norm,
            so that each counts equally.
        count: The units to keep.

    Returns:
        The numbers of the kept units (count,), and the matrix (count + 1, units) that estimates all units from the
        kept ones and a constant 1.
    """
    units = len(moments) - 1
    moments = moments + _RIDGE * moments[-1, -1] * np.eye(units + 1)
    weights = np.hstack([reader / (np.linalg.norm(reader) or 1) for reader in readers])
    weights, inverse = np.pad(weights, [(0, 1), (0, 0)]), np.linalg.inv(moments)
    kept = np.arange(units)
    while len(kept) > count:
        errors = np.square(weights[kept]).sum(1) / inverse[kept, kept]
        unit = kept[errors.argmin()]
        shares = inverse[:, unit] / inverse[unit, unit]
        weights = weights - np.outer(shares, weights[unit])
        inverse = inverse - np.outer(shares, inverse[unit])
        kept = kept[kept != unit]
    known = np.r_[kept, units]
    return kept, np.linalg.solve(moments[np.ix_(known, known)], moments[known, :units])
