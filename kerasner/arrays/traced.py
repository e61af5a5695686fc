"""An array whose operations are recorded as ONNX nodes."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from onnx.helper import np_dtype_to_tensor_dtype

_FAR = 2**62


class Recorder(Protocol):
    """What a traced array needs from the graph that it belongs to. `kerasner.arrays.builder.Builder` documents it."""

    def node(
        self, kind: str, *inputs: Any, dtype: Any = None, ndim: int | None = None, **attributes: Any
    ) -> "Traced":
        """Add a node."""

    def alike(self, *values: Any) -> list["Traced"]:
        """Bring operands to one type."""

    def vector(self, scalars: Sequence[Any]) -> "Traced":
        """Join integers into a vector."""


def _operator(
    kind: str, *, on_flags: str = "", reverse: bool = False, compares: bool = False
) -> Callable[..., Any]:
    def apply(self: "Traced", other: Any) -> "Traced":
        operands = self.graph.alike(*((other, self) if reverse else (self, other)))
        chosen = on_flags if on_flags and operands[0].dtype == bool else kind
        return self.graph.node(chosen, *operands, dtype=bool if compares else None)

    return apply


class Traced:
    """A value in a graph, with the part of NumPy's interface that array code uses. Only its type and rank are known.

    Args:
        graph: The graph to which operations on it add their nodes.
        name: Its name in that graph.
        dtype: Its NumPy type.
        ndim: Its rank.
        fixed: Whether no input affects it. A runtime works such a value out once, when it loads the graph.

    Attributes:
        as_vector: For a scalar that is a length, the same value as a vector of one, which saves a node.
    """

    __array_ufunc__ = None  # so that NumPy leaves `array + traced` to us

    def __init__(self, graph: Recorder, name: str, dtype: Any, ndim: int, *, fixed: bool = False) -> None:
        self.graph, self.name, self.dtype, self.ndim, self.fixed = graph, name, np.dtype(dtype), ndim, fixed
        self.as_vector: Traced | None = None

    __add__ = __radd__ = _operator("Add")
    __mul__ = __rmul__ = _operator("Mul")
    __sub__, __rsub__ = _operator("Sub"), _operator("Sub", reverse=True)
    __truediv__ = __floordiv__ = _operator("Div")
    __rtruediv__ = __rfloordiv__ = _operator("Div", reverse=True)
    __mod__ = _operator("Mod")
    __matmul__, __rmatmul__ = _operator("MatMul"), _operator("MatMul", reverse=True)
    __and__ = __rand__ = _operator("BitwiseAnd", on_flags="And")
    __or__ = __ror__ = _operator("BitwiseOr", on_flags="Or")
    __xor__ = __rxor__ = _operator("BitwiseXor", on_flags="Xor")
    __eq__ = _operator("Equal", compares=True)
    __lt__, __le__ = _operator("Less", compares=True), _operator("LessOrEqual", compares=True)
    __gt__, __ge__ = _operator("Greater", compares=True), _operator("GreaterOrEqual", compares=True)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __invert__(self) -> "Traced":
        return self.graph.node("Not", self)

    def __lshift__(self, bits: int) -> "Traced":
        return self.graph.node("BitShift", *self.graph.alike(self, bits), direction="LEFT")

    def __rshift__(self, bits: int) -> "Traced":
        return self.graph.node("BitShift", *self.graph.alike(self, bits), direction="RIGHT")

    def __bool__(self) -> bool:
        raise TypeError("a traced array has no value yet; use ops.when")

    def __getitem__(self, key: Any) -> "Traced":
        """Take slices, single positions and new axes."""
        if key is None and self.as_vector is not None:
            return self.as_vector
        result, axis = self, 0
        for part in key if isinstance(key, tuple) else (key,):
            if part is None:
                result = self.graph.node("Unsqueeze", result, [axis], ndim=result.ndim + 1)
            elif not isinstance(part, slice):
                result = self.graph.node("Gather", result, part, axis=axis, ndim=result.ndim - 1)
                continue
            elif not (part.start is part.stop is part.step is None):
                step = part.step or 1
                start = (0 if step > 0 else -1) if part.start is None else part.start
                stop = (_FAR if step > 0 else -_FAR) if part.stop is None else part.stop
                bounds = map(self.graph.vector, ([start], [stop]))
                result = self.graph.node("Slice", result, *bounds, [axis], [step], ndim=result.ndim)
            axis += 1
        return result

    def astype(self, dtype: Any) -> "Traced":
        """Convert the values to the NumPy type `dtype`."""
        if self.dtype == dtype:
            return self
        return self.graph.node("Cast", self, to=np_dtype_to_tensor_dtype(np.dtype(dtype)), dtype=dtype)

    def reshape(self, *shape: Any) -> "Traced":
        """Give the same values in another `shape`, whose sizes may be numbers, traced scalars or one -1."""
        return self.graph.node("Reshape", self, self.graph.vector(shape), allowzero=1, ndim=len(shape))

    def transpose(self, *axes: int) -> "Traced":
        """Put the `axes` in this order."""
        return self.graph.node("Transpose", self, perm=axes)

    def max(self, axis: int = 0, keepdims: bool = False) -> "Traced":
        """Give the largest values along an `axis`, which must not be empty. With `keepdims` it stays, with size 1."""
        return self.graph.node(
            "ReduceMax", self, [axis], keepdims=int(keepdims), ndim=self.ndim - (not keepdims)
        )

    def sum(self, axis: int = 0, keepdims: bool = False) -> "Traced":
        """Add along an `axis`, which `keepdims` keeps. A runtime may add in floats, so integers must be small."""
        return self.graph.node(
            "ReduceSum", self, [axis], keepdims=int(keepdims), ndim=self.ndim - (not keepdims)
        )

    def argmax(self, axis: int = 0) -> "Traced":
        """Give the position of the first largest value along an `axis`."""
        values = self if self.dtype.kind == "f" else self.astype(np.int32)
        return self.graph.node("ArgMax", values, axis=axis, keepdims=0, dtype=np.int64, ndim=self.ndim - 1)
