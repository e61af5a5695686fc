"""Printing messages and progress bars on standard error, and tables on standard output.

Text that comes from users is always shown as text: it is never read as markup or as a terminal's control codes.
"""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.table import Table

_SECONDS_BETWEEN_LOG_LINES = 30
# Control characters other than tabs and line ends, the marks that reverse text, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Escape the characters in `text` that a terminal would obey, so that ESC is shown as `\\x1b`.

    Tabs and newlines stay as they are.
    """
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """Print a `message` on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> "Table":
    """Make a table to print or display.

    Args:
        header: The columns' names.
        rows: The rows, each with one value for each column.
        left: The numbers of the columns that are aligned left. The others are aligned right.

    Returns:
        The table, as the `rich` library's object.
    """
    from rich import box
    from rich.table import Table
    from rich.text import Text

    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, name in enumerate(header):
        result.add_column(
            Text(printable(name)), justify="left" if column in left else "right", overflow="fold"
        )
    for row in rows:
        result.add_row(*(Text(printable(str(cell))) for cell in row))
    return result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> None:
    """Print a table on standard output. `header`, `rows` and `left` are as for `table`."""
    from rich.console import Console

    Console(width=None if sys.stdout.isatty() else 200).print(table(header, rows, left))


def in_notebook() -> bool:
    """Tell whether this process is the kernel of a Jupyter notebook."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def progress(title: str, total: float | None, done: float = 0) -> Iterator[Callable[[float], None]]:
    """Show the progress of some work while the `with` block runs.

    A terminal or a notebook gets a bar with the time left. A log file gets a line every half minute instead.

    Args:
        title: What the work is.
        total: The amount of work, in any unit, or None if that is unknown.
        done: The amount that was done before, as when a run is resumed.

    Yields:
        A function to call with each further amount of work that has been done.
    """
    if in_notebook():
        from kerasner.notebook_bar import notebook_bar

        with notebook_bar(printable(title), total, done) as advance:
            yield advance
        return
    if not sys.stderr.isatty():
        yield _logger(title, total, done)
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left" if total else ""),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    ) as bar:
        task = bar.add_task(printable(title), total=total, completed=int(done))
        yield lambda amount: bar.advance(task, amount)


def _logger(title: str, total: float | None, before: float) -> Callable[[float], None]:
    started = shown = time.monotonic()
    gained = 0.0

    def advance(amount: float) -> None:
        nonlocal gained, shown
        gained += amount
        now = time.monotonic()
        if total and gained and now - shown > _SECONDS_BETWEEN_LOG_LINES:
            shown = now
            left = (now - started) * max(total - before - gained, 0) / gained
            say(f"{title}: {(before + gained) / total:.0%}, {timedelta(seconds=round(left))} left")

    return advance
