"""How a model file stores weights, as array code that gives their values.

A matrix NAME is float, or else int8 with a float step for each column in `NAME/steps`. An int8 one expects inputs
within ±1. If there are `NAME/ranges`, its inputs are divided by them to that end, and its rows have been multiplied.

A word table TABLE has int8 rows in `TABLE/codes`, with a scale for each in `TABLE/scales`. If it is product-quantised,
those are only the rows listed in `TABLE/exact`. Each other row is a byte for each few columns in `TABLE/choices`, which
chooses among that group's `TABLE/centroids`.
"""

from collections.abc import Callable

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.graph import Graph
from kerasner.arrays.ops import Array
from kerasner.network.spec import Weights

_STEP, _ZERO = np.float32(1 / 127), np.uint8(128)


class WeightStore:
    """A model's weights, as NumPy arrays or, given a `graph`, as its constants."""

    def __init__(self, weights: Weights, graph: Graph | None = None) -> None:
        self.weights = weights
        self.raw: Callable[[str], Array] = (
            weights.__getitem__ if graph is None else lambda name: graph.constant(weights[name], name)
        )

    def __contains__(self, name: str) -> bool:
        return name in self.weights

    def __getitem__(self, name: str) -> Array:
        """Give a weight as Keras has it."""
        value = self.raw(name).astype(np.float32)
        if f"{name}/steps" in self:
            value = value * self.raw(f"{name}/steps")
        return value / self.raw(f"{name}/ranges")[:, None] if f"{name}/ranges" in self else value

    def multiply(self, inputs: Array, name: str, columns: Array = None) -> Array:
        """Give `inputs @ weight`, for these `columns` of it in their order.

        An int8 weight is multiplied in integers, and its inputs may come `as_codes`.
        """

        def chosen(matrix: Array) -> Array:
            return matrix if columns is None else ops.take(matrix.transpose(1, 0), columns).transpose(1, 0)

        if f"{name}/steps" not in self:
            return inputs @ ops.packable(chosen(self[name]))
        if f"{name}/ranges" in self:
            inputs = inputs * (1 / self.raw(f"{name}/ranges"))
        codes = inputs if inputs.dtype == np.uint8 else as_codes(inputs)
        weight = ops.packable(chosen(self.raw(name)))
        sums = inputs.graph.node("MatMulInteger", codes, weight, _ZERO, dtype=np.int32)
        return sums.astype(np.float32) * (chosen(self.raw(f"{name}/steps"))[0] * _STEP)

    def vectors(self, table: str, rows: Array) -> Array:
        """Give rows of a word table."""

        def exact(at: Array) -> Array:
            codes, scales = (ops.take(self.raw(f"{table}/{part}"), at) for part in ("codes", "scales"))
            return codes.astype(np.float32) * scales

        if f"{table}/choices" not in self:
            return exact(rows)
        groups, count, width = self.weights[f"{table}/centroids"].shape
        listed, size = self.weights[f"{table}/codes"].shape
        # Each row is its centroids times 0 or 1, plus its exact form or zeros. These tables are worked out once.
        none = ops.full([ops.length(self.raw(f"{table}/choices")) + listed], np.int32(0))
        is_exact = ops.put(none, self.raw(f"{table}/exact").astype(np.int64), np.int32(1))
        among_exact, among_others = (
            ops.cumsum(is_exact) * is_exact,
            ops.maximum(ops.cumsum(1 - is_exact) - 1, 0),
        )
        shares, exact_rows = (
            np.eye(listed + 1, 1, dtype=np.float32),
            ops.pad(exact(np.arange(listed)), 0, 1, 0),
        )
        centroids, firsts = (
            self[f"{table}/centroids"].reshape(-1, width),
            count * np.arange(groups, dtype=np.int32),
        )

        choices = ops.take(self.raw(f"{table}/choices"), ops.take(among_others, rows)).astype(np.int32)
        near, own = (
            ops.take(centroids, choices + firsts).reshape(-1, groups * width),
            ops.take(among_exact, rows),
        )
        near = near if size == groups * width else near[:, :size]
        return near * ops.take(shares, own) + ops.take(exact_rows, own)


def as_codes(values: Array) -> Array:
    """Give traced values within ±1 as the bytes by which an int8 weight is multiplied."""
    return values.graph.node("QuantizeLinear", values, _STEP, _ZERO, dtype=np.uint8)


def as_int8_rows(matrix: Array) -> tuple[Array, Array]:
    """Give a word table's codes and scales."""
    scales = np.abs(matrix).max(axis=1, keepdims=True) / 127
    return np.rint(matrix / np.maximum(scales, 1e-20)).astype(np.int8), scales.astype(np.float32)


def keras_weights(weights: Weights) -> Weights:
    """Give all weights as a Keras model holds them, without compression, and any centroids beside them."""
    stored, result = WeightStore(weights), {}
    for name, value in weights.items():
        table, _, part = name.rpartition("/")
        if part == "codes" and f"{table}/choices" in stored:
            rows = np.arange(len(value) + len(weights[f"{table}/choices"]))
            result[name], result[f"{table}/scales"] = as_int8_rows(stored.vectors(table, rows))
        elif part not in ("steps", "ranges", "exact", "choices"):
            result.setdefault(name, value if part in ("codes", "centroids") else stored[name])
    return result
