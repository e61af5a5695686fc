"""The `vectors` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kerasner.cli import options
from kerasner.console import say


def command(
    files: Annotated[list[str], Argument(help="Plain or .jsonl files, compressed or not, or folders.")],
    output: Annotated[Path, Option("--output", "-o", help="The file to make, for --vectors.")],
    size: Annotated[int, Option(min=1, help="The number of dimensions.")] = 50,
    epochs: Annotated[int, Option(min=1, help="How many passes to make over the text.")] = 5,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer words.")] = 3,
    seed: Annotated[int, Option(min=0, help="The random seed.")] = 1,
    threads: Annotated[int, Option(min=1, help="More than one makes results vary from run to run.")] = 1,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train skip-gram word vectors, in lower case, on your own text."""
    from kerasner.data.skip_gram import train_vectors

    count = train_vectors(
        files,
        output,
        size=size,
        epochs=epochs,
        min_count=min_count,
        seed=seed,
        threads=threads,
        encoding=encoding,
    )
    say(f"wrote {count:,} vectors to {output}")
