"""Precision, recall and F1 of whole entities."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from kerasner.data.corpus import Sentence
from kerasner.text.tags import Span

Predictions = Sequence[Mapping[Span, float]]
"""Each sentence's predicted entities, with their scores."""

FAMILIARITY = ("seen", "partly seen", "new")
_BINS = 10
_STOP_WORDS = frozenset(
    "a an and are as at be but by de do for from he her his i in is it its me my no not of on or our she so "  # noqa: SIM905
    "that the their they this to was we who with you your 's".split()
)


class Bin(NamedTuple):
    score: float
    precision: float
    entities: int


def rates(right: int, predicted: int, gold: int) -> dict[str, Any]:
    return {
        "precision": right / predicted if predicted else 0.0,
        "recall": right / gold if gold else 0.0,
        "f1": 2 * right / (predicted + gold) if right else 0.0,
        "support": gold,
    }


def score(
    gold: Sequence[Sentence], predictions: Predictions, seen_in: Sequence[Sentence] = ()
) -> dict[str, Any]:
    """Overall and by type; by genre if there are genres; by familiarity if given the training sentences."""
    scores = grouped(gold, predictions, lambda sentence, span: "all").get("all", rates(0, 0, 0))
    scores["types"] = grouped(gold, predictions, lambda sentence, span: span.label)
    if any(sentence.genre for sentence in gold):
        scores["genres"] = grouped(gold, predictions, lambda sentence, span: sentence.genre)
    if seen_in:
        groups = grouped(gold, predictions, familiarity(seen_in))
        scores["familiarity"] = {name: groups.get(name, rates(0, 0, 0)) for name in FAMILIARITY}
    bins = reliability(gold, predictions)
    gaps = sum(abs(b.score - b.precision) * b.entities for b in bins)
    scores["calibration_error"] = gaps / max(sum(b.entities for b in bins), 1)
    return scores


def grouped(
    gold: Sequence[Sentence], predictions: Predictions, group: Callable[[Sentence, Span], str]
) -> dict[str, dict[str, Any]]:
    right: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    wanted: Counter[str] = Counter()
    for sentence, found in zip(gold, predictions, strict=True):
        wanted.update(group(sentence, span) for span in sentence.spans)
        predicted.update(group(sentence, span) for span in found)
        right.update(group(sentence, span) for span in sentence.spans if span in found)
    return {name: rates(right[name], predicted[name], wanted[name]) for name in sorted(wanted | predicted)}


def familiarity(train: Sequence[Sentence]) -> Callable[[Sentence, Span], str]:
    """After Taillé, Guigue and Gallinari 2020: by whether the text, or a word of it, had this type in training."""
    texts = set()
    words: dict[str, set[str]] = defaultdict(set)
    for sentence in train:
        for span in sentence.spans:
            texts.add((sentence.text_of(span), span.label))
            tokens = sentence.tokens[span.start : span.end]
            words[span.label] |= {
                t for t in tokens if t.lower() not in _STOP_WORDS and any(map(str.isalnum, t))
            }

    def group(sentence: Sentence, span: Span) -> str:
        if (sentence.text_of(span), span.label) in texts:
            return "seen"
        return (
            "new" if words[span.label].isdisjoint(sentence.tokens[span.start : span.end]) else "partly seen"
        )

    return group


def reliability(gold: Sequence[Sentence], predictions: Predictions) -> list[Bin]:
    """Predicted entities in ten bins of score, with the share in each that is right."""
    bins = defaultdict(list)
    for sentence, found in zip(gold, predictions, strict=True):
        spans = set(sentence.spans)
        for span, chance in found.items():
            bins[min(int(chance * _BINS), _BINS - 1)].append((chance, span in spans))
    return [Bin._make([*np.mean(rows, axis=0).tolist(), len(rows)]) for _, rows in sorted(bins.items())]


def f1_intervals(
    gold: Sequence[Sentence], predictions: Predictions, draws: int = 1000
) -> dict[str | None, list[float]]:
    """95% intervals from resampling sentences, for each type and, under None, for all."""
    events = [
        (number, span.label, span in other)
        for number, (sentence, found) in enumerate(zip(gold, predictions, strict=True))
        for spans, other in ((sentence.spans, found), (found, set(sentence.spans)))
        for span in spans
    ]
    if not events:
        return {None: [0.0, 0.0]}
    numbers, names, is_right = map(np.array, zip(*events, strict=True))
    labels, types = np.unique(names, return_inverse=True)
    rng, results = np.random.default_rng(0), []
    for _ in range(draws):
        weights = np.bincount(rng.integers(len(gold), size=len(gold)), minlength=len(gold))[numbers]
        right, total = np.bincount(types, weights * is_right), np.bincount(types, weights)
        with np.errstate(invalid="ignore"):
            results.append([*(right / total), right.sum() / total.sum()])
    return dict(
        zip([*labels.tolist(), None], np.nanpercentile(results, [2.5, 97.5], axis=0).T.tolist(), strict=True)
    )
