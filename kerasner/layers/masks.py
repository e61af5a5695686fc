"""Turning a Keras mask, with padding anywhere, into lengths with padding on the right."""

from collections.abc import Callable

import tensorflow as tf

from kerasner.layers.types import Tensor


def align_left(
    inputs: Tensor, mask: Tensor
) -> tuple[Callable[[Tensor], Tensor], Callable[[Tensor], Tensor], Tensor]:
    """Work out how to move each sentence's tokens to the front, keeping their order.

    The k-th token goes to position k, and the k-th padded step to position length + k. Both are cumulative sums of
    the mask, and sorting this permutation gives its inverse.

    Args:
        inputs: (batch, steps, ...) Only its shape is used.
        mask: (batch, steps) True at the tokens, or None if every step is a token.

    Returns:
        A function that moves the tokens of any tensor (batch, steps, ...) to the front, a function that moves them
        back, and the number of tokens in each sentence (batch,).
    """
    if mask is None:
        return tf.identity, tf.identity, tf.fill(tf.shape(inputs)[:1], tf.shape(inputs)[1])
    is_token = tf.cast(mask, tf.int32)
    lengths = tf.reduce_sum(is_token, 1)
    targets = (
        tf.where(is_token > 0, tf.cumsum(is_token, 1), lengths[:, None] + tf.cumsum(1 - is_token, 1)) - 1
    )
    sources = tf.argsort(targets, 1)
    return (
        lambda x: tf.gather(x, sources, batch_dims=1),
        lambda x: tf.gather(x, targets, batch_dims=1),
        lengths,
    )
