"""Grouping sentences so that little of a batch is padding."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def by_length(lengths: NDArray[np.intp], max_tokens: int) -> Iterator[NDArray[np.intp]]:
    """Sentence numbers, longest first. Empty sentences are left out: an empty batch aborts the LSTM."""
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    first = 0
    while first < len(order):
        longest = int(lengths[order[first]])
        batch = order[first : first + max(max_tokens // longest, 1)]
        if len(batch) * longest > max_tokens // 4:
            batch = batch[: np.count_nonzero(lengths[batch] >= 0.75 * longest)]
        yield batch
        first += len(batch)


def grid(starts: NDArray[np.intp], lengths: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Token numbers (sentences, steps), and which are real. Padding repeats a sentence's last token."""
    steps = np.arange(lengths.max())
    return starts[:, None] + np.minimum(steps, lengths[:, None] - 1), steps < lengths[:, None]
