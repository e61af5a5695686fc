"""A word's vector from its characters."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasner.layers.types import Shape, Tensor

_PADDING_SCORE = -1e9
_TYPE_SIZE = 4


@keras.saving.register_keras_serializable("kerasner")
class CharCNN(keras.layers.Layer):
    """Convolutions of several widths, centred on each character, and the maximum over the word.

    Character ids (..., characters) -> (..., sum of filters). Id 0 pads: it has a learnt vector, which the
    windows see beyond a word's ends, but it is never a window's centre, so the amount of padding changes
    nothing. A word without characters gives zeros and is masked.

    `filters` is one number for all widths or one for each. `character_types` gives each id a type, whose
    4-d vector joins the character's.
    """

    def __init__(
        self,
        *,
        alphabet_size: int,
        embedding_size: int = 25,
        widths: Sequence[int] = (3,),
        filters: int | Sequence[int] = 53,
        character_types: Sequence[int] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.alphabet_size, self.embedding_size = alphabet_size, embedding_size
        self.widths, self.character_types = list(widths), list(character_types)
        self.filters = [filters] * len(self.widths) if isinstance(filters, int) else list(filters)
        if len(self.filters) != len(self.widths):
            raise ValueError(f"{len(self.widths)} widths need as many filter counts, not {self.filters}")

    def build(self, input_shape: Shape) -> None:
        """Make the weights for inputs of this shape."""
        size = self.embedding_size
        uniform = keras.initializers.RandomUniform(-0.5, 0.5)
        self.embeddings = self.add_weight((self.alphabet_size, size), uniform, name="embeddings")
        if self.character_types:
            shape = (max(self.character_types) + 1, _TYPE_SIZE)
            self.types = self.add_weight(shape, keras.initializers.RandomNormal(stddev=1.0), name="types")
            size += _TYPE_SIZE
        pairs = list(enumerate(zip(self.widths, self.filters, strict=True)))
        self.kernels = [
            self.add_weight((w * size, n), "glorot_uniform", name=f"kernel_{i}") for i, (w, n) in pairs
        ]
        self.bias = self.add_weight((sum(self.filters),), "zeros", name="bias")

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        """Give each word's vector from its character ids."""
        ids = tf.cast(inputs, tf.int32)
        flat = len(ids.shape) == 2
        words = ids if flat else tf.reshape(ids, [-1, tf.shape(ids)[-1]])
        table = tf.convert_to_tensor(self.embeddings)
        if self.character_types:
            table = tf.concat([table, tf.gather(self.types, self.character_types)], 1)
        pool = _pool_packed if training else _pool_padded
        pooled = tf.concat(
            [pool(words, table, k, w) for k, w in zip(self.kernels, self.widths, strict=True)], 1
        )
        outputs = (pooled + self.bias) * tf.cast(tf.reduce_max(words, 1, keepdims=True) > 0, pooled.dtype)
        if flat:
            return outputs
        outputs = tf.reshape(outputs, tf.concat([tf.shape(ids)[:-1], [sum(self.filters)]], 0))
        return tf.ensure_shape(outputs, self.compute_output_shape(tuple(ids.shape)))

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> Tensor:
        """Mask the words that have no characters."""
        return keras.ops.any(keras.ops.not_equal(inputs, 0), axis=-1) if len(inputs.shape) > 2 else None

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give the shape of the output for inputs of this shape."""
        return (*input_shape[:-1], sum(self.filters))

    def get_config(self) -> dict[str, Any]:
        """Give the arguments that build this layer again."""
        names = ("alphabet_size", "embedding_size", "widths", "filters", "character_types")
        return {**super().get_config(), **{name: getattr(self, name) for name in names}}


def _windows(words: Tensor, width: int) -> Tensor:
    """(words, characters, width)"""
    padded = tf.pad(words, [[0, 0], [(width - 1) // 2, width // 2]])
    return tf.stack([padded[:, at : at + 1 - width or None] for at in range(width)], 2)


def _convolve(windows: Tensor, table: Tensor, kernel: Tensor) -> Tensor:
    return tf.matmul(tf.reshape(tf.gather(table, windows), [-1, kernel.shape[0]]), kernel)


def _pool_padded(words: Tensor, table: Tensor, kernel: Tensor, width: int) -> Tensor:
    """Only operators that ONNX has. One more input marks padding, and a window centred on it cannot win."""
    size, filters = table.shape[1], kernel.shape[1]
    marked = tf.concat([table, np.eye(table.shape[0], 1, dtype=np.float32)], 1)
    penalty = np.zeros((width, 1, filters), np.float32)
    penalty[(width - 1) // 2] = _PADDING_SCORE
    wider = tf.reshape(tf.concat([tf.reshape(kernel, [width, size, filters]), penalty], 1), [-1, filters])
    scores = _convolve(tf.transpose(_windows(words, width), [1, 0, 2]), marked, wider)
    return tf.reduce_max(tf.reshape(scores, [tf.shape(words)[1], -1, filters]), 0)


def _pool_packed(words: Tensor, table: Tensor, kernel: Tensor, width: int) -> Tensor:
    """The same result, without any work on padding."""
    positions = tf.where(words > 0)
    scores = _convolve(tf.gather_nd(_windows(words, width), positions), table, kernel)
    return tf.maximum(
        tf.math.unsorted_segment_max(scores, positions[:, 0], tf.shape(words)[0]), _PADDING_SCORE
    )
