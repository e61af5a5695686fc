"""Assembling one ONNX graph from stages traced by tf2onnx and nodes written by hand."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import keras
import numpy as np
import onnx
import tensorflow as tf
from onnx import helper, numpy_helper

from kerasner.models.weights import named_variables
from kerasner.training.startup import silenced

OPSET = 17
_IR_VERSION = 8


class Graph:
    """Every weight of `model` is stored once, under its Keras name and in its Keras layout.

    Nodes that rearrange a weight cost nothing: runtimes fold them when they load the graph.
    """

    def __init__(self, model: Any) -> None:
        self._variables = named_variables(model)
        self._nodes: list[onnx.NodeProto] = []
        self._tensors = [
            numpy_helper.from_array(np.asarray(v.numpy()), name) for name, v in self._variables.items()
        ]
        self._count = 0

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = self._fresh(kind)
        self._nodes.append(helper.make_node(kind, inputs, [name], name=name, **attributes))
        return name

    def constant(self, value: Any) -> str:
        self._tensors.append(numpy_helper.from_array(np.asarray(value), self._fresh("constant")))
        return self._tensors[-1].name

    def trace(self, function: Callable[..., Any], inputs: Mapping[str, tf.TensorSpec]) -> list[str]:
        """Convert a TensorFlow function of these values of the graph. Gives the names of its results."""
        variables = list(self._variables.values())

        # Passing the weights in keeps tf2onnx from folding them into nameless constants.
        def stateless(*tensors: Any) -> Any:
            with keras.StatelessScope(list(zip(variables, tensors[len(inputs) :], strict=True))):
                return function(*tensors[: len(inputs)])

        given = {**inputs, **{name: tf.TensorSpec(v.shape, v.dtype) for name, v in self._variables.items()}}
        specs = [tf.TensorSpec(spec.shape, spec.dtype, f"given_{i}") for i, spec in enumerate(given.values())]
        with silenced():
            import tf2onnx

            model, _ = tf2onnx.convert.from_function(
                tf.function(stateless, autograph=False), specs, opset=OPSET
            )
        return self.inline(model.graph, {f"given_{i}": name for i, name in enumerate(given)})

    def inline(self, graph: onnx.GraphProto, inputs: Mapping[str, str]) -> list[str]:
        """Copy in another graph, reading its inputs from these values. Gives the names of its outputs."""
        prefix = self._fresh("stage") + "/"
        _rename(graph, lambda name: name and inputs.get(name, prefix + name))
        self._nodes += graph.node
        self._tensors += graph.initializer
        return [output.name for output in graph.output]

    def finish(
        self, inputs: Sequence[onnx.ValueInfoProto], outputs: Mapping[str, onnx.ValueInfoProto]
    ) -> bytes:
        renames = [helper.make_node("Identity", [name], [output.name]) for name, output in outputs.items()]
        graph = helper.make_graph(
            self._nodes + renames, "kerasner", inputs, list(outputs.values()), self._tensors
        )
        model = helper.make_model(
            graph,
            producer_name="kerasner",
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET)],
        )
        onnx.checker.check_model(model)
        return bytes(model.SerializeToString())

    def _fresh(self, stem: str) -> str:
        self._count += 1
        return f"{stem}_{self._count}"


def _rename(graph: onnx.GraphProto, new: Callable[[str], str]) -> None:
    """Loop bodies too, which read values of the graph around them."""
    for group in (graph.input, graph.output, graph.initializer, graph.node):
        for item in group:
            item.name = new(item.name)
    for node in graph.node:
        node.input[:], node.output[:] = list(map(new, node.input)), list(map(new, node.output))
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _rename(attribute.g, new)
