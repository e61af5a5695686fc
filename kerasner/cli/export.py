from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from kerasner.cli import options


class Quantize(StrEnum):
    int8 = "int8"


def command(
    model: options.Model,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.onnx")],
    quantize: Annotated[Quantize | None, Option(help="Faster, but tags may depend on the batch.")] = None,
    max_size: Annotated[str | None, Option(help="Drop rare words to fit a size such as 5MB.")] = None,
    dev: Annotated[
        Path | None, Option(help="Labelled sentences to check on. Default: the run's dev set.")
    ] = None,
    tolerance: Annotated[
        float | None, Option(help="Points of F1 that may be lost. Default: 0.5 for int8, 3 for pruning.")
    ] = None,
) -> None:
    """Check a model against Keras and write it to one file, smaller or faster if asked."""
    from kerasner.jobs.export import export

    max_bytes = options.parse_size(max_size) if max_size else None
    export(model, output, int8=bool(quantize), max_bytes=max_bytes, dev=dev, tolerance=tolerance)
