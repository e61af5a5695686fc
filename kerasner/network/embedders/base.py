"""What the embedders' graphs share: each distinct word is embedded once, and its tokens then look the result up."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import inverse
from kerasner.features.characters import Alphabet
from kerasner.features.featuriser import Featuriser, WordFeatures
from kerasner.network.weights import WeightStore
from kerasner.text.words import Words

MATCH_CODES = 5
"""A lexicon category marks a token as O, B, I, E or S. Each of the five codes has a learnt vector of this size."""

_BATCH = 160
"""Words in a batch. Their values then stay in the processor's cache, and their lengths are much alike."""

PrepareInputs: TypeAlias = Callable[[WeightStore, Array, slice], Array]
"""An encoder's `prepare_inputs`."""


class Embedder(ABC):
    """The graph of an embedder. A token's vector is its word's vector, followed by the vectors of its lexicon codes."""

    @abstractmethod
    def embed_words(self, store: WeightStore, features: WordFeatures, alphabet: Alphabet) -> Array:
        """Embed words, each by itself.

        Args:
            store: The model's weights.
            features: The words' characters, table rows and capitalisation.
            alphabet: The model's characters.

        Returns:
            The vectors, as (words, word size).
        """

    def token_inputs(
        self,
        store: WeightStore,
        featuriser: Featuriser,
        words: Words,
        tokens: Array,
        sentences: Array,
        prepare: PrepareInputs,
    ) -> Callable[[Array], Array]:
        """Embed all the words of a text, ready for the encoder to fetch them a batch at a time.

        Args:
            store: The model's weights.
            featuriser: The model's alphabet, vocabularies and lexicons.
            words: The text's distinct words, normalised.
            tokens: (tokens,) Which of the `words` each token is.
            sentences: (sentences + 1,) The bounds of the sentences, in tokens.
            prepare: What the encoder does to each input vector by itself. It is cheaper to do that for words
                than for tokens.

        Returns:
            A function from token numbers (steps, batch) to the encoder's inputs (steps, batch, size).
        """
        match_size = featuriser.categories * MATCH_CODES

        def embed(features: WordFeatures) -> Array:
            vectors = self.embed_words(store, features, featuriser.alphabet)
            return prepare(store, vectors, slice(0, -match_size or None))

        vectors, row_of_word = _in_batches_by_length(embed, featuriser.word_features(words))
        rows = tokens if row_of_word is None else ops.take(row_of_word, tokens)
        if not match_size:
            return lambda numbers: ops.take(vectors, ops.take(rows, numbers))
        codes = featuriser.lexicon_codes(words, tokens, sentences) + np.arange(0, match_size, MATCH_CODES)
        matches = ops.take(store["matches/embeddings"], codes).reshape(-1, match_size)
        matches = prepare(store, matches, slice(-match_size, None))
        return lambda numbers: ops.concat(
            [ops.take(vectors, ops.take(rows, numbers)), ops.take(matches, numbers)], 2
        )

    def largest_match_values(self, store: WeightStore, categories: int) -> Array:
        """Give the largest magnitude that each lexicon column of a token's vector can have.

        Args:
            store: The model's weights, as NumPy arrays.
            categories: The number of categories in the model's lexicons.

        Returns:
            (categories * MATCH_CODES,), in the order of the columns.
        """
        if not categories:
            return np.zeros(0, np.float32)
        return np.abs(store["matches/embeddings"]).reshape(categories, -1, MATCH_CODES).max(axis=1).ravel()


def _in_batches_by_length(
    function: Callable[[WordFeatures], Array], features: WordFeatures
) -> tuple[Array, Array | None]:
    """Apply `function` to batches of words of about one length, so that little work goes into padding.

    Returns the results, and the row of each word among them, or None if the words have kept their order.
    """
    (codes, starts, ends), rows, cases = features
    if ops.on_shortcut(codes):
        return function(features), None
    order, count = ops.sort(ends - starts)[1], ops.length(starts)
    batches = (count - 1) // _BATCH + 1
    # All batches have one size, so the last is filled up with repeats of the longest word.
    numbers = ops.take(order, ops.minimum(ops.arange(((count - 1) // batches + 1) * batches), count - 1))

    def batch(chosen: Array) -> list[Array]:
        spelled = Words(codes, ops.take(starts, chosen), ops.take(ends, chosen))
        chosen_rows = [ops.take(table, chosen) for table in rows]
        return [function(WordFeatures(spelled, chosen_rows, ops.take(cases, chosen)))]

    (results,) = ops.scan(batch, [], [numbers.reshape(batches, -1)])
    return results.reshape(ops.length(numbers), -1), inverse(order)
