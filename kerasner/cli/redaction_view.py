"""The HTML view of `redact`, which shows a person what was hidden and what nearly was."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path

from kerasner.evaluation.pages import render
from kerasner.files import replacing
from kerasner.redaction.document import Stretch
from kerasner.redaction.finder import NEARLY
from kerasner.redaction.spans import merged, uncovered
from kerasner.runtime.display import hue


@contextmanager
def viewing(path: Path, recall: float) -> Iterator[Callable[[str, Stretch], None]]:
    """Write the view, which only its owner can read, since it holds the original text.

    Args:
        path: The file to write.
        recall: The recall at which the model finds what was nearly hidden.

    Yields:
        A function to call with each file's path and each stretch of it, in order.
    """
    with replacing(path) as scratch:
        scratch.chmod(0o600)
        with scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as page:
            page.write(render("redaction.html", title="What was hidden", recall=recall))
            current = None

            def show(source: str, stretch: Stretch) -> None:
                nonlocal current
                if source != current:
                    heading = "" if source == "-" else f"<h2>{escape(source)}</h2>\n"
                    page.write("</article>\n" * (current is not None) + f'{heading}<article dir="auto">')
                    current = source
                page.writelines(_highlighted(stretch))

            yield show
            page.write("</article>\n" * (current is not None))
    if path.is_file():
        path.chmod(0o600)


def _highlighted(stretch: Stretch) -> Iterator[str]:
    text, hidden, nearly = stretch
    done = 0
    for start, end, label, score in sorted([*hidden, *uncovered(text, merged(nearly), hidden)]):
        if label.startswith(NEARLY):
            attributes = f'class="nearly" data-label="{escape(label.removeprefix(NEARLY))}?"'
        else:
            attributes = f'style="--hue:{hue(label)}" data-label="{escape(label)}" title="score {score:.3f}"'
        yield f"{escape(text[done:start])}<mark {attributes}>{escape(text[start:end])}</mark>"
        done = end
    yield escape(text[done:])
