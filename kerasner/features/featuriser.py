"""Turning tokens into the network's input tensors.

The features are computed by *array code* (see `kerasner.arrays`): functions that run on NumPy arrays in training,
and that are traced into the ONNX graph on export. Training and tagging therefore cannot compute different features.
"""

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
    """The features of words that do not depend on their context.

    Attributes:
        characters: The words, with character ids in place of code points.
        rows: For each vector table, each word's row in it, as (words,).
        cases: Each word's capitalisation class, as (words,).
    """

    characters: Words
    rows: list[Array]
    cases: Array


@dataclass(frozen=True, eq=False)
class Featuriser:
    """Everything that is needed to turn a text into the inputs of a model's network.

    Attributes:
        tokenizer: Splits text into sentences and tokens.
        alphabet: Maps characters to ids.
        vocabularies: For each vector table, the mapping from words to its rows.
        lexicons: The lexicons whose matches are features.
        splits_digits: Whether tokens are split before and after each digit, as Chiu and Nichols do on OntoNotes.
    """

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
        """Compute the features of each word on its own. This is array code.

        Args:
            words: Normalised words.

        Returns:
            Their character ids, their rows in each vector table and their capitalisation classes.
        """
        rows = [vocabulary.find(words) for vocabulary in self.vocabularies]
        return WordFeatures(self.alphabet.spell(words), rows, case_classes(words))

    def lexicon_codes(self, words: Words, tokens: Array, sentences: Array) -> Array:
        """Match all lexicons against some sentences. This is array code, and it needs at least one lexicon.

        Args:
            words: The normalised words that occur in the sentences.
            tokens: Each token's index into `words`, as (tokens,).
            sentences: The index of each sentence's first token and then the number of tokens, as (sentences + 1,).

        Returns:
            The codes of `Lexicon.match` for all lexicons side by side, as (tokens, categories).
        """
        return ops.concat([lexicon.match(words, tokens, sentences) for lexicon in self.lexicons], 1)

    def words(self, words: Sequence[str]) -> dict[str, NDArray[np.int32]]:
        """Compute the Keras model's inputs for a list of words.

        Args:
            words: The words as they are written.

        Returns:
            The inputs "characters" (words, positions), "rows" (words, vector tables) and "cases" (words,).
        """
        spelled, rows, cases = self.word_features(Words.of(words).normalised())
        inputs = {
            "characters": self.alphabet.grid(spelled).T if len(spelled.codes) else np.zeros((len(words), 1)),
            "rows": np.reshape(rows, (len(rows), len(words))).T,
            "cases": cases,
        }
        return {name: values.astype(np.int32) for name, values in inputs.items()}

    def matches(self, text: Text) -> NDArray[np.uint8]:
        """Compute the Keras model's lexicon input for tokenised sentences.

        Args:
            text: The sentences.

        Returns:
            The lexicon codes, as (tokens, categories). Without lexicons there are no columns.
        """
        return np.hstack([np.zeros((len(text.tokens), 0), np.uint8), *(x.codes(text) for x in self.lexicons)])
