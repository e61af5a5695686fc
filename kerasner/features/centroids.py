"""Product quantisation of word vectors (Jégou, Douze and Schmid 2011).

Each vector is cut into subvectors of `GROUP` dimensions, the last one padded with zeros. Every subvector position
(a *group*) has its own codebook of 256 centroids, found by k-means. A vector is then stored as one byte for each
group, its *code*: the index of the nearest centroid. Joining those centroids gives the vector back approximately.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

GROUP = 4
"""The number of dimensions in a subvector, which is stored as one byte."""
FEWEST_ROWS = 10_000
"""A smaller table is not quantised, since that would save little."""

_CENTROIDS = 256
_SAMPLE = 16_000
_ITERATIONS = 10


def fit_centroids(matrix: NDArray[np.float32]) -> NDArray[np.float16]:
    """Learn the codebooks by k-means on at most 16,000 evenly spaced rows. The result is deterministic.

    Args:
        matrix: The vectors, as (words, dimensions).

    Returns:
        The centroids, as (groups, 256, GROUP).
    """
    return np.stack(
        [_k_means(points) for points in _subvectors(matrix[:: len(matrix) // _SAMPLE + 1])]
    ).astype(np.float16)


def quantisation_codes(matrix: NDArray[np.float32], centroids: NDArray[Any]) -> NDArray[np.uint8]:
    """Encode vectors as product-quantisation codes.

    Args:
        matrix: The vectors, as (words, dimensions).
        centroids: The codebooks, as (groups, 256, GROUP).

    Returns:
        The index of the nearest centroid in each group, as (words, groups).
    """
    pairs = zip(_subvectors(matrix), centroids.astype(np.float32), strict=True)
    return np.stack([_nearest(*pair) for pair in pairs], 1).astype(np.uint8)


def quantised(matrix: NDArray[np.float32], centroids: NDArray[Any]) -> NDArray[np.float32]:
    """Encode vectors and decode them again, so that training sees the values that the model file will hold.

    Args:
        matrix: The vectors, as (words, dimensions).
        centroids: The codebooks, as (groups, 256, GROUP).

    Returns:
        The quantised vectors, as (words, dimensions).
    """
    chosen = centroids[np.arange(len(centroids)), quantisation_codes(matrix, centroids)]
    return np.asarray(chosen.reshape(len(matrix), -1)[:, : matrix.shape[1]], np.float32)


def _subvectors(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """Cut vectors (words, dimensions) into subvectors (groups, words, GROUP)."""
    padded = np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % GROUP)])
    return np.ascontiguousarray(padded.reshape(len(matrix), -1, GROUP).swapaxes(0, 1))


def _k_means(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """Run Lloyd's algorithm from evenly spaced points. A centroid that no point is nearest to stays where it is."""
    centroids = points[np.linspace(0, len(points) - 1, _CENTROIDS).astype(int)]
    for _ in range(_ITERATIONS):
        nearest = _nearest(points, centroids)
        counts = np.bincount(nearest, minlength=_CENTROIDS)[:, None]
        sums = np.stack([np.bincount(nearest, column, _CENTROIDS) for column in points.T], 1)
        centroids = np.where(counts > 0, sums / np.maximum(counts, 1), centroids).astype(np.float32)
    return np.asarray(centroids)


def _nearest(points: NDArray[np.float32], centroids: NDArray[np.float32]) -> NDArray[np.intp]:
    """Give the index of each point's nearest centroid: the c that minimises |x - c|² maximises x·c - |c|²/2."""
    # A column of ones carries half of each centroid's squared length through the same product.
    extended = np.vstack([centroids.T, -np.square(centroids).sum(axis=1) / 2])
    points = np.pad(points, [(0, 0), (0, 1)], constant_values=1)
    return np.concatenate(
        [(points[at : at + 512] @ extended).argmax(axis=1) for at in range(0, len(points), 512)]
    )
