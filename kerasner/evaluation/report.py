"""The tagger's report page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from kerasner.data.corpus import Sentence
from kerasner.errors import place
from kerasner.evaluation.mistakes import KINDS, Mistake, confusion, find_mistakes
from kerasner.evaluation.pages import Chart, Series, render
from kerasner.evaluation.scores import Predictions, f1_intervals, reliability
from kerasner.text.tags import Span

_MISTAKES = 30
_CONTEXT = 12
_SMALLEST_BIN = 5


def report(
    title: str,
    gold: Sequence[Sentence],
    predictions: Predictions,
    scores: Mapping[str, Any],
    *,
    sources: Sequence[Mapping[str, str]],
    history: Sequence[Mapping[str, Any]] = (),
) -> str:
    mistakes, counts = find_mistakes(gold, predictions), confusion(gold, predictions)
    bins = [(b.score, b.precision) for b in reliability(gold, predictions) if b.entities >= _SMALLEST_BIN]
    return render(
        "report.html",
        title=title,
        sentences=len(gold),
        scores=scores,
        rows={**scores["types"], None: scores},
        intervals=f1_intervals(gold, predictions),
        curves=learning_curves(history),
        labels=[*scores["types"], None],
        confusion=counts,
        most=max(counts.values(), default=1),
        kinds=KINDS,
        counts=Counter(mistake.kind for mistake in mistakes),
        calibration=Chart(
            "score", "share right", [Series("entities", bins), Series("ideal", [(0, 0), (1, 1)], "guide")]
        ),
        mistakes=[
            (m, _marked(m, filter(None, [m.predicted])), _marked(m, m.gold)) for m in mistakes[:_MISTAKES]
        ],
        place=lambda sentence: place(Path(sentence.path).name, sentence.line),
        sources=sources,
    )


def learning_curves(history: Sequence[Mapping[str, Any]]) -> list[Chart]:
    curves = {
        "training loss per token": [(e["epoch"], e["loss"]) for e in history],
        "dev F1": [(e["epoch"], 100 * e["dev_f1"]) for e in history if e["dev_f1"] is not None],
    }
    return [Chart("epoch", name, [Series(name, points)]) for name, points in curves.items() if points]


def _marked(mistake: Mistake, spans: Iterable[Span]) -> Iterator[tuple[str, str, str]]:
    """The words around a mistake, as runs of text with their labels."""
    tokens, involved = mistake.sentence.tokens, [*mistake.gold, *filter(None, [mistake.predicted])]
    done = max(min(span.start for span in involved) - _CONTEXT, 0)
    last = max(span.end for span in involved) + _CONTEXT
    yield "… " * (done > 0), "", ""
    for start, end, label in spans:
        yield " ".join(["", *tokens[done:start], ""]), "", ""
        yield " ".join(tokens[start:end]), label, ""
        done = end
    yield " ".join(["", *tokens[done:last]]) + " …" * (last < len(tokens)), "", ""
