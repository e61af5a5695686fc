"""Tokens to tensors. Training and tagging both go through here, so they cannot drift apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kerasner.features.characters import Alphabet, case_class
from kerasner.features.vocabulary import Vocabulary
from kerasner.lexicon.matching import Lexicon
from kerasner.text.flat import Text
from kerasner.text.normal import normalise
from kerasner.text.tokens import Tokenizer


@dataclass(frozen=True, eq=False)
class Featuriser:
    tokenizer: Tokenizer
    alphabet: Alphabet
    vocabularies: tuple[Vocabulary, ...] = ()
    lexicons: tuple[Lexicon, ...] = ()
    splits_digits: bool = False

    def words(self, words: Sequence[str]) -> dict[str, NDArray[np.int32]]:
        """The word stage's inputs, which depend on each word alone."""
        words = list(map(normalise, words))
        rows = np.array([vocabulary.rows(words) for vocabulary in self.vocabularies], np.int32)
        return {
            "characters": self.alphabet.ids(words),
            "rows": rows.reshape(len(self.vocabularies), len(words)).T,
            "cases": np.fromiter(map(case_class, words), np.int32, len(words)),
        }

    def matches(self, text: Text) -> NDArray[np.uint8]:
        """Lexicon codes: (tokens, the categories of every lexicon)."""
        none = np.zeros((len(text.tokens), 0), np.uint8)
        return (
            np.hstack([none, *(lexicon.match(*text) for lexicon in self.lexicons)]) if self.lexicons else none
        )

    @property
    def categories(self) -> int:
        return sum(len(lexicon.categories) for lexicon in self.lexicons)
