"""LSTMs as ONNX's fused operator. tf2onnx would leave a loop for each direction."""

from typing import Any

import numpy as np

from kerasner.export.graph import Graph

_DIRECTIONS = {(0,): "forward", (1,): "reverse", (0, 1): "bidirectional"}


def fused_lstms(graph: Graph, layer: Any, inputs: str, lengths: str) -> str:
    """A `StackedBiLSTM` or `StackedLSTM`, from (steps, batch, size) to the same for its outputs."""
    sides = tuple(range(layer.levels[0][0].shape[0]))
    stacks = [(0,), (1,)] if getattr(layer, "separate", False) and layer.depth > 1 else [sides]
    tops = []
    for stack in stacks:
        states = inputs
        for level in range(layer.depth):
            states = _level(graph, layer, level, stack, states, lengths)
        tops.append(states)
    return graph.node("Concat", *tops, axis=2) if len(tops) > 1 else tops[0]


def _level(graph: Graph, layer: Any, level: int, sides: tuple[int, ...], inputs: str, lengths: str) -> str:
    # Keras orders the gates i, f, c, o, and ONNX i, o, f, c.
    order = graph.constant(np.arange(4 * layer.units).reshape(4, -1)[[0, 3, 1, 2]].ravel())

    def weight(name: str) -> str:
        own = graph.node("Gather", f"{layer.name}/{name}_{level}", graph.constant(np.array(sides, np.int64)))
        return graph.node("Gather", own, order, axis=-1)

    kernel, recurrent = (
        graph.node("Transpose", weight(n), perm=[0, 2, 1]) for n in ("kernel", "recurrent_kernel")
    )
    zeros = graph.constant(np.zeros((len(sides), 4 * layer.units), np.float32))
    bias = graph.node("Concat", weight("bias"), zeros, axis=1)
    states = graph.node(
        "LSTM",
        inputs,
        kernel,
        recurrent,
        bias,
        lengths,
        hidden_size=layer.units,
        direction=_DIRECTIONS[sides],
    )
    by_step = graph.node("Transpose", states, perm=[0, 2, 1, 3])
    return graph.node(
        "Reshape", by_step, graph.constant(np.array([0, 0, len(sides) * layer.units], np.int64))
    )
