"""Sentences as the tensors that the Keras models take."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.types import Document, Sentence
from kerasner.features.batches import by_length, grid
from kerasner.features.featuriser import Featuriser
from kerasner.text.flat import Text

Inputs = dict[str, NDArray[np.int32]]

_MAX_TOKENS = 4096


class Example(NamedTuple):
    """A sentence to learn from, and the number of its document."""

    sentence: Sentence
    document: int


def examples_of(documents: Iterable[Document], first: int = 0) -> list[Example]:
    """Give an example for each sentence, with the documents numbered from `first`."""
    return [
        Example(s, number) for number, document in enumerate(documents, first) for s in document.sentences
    ]


class Encoded:
    """Sentences that are featurised once, and from which any batch can be cut.

    `documents` numbers each sentence's document. Where it is not given, each sentence stands alone.
    """

    def __init__(
        self,
        featuriser: Featuriser,
        sentences: Sequence[Sequence[str]],
        documents: Sequence[int] | None = None,
    ) -> None:
        self.documents = np.arange(len(sentences)) if documents is None else np.array(documents, np.intp)
        self.text = Text.of_sentences(sentences)
        self.starts = self.text.lengths.cumsum() - self.text.lengths
        self._words = featuriser.words(self.text.words)
        self._sizes = np.count_nonzero(self._words["characters"], axis=1)
        self._matches = featuriser.matches(self.text)

    @classmethod
    def of_examples(cls, featuriser: Featuriser, examples: Sequence[Example]) -> "Encoded":
        """Featurise examples, and keep their documents' numbers."""
        return cls(featuriser, [e.sentence.tokens for e in examples], [e.document for e in examples])

    def batch(self, numbers: NDArray[np.intp]) -> tuple[Inputs, NDArray[np.intp]]:
        """Give the inputs for these sentences, and the number of the token at each (sentence, step)."""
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
        """Yield batches for prediction, which hold every sentence once."""
        return map(self.batch, by_length(self.text.lengths, _MAX_TOKENS // 2))

    def shuffled(
        self, size: int, rng: np.random.Generator, *, equal_length: bool = False
    ) -> list[NDArray[np.intp]]:
        """Give the sentence numbers of each training batch. Sentences of similar length go together."""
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
