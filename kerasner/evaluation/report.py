"""The tagger's report page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kerasner.corpus.types import Source
from kerasner.evaluation.confidence import f1_intervals, reliability
from kerasner.evaluation.mistakes import KINDS, Mistake, confusion
from kerasner.evaluation.pages import Chart, Series, render
from kerasner.evaluation.scores import Evaluation
from kerasner.text.tags import Span
from kerasner.training.loop import Epoch

_EXAMPLES_OF_EACH = 3
_CONTEXT_TOKENS, _CONTEXT_CHARACTERS = 12, 70
_SMALLEST_BIN = 5


def report(
    title: str,
    scores: Evaluation,
    *,
    sources: Sequence[Source],
    history: Sequence[Epoch] = (),
    notes: Sequence[str] = (),
) -> str:
    """Make the page that reports on a tagger.

    Args:
        title: The page's heading.
        scores: The scores, with the passages that they were counted on.
        sources: The data and vectors that the model was made from.
        history: The epochs of training. If there are any, the page has learning curves.
        notes: Sentences about the model, which are shown under its score.

    Returns:
        A self-contained HTML page.
    """
    mistakes, counts = scores.mistakes, confusion(scores.passages)
    bins = [(b.score, b.precision) for b in reliability(scores.passages) if b.entities >= _SMALLEST_BIN]
    labelled = {label: rates for label, rates in scores.types.items() if rates.support}
    return render(
        "report.html",
        title=title,
        notes=[*scores.notes, *notes],
        scores=scores,
        rows={**labelled, None: scores},
        never_labelled={
            label: sum(count for (_, predicted), count in counts.items() if predicted == label)
            for label in scores.types
            if label not in labelled
        },
        intervals=f1_intervals(scores.passages) if scores.has_precision else None,
        curves=learning_curves(history),
        labels=[*labelled, None],
        predicted_labels=[*labelled, None, *(label for label in scores.types if label not in labelled)],
        confusion=counts,
        most=max(counts.values(), default=1),
        kinds=KINDS,
        counts=Counter(mistake.kind for mistake in mistakes),
        calibration=Chart(
            "score", "share right", [Series("entities", bins), Series("ideal", [(0, 0), (1, 1)], "guide")]
        ),
        examples={
            label: [
                (
                    m,
                    repeats,
                    marked_context(m, filter(None, [m.predicted])),
                    marked_context(m, m.gold),
                    Path(m.place).name,
                )
                for m, repeats in examples
            ]
            for label, examples in example_mistakes(scores).items()
        },
        sources=sources,
    )


def example_mistakes(scores: Evaluation) -> dict[str, list[tuple[Mistake, int]]]:
    """Choose a few mistakes of each kind for each entity type.

    Mistakes with the same text and types count as one. The most frequent are chosen, and among equally frequent
    ones the most confident. A type that the data never labels can only have spurious predictions of its own.

    Args:
        scores: The scores, with the passages that they were counted on.

    Returns:
        For each type that has mistakes, examples with the number of times that each was made. The weakest type
        comes first, and the types that the data never labels come last.
    """
    groups: dict[tuple[str, str], dict[tuple[str, ...], list[Mistake]]] = defaultdict(dict)
    for mistake in scores.mistakes:
        labels = [span.label for span in (*mistake.gold, mistake.predicted) if span]
        groups[labels[0], mistake.kind].setdefault((mistake.text, *labels), []).append(mistake)

    def weakness(label: str) -> tuple[bool, float]:
        rates = scores.types[label]
        return not rates.support, rates.f1 if rates.has_precision else rates.recall

    examples = {
        label: [
            (same[0], len(same))
            for kind in KINDS
            for same in sorted(groups[label, kind].values(), key=len, reverse=True)[:_EXAMPLES_OF_EACH]
        ]
        for label in sorted(scores.types, key=weakness)
    }
    return {label: own for label, own in examples.items() if own}


def learning_curves(history: Sequence[Epoch]) -> list[Chart]:
    """Chart a run's progress by epoch.

    Args:
        history: The epochs of training.

    Returns:
        A chart of the training loss and one of the dev F1, leaving out any that has no points.
    """
    curves = {
        "training loss per token": [(e.epoch, e.loss) for e in history],
        "dev F1": [(e.epoch, 100 * e.dev_f1) for e in history if e.dev_f1 is not None],
    }
    return [Chart("epoch", name, [Series(name, points)]) for name, points in curves.items() if points]


def marked_context(mistake: Mistake, spans: Iterable[Span]) -> Iterator[tuple[str, str, str]]:
    """Cut out the text around a mistake, for a template to highlight.

    Args:
        mistake: The mistake whose context is wanted.
        spans: The entities to highlight in it, in order.

    Yields:
        Consecutive pieces, each as its text, its entity type ("" outside entities), and an empty tooltip.
    """
    passage, involved = mistake.passage, [*mistake.gold, *filter(None, [mistake.predicted])]
    context, gap = (_CONTEXT_CHARACTERS, "") if passage.is_raw else (_CONTEXT_TOKENS, " ")
    done = max(min(span.start for span in involved) - context, 0)
    last = max(span.end for span in involved) + context
    yield "… " * (done > 0), "", ""
    for start, end, label in spans:
        yield gap + passage.text_between(done, start) + gap, "", ""
        yield passage.text_between(start, end), label, ""
        done = end
    yield gap + passage.text_between(done, last) + " …" * (last < len(passage.source)), "", ""
