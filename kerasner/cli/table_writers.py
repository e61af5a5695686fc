"""The outputs of `tag` that are tables: `--format csv`, and `--summary`."""

import csv
import json
import re
from collections.abc import Iterable
from typing import TextIO

from kerasner.console import printable
from kerasner.runtime.mentions import EntityCount, Mention, summarize

_FORMULA_START = re.compile(r"(^|;)(?=[ \"]*[-=+@＝＋－＠])")
"""Where a spreadsheet would start a formula. In many countries it also starts a new cell after a semicolon."""


def write_mentions(out: TextIO, groups: Iterable[Iterable[Mention]]) -> None:
    """Write a CSV row for each mention, and flush the stream `out` after each of the `groups`."""
    _write_header(out, Mention._fields)
    for mentions in groups:
        _write_rows(out, mentions)
        out.flush()


def write_summary(out: TextIO, groups: Iterable[Iterable[Mention]], output_format: str) -> None:
    """Write a row for each distinct entity.

    Args:
        out: The stream to write to.
        groups: All the mentions.
        output_format: "csv", "jsonl", or "text" for tab-separated columns under a header.
    """
    rows = summarize(mention for mentions in groups for mention in mentions)
    if output_format == "csv":
        _write_header(out, EntityCount._fields)
        _write_rows(out, rows)
    elif output_format == "jsonl":
        out.writelines(json.dumps(row._asdict()) + "\n" for row in rows)
    else:
        for row in (EntityCount._fields, *rows):
            out.write("\t".join(_one_line(str(cell or "")) for cell in row) + "\n")


def _write_header(out: TextIO, names: Iterable[str]) -> None:
    """Write the header after a byte-order mark, without which Excel does not read the file as UTF-8."""
    out.write("\ufeff" * (not out.isatty()) + ",".join(names) + "\r\n")


def _write_rows(out: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Write CSV in which an apostrophe stands before any text that a spreadsheet would run as a formula."""
    csv.writer(out).writerows(
        [_FORMULA_START.sub(r"\1'", _one_line(cell)) if isinstance(cell, str) else cell for cell in row]
        for row in rows
    )


def _one_line(text: str) -> str:
    return text if text.isprintable() else printable(" ".join(text.split()))
