"""How the commands that train and score print their results."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasner.console import print_table, say
from kerasner.evaluation.unmeasured import NOT_MEASURED, percent

if TYPE_CHECKING:
    from kerasner.evaluation.scores import Rates
    from kerasner.jobs.run import FinishedRun


def given(**options: Any) -> dict[str, Any]:
    """Keep the options that the user gave, so that the defaults of the others do not override a config.

    Args:
        **options: A command's options, by the names of their settings.

    Returns:
        Those that are not None, False or an empty list.
    """
    return {name: value for name, value in options.items() if value is not False and value not in (None, [])}


def print_rates(heading: str, rows: Mapping[str, "Rates"]) -> None:
    """Print a table of precision, recall and F1. A row without labelled entities shows "n/a".

    Args:
        heading: The heading of the first column.
        rows: The scores for each row, by name.
    """
    print_table(
        [heading, "precision", "recall", "F1", "count"],
        [
            [
                name,
                *(
                    percent(share, 2) if r.support else NOT_MEASURED
                    for share in (r.precision, r.recall, r.f1)
                ),
                r.support,
            ]
            for name, r in rows.items()
        ],
    )


def print_notes(notes: Iterable[str]) -> None:
    """Print remarks on a table of scores. They go to standard output, so that they stay with the table.

    Args:
        notes: Sentences, each of which gets a line.
    """
    for note in notes:
        print(note)


def print_run(heading: str, run: "FinishedRun[Any]", folder: Path) -> None:
    """Print a run's scores, and say where its files are.

    Args:
        heading: The heading of the table's first column.
        run: The finished run.
        folder: Its folder, as the user named it.
    """
    print_rates(heading, run.rows)
    print_notes(run.notes)
    say(f"wrote {folder / 'model.onnx'} and {folder / 'report.html'}")
