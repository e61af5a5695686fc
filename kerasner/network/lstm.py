"""LSTMs as fused operators: ONNX's own in float, and onnxruntime's in int8."""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.network.weights import WeightStore, as_codes

_DIRECTIONS = {(0,): "forward", (1,): "reverse", (0, 1): "bidirectional"}
_GATES = [0, 3, 1, 2]
"""Keras orders the gates i, f, c, o, and ONNX i, o, f, c."""
_PINS = np.array([1, -1], np.float32)
_SATURATED = 30


def lstm_inputs(stored: WeightStore, layer: str, values: Array, columns: slice) -> Array:
    """Prepare these `columns` of the first level's inputs. It is cheaper to do so for words than for tokens."""
    name = f"{layer}/kernel_0/ranges"
    if name not in stored:
        return values
    factors = 1 / stored.raw(name)[columns]
    return ops.clip(values * factors if columns.start else _pinned(values, factors), -1, 1)


def lstm_stack(
    stored: WeightStore, layer: str, inputs: Array, lengths: Array, *, depth: int, separate: bool
) -> Array:
    """Run a `StackedBiLSTM` or `StackedLSTM` on prepared inputs (steps, batch, size), and give a row for each.

    The rows of an int8 one come `as_codes`, which are much quicker to rearrange.
    """
    count, units = len(stored.weights[f"{layer}/bias_0"]), stored.weights[f"{layer}/bias_0"].shape[1] // 4
    tops = []
    for sides in [(0,), (1,)] if separate and depth > 1 else [tuple(range(count))]:
        states, size = inputs, len(sides) * units
        for level in range(depth):
            is_int8, names = f"{layer}/kernel_{level}/steps" in stored, f"{layer}/{{}}_{level}"
            if level:
                states = states.reshape(ops.length(inputs), -1, size)
                states = _pinned(states, np.ones(size, np.float32)) if is_int8 else states
            if is_int8:
                states = _int8_level(stored, names, sides, states, lengths)
                states = (as_codes(states) if level == depth - 1 else states)[:, :, :, :units]
            else:
                states = _float_level(stored, names, sides, states, lengths)
            states = states.transpose(0, 2, 1, 3)
        tops.append(states.reshape(-1, size))
    return ops.concat(tops, 1)


def _float_level(
    stored: WeightStore, names: str, sides: tuple[int, ...], inputs: Array, lengths: Array
) -> Array:
    units = stored.weights[names.format("bias")].shape[1] // 4
    order = np.arange(4 * units).reshape(4, units)[_GATES].ravel()
    kernel, recurrent, bias = (
        _columns(stored[names.format(name)], sides, order) for name in ("kernel", "recurrent_kernel", "bias")
    )
    weights = [ops.packable(matrix.transpose(0, 2, 1)) for matrix in (kernel, recurrent)]
    weights.append(ops.concat([bias, 0 * bias], 1))
    options = {"hidden_size": units, "direction": _DIRECTIONS[sides]}
    return inputs.graph.node("LSTM", inputs, *weights, lengths.astype(np.int32), ndim=4, **options)


def _int8_level(
    stored: WeightStore, names: str, sides: tuple[int, ...], inputs: Array, lengths: Array
) -> Array:
    """The operator takes the ranges of its inputs and states from the batch, so both are pinned to ±1.

    Two more inputs hold those values and have no weights. Two more units have no weights either, a shut input
    gate, open forget and output gates, and cells that start far from zero. A sentence's result then depends on
    nothing else.
    """
    units = stored.weights[names.format("bias")].shape[1] // 4
    # The pinned units take their weights from an added column of zeros.
    order = np.pad(
        np.arange(4 * units).reshape(4, units)[_GATES], [(0, 0), (0, 2)], constant_values=4 * units
    ).ravel()

    def arranged(values: Array, filler: Array) -> Array:
        rest = [ops.length(values, axis) for axis in range(values.ndim - 1)]
        return _columns(ops.concat([values, ops.full([*rest, 1], filler)], values.ndim - 1), sides, order)

    names_of_kernels = names.format("kernel"), names.format("recurrent_kernel")
    kernel, recurrent = (arranged(stored.raw(name), np.int8(0)) for name in names_of_kernels)
    steps = [arranged(stored.raw(f"{name}/steps")[:, 0], np.float32(1)) for name in names_of_kernels]
    no_weights, no_offsets = (
        np.zeros((len(sides), 2, len(order)), np.int8),
        np.zeros((len(sides), len(order)), np.int8),
    )
    gates = (
        np.pad(np.array([[-1], [1], [1], [0]], np.float32).repeat(2, 1), [(0, 0), (units, 0)]).ravel()
        * _SATURATED
    )
    bias = arranged(stored[names.format("bias")], np.float32(0)) + gates
    start = ops.full([len(sides), ops.length(lengths), units + 2], np.pad(_PINS, (units, 0)))
    return inputs.graph.node(
        "DynamicQuantizeLSTM",
        inputs,
        *(ops.packable(ops.concat(rows, 1)) for rows in ([no_weights, kernel], [recurrent, no_weights])),
        *(ops.concat([bias, 0 * bias], 1), lengths.astype(np.int32), start, start * _SATURATED, None),
        *(steps[0], no_offsets, steps[1], no_offsets),
        ndim=4,
        domain="com.microsoft",
        hidden_size=units + 2,
        direction=_DIRECTIONS[sides],
    )


def _columns(weight: Array, sides: tuple[int, ...], order: Array) -> Array:
    own = ops.take(weight, np.array(sides))
    return own.graph.node("Gather", own, order, axis=-1)


def _pinned(values: Array, factors: Array) -> Array:
    """The values times a factor for each column, after two more columns that hold the pins."""
    return ops.pad(values, values.ndim - 1, len(_PINS), 0, 1) * ops.concat([_PINS, factors])
