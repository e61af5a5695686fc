"""Building a run's tables of word vectors: the training words first, then the most frequent other words."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.config.settings import TaggerConfig
from kerasner.corpus.types import Source
from kerasner.data.vectors import load_vectors
from kerasner.features.centroids import FEWEST_ROWS, GROUP, fit_centroids, quantised
from kerasner.features.vocabulary import FIRST_TIER, Vocabulary, tiers_of_ranks
from kerasner.text.words import Words
from kerasner.training.transfer.model_vectors import is_model, model_vectors

_RANDOM_SIZE = 50
_ROOT_MEAN_SQUARE = 0.65
"""The root mean square of GloVe's values. Every table is scaled to it, so that one learning rate suits them all."""
_INT8_OVERHEAD, _KEY_BYTES = 13, 4.5
"""The bytes that a word takes besides its vector, in a plain int8 table and in a product-quantised one."""


@dataclass
class Table:
    """Words with their vectors.

    Attributes:
        vocabulary: The words.
        matrix: (1 + words, size) Their vectors. Row 0 is for unknown words.
        updated: The number of leading rows that training can reach: row 0 and the training words.
        coverage: The share of the training tokens that had a pretrained vector.
        centroids: (groups, 256, 4) The product-quantisation codebooks, or None. If there are any, every vector past
            the first frequency tier is made of them already, so compressing the table at export loses nothing.
    """

    vocabulary: Vocabulary
    matrix: NDArray[np.float32]
    updated: int
    coverage: float
    centroids: NDArray[Any] | None = None


def load_table(name: str, counts: Counter[str], config: TaggerConfig) -> tuple[Table, Source]:
    """Load pretrained word vectors, as many as fit in their share of the setting `vector_megabytes`.

    Vectors that are longer than `vector_size` are reduced by `reduce_size`. They are then scaled to a standard
    magnitude and put in order by `arrange`. With `compress_vectors`, the rare words' vectors are product-quantised
    now, so that the model trains on the values that its file will hold.

    Args:
        name: One entry of `config.vectors`: a named set of vectors, a vector file or a model.
        counts: How often each word occurs in the training data.
        config: The run's settings.

    Returns:
        The table, and the name and licence of its source.
    """
    shares = [config.en_share if is_model(other) else 1.0 for other in config.vectors]
    budget = shares[config.vectors.index(name)] / sum(shares) * config.vector_megabytes * 1e6

    def limit(size: int) -> int:
        size = min(size, config.vector_size)
        plain = int(budget / (size + _INT8_OVERHEAD))
        compressed = int(
            (budget - FIRST_TIER * (size + 8) - 512 * size) / (math.ceil(size / GROUP) + _KEY_BYTES)
        )
        return compressed if config.compress_vectors and compressed > 2 * FEWEST_ROWS else plain

    centroids = None
    if is_model(name):
        vocabulary, matrix, centroids, source = model_vectors(name)
    else:
        words, matrix, source = load_vectors(name, limit=limit, wanted=_spellings(counts))
        cased = sum(word != word.lower() for word in words) > 0.02 * len(words)
        vocabulary = Vocabulary.of_words(words, cased=cased)
    if matrix.shape[1] > config.vector_size:
        matrix, centroids = reduce_size(matrix, config.vector_size), None
    scale = _ROOT_MEAN_SQUARE / max(float(np.sqrt(np.square(matrix[:100_000]).mean())), 1e-9)
    vocabulary = replace(vocabulary, folds_digits=config.fold_digits)
    table = arrange(vocabulary, matrix * scale, counts, limit(matrix.shape[1]), learnt=config.update_vectors)
    rare = np.flatnonzero(table.vocabulary.tiers) + 1
    if config.compress_vectors and len(rare) >= FEWEST_ROWS:
        # The rows are sorted by hash, so that the centroids reveal nothing about the training text.
        ordered = table.matrix[rare[table.vocabulary.keys[rare - 1].argsort()]]
        table.centroids = (
            fit_centroids(ordered) if centroids is None else (centroids * scale).astype(np.float16)
        )
        table.matrix[rare] = quantised(table.matrix[rare], table.centroids)
    return table, source


def random_table(counts: Counter[str], config: TaggerConfig) -> Table:
    """Make a table of small random vectors, for a model that has no pretrained ones.

    Args:
        counts: How often each word occurs in the training data. The words that occur at least twice get a row.
        config: The run's settings, of which `fold_digits` is used.

    Returns:
        A table of 50-dimensional vectors, which is the same for every seed.
    """
    empty = Vocabulary.of_words([], cased=False, folds_digits=config.fold_digits)
    table = arrange(empty, np.zeros((0, _RANDOM_SIZE), np.float32), counts, 0, learnt=True)
    table.matrix[1:] = np.random.default_rng(0).normal(0, 0.1, table.matrix[1:].shape)
    return table


def reduce_size(matrix: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """Shorten vectors by principal component analysis, after scaling each to unit length.

    Args:
        matrix: (words, dimensions)
        size: The number of components to keep.

    Returns:
        (words, size) The vectors' top components, or `matrix` itself if it has no more than `size` dimensions.
    """
    if matrix.shape[1] <= size:
        return matrix
    unit = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    unit -= unit.mean(axis=0)
    axes = np.linalg.eigh((unit.T @ unit).astype(np.float64))[1][:, ::-1][:, :size]
    return np.asarray(unit @ axes.astype(np.float32))


def arrange(
    vocabulary: Vocabulary, matrix: NDArray[np.float32], counts: Counter[str], limit: int, *, learnt: bool
) -> Table:
    """Choose and order the rows of a run's word table.

    The rows that training can reach come first, so that the model needs learnt corrections only for a leading block:

    1. Row 0, of zeros, for unknown words.
    2. The pretrained vectors that training words are looked up under, the most frequent first.
    3. Rows of zeros for the training words that have no vector and occur at least twice, if vectors are learnt.
    4. The other pretrained words, by frequency tier, until the table has `limit` words.

    A word's tier decides whether its vector is compressed, and how soon it is dropped from a smaller file. Learnt
    vectors go in tier 0, which is not compressed. If vectors are not learnt, a training word moves up to the tier of
    its rank in the training data, but not into tier 0, and it never moves down.

    Args:
        vocabulary: The words of the pretrained vectors.
        matrix: (words, size) Their vectors, with no row for unknown words.
        counts: How often each word occurs in the training data.
        limit: The number of words to keep. The training words are kept even if there are more of them.
        learnt: Whether training updates the vectors. It is taken as true if no training word has a vector.

    Returns:
        The table.
    """
    words = Words.of(list(counts))
    rows, keys = vocabulary.find(words).tolist(), vocabulary.form(words).digits_folded().keys().tolist()
    known_counts: Counter[int] = Counter()
    missing_counts: Counter[int] = Counter()
    for key, row, count in zip(keys, rows, counts.values(), strict=True):
        if row:
            known_counts[row - 1] += count
        else:
            missing_counts[key] += count
    learnt = learnt or not known_counts
    added = np.array([key for key, count in missing_counts.most_common() if count > 1 and learnt], np.int64)
    training_rows = np.array([row for row, _ in known_counts.most_common()], np.intp)
    other_rows = np.argsort(vocabulary.tiers, kind="stable")
    other_rows = other_rows[~np.isin(other_rows, training_rows)][
        : max(limit - len(training_rows) - len(added), 0)
    ]
    zeros = np.zeros((1 + len(added), matrix.shape[1]), np.float32)
    # Words that occur equally often share a rank, so that the tiers reveal nothing about the text's order.
    rarity = -np.array([known_counts[row] for row in training_rows.tolist()])
    tiers_by_count = 0 if learnt else np.maximum(tiers_of_ranks(rarity.searchsorted(rarity)), 1)
    training_tiers = np.minimum(vocabulary.tiers[training_rows], tiers_by_count)
    return Table(
        replace(
            vocabulary,
            keys=np.concatenate([vocabulary.keys[training_rows], added, vocabulary.keys[other_rows]]),
            tiers=np.concatenate(
                [training_tiers, np.zeros(len(added), np.uint8), vocabulary.tiers[other_rows]]
            ),
        ),
        np.concatenate([zeros[:1], matrix[training_rows], zeros[1:], matrix[other_rows]]),
        updated=1 + len(training_rows) + len(added),
        coverage=known_counts.total() / counts.total(),
    )


def _spellings(counts: Counter[str]) -> set[str]:
    """Give every spelling under which a table might be asked for the training words."""
    words = Words.of(list(counts))
    forms = [spelling for form in (words, words.without_accents()) for spelling in (form, *form.recased())]
    return {
        word
        for form in (*forms, words.digits_folded(), words.lower().digits_folded())
        for word in form.strings()
    }
