"""The train, dev and test splits of a data set, and holding out a dev set or folds from the training data."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kerasner.corpus.types import Document, Sentence, labels_of, sentences_of
from kerasner.errors import KerasnerError
from kerasner.text.tags import Span

_MIN_DOCUMENTS = 30
"""If fewer documents than this have entities, the dev set is made of sentences and not of whole documents."""
_MAX_UNLABELLED_DEV = 2000


class Splits(NamedTuple):
    """The splits of a data set. Any of them may be empty.

    Attributes:
        train: The documents to train on.
        dev: The documents that choose between epochs and between models.
        test: The documents for the final score.
    """

    train: list[Document]
    dev: list[Document]
    test: list[Document]

    def with_dev_in_train(self) -> "Splits":
        """Give the splits with the dev set added to the training set."""
        return Splits(self.train + self.dev, [], self.test)


def split_off_dev(splits: Splits, share: float, *, by_document: bool = True) -> Splits:
    """Hold out a part of the training set as the dev set. The part is the same for every training seed.

    The sample is stratified by whether a unit has entities. Exact copies stay on the same side, and every entity type
    keeps at least one example in the training set.

    Args:
        splits: The data, whose dev set is replaced.
        share: The share of the training set to hold out.
        by_document: Whether to hold out whole documents, so that a text's names are on one side only. Sentences are
            held out anyway if fewer than 30 documents have entities.

    Returns:
        The new splits.

    Raises:
        KerasnerError: If no entity can be held out.
    """
    documents = splits.train
    named = sum(any(sentence.spans for sentence in document.sentences) for document in documents)
    if by_document and named >= _MIN_DOCUMENTS:
        held = _held_out([document.sentences for document in documents], share)
    else:
        held = _held_out([[sentence] for sentence in sentences_of(documents)], share)
    train, dev = [], []
    for document in documents:
        kept = [sentence for sentence in document.sentences if id(sentence) not in held]
        if len(kept) == len(document.sentences):
            train.append(document)
        elif not kept:
            dev.append(document)
        else:
            train.append(Document(kept))
            dev += [_excerpt(document, sentence) for sentence in document.sentences if id(sentence) in held]
    if not labels_of(sentences_of(dev)):
        path = sentences_of(documents)[0].path
        raise KerasnerError(f"{path}: too few entities to set any aside; label more, or give --dev")
    return Splits(train, dev, splits.test)


def split_off_small_dev(splits: Splits, share: float) -> Splits:
    """Hold out a dev set from automatically labelled text, of which there may be far more than scoring needs.

    Args:
        splits: The data, whose dev set is replaced.
        share: The share of the training set to hold out, up to about 2,000 documents.

    Returns:
        The new splits.
    """
    return split_off_dev(splits, min(share, _MAX_UNLABELLED_DEV / len(splits.train)))


def split_into_folds(documents: Sequence[Document], count: int, seed: int = 0) -> list[list[Document]]:
    """Split documents into folds that have about the same number of entities.

    The documents are shuffled. Each one with entities then joins the fold that has the fewest entities so far, and
    each one without joins the fold that has the fewest documents. Exact copies stay in the same fold. If fewer than
    `count` documents have entities, sentences are split in their place.

    Args:
        documents: The labelled documents.
        count: The number of folds.
        seed: The seed of the shuffle.

    Returns:
        The documents of each fold.

    Raises:
        KerasnerError: If fewer than `count` sentences have entities.
    """

    def grouped(units: Sequence[Document]) -> list[tuple[int, list[Document]]]:
        copies = defaultdict(list)
        for unit in units:
            copies[tuple(token for sentence in unit.sentences for token in sentence.tokens)].append(unit)
        return [(labels_of(sentences_of(group)).total(), group) for group in copies.values()]

    groups = grouped(documents)
    if sum(entities > 0 for entities, _ in groups) < count:
        groups = grouped([_excerpt(document, s) for document in documents for s in document.sentences])
    if (named := sum(entities > 0 for entities, _ in groups)) < count:
        path = documents[0].sentences[0].path
        raise KerasnerError(
            f"{path}: only {named} sentences have entities, which is too few for {count} folds"
        )
    folds: list[list[Document]] = [[] for _ in range(count)]
    totals, rng = [0] * count, np.random.default_rng(seed)
    for entities, group in (groups[at] for at in rng.permutation(len(groups))):
        at = min(range(count), key=lambda fold: totals[fold] if entities else len(folds[fold]))
        folds[at] += group
        totals[at] += entities
    return folds


def with_training_documents(
    folds: Sequence[list[Document]],
) -> Iterator[tuple[list[Document], list[Document]]]:
    """Pair each fold with the data that its model is trained on.

    Args:
        folds: The documents of each fold.

    Yields:
        The documents of one fold, and those of all the other folds.
    """
    for held in folds:
        yield held, [document for fold in folds if fold is not held for document in fold]


def _held_out(units: Sequence[list[Sentence]], share: float) -> set[int]:
    """Give the ids of the sentences in `share` of the units with entities, and of those without."""
    copies: dict[tuple[str, ...], list[Sentence]] = defaultdict(list)
    for unit in units:
        copies[tuple(token for sentence in unit for token in sentence.tokens)] += unit
    groups = [(group, labels_of(group)) for group in copies.values()]
    left: Counter[str] = labels_of(sentence for unit in units for sentence in unit)
    order = [groups[at] for at in np.random.default_rng(0).permutation(len(groups))]
    held: set[int] = set()
    for with_entities in (True, False):
        candidates = [(group, own) for group, own in order if bool(own) == with_entities]
        wanted = max(round(share * len(candidates)), with_entities)
        for group, own in candidates:
            if wanted and all(left[label] > count for label, count in own.items()):
                left -= own
                held.update(map(id, group))
                wanted -= 1
    return held


def _excerpt(document: Document, sentence: Sentence) -> Document:
    """Give one sentence as a document, with its part of the raw text."""
    if document.text is None or not sentence.offsets:
        return Document([sentence])
    first, last = sentence.offsets[0][0], sentence.offsets[-1][1]
    offsets = [(start - first, end - first) for start, end in sentence.offsets]
    entities = [Span(a - first, b - first, label) for a, b, label in document.entities if first <= a < last]
    return Document([replace(sentence, offsets=offsets)], document.text[first:last], entities)
