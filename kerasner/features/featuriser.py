"""Tokens to tensors. Training runs this on NumPy and the model file holds it as a graph, so they cannot drift apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.features.characters import Alphabet, case_classes
from kerasner.features.vocabulary import Vocabulary
from kerasner.lexicon.matching import Lexicon
from kerasner.text.flat import Text
from kerasner.text.tokens import Tokenizer
from kerasner.text.words import Words


class WordFeatures(NamedTuple):
    """What the word stage reads: character ids, the rows in each table, and the capitalisation class."""

    characters: Words
    rows: list[Array]
    cases: Array


@dataclass(frozen=True, eq=False)
class Featuriser:
    """Everything that stands between a text and a model's network."""

    tokenizer: Tokenizer
    alphabet: Alphabet
    vocabularies: tuple[Vocabulary, ...] = ()
    lexicons: tuple[Lexicon, ...] = ()
    splits_digits: bool = False

    @property
    def categories(self) -> int:
        """The number of categories in all lexicons."""
        return sum(len(lexicon.categories) for lexicon in self.lexicons)

    def word_features(self, words: Words) -> WordFeatures:
        """Describe normalised words, each alone."""
        rows = [vocabulary.find(words) for vocabulary in self.vocabularies]
        return WordFeatures(self.alphabet.spell(words), rows, case_classes(words))

    def lexicon_codes(self, words: Words, tokens: Array, sentences: Array) -> Array:
        """Give the codes (tokens, categories) of all lexicons, of which there must be one.

        `tokens` point at `words`.
        """
        return ops.concat([lexicon.match(words, tokens, sentences) for lexicon in self.lexicons], 1)

    def words(self, words: Sequence[str]) -> dict[str, NDArray[np.int32]]:
        """Give the Keras models' inputs for these words."""
        spelled, rows, cases = self.word_features(Words.of(words).normalised())
        inputs = {
            "characters": self.alphabet.grid(spelled).T if len(spelled.codes) else np.zeros((len(words), 1)),
            "rows": np.reshape(rows, (len(rows), len(words))).T,
            "cases": cases,
        }
        return {name: values.astype(np.int32) for name, values in inputs.items()}

    def matches(self, text: Text) -> NDArray[np.uint8]:
        """Give the Keras models' lexicon codes for these sentences."""
        return np.hstack([np.zeros((len(text.tokens), 0), np.uint8), *(x.codes(text) for x in self.lexicons)])
