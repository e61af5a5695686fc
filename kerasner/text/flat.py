"""Many sentences as flat arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Text(NamedTuple):
    """Sentences laid end to end: token `i` is `words[tokens[i]]`, and each word is listed once."""

    words: list[str]
    tokens: NDArray[np.intp]
    lengths: NDArray[np.intp]

    @classmethod
    def of_tokens(cls, tokens: Sequence[str], lengths: Sequence[int] | NDArray[np.intp]) -> "Text":
        words = list(dict.fromkeys(tokens))
        numbers = dict(zip(words, range(len(words)), strict=True))
        index = np.fromiter(map(numbers.__getitem__, tokens), np.intp, len(tokens))
        return cls(words, index, np.asarray(lengths, np.intp))

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sequence[str]]) -> "Text":
        return cls.of_tokens(list(chain.from_iterable(sentences)), list(map(len, sentences)))
