"""Smaller word tables: product quantisation, and dropping the rarest words."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kerasner.features.centroids import FEWEST_ROWS, choose_centroids, fit_centroids
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import Weights


def product_quantize(spec: ModelSpec) -> ModelSpec:
    """Compress the large word tables of a model whose tables are sorted. Words of the first tier keep their int8 rows.

    A table that has centroids already, because it was trained on them, loses nothing.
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
            f"{table}/choices": choose_centroids(matrix, weights[f"{table}/centroids"]),
        }
    return replace(spec, weights=weights)


def keep_commonest(spec: ModelSpec, share: float) -> ModelSpec:
    """Keep this share of every table's words, by their tiers."""
    weights, vocabularies = dict(spec.weights), []
    for number, vocabulary in enumerate(spec.featuriser.vocabularies):
        kept = np.sort(np.argsort(vocabulary.tiers, kind="stable")[: int(share * len(vocabulary))])
        vocabularies.append(vocabulary.select(kept))
        _keep_rows(weights, f"words_{number}", np.r_[0, kept + 1])
    return replace(
        spec, featuriser=replace(spec.featuriser, vocabularies=tuple(vocabularies)), weights=weights
    )


def _keep_rows(weights: Weights, table: str, rows: NDArray[np.intp]) -> None:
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
