"""Turning sentences into the batches of arrays that the Keras models take."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.types import Document, Sentence
from kerasner.features.batches import by_length, padded_indices
from kerasner.features.featuriser import Featuriser
from kerasner.text.flat import Text

Inputs = dict[str, NDArray[np.int32]]
"""One batch's arrays by name. `kerasner.models.base.INPUTS` lists their shapes."""

_MAX_TOKENS = 4096
"""A training batch holds at most this many tokens, padding included, unless a single sentence is longer."""


class Example(NamedTuple):
    """A sentence to learn from.

    Attributes:
        sentence: The labelled sentence.
        document: The number of the document that it belongs to.
    """

    sentence: Sentence
    document: int


def examples_of(documents: Iterable[Document], first: int = 0) -> list[Example]:
    """Give an `Example` for each sentence of `documents`, in order, with the documents numbered from `first`."""
    return [
        Example(s, number) for number, document in enumerate(documents, first) for s in document.sentences
    ]


class Encoded:
    """Sentences that are featurised once, and from which any batch can then be cut.

    Args:
        featuriser: Turns words into character ids, rows of the word tables and lexicon matches.
        sentences: The tokens of each sentence.
        documents: The number of each sentence's document. By default each sentence is a document of its own.

    Attributes:
        documents: (sentences,) The number of each sentence's document.
        text: All the tokens laid end to end, with the sentences' lengths.
        starts: (sentences,) The position of each sentence's first token in `text`.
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
        """Featurise `examples` with `featuriser`, keeping their documents' numbers."""
        return cls(featuriser, [e.sentence.tokens for e in examples], [e.document for e in examples])

    def batch(self, numbers: NDArray[np.intp]) -> tuple[Inputs, NDArray[np.intp]]:
        """Cut one batch, padded to its longest sentence. Each distinct word's features appear in it once.

        Args:
            numbers: (batch,) The numbers of its sentences.

        Returns:
            The model's inputs, and the position (batch, steps) of each token among all the tokens. The positions
            select the batch's targets from an array of all targets. They are arbitrary in the padding.
        """
        lengths = self.text.lengths[numbers]
        places, _ = padded_indices(self.starts[numbers], lengths)
        words, tokens = np.unique(self.text.tokens[places], return_inverse=True)
        inputs = {name: values[words] for name, values in self._words.items()}
        inputs["characters"] = inputs["characters"][:, : max(self._sizes[words].max(), 1)]
        inputs["tokens"] = tokens.reshape(places.shape).astype(np.int32)
        inputs["matches"] = self._matches[places].astype(np.int32)
        inputs["lengths"] = lengths.astype(np.int32)
        return inputs, places

    def in_order(self) -> Iterator[tuple[Inputs, NDArray[np.intp]]]:
        """Yield batches for prediction, as `batch` gives them. Together they hold each sentence once."""
        return map(self.batch, by_length(self.text.lengths, _MAX_TOKENS // 2))

    def shuffled(
        self, size: int, rng: np.random.Generator, *, equal_length: bool = False
    ) -> list[NDArray[np.intp]]:
        """Split the sentences at random into training batches of similar length, so that little is padding.

        Args:
            size: The largest number of sentences in a batch. A batch of long sentences may have fewer.
            rng: Shuffles the sentences of equal length, and then the batches.
            equal_length: Whether all sentences in a batch must have the same length, as in Chiu and Nichols (2016).

        Returns:
            The sentence numbers of each batch, for `batch`.
        """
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
