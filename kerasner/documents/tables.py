"""Tables of text: the rows of CSV and TSV files, and the cells to tag in those rows or in a sheet."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from kerasner.documents.extracts import Extract
from kerasner.errors import KerasnerError, place

LONGEST_CELL = 2**24
"""Characters."""

_HEAD = 50
"""The number of first rows from which the separator and the header are told."""
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


class MissingColumnError(KerasnerError):
    """A table has no column of the name that the user gave."""


def read_rows(name: str, lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Parse a CSV or TSV file as it arrives.

    Args:
        name: The file's name, for messages.
        lines: Its lines, with their ends.
        separator: The separator that its suffix implies. A comma, semicolon, tab or bar is taken in its place if it
            splits the first rows more evenly, or if Excel's `sep=` line names it. If none splits them, the file has
            one column.

    Yields:
        Each row's cells. An empty line gives an empty row, so that rows are counted as a spreadsheet counts them.

    Raises:
        KerasnerError: A quotation mark is never closed, or a cell is past the limit.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    lines = (line.removeprefix("\ufeff") for line in lines)
    waiting = deque(islice(lines, 4 * _HEAD))
    number = 1
    if waiting and (stated := _SEPARATOR_LINE.fullmatch(waiting[0])):
        separator, number = stated[1], 2
        waiting.popleft()
    else:
        sample = "".join(waiting)[: 2**18]
        separator = max((separator, *",;\t|"), key=lambda candidate: _evenness(sample, candidate))
        if not _evenness(sample, separator) and separator not in sample.lstrip().partition("\n")[0]:
            separator = "\0"  # There is one column, so a comma in it is text.
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                number += len(taken)
                taken.clear()
                yield row
            return
        except csv.Error as error:
            # Many programs write TSV without quoting, and people type rows such as: "Hello" she said,7
            if "limit" in str(error) or (
                separator != "\t" and (len(taken) > 1 or "end of data" in str(error))
            ):
                raise KerasnerError(
                    f"{place(name, number)}: a quotation mark opens a cell here and is not properly closed, or the "
                    f"cell has more than {LONGEST_CELL:,} characters"
                ) from None
            line = taken[0].rstrip("\r\n")
            waiting.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()
            yield line.split("\t") if separator == "\t" else next(csv.reader([line], delimiter=separator))


def _evenness(sample: str, separator: str) -> int:
    """Count the first rows that have the commonest number of cells. Give 0 unless most are split in that way."""
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in islice(rows, _HEAD) if any(cell.strip() for cell in row)]
    count = max(Counter(width for width in widths if width > 1).values(), default=0)
    return count if count > 1 and 2 * count >= len(widths) else int(count == len(widths))


def table_cells(
    name: str, rows: Iterable[list[str]], columns: Sequence[str], on_bad: Callable[[KerasnerError], None]
) -> Iterator[Extract]:
    """Give the cells to tag, each as a document of its own. Blank cells are left out.

    Without `columns`, every cell is given, also those of the header, since a table may have none. With them, the
    header is the first row that has all those names, so a title may stand above it.

    Args:
        name: The table's name, for messages.
        rows: Its rows, from the first.
        columns: The columns to read, each by its header in any letter case, or by its number from 1.
        on_bad: Called with the error for a row that has more cells than the header, so that its text may have moved
            out of its column. If it returns, the row is skipped.

    Yields:
        The cells, with their row's number and their column's name. A column with no header is named by its number.

    Raises:
        MissingColumnError: The table lacks one of the columns.
    """
    numbered = ((n, row) for n, row in enumerate(rows, 1) if any(cell.strip() for cell in row))
    head = list(islice(numbered, _HEAD))
    if not head:
        return
    filled = [sum(bool(cell.strip()) for cell in row) for _, row in head]
    likely = next(entry for entry, count in zip(head, filled, strict=True) if 2 * count > max(filled))
    wanted = list(dict.fromkeys(map(_folded, columns)))
    width = max(len(row) for _, row in head)
    # A number past the table's width, such as a year, is a header's name.
    by_number = {
        column: int(column) - 1 for column in wanted if column.isdecimal() and 1 <= int(column) <= width
    }
    names = set(wanted) - set(by_number)
    named = [entry for entry in head if names and names <= set(map(_folded, entry[1]))]
    # A title may happen to be the column's name, but a header fills its row.
    header_row, header = likely if likely in named or not named else named[0]
    chosen = [
        _column_index(name, header, column) if column in names else by_number[column] for column in wanted
    ]
    has_header = bool(names)
    titles = {index: cell.strip() for index, cell in enumerate(header) if has_header or not wanted}

    def title(index: int) -> str:
        return titles.get(index) or str(index + 1)

    for number, row in chain(head, numbered):
        if has_header and number <= header_row:
            continue
        if has_header and any(cell.strip() for cell in row[len(header) :]):
            on_bad(
                KerasnerError(
                    f"{name}, row {number}: it has {len(row)} cells, but the header has {len(header)}. Put quotation "
                    "marks round any text that holds the separator, or leave out --column to tag every cell"
                )
            )
            continue
        others = (
            {title(index): cell for index, cell in enumerate(row) if index not in chosen} if chosen else {}
        )
        for index in chosen or range(len(row)):
            if index < len(row) and row[index].strip():
                column = title(index) if number >= header_row else str(index + 1)
                yield Extract(row[index], {"row": number, "column": column}, cells=others)


def _folded(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())


def _column_index(name: str, header: list[str], column: str) -> int:
    titles = list(map(_folded, header))
    if titles.count(column) > 1:
        raise KerasnerError(f"{name}: several columns are called '{column}'; give --column the number of one")
    if column in titles:
        return titles.index(column)
    listed = ", ".join(cell.strip()[:40] for cell in header[:30] if cell.strip())
    raise MissingColumnError(f"{name}: there is no column '{column}'; its columns are {listed}")
