"""Converting a Keras encoder to an ONNX function with tf2onnx, and checking that the result can be trusted."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.arrays.builder import OPSET
from kerasner.arrays.graph import Graph
from kerasner.errors import KerasnerError
from kerasner.layers.types import Tensor

_TOLERANCE = 1e-3
"""Times the largest state."""
_TRIAL_BATCHES = ([9, 4, 1], [1], [2048, 2])
"""The lengths of the sentences in each trial batch. The tokeniser never gives a sentence of more than 2,048 tokens."""

_Run = Callable[[NDArray[np.float32], NDArray[np.int32]], NDArray[np.float32]]


def convert_encoder(layer: Any, input_size: int, name: str) -> bytes:
    """Convert an encoder, and try the result on random sentences.

    The trials use perturbed weights, because an untrained layer can hide a fault: while its biases are still zero,
    it may turn padding into zeros by luck.

    Args:
        layer: A built Keras layer that is called with inputs (batch, steps, input_size) and lengths (batch,).
        input_size: The size of an input vector.
        name: What to call the layer in a message.

    Returns:
        A serialised ONNX function from the inputs, the int32 lengths and each of `layer.weights` to the states.

    Raises:
        KerasnerError: If a sentence's states depend on the rest of its batch, if tf2onnx cannot convert the layer,
            or if the converted layer gives other results.
    """

    def encode(inputs: Tensor, lengths: Tensor, *weights: Tensor) -> Tensor:
        with keras.StatelessScope(state_mapping=list(zip(layer.weights, weights, strict=True))):
            return layer(inputs, lengths, training=False)

    signature = [
        tf.TensorSpec([None, None, input_size], name="inputs"),
        tf.TensorSpec([None], tf.int32, "lengths"),
    ]
    signature += [
        tf.TensorSpec(w.shape, w.dtype, f"weight_{number}") for number, w in enumerate(layer.weights)
    ]
    traced, rng = tf.function(encode, input_signature=signature), np.random.default_rng(0)
    weights = [
        (weight.numpy() + weight.trainable * rng.normal(0, 0.02, weight.shape)).astype(weight.dtype)
        for weight in layer.weights
    ]
    try:
        function = _as_function(traced, signature)
        in_onnx = _load(function, input_size, weights)
        for lengths in _TRIAL_BATCHES:
            inputs = rng.normal(size=(len(lengths), max(lengths), input_size)).astype(np.float32)
            _compare(
                lambda *batch: traced(*batch, *weights).numpy(), in_onnx, inputs, np.array(lengths, np.int32)
            )
    except Exception as error:  # Keras, tf2onnx and onnxruntime share no narrower base
        raise KerasnerError(f"the encoder {name} cannot be exported: {reason_of(error)}") from error
    return function


def reason_of(error: Exception) -> str:
    """Give the gist of an `error` on one line, without the stack, arguments and colours that Keras adds."""
    highlighted = re.search("\x1b\\[1m(.*?)\x1b\\[0m", str(error), re.DOTALL)
    return " ".join((highlighted[1] if highlighted else str(error)).split())[:400]


def _as_function(traced: Any, signature: Sequence[Any]) -> bytes:
    """Run tf2onnx, and turn the model that it gives into a function that another graph can call."""
    import tf2onnx

    # tf2onnx only logs an operation that it does not know, and leaves it in the graph.
    logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)
    graph = tf2onnx.convert.from_function(traced, signature, opset=OPSET)[0].graph
    if unknown := sorted({node.op_type for node in _all_nodes(graph) if not onnx.defs.has(node.op_type)}):
        raise ValueError(f"tf2onnx cannot convert the TensorFlow operations {', '.join(unknown)}")
    constants = [
        onnx.helper.make_node("Constant", [], [tensor.name], value=tensor) for tensor in graph.initializer
    ]
    function = onnx.helper.make_function(
        "kerasner",
        "Encoder",
        [spec.name for spec in signature],
        [graph.output[0].name],
        [*constants, *graph.node],
        [onnx.helper.make_opsetid("", OPSET)],
    )
    return bytes(function.SerializeToString())


def _all_nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from _all_nodes(attribute.g)


def _load(function: bytes, input_size: int, weights: Sequence[NDArray[Any]]) -> _Run:
    """Load a graph that only calls `function` with these weights."""
    graph = Graph()
    inputs = graph.input("inputs", np.float32, ["batch", "steps", input_size])
    states = graph.call(function, inputs, graph.input("lengths", np.int32, ["batch"]), *weights, ndim=3)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(
        graph.finish({"states": states}), options, ["CPUExecutionProvider"]
    )
    return lambda inputs, lengths: session.run(None, {"inputs": inputs, "lengths": lengths})[0]


def _compare(in_keras: _Run, in_onnx: _Run, inputs: NDArray[np.float32], lengths: NDArray[np.int32]) -> None:
    """Check each sentence of a batch against the same sentence alone, and the converted layer against Keras."""
    try:
        together = in_keras(inputs, lengths)
    except tf.errors.OpError as error:
        raise ValueError(
            f"it must read sentences of any length, but it failed on {lengths.max():,} tokens: {reason_of(error)}"
        ) from error
    converted = in_onnx(inputs, lengths)
    for row, length in enumerate(lengths):
        states = together[row, :length]
        alone = in_keras(inputs[row : row + 1, :length], lengths[row : row + 1])[0]
        tolerance = _TOLERANCE * np.abs(states).max()
        if not np.allclose(states, alone, 0, tolerance):
            raise ValueError(
                "a sentence's result depends on its padding or on the other sentences in its batch, so the same "
                "text would be tagged differently from one call to the next. Pass the mask to recurrent and attention "
                "layers, and multiply by it before each convolution"
            )
        if not np.allclose(states, converted[row, :length], 0, tolerance):
            raise ValueError("after tf2onnx has converted it, it gives other results than in Keras")
