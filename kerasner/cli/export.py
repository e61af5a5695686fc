"""The `export` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from kerasner.cli import options, reading
from kerasner.console import say


class Quantize(StrEnum):
    """The ways to store the network's weights."""

    int8 = "int8"
    none = "none"


def command(
    model: options.Model,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.onnx")],
    quantize: Annotated[
        Quantize | None, Option(help="none gives float. Default: int8, unless it loses too much.")
    ] = None,
    max_size: Annotated[str | None, Option(help="Drop rare words to fit a size such as 3MB.")] = None,
    dev: Annotated[
        Path | None, Option(help="Labelled sentences to check on. Default: the run's dev set.")
    ] = None,
    tolerance: Annotated[
        float | None, Option(help="Points of F1 that may be lost. Default: 0.5 for int8, 3 for pruning.")
    ] = None,
    required_inputs: Annotated[
        bool,
        Option(
            "--required-inputs", help="Make every input required, so that any language can set the options."
        ),
    ] = False,
    encoding: options.Encoding = "utf-8",
    strict: reading.Strict = False,
    tag_column: reading.TagColumn = None,
    keep_empty: reading.KeepEmpty = False,
) -> None:
    """Check a model against Keras and write it to one file, smaller or faster if asked."""
    from kerasner.jobs.export import export_model

    exported = export_model(
        model, output, quantize=quantize.value if quantize else None, max_size=max_size, dev=dev, tolerance=tolerance,
        required_inputs=required_inputs, encoding=encoding, strict=strict, tag_column=tag_column, keep_empty=keep_empty,
    )  # fmt: skip
    print(exported.loss)
    say(f"wrote {output} ({exported.size / 1e6:.1f} MB)")
