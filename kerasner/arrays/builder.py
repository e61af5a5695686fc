"""Collecting the nodes and constants of an ONNX graph."""

from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from kerasner.arrays.ops import Computed
from kerasner.arrays.traced import Traced

OPSET = 18
SEQUENCE = -1
"""The rank of a value that is a sequence of tensors."""
_IR_VERSION = 8
_WORTH_NARROWING = 256


class Builder:
    """Collects the inputs, constants and nodes of an ONNX graph.

    Every node costs time in each call, so the same operation on the same values is recorded once, nodes that no input
    affects are moved out of branches and loops, and nodes that no output needs are dropped.
    """

    def __init__(self) -> None:
        self._names = (f"_{number:x}" for number in count())
        self._inputs: list[onnx.ValueInfoProto] = []
        self._tensors: list[onnx.TensorProto] = []
        self._scopes: list[list[onnx.NodeProto]] = [[]]
        self._known: ChainMap[Any, Traced] = ChainMap()
        self._domains = {"": OPSET}
        self._functions: dict[bytes, onnx.FunctionProto] = {}

    def input(self, name: str, dtype: Any, shape: Sequence[str | int], default: Any = None) -> Traced:
        """Declare an input of the graph.

        Args:
            name: Its name.
            dtype: Its NumPy type.
            shape: A size, or a name for a size that varies, for each axis.
            default: Its value if the caller does not feed it. Without one, it must be fed.

        Returns:
            The input.
        """
        self._inputs.append(helper.make_tensor_value_info(name, _element(dtype), shape))
        if default is not None:
            self._tensors.append(numpy_helper.from_array(np.asarray(default, dtype), name))
        return self._value(name, dtype, len(shape))

    def constant(self, value: Any, name: str = "") -> Traced:
        """Store a constant in the graph.

        Args:
            value: A NumPy array, a number or a `Computed` table. A traced array is given back as it is.
            name: If it is given, the constant is stored exactly as it is under this name, so that it can be read back.

        Returns:
            The constant.
        """
        if isinstance(value, Traced):
            return value
        known = self._known.maps[-1]
        if isinstance(value, Computed):
            if value not in known:
                parts = {
                    k: self.constant(v, value.name and f"{value.name}/{k}") for k, v in value.stored.items()
                }
                known[value] = value.function(**parts)
            return known[value]
        array = np.asarray(value)
        key = name or (array.dtype, array.shape, array.tobytes())
        if key not in known:
            stored = array if name else _narrowed(array)
            self._tensors.append(numpy_helper.from_array(stored, name or next(self._names)))
            known[key] = self._value(self._tensors[-1].name, stored.dtype, array.ndim, True).astype(
                array.dtype
            )
        return known[key]

    def node(
        self, kind: str, *inputs: Any, dtype: Any = None, ndim: int | None = None, **attributes: Any
    ) -> Traced:
        """Add a node that has one output.

        Args:
            kind: The ONNX operator.
            inputs: Its inputs, traced or not, with None for an optional one that is left out.
            dtype: The output's type, if it is not that of the first input.
            ndim: The output's rank, if it is not the highest among the inputs.
            attributes: The operator's attributes, and its `domain` if that is not ONNX's own.

        Returns:
            The output.
        """
        values = [None if value is None else self.constant(value) for value in inputs]
        given = [value for value in values if value is not None]
        names = ["" if value is None else value.name for value in values]
        key = kind, *names, repr(attributes)
        if key not in self._known:
            fixed, output = all(value.fixed for value in given), next(self._names)
            self._scopes[0 if fixed else -1].append(helper.make_node(kind, names, [output], **attributes))
            self._domains.setdefault(attributes.get("domain", ""), 1)
            ndim = max(value.ndim for value in given) if ndim is None else ndim
            self._known.maps[-1 if fixed else 0][key] = self._value(
                output, dtype or given[0].dtype, ndim, fixed
            )
        return self._known[key]

    def call(self, function: bytes, *inputs: Any, ndim: int) -> Traced:
        """Call an ONNX function, which the model then holds once however often it is called.

        Args:
            function: A serialised `FunctionProto` with one output.
            inputs: Its arguments.
            ndim: The rank of its result, which has the type of the first argument.

        Returns:
            Its result.
        """
        parsed = self._functions.setdefault(function, onnx.FunctionProto.FromString(function))
        return self.node(parsed.name, *inputs, ndim=ndim, domain=parsed.domain)

    def alike(self, *values: Any) -> list[Traced]:
        """Bring `values`, which may be traced arrays, NumPy arrays or numbers, to one type as NumPy would."""
        dtype = np.result_type(*(getattr(value, "dtype", value) for value in values))
        return [
            value.astype(dtype) if isinstance(value, Traced) else self.constant(np.asarray(value, dtype))
            for value in values
        ]

    def vector(self, scalars: Sequence[Any]) -> Traced:
        """Join integers into an int64 vector, such as a shape. Each is a number, a traced scalar or a vector of one."""
        if not any(isinstance(scalar, Traced) for scalar in scalars):
            return self.constant(np.array(scalars, np.int64))
        parts = self.alike(
            *((x if x.ndim else x[None]) if isinstance(x, Traced) else np.array([x]) for x in scalars)
        )
        return self.node("Concat", *parts, axis=0) if len(parts) > 1 else parts[0]

    def packable(self, weight: Traced) -> Traced:
        """Copy the constant `weight` to where onnxruntime will pack it for fast products.

        onnxruntime packs only the constants that stand at most one level of branches and loops away from their node.
        """
        if len(self._scopes) <= 2:
            return weight
        copy = self._value(next(self._names), weight.dtype, weight.ndim)
        # An Identity would be optimised away.
        self._scopes[-2].append(helper.make_node("Concat", [weight.name], [copy.name], axis=0))
        return copy

    def body(
        self, function: Callable[..., Sequence[Any]], inputs: Sequence[tuple[Any, int]] = ()
    ) -> tuple[onnx.GraphProto, list[Traced]]:
        """Trace the body of a branch or a loop.

        Args:
            function: Array code that takes the body's inputs and gives a list of results. It may also use outer values.
            inputs: The type and rank of each input.

        Returns:
            The subgraph, and its results, which tell the caller their types and ranks.
        """
        given = [self._value(next(self._names), dtype, ndim) for dtype, ndim in inputs]
        self._scopes.append([])
        self._known = self._known.new_child()
        results = list(map(self.constant, function(*given)))
        nodes, self._known = self._scopes.pop(), self._known.parents
        unclaimed = {name for node in nodes for name in node.output}
        for at, result in enumerate(results):
            if result.name not in unclaimed:
                results[at] = self._value(next(self._names), result.dtype, result.ndim)
                nodes.append(helper.make_node("Identity", [result.name], [results[at].name]))
            unclaimed.discard(result.name)
        outputs = list(map(_declared, results))
        return helper.make_graph(
            _needed(nodes, outputs)[0], "body", list(map(_declared, given)), outputs
        ), results

    def control(
        self, kind: str, inputs: Sequence[str], outputs: Sequence[tuple[Any, int]], **bodies: Any
    ) -> list[Traced]:
        """Add a node that has several outputs, such as a branch or a loop.

        Args:
            kind: The ONNX operator.
            inputs: The names of its inputs.
            outputs: The type and rank of each output.
            bodies: Its attributes, including any subgraphs from `body`.

        Returns:
            The outputs.
        """
        results = [self._value(next(self._names), dtype, ndim) for dtype, ndim in outputs]
        self._scopes[-1].append(helper.make_node(kind, inputs, [result.name for result in results], **bodies))
        return results

    def finish(self, outputs: Mapping[str, Any]) -> bytes:
        """Give the serialised ONNX model that has these `outputs`, by name, without the nodes that they do not need."""
        values = dict(zip(outputs, map(self.constant, outputs.values()), strict=True))
        nodes, used = _needed(self._scopes[0], list(map(_declared, values.values())))
        uses = Counter([*_read_by(nodes), *(value.name for value in values.values())])
        makers = {node.output[0]: node for node in nodes}
        for name, value in values.items():
            if uses[value.name] == 1 and value.name in makers:
                makers[value.name].output[0] = name
            # Some runtimes cannot fold a copy of a constant string, so such an output is the constant itself.
            elif value.name != name:
                nodes.append(helper.make_node("Identity", [value.name], [name]))
        declared = [_declared(self._value(name, value.dtype, value.ndim)) for name, value in values.items()]
        used |= {value.name for value in self._inputs}
        tensors = [tensor for tensor in self._tensors if tensor.name in used]
        graph = helper.make_graph(nodes, "kerasner", self._inputs, declared, tensors)
        opsets = [helper.make_opsetid(*domain) for domain in self._domains.items()]
        model = helper.make_model(
            graph,
            producer_name="kerasner",
            ir_version=_IR_VERSION,
            opset_imports=opsets,
            functions=list(self._functions.values()),
        )
        return bytes(model.SerializeToString())

    def _value(self, name: str, dtype: Any, ndim: int, fixed: bool = False) -> Traced:
        return Traced(self, name, dtype, ndim, fixed=fixed)


def _needed(
    nodes: Sequence[onnx.NodeProto], outputs: Sequence[onnx.ValueInfoProto]
) -> tuple[list[onnx.NodeProto], set[str]]:
    """The nodes on which the outputs depend, and the names that those read."""
    kept, used = [], {output.name for output in outputs}
    for node in reversed(nodes):
        if used.intersection(node.output):
            kept.append(node)
            used.update(_read_by([node]))
    return kept[::-1], used


def _read_by(nodes: Iterable[onnx.NodeProto]) -> Iterator[str]:
    """The names that the nodes read, also within their branches and loops."""
    for node in nodes:
        yield from node.input
        for attribute in node.attribute:
            yield from _read_by(attribute.g.node)


def _narrowed(array: Any) -> Any:
    """A long table of integers in the smallest type that holds it."""
    if array.dtype.kind == "i" and array.size >= _WORTH_NARROWING:
        for dtype in (np.uint8, np.int16, np.uint16, np.int32):
            if np.array_equal(array.astype(dtype), array):
                return array.astype(dtype)
    return array


def _declared(value: Traced) -> onnx.ValueInfoProto:
    if value.ndim == SEQUENCE:
        return helper.make_tensor_sequence_value_info(value.name, _element(value.dtype), None)
    return helper.make_tensor_value_info(value.name, _element(value.dtype), [None] * value.ndim)


def _element(dtype: Any) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
