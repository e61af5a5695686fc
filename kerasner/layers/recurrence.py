"""The LSTM's loop over time, with a hand-written gradient.

Automatic differentiation of the loop would add up a weight gradient at every step and keep every intermediate value.
Here the forward and the backward loop each hold one small matrix product, and the weight gradient is a single large
product after them. That trains about twice as fast as Keras's LSTM on a CPU.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from kerasner.layers.types import Tensor


def lstm(inputs: Tensor, kernel: Tensor, recurrent_kernel: Tensor, bias: Tensor) -> Tensor:
    """Run several independent LSTMs side by side, each from a zero state.

    With the kernel W, the recurrent kernel U and the bias b, and the gates in Keras's order, step t computes

        zₜ = xₜ W + b + hₜ₋₁ U, split into four equal parts
        i, f, g, o = sigmoid(z_i), sigmoid(z_f), tanh(z_g), sigmoid(z_o)
        cₜ = f ⊙ cₜ₋₁ + i ⊙ g
        hₜ = o ⊙ tanh(cₜ)

    The input terms xₜ W + b do not depend on the state, so they are computed for all steps before the loop.

    Args:
        inputs: (lstms, steps, batch, size)
        kernel: (lstms, size, 4 * units)
        recurrent_kernel: (lstms, units, 4 * units)
        bias: (lstms, 4 * units)

    Returns:
        (lstms, steps, batch, units) The state h after each step.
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
    """Run the recurrence of `lstm`, and define its gradient by backpropagation through time.

    The forward loop saves i, f, g, o, tanh(cₜ) and cₜ₋₁. The backward loop runs from the last step to the first, and
    carries dh and dc, the loss's gradients with respect to the state and the cell. Both start at zero.

        dh += upstream[t]
        dc += dh ⊙ o ⊙ (1 - tanh²(cₜ))
        dzₜ = [dc ⊙ g ⊙ i(1 - i),  dc ⊙ cₜ₋₁ ⊙ f(1 - f),  dc ⊙ i ⊙ (1 - g²),  dh ⊙ tanh(cₜ) ⊙ o(1 - o)]
        dh, dc = dzₜ Uᵀ, dc ⊙ f    (for step t - 1)

    dz is the gradient of the input terms. The gradient of U is Σₜ hₜ₋₁ᵀ dzₜ, which is one product after the loop.

    Args:
        input_terms: (lstms, steps, batch, 4 * units) xₜ W + b for every step.
        recurrent_weights: (lstms, units, 4 * units) The recurrent kernel U.

    Returns:
        The states (lstms, steps, batch, units), and the gradient function for `tf.custom_gradient`.
    """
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
