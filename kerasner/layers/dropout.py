"""A faster dropout layer for CPUs."""

import keras
import tensorflow as tf

from kerasner.layers.types import Tensor


@keras.saving.register_keras_serializable("kerasner")
class ByteDropout(keras.layers.Dropout):
    """Dropout that draws one random byte for each value, and takes the arguments of `keras.layers.Dropout`.

    Keras draws a whole float for each value, which is most of dropout's cost on a CPU. Here each random 32-bit
    integer serves four values, so the rate is rounded to a multiple of 1/256. `noise_shape` is ignored.
    """

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        """Set random values to zero, and scale up the others so that the expected value stays the same.

        Args:
            inputs: A float tensor of any shape.
            training: Whether to drop anything. If not, `inputs` is returned as it is.

        Returns:
            A tensor of the same shape.
        """
        dropped = min(round(256 * self.rate), 255)
        if not (training and dropped):
            return inputs
        count, seed = tf.size(inputs), tf.cast(self.seed_generator.next(), tf.int64)
        bits = tf.random.stateless_uniform([count // 4 + 1], seed, None, None, tf.int32)
        draws = tf.reshape(tf.reshape(tf.bitcast(bits, tf.uint8), [-1])[:count], tf.shape(inputs))
        return inputs * (tf.cast(draws >= dropped, inputs.dtype) * (256 / (256 - dropped)))
