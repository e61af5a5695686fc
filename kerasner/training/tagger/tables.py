"""Word tables for a run: the training words first, then the commonest others."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.config.settings import TaggerConfig
from kerasner.corpus.types import Source
from kerasner.data.vectors import load_vectors
from kerasner.features.centroids import FEWEST_ROWS, GROUP, fit_centroids, snapped
from kerasner.features.vocabulary import FIRST_TIER, Vocabulary, tiers_of_ranks
from kerasner.text.words import Words
from kerasner.training.transfer.model_vectors import is_model, model_vectors

_RANDOM_SIZE = 50
_ROOT_MEAN_SQUARE = 0.65
"""The root mean square of GloVe's numbers. Other tables are brought to it, so one learning rate suits all."""
_INT8_OVERHEAD, _KEY_BYTES = 13, 4.5
"""The bytes that are allowed for a word beside its vector, in a plain table and in a compressed one."""


@dataclass
class Table:
    """Words with their vectors. Row 0 is for unknown words, and the first `updated` rows are met in training.

    `coverage` is the share of training tokens that came with a vector. If there are `centroids`, the vectors past the
    first tier are made of them, so that exporting loses nothing.
    """

    vocabulary: Vocabulary
    matrix: NDArray[np.float32]
    updated: int
    coverage: float
    centroids: NDArray[Any] | None = None


def load_table(name: str, counts: Counter[str], config: TaggerConfig) -> tuple[Table, Source]:
    """Load the vectors called `name`, as many as fill their share of `vector_megabytes`."""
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
        # Training has an order of its own, which must leave no trace.
        ordered = table.matrix[rare[table.vocabulary.keys[rare - 1].argsort()]]
        table.centroids = (
            fit_centroids(ordered) if centroids is None else (centroids * scale).astype(np.float16)
        )
        table.matrix[rare] = snapped(table.matrix[rare], table.centroids)
    return table, source


def random_table(counts: Counter[str], config: TaggerConfig) -> Table:
    """Give small random vectors for the training words that come at least twice."""
    empty = Vocabulary.of_words([], cased=False, folds_digits=config.fold_digits)
    table = arrange(empty, np.zeros((0, _RANDOM_SIZE), np.float32), counts, 0, learnt=True)
    table.matrix[1:] = np.random.default_rng(0).normal(0, 0.1, table.matrix[1:].shape)
    return table


def reduce_size(matrix: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """Keep the `size` main components of the vectors' directions."""
    if matrix.shape[1] <= size:
        return matrix
    unit = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    unit -= unit.mean(axis=0)
    axes = np.linalg.eigh((unit.T @ unit).astype(np.float64))[1][:, ::-1][:, :size]
    return np.asarray(unit @ axes.astype(np.float32))


def arrange(
    vocabulary: Vocabulary, matrix: NDArray[np.float32], counts: Counter[str], limit: int, *, learnt: bool
) -> Table:
    """Keep about `limit` words. A training word without a vector gets a row of zeros if it comes twice and can learn.

    Vectors that are `learnt` go in the first tier, which is not compressed.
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
    # Words that come equally often share a rank, so that a tier tells nothing of the text's order.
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
    """Every form under which a table might be asked for these words."""
    words = Words.of(list(counts))
    forms = [spelling for form in (words, words.without_accents()) for spelling in (form, *form.recased())]
    return {
        word
        for form in (*forms, words.digits_folded(), words.lower().digits_folded())
        for word in form.strings()
    }
