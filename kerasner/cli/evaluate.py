"""The `evaluate` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kerasner.cli import options, reading
from kerasner.cli.runs import print_notes, print_rates


def command(
    model: options.Model,
    file: Annotated[Path, Argument(help="Labelled sentences.")],
    seen_in: Annotated[
        list[Path] | None, Option(help="A training file: adds scores for seen and new names; repeatable.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report page.")] = None,
    as_json: options.AsJson = False,
    encoding: options.Encoding = "utf-8",
    strict: reading.Strict = False,
    tag_column: reading.TagColumn = None,
    keep_empty: reading.KeepEmpty = False,
) -> None:
    """Score a model on labelled sentences."""
    from kerasner.jobs.evaluate import evaluate

    scores = evaluate(
        model, file, seen_in=seen_in or None, report=report, encoding=encoding, strict=strict, tag_column=tag_column,
        keep_empty=keep_empty,
    )  # fmt: skip
    if as_json:
        print(json.dumps(scores.to_json(), indent=1))
        return
    print_rates("type", {**scores.types, "(all)": scores})
    print_notes(scores.notes)
    if not all(rates.support for rates in scores.types.values()):
        print(
            "Types that the data never labels have no scores. Their predictions count as false positives in (all)."
        )
    for heading, rows in (
        ("entities", scores.familiarity),
        ("genre", scores.genres),
        ("--recall", scores.recall_curve),
    ):
        if rows:
            print()
            print_rates(heading, rows)
    print()
    print(
        f"{scores.documents:,} documents were read whole"
        if scores.documents
        else "each sentence was read alone"
    )
