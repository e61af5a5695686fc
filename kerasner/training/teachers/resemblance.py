"""Choosing the sentences of a large text that are most like the labelled ones.

A teacher that has learnt from few labels is only reliable on text of their kind, and labelling is slow. So sentences
are ranked by the cross-entropy difference of Moore and Lewis (2010), with unigram models of lower-case words:

    weight(w) = log(0.5 + 0.5 · P(w | labelled sentences) / P(w | text))
    score(s) = Σ (weight(w) - its mean over the text) / (number of words + 10),    over the distinct words w of s.

The 10 keeps very short sentences from winning by one word. A word counts at most 3, so that one rare name does not
decide. The mean score of the eight nearest sentences is added, because a passage tends to stay on its subject,
and its sentences with new names are those that the student most needs.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

_PRIOR_WORDS, _MAX_WEIGHT = 10, 3.0
_NEIGHBOURS = 4


def most_alike(sentences: Sequence[list[str]], labelled: Sequence[list[str]], count: int) -> list[int]:
    """Choose sentences by the score that the module's docstring defines.

    Args:
        sentences: The unlabelled sentences, in the order of their text.
        labelled: The tokens of the labelled sentences.
        count: How many to choose.

    Returns:
        The indices of the chosen sentences, in ascending order.
    """
    in_labels, in_text = (Counter(chain.from_iterable(map(_words, part))) for part in (labelled, sentences))
    counts = np.array(list(in_text.values()))
    odds = np.array([in_labels[word] for word in in_text]) / in_labels.total() * counts.sum() / counts
    logs = np.minimum(np.log(0.5 + 0.5 * odds), _MAX_WEIGHT)
    weights = dict(zip(in_text, (logs - np.average(logs, weights=counts)).tolist(), strict=True))
    scores = np.array(
        [sum(map(weights.__getitem__, _words(tokens))) / (len(tokens) + _PRIOR_WORDS) for tokens in sentences]
    )
    around = np.convolve(np.pad(scores, _NEIGHBOURS, "edge"), np.ones(2 * _NEIGHBOURS + 1), "valid") - scores
    scores += around / (2 * _NEIGHBOURS)
    return sorted(np.argsort(-scores, kind="stable")[:count].tolist())


def _words(tokens: list[str]) -> Iterable[str]:
    """Give a sentence's distinct words in order, so that their sum is rounded alike in every process."""
    return dict.fromkeys(map(str.lower, tokens)).keys()
