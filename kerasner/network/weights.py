"""How a model file stores its weights, and array code that reads and multiplies by them.

A weight has the same name in Keras and in the file. Compression adds entries beside it:

| Entry | Meaning |
|---|---|
| `MATRIX` | float32, or int8 if the next entry exists |
| `MATRIX/steps` | The scale of each column of an int8 matrix, which expects inputs within ±1 |
| `MATRIX/ranges` | What each input is divided by to lie within ±1. The matrix's rows have been multiplied by it |
| `TABLE/codes`, `TABLE/scales` | A word table's int8 rows, and the scale of each |
| `TABLE/exact` | In a product-quantised table, the numbers of the rows that are still in `codes` |
| `TABLE/choices` | The product-quantisation codes of the other rows: a byte for each group of columns |
| `TABLE/centroids` | (groups, 256, columns in a group), among which those bytes choose |
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays import ops
from kerasner.arrays.graph import Graph
from kerasner.arrays.ops import Array

Weights: TypeAlias = dict[str, NDArray[Any]]

_INPUT_SCALE, _INPUT_ZERO_POINT = np.float32(1 / 127), np.uint8(128)


class WeightStore:
    """Gives array code a model's weights, whichever way they are compressed.

    Args:
        weights: The stored entries, by name.
        graph: The graph that is being built, whose constants the weights become. Without one they are NumPy arrays.
        encoder_function: The serialised ONNX function of an encoder that tf2onnx converted, if the model has one.

    Attributes:
        raw: Gives an entry by its name, exactly as it is stored.
    """

    def __init__(self, weights: Weights, graph: Graph | None = None, encoder_function: bytes = b"") -> None:
        self.weights, self.encoder_function = weights, encoder_function
        self.raw: Callable[[str], Array] = (
            weights.__getitem__ if graph is None else lambda name: graph.constant(weights[name], name)
        )

    def __getitem__(self, name: str) -> Array:
        """Give a weight as Keras has it: in float32, with any compression undone."""
        value = self.raw(name).astype(np.float32)
        if self.is_int8(name):
            value = value * self.column_scales(name)
        ranges = self.input_ranges(name)
        return value if ranges is None else value / ranges[:, None]

    def is_int8(self, name: str) -> bool:
        """Say whether the matrix with this name is stored as int8."""
        return f"{name}/steps" in self.weights

    def column_scales(self, name: str) -> Array:
        """Give the scales (..., 1, columns) of the int8 matrix with this name."""
        return self.raw(f"{name}/steps")

    def input_ranges(self, name: str) -> Array | None:
        """Give the ranges (rows,) of the inputs to the matrix with this name, or None if they need no scaling."""
        return self.raw(f"{name}/ranges") if f"{name}/ranges" in self.weights else None

    def multiply(
        self, inputs: Array, name: str, bias: Array = None, *, columns: Array = None, factor: Array = 1.0
    ) -> Array:
        """Give (inputs @ matrix + bias) * factor. An int8 matrix is multiplied in integers, by one fused operator.

        Args:
            inputs: (..., rows) Floats or, for an int8 matrix, the result of `quantize_inputs`.
            name: The name of a matrix (rows, columns).
            bias: (columns,) or None.
            columns: The columns that are wanted, in their order, or None for all.
            factor: A scalar that does not depend on the text. It is folded into the weights.

        Returns:
            (..., columns), in float32.
        """

        def chosen(matrix: Array) -> Array:
            return matrix if columns is None else ops.take(matrix.transpose(1, 0), columns).transpose(1, 0)

        bias = None if bias is None else chosen(bias[None])[0] * factor
        if not self.is_int8(name):
            products = inputs @ ops.packable(chosen(self[name]) * factor)
            return products if bias is None else products + bias
        if (ranges := self.input_ranges(name)) is not None:
            inputs = inputs * (1 / ranges)
        codes = inputs if inputs.dtype == np.uint8 else quantize_inputs(inputs)
        return inputs.graph.node(
            "MatMulIntegerToFloat",
            *(codes, ops.packable(chosen(self.raw(name)))),
            *(_INPUT_SCALE, chosen(self.column_scales(name))[0] * factor, _INPUT_ZERO_POINT, None, bias),
            dtype=np.float32,
            domain="com.microsoft",
        )

    def dense(self, layer: str, inputs: Array, **options: Array) -> Array:
        """Apply the dense `layer` to `inputs` (..., rows), without its activation. The `options` are `multiply`'s."""
        return self.multiply(inputs, f"{layer}/kernel", self[f"{layer}/bias"], **options)

    def vectors(self, table: str, rows: Array) -> Array:
        """Look up word vectors.

        Args:
            table: The name of a word table, such as `words_0`.
            rows: (words,) Row numbers.

        Returns:
            (words, size), in float32.
        """

        def exact(numbers: Array) -> Array:
            codes, scales = (ops.take(self.raw(f"{table}/{part}"), numbers) for part in ("codes", "scales"))
            return codes.astype(np.float32) * scales

        if f"{table}/choices" not in self.weights:
            return exact(rows)
        groups, centroid_count, group_width = self.weights[f"{table}/centroids"].shape
        exact_count, size = self.weights[f"{table}/codes"].shape
        # To avoid a branch, each row is (its centroids * 0 or 1) + (its exact form or zeros). Nothing in this block
        # depends on the text, so a runtime works it out when it loads the graph.
        zeros = ops.full([ops.length(self.raw(f"{table}/choices")) + exact_count], np.int32(0))
        is_exact = ops.put(zeros, self.raw(f"{table}/exact").astype(np.int64), np.int32(1))
        exact_number = ops.cumsum(is_exact) * is_exact  # counted from 1, with 0 for a quantised row
        quantised_number = ops.maximum(ops.cumsum(1 - is_exact) - 1, 0)
        centroid_share = np.eye(exact_count + 1, 1, dtype=np.float32)
        exact_rows = ops.pad(exact(np.arange(exact_count)), 0, 1, 0)
        centroids = self[f"{table}/centroids"].reshape(-1, group_width)
        first_of_group = centroid_count * np.arange(groups, dtype=np.int32)

        codes = ops.take(self.raw(f"{table}/choices"), ops.take(quantised_number, rows)).astype(np.int32)
        approximate = ops.take(centroids, codes + first_of_group).reshape(-1, groups * group_width)
        approximate = approximate if size == groups * group_width else approximate[:, :size]
        numbers = ops.take(exact_number, rows)
        return approximate * ops.take(centroid_share, numbers) + ops.take(exact_rows, numbers)


def quantize_inputs(values: Array) -> Array:
    """Round traced floats within ±1 to the bytes, of the same shape, that an int8 matrix is multiplied by."""
    return values.graph.node("QuantizeLinear", values, _INPUT_SCALE, _INPUT_ZERO_POINT, dtype=np.uint8)


def as_int8_rows(matrix: Array) -> tuple[Array, Array]:
    """Quantise a word table.

    Args:
        matrix: (rows, size) floats.

    Returns:
        The int8 codes (rows, size), and the scales (rows, 1) that they are multiplied by.
    """
    scales = np.abs(matrix).max(axis=1, keepdims=True) / 127
    return np.rint(matrix / np.maximum(scales, 1e-20)).astype(np.int8), scales.astype(np.float32)


def keras_weights(weights: Weights) -> Weights:
    """Undo all compression.

    Args:
        weights: The entries of a model file.

    Returns:
        The weights as a Keras model holds them. A table's centroids stay beside it, so that it can be
        compressed again without further loss.
    """
    store, result = WeightStore(weights), {}
    for name, value in weights.items():
        table, _, entry = name.rpartition("/")
        if entry == "codes" and f"{table}/choices" in weights:
            rows = np.arange(len(value) + len(weights[f"{table}/choices"]))
            result[name], result[f"{table}/scales"] = as_int8_rows(store.vectors(table, rows))
        elif entry not in ("steps", "ranges", "exact", "choices"):
            result.setdefault(name, value if entry in ("codes", "centroids") else store[name])
    return result
