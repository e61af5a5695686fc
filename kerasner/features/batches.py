"""Grouping sentences so that little of a batch is padding."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def by_length(lengths: NDArray[np.intp], max_tokens: int) -> Iterator[NDArray[np.intp]]:
    """Group sentences of similar length into batches for prediction, the longest first.

    Each batch takes as many of the next sentences as fit into `max_tokens`, padding included. Unless that makes a
    small batch anyway, it stops before the first sentence that is under three quarters of the length of its longest.
    Empty sentences are left out, because an empty batch would abort the LSTM.

    Args:
        lengths: The number of tokens in each sentence, as (sentences,).
        max_tokens: The largest padded size of a batch. A longer sentence gets a batch to itself.

    Yields:
        The indices of each batch's sentences, as (batch,).
    """
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    first = 0
    while first < len(order):
        longest = int(lengths[order[first]])
        batch = order[first : first + max(max_tokens // longest, 1)]
        if len(batch) * longest > max_tokens // 4:
            batch = batch[: np.count_nonzero(lengths[batch] >= 0.75 * longest)]
        yield batch
        first += len(batch)


def padded_indices(
    starts: NDArray[np.intp], lengths: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Lay a batch of sentences out as a padded matrix of token indices.

    Args:
        starts: The index of each sentence's first token among all tokens, as (batch,).
        lengths: The number of tokens in each sentence, as (batch,). None may be 0.

    Returns:
        The token indices (batch, steps), and a mask (batch, steps) that is false at padding. Padding repeats a
        sentence's last token, so that every index is valid.
    """
    steps = np.arange(lengths.max())
    return starts[:, None] + np.minimum(steps, lengths[:, None] - 1), steps < lengths[:, None]
