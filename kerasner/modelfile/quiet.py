"""Rewriting a graph so that onnxruntime's optimiser has nothing to warn about.

onnxruntime asks of every `Slice` whether it could be removed, before it looks at what the slice does. When a loop or a
branch reads both the slice and the array that it was cut from, the answer is no, and comes with the warning "Implicit
input name cannot be safely updated". Here such a slice is passed through a `Concat` of one input, which only copies it.
An `Identity` would not do, because onnxruntime would remove that and warn after all.
"""

from onnx import GraphProto, NodeProto, helper

from kerasner.network.spec import parse_model


def without_warnings(graph: bytes) -> bytes:
    """Give a serialised ONNX model that computes what `graph` does, and whose slices raise no warning at loading."""
    model = parse_model(graph)
    _copy_shared_slices(model.graph)
    return bytes(model.SerializeToString())


def _copy_shared_slices(graph: GraphProto) -> set[str]:
    """Rewrite a graph and its subgraphs in place, and give the names of all the values that they read."""
    read_inside = [names for node in graph.node if (names := _read_by_subgraphs(node))]
    for index in reversed(range(len(graph.node))):
        node = graph.node[index]
        if node.op_type == "Slice" and any({node.input[0], node.output[0]} <= names for names in read_inside):
            result = node.output[0]
            node.output[0] = f"{result}_slice"
            graph.node.insert(index + 1, helper.make_node("Concat", [node.output[0]], [result], axis=0))
    return {name for node in graph.node for name in node.input}.union(*read_inside)


def _read_by_subgraphs(node: NodeProto) -> set[str]:
    """Rewrite a node's subgraphs, and give the names of all the values that they read."""
    return {name for one in node.attribute if one.HasField("g") for name in _copy_shared_slices(one.g)}
