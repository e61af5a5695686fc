"""A list of names as a lexicon of the model that is trained from it.

The model can then find the listed names that its training text lacks. It learns to do so because mention replacement
draws on the whole list, which keeps putting names before it that it can know only by the lexicon.
"""

import numpy as np
from numpy.typing import NDArray

from kerasner.config.settings import TaggerConfig
from kerasner.labelling.names import Name, NameList
from kerasner.lexicon.matching import BEGIN, OUTSIDE, SINGLE

_HIDDEN_SHARE = 0.5


def lexicon_entries(config: TaggerConfig, names: NameList, labels: list[str]) -> dict[str, list[Name]]:
    """Choose the names that go into the model's lexicon.

    Args:
        config: The run's settings.
        names: The list.
        labels: The model's entity types, in any letter case. A type that never matched the text is not among them.

    Returns:
        The names, as tokens, of each of the `labels` that the list has. There are none if `names_as_lexicon` is
        off, or if the starting model's encoder cannot take more inputs, for which it must read them through one matrix.
    """
    if not config.names_as_lexicon or (config.init and not config.components().encoder.input_kernel):
        return {}
    spellings = {label.upper(): label for label in labels}
    return {spellings[label]: own for label, own in names.names.items() if label in spellings}


def hide_matches(codes: NDArray[np.int32], rng: np.random.Generator) -> None:
    """Hide a random half of a lexicon's matches in a batch, in place.

    The list made the labels, so a model that always saw its matches would learn only to copy them. A hidden match is
    still labelled, and the model must find it as it will have to find the names that are not listed. Each match is
    hidden or kept whole, and by itself: if whole sentences were hidden, one visible match would show that the
    sentence's other words are not labelled.

    Args:
        codes: (batch, steps, categories) The lexicon's BIOES codes.
        rng: Chooses the matches.
    """
    match_numbers = np.isin(codes, (BEGIN, SINGLE)).cumsum(axis=1)
    batch, steps, categories = codes.shape
    is_hidden = rng.random((batch, steps + 1, categories)) < _HIDDEN_SHARE
    codes[np.take_along_axis(is_hidden, match_numbers, axis=1)] = OUTSIDE
