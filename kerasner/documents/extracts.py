"""What the readers of every kind of file have in common: their result, their limits and their errors."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kerasner.errors import KerasnerError

LARGEST_FILE = 256 * 2**20
"""The most bytes in a file or a mail message that has to be held whole, and the most characters that one may give."""


class Extract(NamedTuple):
    """The text of one document in a file: all of a web page or a PDF, one message, or one cell.

    Attributes:
        text: The text, with a blank line between blocks and a tab between the cells of a line.
        place: Where the document is in its file, under the keys "message", "attachment", "sheet", "row" and "column".
        pages: For a PDF, the offset in `text` at which each page starts.
        cells: For a cell of a chosen column, the other cells of its row, by their column's name.
    """

    text: str
    place: Mapping[str, int | str] = {}
    pages: tuple[int, ...] = ()
    cells: Mapping[str, str] = {}

    def by_lines(self) -> Iterator["Extract"]:
        """Split this into a document for each line that is not blank. A line of a PDF has its "page" in `place`."""
        for line in re.finditer(r"\S[^\r\n]*", self.text):
            page = {"page": bisect_right(self.pages, line.start())} if self.pages else {}
            yield Extract(line[0], {**self.place, **page}, cells=self.cells)


def check_size(name: str, size: int) -> None:
    """Raise a `KerasnerError` if `size`, in bytes or characters, is past the limit for the document called `name`."""
    if size > LARGEST_FILE:
        raise KerasnerError(
            f"{name}: it is larger than the limit of {LARGEST_FILE // 2**20} MiB for one document; split it"
        )


def needs_extra(name: str, kind: str) -> KerasnerError:
    """Make the error for a file whose `kind`, such as "a PDF", is read by a library that is not installed."""
    return KerasnerError(
        f"{name}: reading {kind} needs the 'documents' extra: pip install 'kerasner[documents]'"
    )


def damaged(name: str, kind: str, cause: object) -> KerasnerError:
    """Make the error for a file that the library for its `kind`, such as "PDF", could not parse."""
    return KerasnerError(f"{name}: this {kind} is damaged or cut short ({str(cause).rstrip('.')})")


def encrypted(name: str, kind: str) -> KerasnerError:
    """Make the error for a file of some `kind`, such as "PDF", that needs a password or a key."""
    return KerasnerError(f"{name}: this {kind} is encrypted; open it and save a copy without the protection")
