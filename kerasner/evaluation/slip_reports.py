"""The likeliest slips as a page, and as tasks for a labelling tool."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from kerasner.corpus.types import Document
from kerasner.evaluation.pages import render
from kerasner.evaluation.predictions import Passage
from kerasner.evaluation.report import marked_context
from kerasner.evaluation.slips import Slip
from kerasner.labelling.tasks import Task
from kerasner.text.tags import Span

SHOWN = 100
"""The slips that go into the page and the labelling tools' files."""


def slips_page(title: str, slips: Sequence[Slip]) -> str:
    """Give an HTML page of the likeliest slips, each as it is labelled and as it might be."""
    rows = [
        (slip, marked_context(m, m.gold), marked_context(m, filter(None, [m.predicted])))
        for slip in slips[:SHOWN]
        for m in [slip.mistake]
    ]
    return render("slips.html", title=title, slips=rows, total=len(slips))


def slip_tasks(slips: Sequence[Slip], documents: Sequence[Document]) -> list[Task]:
    """Give each record that has one of the likeliest slips, with the fixes made and named in its note."""
    owners = {id(s): document for document in documents for s in document.sentences}
    records: dict[int, list[Slip]] = defaultdict(list)
    for slip in slips[:SHOWN]:
        passage = slip.mistake.passage
        records[id(owners[id(passage.sentence)] if passage.is_raw else passage.sentence)].append(slip)
    tasks = []
    for own in records.values():
        passage = own[0].mistake.passage
        spans = set(owners[id(passage.sentence)].entities if passage.is_raw else passage.gold)
        spans.difference_update(*(slip.mistake.gold for slip in own))
        spans.update(filter(None, (slip.mistake.predicted for slip in own)))
        note = "; ".join(f"{slip.place}: {slip.fix}" for slip in own)
        tasks.append(
            Task(passage.text_between(0, len(passage.source)), _in_characters(passage, sorted(spans)), note)
        )
    return tasks


def _in_characters(passage: Passage, spans: list[Span]) -> list[Span]:
    if passage.is_raw:
        return spans
    starts = list(accumulate((len(token) + 1 for token in passage.source), initial=0))
    return [Span(starts[start], starts[end] - 1, label) for start, end, label in spans]
