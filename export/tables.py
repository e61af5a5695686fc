"""Making a model's word tables smaller, by product quantisation and by dropping the rarest words."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kerasner.features.centroids import FEWEST_ROWS, fit_centroids, quantisation_codes
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import Weights


def product_quantize(spec: ModelSpec) -> ModelSpec:
    """Compress a model's large word tables by product quantisation (Jégou, Douze and Schmid 2011).

    Each vector is cut into groups of four dimensions. Each group has a codebook of 256 centroids, found by k-means,
    and the vector is stored as one byte for each group: the index of the nearest centroid. That is a quarter of its
    size in int8. Row 0 and the words of the first frequency tier matter most, so they keep their exact int8 rows. A
    compressed table `words_N` has these weights:

    - `exact` (exact rows,): the sorted numbers of the rows that are kept exactly.
    - `codes` (exact rows, size) and `scales` (exact rows, 1): those rows, as int8 values and a scale for each.
    - `centroids` (groups, 256, 4): the codebooks.
    - `choices` (other rows, groups): the product-quantisation codes of the other rows, in order.

    A table that was trained on quantised vectors has its centroids already, and loses nothing.

    Args:
        spec: A model whose tables are sorted, as they are in a model file.

    Returns:
        The model with compressed tables. A table that is compressed already, or has fewer than 10,000 rows to
        compress, stays as it is.
    """
    weights = dict(spec.weights)
    for number, vocabulary in enumerate(spec.featuriser.vocabularies):
        table, is_exact = f"words_{number}", np.r_[True, vocabulary.tiers == 0]
        if f"{table}/choices" in weights or np.count_nonzero(~is_exact) < FEWEST_ROWS:
            continue
        codes, scales = weights[f"{table}/codes"], weights[f"{table}/scales"]
        matrix = (codes * scales)[~is_exact]
        if f"{table}/centroids" not in weights:
            weights[f"{table}/centroids"] = fit_centroids(matrix)
        weights |= {
            f"{table}/exact": np.flatnonzero(is_exact).astype(np.int32),
            f"{table}/codes": codes[is_exact],
            f"{table}/scales": scales[is_exact],
            f"{table}/choices": quantisation_codes(matrix, weights[f"{table}/centroids"]),
        }
    return replace(spec, weights=weights)


def keep_commonest(spec: ModelSpec, share: float) -> ModelSpec:
    """Drop the rarest words from every word table. The model then treats them as unknown words.

    Args:
        spec: A model, whose tables may be product-quantised.
        share: The share of each table's words to keep, from 0 to 1. They are chosen by frequency tier.

    Returns:
        The model with smaller vocabularies and tables.
    """
    weights, vocabularies = dict(spec.weights), []
    for number, vocabulary in enumerate(spec.featuriser.vocabularies):
        kept = np.sort(np.argsort(vocabulary.tiers, kind="stable")[: int(share * len(vocabulary))])
        vocabularies.append(vocabulary.select(kept))
        _keep_rows(weights, f"words_{number}", np.r_[0, kept + 1])
    return replace(
        spec, featuriser=replace(spec.featuriser, vocabularies=tuple(vocabularies)), weights=weights
    )


def _keep_rows(weights: Weights, table: str, rows: NDArray[np.intp]) -> None:
    """Keep only the sorted `rows` of a table, changing `weights` in place.

    In a product-quantised table, let e be the number of exact rows before row r. If r is exact, it is entry e of
    `codes`. Otherwise it is entry r - e of `choices`.
    """
    exact_rows = rows
    if f"{table}/choices" in weights:
        exact = weights.pop(f"{table}/exact")
        is_exact, exact_before = np.isin(rows, exact), exact.searchsorted(rows)
        exact_rows, quantised_codes = (
            exact_before[is_exact],
            weights.pop(f"{table}/choices")[(rows - exact_before)[~is_exact]],
        )
        if len(quantised_codes):
            weights |= {
                f"{table}/exact": np.flatnonzero(is_exact).astype(np.int32),
                f"{table}/choices": quantised_codes,
            }
    for name in (f"{table}/codes", f"{table}/scales"):
        weights[name] = weights[name][exact_rows]
