"""Many sentences as flat arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Text(NamedTuple):
    """Sentences laid end to end, with each distinct word listed once. Token `i` is `words[tokens[i]]`.

    Attributes:
        words: The distinct words, in the order in which they first occur.
        tokens: (tokens,) Which word each token is.
        lengths: (sentences,) The tokens in each sentence.
    """

    words: list[str]
    tokens: NDArray[np.intp]
    lengths: NDArray[np.intp]

    @classmethod
    def of_tokens(cls, tokens: Sequence[str], lengths: Sequence[int] | NDArray[np.intp]) -> "Text":
        """Make a text from all its `tokens`, end to end, and its sentences' `lengths`."""
        words = list(dict.fromkeys(tokens))
        numbers = dict(zip(words, range(len(words)), strict=True))
        index = np.fromiter(map(numbers.__getitem__, tokens), np.intp, len(tokens))
        return cls(words, index, np.asarray(lengths, np.intp))

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sequence[str]]) -> "Text":
        """Make a text from `sentences`, each of which is a list of tokens."""
        return cls.of_tokens(list(chain.from_iterable(sentences)), list(map(len, sentences)))
