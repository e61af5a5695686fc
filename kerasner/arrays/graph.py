"""Each operation of `kerasner.arrays.ops` as ONNX nodes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kerasner.arrays.builder import SEQUENCE, Builder
from kerasner.arrays.ops import Array
from kerasner.arrays.traced import Traced

Step = Callable[..., Sequence[Array]]


class Graph(Builder):
    """The graph to which array code adds its nodes.

    Apart from `with_shortcut` and `either`, each method is the traced form of the function of the same name in
    `kerasner.arrays.ops`, which documents its arguments and its result.
    """

    _on_shortcut = False

    def with_shortcut(self, flag: Traced, function: Step) -> list[Traced]:
        """Trace a function twice: once as the shortcut, where `ops.on_shortcut` is true, and once in full.

        A node takes most of a microsecond however small its arrays are, so the number of nodes decides the time for a
        short text. The shortcut leaves out the nodes that such a text cannot need.

        Args:
            flag: A scalar that says whether a call may take the shortcut.
            function: Array code without arguments, which gives a list of arrays.

        Returns:
            The results of whichever copy runs.
        """

        def shortcut() -> Sequence[Array]:
            self._on_shortcut = True
            results = function()
            self._on_shortcut = False
            return results

        return self.either(flag, shortcut, function)

    def on_shortcut(self, values: Traced) -> bool:
        return self._on_shortcut

    def value_of(self, table: Array, beside: Array) -> Traced:
        return self.constant(table)

    def take(self, table: Array, index: Array) -> Traced:
        table, index = self.constant(table), self.constant(index)
        # For single numbers, GatherElements is several times as fast as Gather.
        if table.ndim == 1 < index.ndim and not self._on_shortcut:
            shape = self.node("Shape", index, dtype=np.int64, ndim=1)
            return self.node(
                "Reshape", self.take(table, index.reshape(-1)), shape, ndim=index.ndim, allowzero=1
            )
        kind = "GatherElements" if table.ndim == index.ndim == 1 else "Gather"
        return self.node(kind, table, index, ndim=table.ndim + index.ndim - 1)

    def take_along(self, table: Array, index: Array, axis: int) -> Traced:
        return self.node("GatherElements", table, index, axis=axis)

    def put(self, base: Array, index: Array, values: Array, combine: str = "none") -> Traced:
        base, values = self.alike(base, values)
        values = values if values.ndim else self.full([self.length(index)], values)
        return self.node("ScatterElements", base, index, values, reduction=combine)

    def where(self, flags: Array, yes: Array, no: Array) -> Traced:
        yes, no = self.alike(yes, no)
        return self.node("Where", flags, yes, no, dtype=yes.dtype)

    def nonzero(self, flags: Traced) -> Traced:
        return self.keep(self.arange(self.length(flags)), flags)  # NonZero itself takes three times as long

    def keep(self, values: Array, flags: Array) -> Traced:
        return self.node("Compress", values, flags, axis=0)

    def shift(self, values: Traced, steps: int) -> Traced:
        return self.pad(values, 0, steps, -steps)

    def pad(self, values: Traced, axis: int, ahead: int, behind: int, filler: float = 0) -> Traced:
        widths = np.outer([ahead, behind], np.arange(values.ndim) == axis).ravel()
        return self.node("Pad", values, widths, *[np.asarray(filler, values.dtype)] * bool(filler))

    def cumsum(self, values: Traced) -> Traced:
        return self.node("CumSum", values.astype(np.int64) if values.dtype == bool else values, 0)

    def concat(self, parts: Sequence[Array], axis: int = 0) -> Traced:
        parts = [part if isinstance(part, Traced) else np.asarray(part) for part in parts]
        return (
            self.node("Concat", *self.alike(*parts), axis=axis) if len(parts) > 1 else self.constant(parts[0])
        )

    def length(self, values: Traced, axis: int = 0) -> Traced:
        vector = self.node("Shape", values, start=axis, end=axis + 1, dtype=np.int64, ndim=1)
        scalar = self.node("Size", values, dtype=np.int64, ndim=0) if values.ndim == 1 else vector[0]
        scalar.as_vector = vector
        return scalar

    def arange(self, stop: Array, start: Array = 0, step: Array = 1) -> Traced:
        return self.node("Range", start, stop, step, ndim=1)

    def full(self, shape: Sequence[Array], value: Array) -> Traced:
        return self.node("Expand", value, self.vector(shape), ndim=len(shape))

    def minimum(self, first: Array, second: Array) -> Traced:
        return self.node("Min", *self.alike(first, second))

    def maximum(self, first: Array, second: Array) -> Traced:
        return self.node("Max", *self.alike(first, second))

    def clip(self, values: Traced, least: float, most: float) -> Traced:
        return self.node("Clip", *self.alike(values, least, most))

    def softmax(self, scores: Traced) -> Traced:
        return self.node("Softmax", scores)

    def exp(self, values: Traced) -> Traced:
        return self.node("Exp", values)

    def log(self, values: Traced) -> Traced:
        return self.node("Log", values)

    def sigmoid(self, values: Traced) -> Traced:
        return self.node("Sigmoid", values)

    def sort(self, values: Traced, *, descending: bool = False) -> list[Traced]:
        inputs = [values.name, self.length(values)[None].name]
        return self.control("TopK", inputs, [(values.dtype, 1), (np.int64, 1)], largest=int(descending))

    def either(self, flag: Traced, function: Step, otherwise: Step) -> list[Traced]:
        """Give the list of arrays from `function` if the scalar `flag` is true, and else that from `otherwise`."""
        (yes, results), (no, _) = self.body(function), self.body(otherwise)
        return self.control("If", [flag.name], _kinds(results), then_branch=yes, else_branch=no)

    def when(self, flags: Traced, function: Step, otherwise: Sequence[Array]) -> list[Traced]:
        # A loop of no turns or one costs less than an If, which always runs a branch.
        first, turns = list(map(self.constant, otherwise)), self.length(self.keep(flags, flags))
        body, _ = self.body(lambda *_: [False, *function()], [(np.int64, 0), (bool, 0), *_kinds(first)])
        names = [turns.name, self.constant(True).name, *(value.name for value in first)]
        return self.control("Loop", names, _kinds(first), body=body)

    def rarely(self, flags: Traced, function: Step, otherwise: Sequence[Array]) -> Sequence[Array]:
        return otherwise if self._on_shortcut else self.when(flags, function, otherwise)

    def repeat(self, step: Step, state: Sequence[Array]) -> list[Traced]:
        first = list(map(self.constant, state))
        body, _ = self.body(lambda _, __, *now: step(*now), [(np.int64, 0), (bool, 0), *_kinds(first)])
        names = ["", self.constant(True).name, *(value.name for value in first)]
        return self.control("Loop", names, _kinds(first), body=body)

    def collect(self, step: Step, state: Sequence[Array], empty: Sequence[Array]) -> list[Traced]:
        # A sequence grows without copying what it holds, where a tensor would be copied at every turn.
        def turn(*now: Traced) -> list[Array]:
            results, size = step(*now[: len(state)]), 1 + len(state)
            pairs = zip(now[len(state) :], results[size:], strict=True)
            return [*results[:size], *(self.node("SequenceInsert", *pair, ndim=SEQUENCE) for pair in pairs)]

        firsts = [
            self.control("SequenceConstruct", [self.constant(own).name], [(own.dtype, SEQUENCE)])[0]
            for own in empty
        ]
        sequences = self.repeat(turn, [*state, *firsts])[len(state) :]
        return [
            self.node("ConcatFromSequence", sequence, axis=0, ndim=own.ndim)
            for sequence, own in zip(sequences, empty, strict=True)
        ]

    def scan(self, step: Step, state: Sequence[Array], rows: Sequence[Array]) -> list[Traced]:
        first, rows = list(map(self.constant, state)), list(map(self.constant, rows))
        body, results = self.body(step, _kinds(first) + _kinds(rows, -1))
        outputs = _kinds(first) + _kinds(results[len(first) :], 1)
        names = [value.name for value in (*first, *rows)]
        return self.control("Scan", names, outputs, body=body, num_scan_inputs=len(rows))[len(first) :]


def _kinds(values: Sequence[Traced], more_axes: int = 0) -> list[tuple[Any, int]]:
    return [(value.dtype, value.ndim + more_axes) for value in values]
