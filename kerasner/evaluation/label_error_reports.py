"""Suspected label errors as a page to read, and as corrected records for a labelling tool."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from kerasner.corpus.partial import unknown_characters, unknown_tokens
from kerasner.corpus.types import Document, Unknown
from kerasner.evaluation.label_errors import LabelError
from kerasner.evaluation.pages import render
from kerasner.evaluation.report import marked_context
from kerasner.labelling.tasks import DOCCANO, LABEL_STUDIO, Task, Tasks
from kerasner.text.tags import Span

MAX_FIXES = 100
"""The number of different fixes that go into the page and into the labelling tools' files."""
_MAX_UNLIKELY_FIXES = 30


@dataclass(frozen=True)
class Corrections(Tasks):
    """Corrected records for a labelling tool, which keep the unknown parts of partial labels.

    Attributes:
        unknown: For each task, the stretches of its text whose labels are unknown, in code points.
    """

    unknown: Sequence[Sequence[Unknown]] = field(default=(), repr=False)

    def records(self, tool: str = DOCCANO) -> list[dict[str, Any]]:
        """Make the records that a labelling tool imports.

        Args:
            tool: "doccano", "label-studio" or "prodigy".

        Returns:
            A record for each task. One with partial labels has the field `unknown`, which the tool passes on to
            its export, so that accepting the record does not turn its unknown tokens into O.
        """
        records = super().records(tool)
        for record, task, stretches in zip(records, self.tasks, self.unknown, strict=True):
            if stretches:
                fields = record["data"] if tool == LABEL_STUDIO else record
                fields["unknown"] = [
                    [_offset(task.text, start, tool), _offset(task.text, end, tool), list(ruled_out)]
                    for start, end, ruled_out, _ in stretches
                ]
        return records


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
) -> Corrections:
    """Apply the likely fixes to copies of their records, for a person to check.

    Args:
        errors: Disagreements with the labels, those with most evidence first. Unlikely ones are not applied.
        documents: The documents in which the errors were found.
        labels: The entity types to offer in the labelling tool.
        inputs: Files that writing the result must never replace.

    Returns:
        A task for each record with a fix: a whole raw text, or one sentence of tokens. Its note names the fixes.
    """
    document_of = {id(sentence): document for document in documents for sentence in document.sentences}
    records: dict[int, list[LabelError]] = defaultdict(list)
    fixes = group_by_fix(error for error in errors if error.is_likely)[:MAX_FIXES]
    for error in (error for same in fixes for error in same):
        passage = error.mistake.passage
        records[id(document_of[id(passage.sentence)] if passage.is_raw else passage.sentence)].append(error)
    tasks, unknown = [], []
    for own in records.values():
        passage = own[0].mistake.passage
        document = document_of[id(passage.sentence)]
        spans = set(document.entities if passage.is_raw else passage.gold)
        spans.difference_update(*(error.mistake.gold for error in own))
        spans.update(filter(None, (error.mistake.predicted for error in own)))
        if passage.is_raw:
            unknown.append(unknown_characters(document))
        else:  # The tokens are joined with spaces, and their spans become character offsets.
            starts = list(accumulate((len(token) + 1 for token in passage.source), initial=0))
            spans = {Span(starts[start], starts[end] - 1, label) for start, end, label in spans}
            runs = unknown_tokens(passage.sentence)
            unknown.append([run._replace(start=starts[run.start], end=starts[run.end] - 1) for run in runs])
        note = "; ".join(f"{error.place}: {error.fix} (evidence {error.evidence:+.1f})" for error in own)
        tasks.append(Task(passage.text_between(0, len(passage.source)), sorted(spans), note))
    return Corrections(tasks, list(labels), list(inputs), unknown=unknown)


def _offset(text: str, at: int, tool: str) -> int:
    """Convert an offset in code points to the tool's unit. Doccano counts UTF-16 units."""
    return len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 if tool == DOCCANO else at
