"""A progress bar in a Jupyter notebook: one HTML output, updated in place, that needs no widget extension."""

import html
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module

_SECONDS_BETWEEN_UPDATES = 0.25
_showing = threading.Lock()


@contextmanager
def notebook_bar(title: str, total: float | None, before: float) -> Iterator[Callable[[float], None]]:
    """Show a progress bar while the `with` block runs, and then remove it. A nested block gets no second bar.

    Args:
        title: What the work is.
        total: The amount of work, in any unit, or None if that is unknown.
        before: The amount that was done before the block.

    Yields:
        A function to call with each further amount of work that has been done.
    """
    if not _showing.acquire(blocking=False):
        yield lambda amount: None
        return
    started = shown = time.monotonic()
    gained = 0.0

    def bar() -> dict[str, str]:
        share, note = "", ""
        if total:
            share, note = f' value="{(before + gained) / total:.4f}"', f"{(before + gained) / total:.0%}"
        if total and gained:
            left = (shown - started) * max(total - before - gained, 0) / gained
            note += f", {timedelta(seconds=round(left))} left"
        return {
            "text/html": f"{html.escape(title)} <progress{share}></progress> {note}",
            "text/plain": f"{title} {note}",
        }

    def advance(amount: float) -> None:
        nonlocal gained, shown
        gained += amount
        if time.monotonic() - shown > _SECONDS_BETWEEN_UPDATES:
            shown = time.monotonic()
            output.update(bar(), raw=True)

    try:
        output = import_module("IPython.display").display(bar(), raw=True, display_id=True)
        try:
            yield advance
        finally:
            output.update({"text/html": "", "text/plain": ""}, raw=True)
    finally:
        _showing.release()
