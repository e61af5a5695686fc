"""Error analysis: a tagger's mistakes by kind, and its confusion matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from kerasner.evaluation.predictions import Passage
from kerasner.text.tags import Span

KINDS = {
    "type": "the right words with the wrong type",
    "boundary": "overlaps an entity, but starts or ends elsewhere",
    "missed": "an entity that no prediction touches",
    "spurious": "a prediction that touches no entity",
}


@dataclass(frozen=True)
class Mistake:
    """A wrong prediction or a missed entity.

    Attributes:
        kind: One of `KINDS`.
        text: The text of the predicted entity, or of the missed one.
        predicted: The predicted span, or None for a missed entity. Spans index `passage.source`.
        gold: The labelled entities that the prediction overlaps, or the missed entity.
        score: The prediction's score, or 0 for a missed entity.
        place: The file, and the line or record, of the sentence.
        passage: The sentence with all of its labels and predictions.
    """

    kind: str
    text: str
    predicted: Span | None
    gold: list[Span]
    score: float
    place: str
    passage: Passage = field(repr=False)


def find_mistakes(passages: Sequence[Passage]) -> list[Mistake]:
    """List a tagger's mistakes.

    Args:
        passages: The labels and predictions, from `predict`.

    Returns:
        The mistakes, the most confident first. Missed entities come last.
    """
    return sorted((mistake for passage in passages for mistake in _mistakes(passage)), key=lambda m: -m.score)


def confusion(passages: Sequence[Passage]) -> Counter[tuple[str | None, str | None]]:
    """Count a confusion matrix over spans.

    Args:
        passages: The labels and predictions, from `predict`.

    Returns:
        The number of spans with each pair of labelled type and predicted type. None means that one side has no entity
        with exactly those boundaries.
    """
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for passage in passages:
        wanted, given = ({s[:2]: s.label for s in spans} for spans in (passage.gold, passage.predicted))
        counts.update((wanted.get(words), given.get(words)) for words in wanted | given)
    return counts


def _mistakes(passage: Passage) -> list[Mistake]:
    def mistake(kind: str, predicted: Span | None, gold: list[Span], score: float) -> Mistake:
        text = passage.text_between(*(predicted or gold[0])[:2])
        return Mistake(kind, text, predicted, gold, score, passage.sentence.place, passage)

    owners = {at: span for span in passage.gold for at in range(span.start, span.end)}
    mistakes, missed = [], set(passage.gold)
    for span, score in passage.predicted.items():
        touched = sorted({owners[at] for at in range(span.start, span.end) if at in owners})
        missed.difference_update(touched)
        if touched != [span]:
            kind = "spurious" if not touched else "type" if touched[0][:2] == span[:2] else "boundary"
            mistakes.append(mistake(kind, span, touched, score))
    return mistakes + [mistake("missed", None, [span], 0.0) for span in sorted(missed)]
