"""Estimating how much of a text is in entities, when a list of names has marked only some of them.

This is the class prior of positive-unlabelled learning (Elkan and Noto 2008), found as in a capture-recapture count.
Among words that are surely names, the share of the tokens that the list marks is the list's coverage c, and

    share of all tokens in entities = share of all tokens that are marked / c.

To find such words without the list's help, a logistic regression learns to tell marked words from the others, by
their vectors, their character n-grams and their capitals. Each distinct word is one example, and is scored by a
regression that did not see it, so that a listed name scores no higher than a similar one that is not listed. The
words with the highest scores are then taken to be names. A few of them are not, which lowers c. But lists tend to
hold the most typical names, which raises it, so the estimate is rough.
"""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.console import say
from kerasner.corpus.partial import knows_no_outside
from kerasner.corpus.types import Sentence, labels_of
from kerasner.features.characters import CASE_CLASSES, case_classes
from kerasner.text.words import Words
from kerasner.training.tagger.tables import Table

_FOLDS = 5
_MIN_MARKED_WORDS = 10
"""With fewer distinct words in the marked names, there is too little to learn from."""
_RECALLS = np.linspace(0.15, 0.45, 7)
"""The coverage is averaged over several cut-offs of the scores, which recover these shares of the marked words."""
_MAX_SHARE = 0.5
"""A higher estimate means that the regression could not tell names from other words."""


def share_for_a_list(sentences: Sequence[Sentence], tables: Sequence[Table]) -> float | None:
    """Estimate the setting `entity_share` for a run that trains from a list of names, and show it to the user.

    Args:
        sentences: All the training sentences. If fully labelled ones have types that the list never marks, the
            text is taken to hide entities of those types at the same rate.
        tables: The run's word vectors.

    Returns:
        The share, or None if it cannot be estimated.
    """
    matched = [sentence for sentence in sentences if knows_no_outside(sentence)]
    if (share := estimate_entity_share(matched, tables)) is None:
        say(
            "too few of the list's names occur to estimate what it misses, so it is taken to mark half of the "
            "entities; if you know the share of tokens in entities, give it with --set entity_share=SHARE"
        )
        return None
    listed, complete = labels_of(matched).keys(), [s for s in sentences if not s.uncertain]
    share = min(share + _token_share(complete, labels_of(complete).keys() - listed), 1.0)
    say(
        f"the list marks {_token_share(matched, listed):.1%} of the tokens, and an estimated {share:.1%} are in "
        f"entities; to find more or fewer, change --set entity_share={share:.2g}"
    )
    return share


def _token_share(sentences: Sequence[Sentence], labels: Container[str]) -> float:
    """Give the share of the sentences' tokens that are in marked entities of some types."""
    inside = sum(end - start for s in sentences for start, end, label in s.spans if label in labels)
    return inside / max(sum(len(sentence.tokens) for sentence in sentences), 1)


def estimate_entity_share(sentences: Sequence[Sentence], tables: Sequence[Table]) -> float | None:
    """Estimate the share of the tokens that are in entities, marked or not. See this module's docstring.

    Args:
        sentences: Sentences in which a list's names are marked.
        tables: The run's word vectors. Those that are not pretrained are ignored.

    Returns:
        The share, which does not depend on the run's seed. It is None if the names have under ten distinct words.
    """
    uses = Counter(token for sentence in sentences for token in sentence.tokens)
    in_names = Counter(token for s in sentences for start, end, _ in s.spans for token in s.tokens[start:end])
    if len(set(map(str.lower, in_names))) < _MIN_MARKED_WORDS:
        return None
    words = list(uses)
    counts, marked = np.array([[uses[word], in_names[word]] for word in words]).T
    rates = marked / counts
    order = np.argsort(-_held_out_scores(words, rates, tables), kind="stable")
    cutoffs = np.searchsorted(rates[order].cumsum(), _RECALLS * rates.sum())
    coverage = np.mean(marked[order].cumsum()[cutoffs] / counts[order].cumsum()[cutoffs])
    marked_share = marked.sum() / counts.sum()
    return float(max(min(marked_share / coverage, _MAX_SHARE), marked_share))


def _held_out_scores(words: list[str], rates: NDArray[Any], tables: Sequence[Table]) -> NDArray[Any]:
    """Score how much each word is like the marked ones, by cross-validation.

    Args:
        words: The distinct words, as they are written.
        rates: (words,) The share of each word's uses that are marked, which is its soft label.
        tables: The word vectors.

    Returns:
        (words,) Log-odds, each from a regression that saw the word in no letter case.
    """
    from sklearn.linear_model import LogisticRegression

    features = _features(words, tables)
    groups = np.unique([word.lower() for word in words], return_inverse=True)[1]
    # Dealing the groups out in the order of their labels gives every fold as many marked words.
    shuffled = np.random.default_rng(0).permutation(groups.max() + 1)
    ranked = shuffled[np.argsort(np.bincount(groups, rates)[shuffled], kind="stable")]
    folds, scores = ranked.argsort()[groups] % _FOLDS, np.zeros(len(words))
    for fold in range(_FOLDS):
        positive, negative = (np.flatnonzero((folds != fold) & (own > 0)) for own in (rates, 1 - rates))
        if not len(negative):
            continue
        # A short list gets the weight of a tenth of the words, or else the regulariser would hide it.
        weights = rates[positive] * max(0.1 / rates.mean(), 1), 1 - rates[negative]
        regression = LogisticRegression(C=0.5, tol=1e-3).fit(
            features[np.r_[positive, negative]],
            np.repeat([1, 0], [len(positive), len(negative)]),
            np.concatenate(weights),
        )
        scores[folds == fold] = regression.decision_function(features[folds == fold])
    return scores


def _features(words: list[str], tables: Sequence[Table]) -> Any:
    """Give a sparse matrix (words, features) of capitalisation, character n-grams and vectors, each of length 1."""
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    normalised = Words.of(words).normalised()
    vectors = [normalize(t.matrix[t.vocabulary.find(normalised)]) for t in tables if t.coverage]
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), max_features=20_000)
    cases = np.eye(CASE_CLASSES)[case_classes(normalised)]
    return sparse.hstack([ngrams.fit_transform(words), cases, *vectors], format="csr", dtype=np.float32)
