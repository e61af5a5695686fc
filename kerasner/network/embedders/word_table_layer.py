"""A Keras layer that holds word vectors as int8."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from kerasner.layers.types import Shape, Tensor
from kerasner.network.weights import as_int8_rows


@keras.saving.register_keras_serializable("kerasner")
class WordTable(keras.layers.Layer):
    """Maps row numbers (words,) to the vectors codes[row] · scales[row], as (words, size).

    Gradients cannot move int8 codes. If the vectors are to learn, training moves float corrections instead.

    Args:
        rows: The number of vectors. Row 0 is for unknown words.
        size: The size of a vector.
        updated: How many of the first rows have a correction. The words of the training data come first.
    """

    def __init__(self, *, rows: int, size: int, updated: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rows, self.size, self.updated = rows, size, updated

    def build(self, input_shape: Shape) -> None:
        """Make the weights, all zero."""
        self.codes = self.add_weight((self.rows, self.size), "zeros", "int8", trainable=False, name="codes")
        self.scales = self.add_weight((self.rows, 1), "zeros", trainable=False, name="scales")
        if self.updated:
            self.corrections = self.add_weight((self.updated, self.size), "zeros", name="corrections")

    def call(self, rows: Tensor) -> Tensor:
        """Look up the vectors (words, size) of the rows (words,)."""
        vectors = tf.cast(tf.gather(self.codes.value, rows), tf.float32) * tf.gather(self.scales.value, rows)
        if self.updated:
            corrections = tf.gather(self.corrections.value, tf.minimum(rows, self.updated - 1))
            vectors += corrections * tf.cast(rows < self.updated, tf.float32)[:, None]
        return vectors

    def vectors(self) -> NDArray[np.float32]:
        """Give the whole table (rows, size) as floats, with the corrections added."""
        matrix: NDArray[np.float32] = self.codes.numpy() * self.scales.numpy()
        if self.updated:
            matrix[: self.updated] += self.corrections.numpy()
        return matrix

    def set_vectors(self, matrix: NDArray[np.float32]) -> None:
        """Store a `matrix` (rows, size) as int8 codes, with a scale for each row."""
        codes, scales = as_int8_rows(matrix)
        self.codes.assign(codes)
        self.scales.assign(scales)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give the shape of the output for inputs of this shape."""
        return (*input_shape, self.size)

    def get_config(self) -> dict[str, Any]:
        """Give the arguments that build this layer again."""
        return {**super().get_config(), "rows": self.rows, "size": self.size, "updated": self.updated}
