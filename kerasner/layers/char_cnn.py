"""A character-level convolutional network, which makes a word's vector from its spelling."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasner.layers.types import Shape, Tensor

_PADDING_SCORE = -1e9
"""The score of a window that is centred on padding. It is so low that max-pooling never chooses that window."""
_TYPE_SIZE = 4
"""The size of the vector for a character's type, as in Chiu and Nichols (2016)."""


@keras.saving.register_keras_serializable("kerasner")
class CharCNN(keras.layers.Layer):
    """Makes a vector for each word from its characters, by convolution and max-pooling (Chiu and Nichols 2016).

    Each character is embedded. For each width, a convolution reads a window centred on every character, and each
    filter keeps its largest value over the word. The results of all widths are concatenated and a bias is added.
    There is no activation function. A window of even width has one more character on the right than on the left.

        character ids (..., characters) -> word vectors (..., total number of filters)

    Id 0 is padding. It has a learnt embedding, which the windows see beyond a word's ends, but it is never a window's
    centre, so the amount of padding does not affect the result. A word with no characters gives zeros. For inputs of
    (batch, words, characters), such words are also masked, so later layers treat them as padding.

    Args:
        alphabet_size: The number of character ids, including 0.
        embedding_size: The size of each character's embedding.
        widths: The width of each convolution, in characters.
        filters: The number of filters, either one number for every width or one for each.
        character_types: Optionally a type number for each character id, such as upper case, lower case or
            punctuation. Each type has a learnt embedding of size 4, which is appended to the character's.
        **kwargs: The arguments of `keras.layers.Layer`, such as `name`.

    Raises:
        ValueError: If `filters` is a sequence whose length differs from that of `widths`.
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
            raise ValueError(
                f"`filters` must be one number, or one for each of the {len(self.widths)} widths, "
                f"but it is {self.filters}"
            )

    def build(self, input_shape: Shape) -> None:
        """Create the weights for an `input_shape` of (..., characters)."""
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
        """Compute each word's vector.

        Args:
            inputs: (..., characters) The character ids, with 0 for padding.
            training: Chooses between two ways to the same result. Training skips the padding, which is faster.
                Inference uses only operators that convert to ONNX.

        Returns:
            (..., total number of filters)
        """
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
        """Mask the words that have no characters.

        Args:
            inputs: (..., characters) The character ids.
            previous_mask: Ignored.

        Returns:
            (...) True for each word that has a character, or None if `inputs` is a flat list of words.
        """
        return keras.ops.any(keras.ops.not_equal(inputs, 0), axis=-1) if len(inputs.shape) > 2 else None

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        """Give the output's shape, (..., total filters), for an `input_shape` of (..., characters)."""
        return (*input_shape[:-1], sum(self.filters))

    def get_config(self) -> dict[str, Any]:
        """Give the constructor's arguments as a dict, which a `.keras` file stores."""
        names = ("alphabet_size", "embedding_size", "widths", "filters", "character_types")
        return {**super().get_config(), **{name: getattr(self, name) for name in names}}


def _windows(words: Tensor, width: int) -> Tensor:
    """Give the window of ids around each character of `words` (words, characters), as (words, characters, width)."""
    padded = tf.pad(words, [[0, 0], [(width - 1) // 2, width // 2]])
    return tf.stack([padded[:, at : at + 1 - width or None] for at in range(width)], 2)


def _convolve(windows: Tensor, table: Tensor, kernel: Tensor) -> Tensor:
    """Embed `windows` (..., width) by `table` and apply `kernel` (width * size, filters), giving (windows, filters)."""
    return tf.matmul(tf.reshape(tf.gather(table, windows), [-1, kernel.shape[0]]), kernel)


def _pool_padded(words: Tensor, table: Tensor, kernel: Tensor, width: int) -> Tensor:
    """Convolve every position and max-pool, with only operators that ONNX has.

    Windows that are centred on padding must not win the maximum. Masking the scores would take another pass over the
    largest tensor, so the mask goes into the convolution. The embeddings get one more feature, which is 1 for padding
    and otherwise 0. The kernel weights that feature by `_PADDING_SCORE` at the window's centre, and by 0 elsewhere.

    Args:
        words: (words, characters) The character ids.
        table: (alphabet_size, size) The embeddings.
        kernel: (width * size, filters)
        width: The number of characters in a window.

    Returns:
        (words, filters) Each filter's largest value in each word.
    """
    size, filters = table.shape[1], kernel.shape[1]
    marked = tf.concat([table, np.eye(table.shape[0], 1, dtype=np.float32)], 1)
    penalty = np.zeros((width, 1, filters), np.float32)
    penalty[(width - 1) // 2] = _PADDING_SCORE
    wider = tf.reshape(tf.concat([tf.reshape(kernel, [width, size, filters]), penalty], 1), [-1, filters])
    scores = _convolve(tf.transpose(_windows(words, width), [1, 0, 2]), marked, wider)
    return tf.reduce_max(tf.reshape(scores, [tf.shape(words)[1], -1, filters]), 0)


def _pool_packed(words: Tensor, table: Tensor, kernel: Tensor, width: int) -> Tensor:
    """Compute what `_pool_padded` does, from the same arguments, without any work on padding.

    Only the windows that are centred on a character are gathered, into one flat list. After the convolution, a
    segment maximum groups them by word. An empty word would get the lowest float, so it is raised to
    `_PADDING_SCORE`.
    """
    positions = tf.where(words > 0)
    scores = _convolve(tf.gather_nd(_windows(words, width), positions), table, kernel)
    return tf.maximum(
        tf.math.unsorted_segment_max(scores, positions[:, 0], tf.shape(words)[0]), _PADDING_SCORE
    )
