"""Mapping tokens to the detector's output classes.

Class 0 (`ENTITY`) means "entity", class 1 (`REST`) stands for every ordinary word outside the vocabulary, and each
word of the vocabulary has a class of its own from 2 onwards.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kerasner.runtime.detector import REST
from kerasner.text.flat import Text
from kerasner.text.words import Words


def class_keys(tokens: Iterable[str]) -> list[str]:
    """Give the spelling that decides each token's class.

    Args:
        tokens: The tokens as they are written.

    Returns:
        The tokens normalised and with each run of digits as "0". Letter case is kept.
    """
    text = Text.of_sentences([list(tokens)])
    forms = Words.of(text.words).normalised().digits_folded().strings()
    return [forms[word] for word in text.tokens.tolist()]


def classes_of(tokens: Iterable[str], vocabulary: Sequence[str]) -> NDArray[np.int32]:
    """Give the class of each token as an ordinary word, whether or not it is part of an entity.

    Args:
        tokens: The tokens as they are written.
        vocabulary: The words that have classes of their own, in the order of those classes.

    Returns:
        The classes, as (tokens,). A token outside the vocabulary has the class `REST`.
    """
    numbers = {word: number for number, word in enumerate(vocabulary, REST + 1)}
    return np.array([numbers.get(key, REST) for key in class_keys(tokens)], np.int32)
