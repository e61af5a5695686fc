"""Moving the defaults of a graph's optional inputs out of the graph, and back in.

In ONNX an input is optional when an initializer has its name. Several of onnxruntime's bindings cannot feed such an
input, and onnxruntime warns about each one. A graph without those initializers has only required inputs, which every
binding can feed. Its file lists the defaults in its metadata, so nothing is lost.
"""

from typing import Any

import numpy as np
from onnx import numpy_helper

from kerasner.network.spec import parse_model

Defaults = dict[str, dict[str, Any]]
"""The default of each input, by name, as its NumPy `type`, its `shape` and its flat list of `values`."""


def without_defaults(graph: bytes) -> tuple[bytes, Defaults]:
    """Make every input of a graph required.

    Args:
        graph: A serialised ONNX model.

    Returns:
        The serialised model without the defaults of its inputs, and those defaults.
    """
    model, defaults = parse_model(graph), {}
    inputs = {value.name for value in model.graph.input}
    for tensor in [tensor for tensor in model.graph.initializer if tensor.name in inputs]:
        array = numpy_helper.to_array(tensor)
        defaults[tensor.name] = {
            "type": array.dtype.name,
            "shape": list(array.shape),
            "values": array.ravel().tolist(),
        }
        model.graph.initializer.remove(tensor)
    return model.SerializeToString(), defaults


def with_defaults(graph: bytes, defaults: Defaults) -> bytes:
    """Make inputs optional again. This is the inverse of `without_defaults`.

    Args:
        graph: A serialised ONNX model whose inputs are all required.
        defaults: The defaults to give them.

    Returns:
        The serialised model with those defaults.

    Raises:
        ValueError: If `graph` is not an ONNX model, or a default's values do not fit its shape.
    """
    model = parse_model(graph)
    for name, default in defaults.items():
        array = np.array(default["values"], default["type"]).reshape(default["shape"])
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return bytes(model.SerializeToString())
