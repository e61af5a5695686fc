"""The tagger's report page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kerasner.corpus.types import Source
from kerasner.evaluation.confidence import f1_intervals, reliability
from kerasner.evaluation.mistakes import KINDS, Mistake, confusion
from kerasner.evaluation.pages import Chart, Series, render
from kerasner.evaluation.scores import Evaluation
from kerasner.text.tags import Span
from kerasner.training.loop import Epoch

_MISTAKES = 30
_CONTEXT_TOKENS, _CONTEXT_CHARACTERS = 12, 70
_SMALLEST_BIN = 5


def report(
    title: str, scores: Evaluation, *, sources: Sequence[Source], history: Sequence[Epoch] = ()
) -> str:
    """Give an HTML page of the scores, the mistakes, and the learning curves if there is a `history`."""
    mistakes, counts = scores.mistakes, confusion(scores.passages)
    bins = [(b.score, b.precision) for b in reliability(scores.passages) if b.entities >= _SMALLEST_BIN]
    return render(
        "report.html",
        title=title,
        scores=scores,
        rows={**scores.types, None: scores},
        intervals=f1_intervals(scores.passages),
        curves=learning_curves(history),
        labels=[*scores.types, None],
        confusion=counts,
        most=max(counts.values(), default=1),
        kinds=KINDS,
        counts=Counter(mistake.kind for mistake in mistakes),
        calibration=Chart(
            "score", "share right", [Series("entities", bins), Series("ideal", [(0, 0), (1, 1)], "guide")]
        ),
        mistakes=[
            (m, marked_context(m, filter(None, [m.predicted])), marked_context(m, m.gold), Path(m.place).name)
            for m in mistakes[:_MISTAKES]
        ],
        sources=sources,
    )


def learning_curves(history: Sequence[Epoch]) -> list[Chart]:
    """Chart the training loss and the dev F1 by epoch."""
    curves = {
        "training loss per token": [(e.epoch, e.loss) for e in history],
        "dev F1": [(e.epoch, 100 * e.dev_f1) for e in history if e.dev_f1 is not None],
    }
    return [Chart("epoch", name, [Series(name, points)]) for name, points in curves.items() if points]


def marked_context(mistake: Mistake, spans: Iterable[Span]) -> Iterator[tuple[str, str, str]]:
    """Yield the words around a mistake, as runs of text with the labels of `spans`."""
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
