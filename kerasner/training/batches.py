"""Sentences as the tensors that the Keras models take."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from kerasner.features.batches import by_length, grid
from kerasner.features.featuriser import Featuriser
from kerasner.text.flat import Text

Inputs = dict[str, NDArray[np.int32]]

_MAX_TOKENS = 4096


class Encoded:
    """Sentences featurised once, from which any batch can be cut."""

    def __init__(self, featuriser: Featuriser, sentences: Sequence[Sequence[str]]) -> None:
        self.text = Text.of_sentences(sentences)
        self.starts = self.text.lengths.cumsum() - self.text.lengths
        self._words = featuriser.words(self.text.words)
        self._sizes = np.count_nonzero(self._words["characters"], axis=1)
        self._matches = featuriser.matches(self.text)

    def batch(self, numbers: NDArray[np.intp]) -> tuple[Inputs, NDArray[np.intp]]:
        """The inputs for these sentences, and the token that stands at each step."""
        lengths = self.text.lengths[numbers]
        places, _ = grid(self.starts[numbers], lengths)
        words, tokens = np.unique(self.text.tokens[places], return_inverse=True)
        inputs = {name: values[words] for name, values in self._words.items()}
        inputs["characters"] = inputs["characters"][:, : max(self._sizes[words].max(), 1)]
        inputs["tokens"] = tokens.reshape(places.shape).astype(np.int32)
        inputs["matches"] = self._matches[places].astype(np.int32)
        inputs["lengths"] = lengths.astype(np.int32)
        return inputs, places

    def in_order(self) -> Iterator[tuple[Inputs, NDArray[np.intp]]]:
        """Batches for prediction."""
        return map(self.batch, by_length(self.text.lengths, _MAX_TOKENS // 2))

    def shuffled(
        self, size: int, rng: np.random.Generator, *, equal_length: bool = False
    ) -> list[NDArray[np.intp]]:
        """Sentence numbers for each training batch. Sentences of similar length go together."""
        lengths = self.text.lengths
        order = rng.permutation(len(lengths))
        order = order[np.argsort(-lengths[order], kind="stable")]
        batches, first = [], 0
        while first < len(order):
            longest = lengths[order[first]]
            batch = order[first : first + min(size, max(_MAX_TOKENS // longest, 1))]
            batches.append(batch[lengths[batch] == longest] if equal_length else batch)
            first += len(batches[-1])
        return [batches[at] for at in rng.permutation(len(batches))]
