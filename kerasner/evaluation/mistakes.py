"""What kinds of mistake a tagger makes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kerasner.data.corpus import Sentence
from kerasner.evaluation.scores import Predictions
from kerasner.text.tags import Span

KINDS = {
    "type": "the right words with the wrong type",
    "boundary": "overlaps an entity, but starts or ends elsewhere",
    "missed": "an entity that no prediction touches",
    "spurious": "a prediction that touches no entity",
}


class Mistake(NamedTuple):
    kind: str
    sentence: Sentence
    predicted: Span | None
    gold: list[Span]
    score: float


def find_mistakes(gold: Sequence[Sentence], predictions: Predictions) -> list[Mistake]:
    """The most confident first. Missed entities have no score, and come last."""
    mistakes = []
    for sentence, found in zip(gold, predictions, strict=True):
        owners = {at: span for span in sentence.spans for at in range(span.start, span.end)}
        missed = set(sentence.spans)
        for span, chance in found.items():
            touched = sorted({owners[at] for at in range(span.start, span.end) if at in owners})
            missed.difference_update(touched)
            if touched != [span]:
                kind = "spurious" if not touched else "type" if touched[0][:2] == span[:2] else "boundary"
                mistakes.append(Mistake(kind, sentence, span, touched, chance))
        mistakes += [Mistake("missed", sentence, None, [span], 0.0) for span in sorted(missed)]
    return sorted(mistakes, key=lambda mistake: -mistake.score)


def confusion(gold: Sequence[Sentence], predictions: Predictions) -> Counter[tuple[str | None, str | None]]:
    """Counts of (gold type, predicted type) for the same words. None stands for no entity there."""
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for sentence, found in zip(gold, predictions, strict=True):
        wanted, given = ({span[:2]: span.label for span in spans} for spans in (sentence.spans, found))
        counts.update((wanted.get(words), given.get(words)) for words in wanted | given)
    return counts
