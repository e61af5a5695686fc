"""LSTMs as fused operators: ONNX's own `LSTM` in float, and onnxruntime's `DynamicQuantizeLSTM` in int8.

tf2onnx would turn a masked LSTM into loops, which are several times slower and cannot run in int8.

`DynamicQuantizeLSTM` takes the scales of its inputs and of its states from their ranges in the batch, so a sentence's
result would depend on the sentences beside it. To prevent that, both ranges are pinned to exactly ±1. The inputs are
scaled into that range and get two more columns, which hold 1 and -1 and have no weights. The layer also gets two more
units with no weights, whose states stay at 1 and -1: their input gates are shut, their forget and output gates are
open, and their cells start far from zero.
"""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.network.weights import WeightStore, quantize_inputs

FORWARD, BACKWARD = 0, 1

_DIRECTION_NAMES = {(FORWARD,): "forward", (BACKWARD,): "reverse", (FORWARD, BACKWARD): "bidirectional"}
_ONNX_GATE_ORDER = [0, 3, 1, 2]
"""Keras orders the gates as input, forget, cell, output, and ONNX as input, output, forget, cell."""
_PINS = np.array([1, -1], np.float32)
_SATURATED = 30
"""The sigmoid and the tanh of this are 1 in float32."""


def prepare_lstm_inputs(store: WeightStore, name: str, vectors: Array, columns: slice) -> Array:
    """Scale part of the inputs of an int8 stack into ±1. A float stack needs nothing.

    Args:
        store: The model's weights.
        name: The name of the stack's Keras layer.
        vectors: (count, size) These `columns` of the inputs.
        columns: Where they lie in a whole input vector.

    Returns:
        (count, size), or (count, 2 + size) with the pins if these are the first columns.
    """
    ranges = store.input_ranges(f"{name}/kernel_0")
    if ranges is None:
        return vectors
    factors = 1 / ranges[columns]
    if columns.start:
        return ops.clip(vectors * factors, -1, 1)
    return ops.clip(ops.pad(vectors, 1, len(_PINS), 0, 1) * ops.concat([_PINS, factors]), -1, 1)


def lstm_stack(
    store: WeightStore, name: str, inputs: Array, lengths: Array, layers: int, directions: tuple[int, ...]
) -> Array:
    """Run a `StackedBiLSTM` or a `StackedLSTM`.

    Args:
        store: The model's weights.
        name: The name of the stack's Keras layer.
        inputs: (steps, batch, size) The results of `prepare_lstm_inputs`.
        lengths: (batch,) The tokens in each sentence.
        layers: The number of layers.
        directions: The directions to run. Each layer reads these directions of the layer below.

    Returns:
        The top layer's states, as (steps * batch, directions * units). Those of an int8 stack are quantised to
        bytes, which are much quicker to rearrange.
    """
    units, is_int8 = store.weights[f"{name}/bias_0"].shape[1] // 4, store.is_int8(f"{name}/kernel_0")
    run_layer, states = _int8_layer if is_int8 else _float_layer, inputs
    for layer in range(layers):
        if layer:
            # An int8 layer's pinned units go up with the others, and serve as the pins of the next layer's inputs.
            states = states.transpose(0, 2, 1, 3).reshape(ops.length(inputs), ops.length(lengths), -1)
        states = run_layer(store, name, layer, directions, states, lengths)
    if is_int8:
        states = quantize_inputs(states)[:, :, :, :units]
    return states.transpose(0, 2, 1, 3).reshape(-1, len(directions) * units)


def _float_layer(
    store: WeightStore, name: str, layer: int, directions: tuple[int, ...], inputs: Array, lengths: Array
) -> Array:
    """Give (steps, directions, batch, units)."""
    units = store.weights[f"{name}/bias_{layer}"].shape[1] // 4
    order = np.arange(4 * units).reshape(4, units)[_ONNX_GATE_ORDER].ravel()
    kernel, recurrent, bias = (
        _select(store[f"{name}/{weight}_{layer}"], directions, order)
        for weight in ("kernel", "recurrent_kernel", "bias")
    )
    weights = [ops.packable(matrix.transpose(0, 2, 1)) for matrix in (kernel, recurrent)]
    weights.append(ops.concat([bias, 0 * bias], 1))
    options = {"hidden_size": units, "direction": _DIRECTION_NAMES[directions]}
    return inputs.graph.node("LSTM", inputs, *weights, lengths.astype(np.int32), ndim=4, **options)


def _int8_layer(
    store: WeightStore, name: str, layer: int, directions: tuple[int, ...], inputs: Array, lengths: Array
) -> Array:
    """Give (steps, directions, batch, units + 2), with the pinned units last."""
    units, count, pins = store.weights[f"{name}/bias_{layer}"].shape[1] // 4, len(directions), len(_PINS)
    # The pinned units take their weights from one more column, which `arranged` adds.
    order = np.arange(4 * units).reshape(4, units)[_ONNX_GATE_ORDER]
    order = np.pad(order, [(0, 0), (0, pins)], constant_values=4 * units).ravel()

    def arranged(values: Array, filler: Array) -> Array:
        other_axes = [ops.length(values, axis) for axis in range(values.ndim - 1)]
        widened = ops.concat([values, ops.full([*other_axes, 1], filler)], values.ndim - 1)
        return _select(widened, directions, order)

    kernel_names = f"{name}/kernel_{layer}", f"{name}/recurrent_kernel_{layer}"
    kernel, recurrent = (arranged(store.raw(own), np.int8(0)) for own in kernel_names)
    scales = [arranged(store.column_scales(own)[:, 0], np.float32(1)) for own in kernel_names]
    pin_rows, zero_points = (
        np.zeros((count, pins, len(order)), np.int8),
        np.zeros((count, len(order)), np.int8),
    )
    if layer:
        kernel_rows = [
            rows for d in range(count) for rows in (kernel[:, d * units : (d + 1) * units], pin_rows)
        ]
    else:
        kernel_rows = [pin_rows, kernel]
    pinned_gates = np.array([[-1], [1], [1], [0]], np.float32).repeat(pins, 1) * _SATURATED
    bias = (
        arranged(store[f"{name}/bias_{layer}"], np.float32(0))
        + np.pad(pinned_gates, [(0, 0), (units, 0)]).ravel()
    )
    first_states = ops.full([count, ops.length(lengths), units + pins], np.pad(_PINS, (units, 0)))
    return inputs.graph.node(
        "DynamicQuantizeLSTM",
        inputs,
        *(ops.packable(ops.concat(rows, 1)) for rows in (kernel_rows, [recurrent, pin_rows])),
        *(
            ops.concat([bias, 0 * bias], 1),
            lengths.astype(np.int32),
            first_states,
            first_states * _SATURATED,
            None,
        ),
        *(scales[0], zero_points, scales[1], zero_points),
        ndim=4,
        domain="com.microsoft",
        hidden_size=units + pins,
        direction=_DIRECTION_NAMES[directions],
    )


def _select(weight: Array, directions: tuple[int, ...], columns: Array) -> Array:
    """Take these directions along the first axis of a weight, and these columns along the last."""
    chosen = ops.take(weight, np.array(directions))
    return chosen.graph.node("Gather", chosen, columns, axis=-1)
