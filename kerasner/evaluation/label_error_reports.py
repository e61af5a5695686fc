"""Suspected label errors as a page to read, and as corrected records for a labelling tool."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

from kerasner.corpus.partial import unknown_characters, unknown_tokens
from kerasner.corpus.types import Document
from kerasner.evaluation.label_errors import LabelError
from kerasner.evaluation.pages import render
from kerasner.evaluation.report import marked_context
from kerasner.labelling.tasks import Task, Tasks
from kerasner.text.tags import Span

MAX_FIXES = 100
"""The number of different fixes that go into the page and into the labelling tools' files."""
_MAX_UNLIKELY_FIXES = 30


def group_by_fix(errors: Iterable[LabelError]) -> list[list[LabelError]]:
    """Group the suspected errors that have the same fix.

    Args:
        errors: Disagreements with the labels, those with most evidence first.

    Returns:
        A list for each different fix, with every place where it applies. The order of evidence is kept.
    """
    groups = defaultdict(list)
    for error in errors:
        groups[error.fix].append(error)
    return list(groups.values())


def label_errors_page(title: str, errors: Sequence[LabelError]) -> str:
    """Make a page that shows each likely fix once, with its evidence and its places.

    Args:
        title: The page's heading.
        errors: Disagreements with the labels, those with most evidence first. Unlikely ones are shown apart.

    Returns:
        A self-contained HTML page.
    """

    def row(same: list[LabelError]) -> tuple[object, ...]:
        mistake = same[0].mistake
        suggested = filter(None, [mistake.predicted])
        return same, marked_context(mistake, mistake.gold), marked_context(mistake, suggested)

    fixes = group_by_fix(error for error in errors if error.is_likely)
    others = group_by_fix(error for error in errors if not error.is_likely)
    likely = sum(map(len, fixes))
    return render(
        "label_errors.html",
        title=title,
        rows=list(map(row, fixes[:MAX_FIXES])),
        unlikely_rows=list(map(row, others[:_MAX_UNLIKELY_FIXES])),
        fixes=len(fixes),
        likely=likely,
        unlikely=len(errors) - likely,
    )


def correction_tasks(
    errors: Sequence[LabelError],
    documents: Sequence[Document],
    labels: Sequence[str] = (),
    inputs: Sequence[str] = (),
) -> Tasks:
    """Apply the likely fixes to copies of their records, for a person to check.

    Args:
        errors: Disagreements with the labels, those with most evidence first. Unlikely ones are not applied.
        documents: The documents in which the errors were found.
        labels: The entity types to offer in the labelling tool.
        inputs: Files that writing the result must never replace.

    Returns:
        A task for each record with a fix: a whole raw text, or one sentence of tokens. Its note names the fixes.
        It keeps the record's unknown stretches, so that accepting it does not turn unknown tokens into O.
    """
    document_of = {id(sentence): document for document in documents for sentence in document.sentences}
    records: dict[int, list[LabelError]] = defaultdict(list)
    fixes = group_by_fix(error for error in errors if error.is_likely)[:MAX_FIXES]
    for error in (error for same in fixes for error in same):
        passage = error.mistake.passage
        records[id(document_of[id(passage.sentence)] if passage.is_raw else passage.sentence)].append(error)
    tasks = []
    for own in records.values():
        passage = own[0].mistake.passage
        document = document_of[id(passage.sentence)]
        spans = set(document.entities if passage.is_raw else passage.gold)
        spans.difference_update(*(error.mistake.gold for error in own))
        spans.update(filter(None, (error.mistake.predicted for error in own)))
        if passage.is_raw:
            unknown = unknown_characters(document)
        else:  # The tokens are joined with spaces, and their spans become character offsets.
            starts = list(accumulate((len(token) + 1 for token in passage.source), initial=0))
            spans = {Span(starts[start], starts[end] - 1, label) for start, end, label in spans}
            runs = unknown_tokens(passage.sentence)
            unknown = [run._replace(start=starts[run.start], end=starts[run.end] - 1) for run in runs]
        note = "; ".join(f"{error.place}: {error.fix} (evidence {error.evidence:+.1f})" for error in own)
        tasks.append(Task(passage.text_between(0, len(passage.source)), sorted(spans), note, unknown))
    return Tasks(tasks, list(labels), list(inputs))
