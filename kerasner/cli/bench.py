"""The `bench` command."""

import json
import time
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Option

from kerasner.cli import options
from kerasner.console import print_table
from kerasner.errors import KerasnerError


def command(
    model: options.Model = "en",
    text: Annotated[
        Path | None, Option(help="Your own sentences, one a line. Default: made-up ones.")
    ] = None,
    sentences: Annotated[int, Option(min=1, help="How many sentences to tag.")] = 5000,
    threads: Annotated[int, Option(min=0, help="The number of threads, or 0 for all cores.")] = 1,
    as_json: options.AsJson = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Check that a model gives its stored answers on this machine, and measure its speed."""
    from kerasner.documents.lines import read_lines
    from kerasner.evaluation.speed import made_up_sentences, measure
    from kerasner.runtime.reference import failed_references
    from kerasner.runtime.tagger import Tagger

    started = time.perf_counter()
    tagger = Tagger.load(model, threads)
    loading = time.perf_counter() - started
    if failed := failed_references(tagger):
        raise KerasnerError(f"this machine does not give the model's stored answer for: {failed[0]}")
    source = filter(str.strip, read_lines(text, encoding)) if text else made_up_sentences()
    if not (texts := list(islice(source, sentences))):
        raise KerasnerError(f"{text}: no sentences found")
    results = {
        "self_check": "passed",
        "load_seconds": loading,
        "threads": tagger.threads,
        **measure(tagger, texts),
    }
    if as_json:
        print(json.dumps(results, indent=1))
        return
    print_table(
        ["self-check", "passed"],
        [
            ["loading", f"{loading:.2f} s"],
            ["threads", tagger.threads],
            ["words a second", f"{results['words_per_second']:,.0f}"],
            ["one sentence, median", f"{results['latency_ms']:.2f} ms"],
            ["one sentence, 99th percentile", f"{results['latency_p99_ms']:.2f} ms"],
            ["peak memory", f"{results['peak_mb']:.0f} MB" if results["peak_mb"] else "unknown"],
        ],
    )
