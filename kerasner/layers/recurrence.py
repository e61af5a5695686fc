"""The LSTM's loop over time, with its gradient written out.

Automatic differentiation of the loop adds up a weight gradient at every step and keeps every intermediate
value. Here the loops hold one small product each, and the weight gradient is a single large one after them.
That trains about twice as fast as Keras's LSTM on a CPU.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from kerasner.layers.types import Tensor


def lstm(inputs: Tensor, kernel: Tensor, recurrent_kernel: Tensor, bias: Tensor) -> Tensor:
    """Run several LSTMs side by side, from a zero state. Gates are in Keras's order: i, f, c, o.

    inputs (lstms, steps, batch, size), kernel (lstms, size, 4 units), recurrent_kernel (lstms, units, 4 units),
    bias (lstms, 4 units) -> (lstms, steps, batch, units)
    """
    count, size, gates = kernel.shape
    steps, batch = tf.shape(inputs)[1], tf.shape(inputs)[2]
    rows = tf.reshape(inputs, [count, -1, size])
    # A column of ones carries the bias through the same product.
    rows = tf.pad(rows, [[0, 0], [0, 0], [0, 1]], constant_values=1)
    input_terms = tf.matmul(rows, tf.concat([kernel, tf.expand_dims(bias, 1)], 1))
    return _recur(
        tf.reshape(input_terms, [count, steps, batch, gates]), tf.convert_to_tensor(recurrent_kernel)
    )


@tf.custom_gradient
def _recur(
    input_terms: Tensor, recurrent_weights: Tensor
) -> tuple[Tensor, Callable[[Tensor], tuple[Tensor, Tensor]]]:
    """(lstms, steps, batch, 4 units) -> (lstms, steps, batch, units)"""
    count, units, gates = recurrent_weights.shape
    steps = tf.shape(input_terms)[1]
    zeros = tf.zeros([count, tf.shape(input_terms)[2], units], input_terms.dtype)

    def new_array() -> Any:
        return tf.TensorArray(input_terms.dtype, steps, clear_after_read=False)

    def forward(
        t: Tensor, h: Tensor, previous_cell: Tensor, states: Any, saved: list[Any]
    ) -> tuple[Any, ...]:
        i, f, g, o = tf.split(tf.gather(input_terms, t, axis=1) + tf.matmul(h, recurrent_weights), 4, axis=2)
        i, f, g, o = tf.sigmoid(i), tf.sigmoid(f), tf.tanh(g), tf.sigmoid(o)
        cell = f * previous_cell + i * g
        tanh_cell = tf.tanh(cell)
        h = o * tanh_cell
        saved = [
            array.write(t, value)
            for array, value in zip(saved, (i, f, g, o, tanh_cell, previous_cell), strict=True)
        ]
        return t + 1, h, cell, states.write(t, h), saved

    start = (0, zeros, zeros, new_array(), [new_array() for _ in range(6)])
    *_, written, saved = tf.while_loop(lambda t, *_: t < steps, forward, start, maximum_iterations=steps)
    states = tf.transpose(written.stack(), [1, 0, 2, 3])

    def gradient(upstream: Tensor) -> tuple[Tensor, Tensor]:
        upstream, transposed = tf.convert_to_tensor(upstream), tf.transpose(recurrent_weights, [0, 2, 1])

        def sigmoid_gradient(y: Tensor, dy: Tensor) -> Tensor:
            return tf.raw_ops.SigmoidGrad(y=y, dy=dy)

        def tanh_gradient(y: Tensor, dy: Tensor) -> Tensor:
            return tf.raw_ops.TanhGrad(y=y, dy=dy)

        def backward(t: Tensor, dh: Tensor, dc: Tensor, results: Any) -> tuple[Any, ...]:
            i, f, g, o, tanh_cell, previous_cell = (array.read(t) for array in saved)
            dh += tf.gather(upstream, t, axis=1)
            dc += tanh_gradient(tanh_cell, dh * o)
            dz = tf.concat(
                [
                    sigmoid_gradient(i, dc * g),
                    sigmoid_gradient(f, dc * previous_cell),
                    tanh_gradient(g, dc * i),
                    sigmoid_gradient(o, dh * tanh_cell),
                ],
                2,
            )
            return t - 1, tf.matmul(dz, transposed), dc * f, results.write(t, dz)

        last = (steps - 1, zeros, zeros, new_array())
        results = tf.while_loop(lambda t, *_: t >= 0, backward, last, maximum_iterations=steps)[3]
        dz = tf.transpose(results.stack(), [1, 0, 2, 3])
        previous_states = tf.reshape(tf.concat([zeros[:, None], states[:, :-1]], 1), [count, -1, units])
        return dz, tf.matmul(previous_states, tf.reshape(dz, [count, -1, gates]), transpose_a=True)

    return states, gradient
