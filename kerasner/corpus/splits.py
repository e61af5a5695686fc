"""The parts of a data set, and cutting a dev set or folds from the training part."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kerasner.corpus.types import Document, Sentence, labels_of, sentences_of
from kerasner.errors import KerasnerError
from kerasner.text.tags import Span

_ENOUGH_DOCUMENTS = 30
"""With fewer documents that have entities, a dev set of whole ones would say too little."""
_MAX_UNLABELLED_DEV = 2000


class Splits(NamedTuple):
    """The documents for training, for choosing between models, and for the final score. A part may be empty."""

    train: list[Document]
    dev: list[Document]
    test: list[Document]

    def with_dev_in_train(self) -> "Splits":
        """Give the splits with the dev set added to the training set."""
        return Splits(self.train + self.dev, [], self.test)


def split_off_dev(splits: Splits, share: float, *, by_document: bool = True) -> Splits:
    """Move `share` of the training set to the dev set, the same part for every seed.

    Whole documents move where there are enough of them, so that a text's names are on one side only. Otherwise
    sentences do. Copies stay together, and every type stays in the training set.
    """
    documents = splits.train
    named = sum(any(sentence.spans for sentence in document.sentences) for document in documents)
    if by_document and named >= _ENOUGH_DOCUMENTS:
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
    """Cut a dev set from sentences of plain text, of which there may be far more than scoring needs."""
    return split_off_dev(splits, min(share, _MAX_UNLABELLED_DEV / len(splits.train)))


def split_into_folds(documents: Sequence[Document], count: int, seed: int = 0) -> list[list[Document]]:
    """Deal the documents into `count` folds with about as many entities each. Another `seed` gives another deal.

    Copies stay together. Where too few documents have entities, their sentences are dealt.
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
    """Yield each fold, with the documents of all the others."""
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
