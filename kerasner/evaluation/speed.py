"""Measuring a model's speed and memory on this machine, for `kerasner bench`."""

import itertools
import random
import string
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from kerasner.runtime.tagger import Tagger

_NEW_WORDS = 0.1


def made_up_sentences() -> Iterator[str]:
    """Generate text to time a model on, the same on every call.

    Yields:
        An endless stream of sentences of 19 words and a full stop. Words are drawn from the demo corpus by Zipf's
        law, and one in ten is a random string, as a name that the model has never seen would be.
    """
    rng = random.Random(0)
    lines = (
        (Path(__file__).parents[1] / "data" / "demo" / "train.conll").read_text(encoding="utf-8").splitlines()
    )
    known = [
        word for word, _ in Counter(line.split()[0] for line in lines if line[:1].isalpha()).most_common()
    ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(known) + 1)))
    while True:
        words = [
            "".join(rng.choices(string.ascii_lowercase, k=7)).title() if rng.random() < _NEW_WORDS else word
            for word in rng.choices(known, cum_weights=weights, k=19)
        ]
        yield " ".join(words) + "."


def measure(tagger: Tagger, sentences: list[str]) -> dict[str, Any]:
    """Time a tagger: its latency on the first tenth of the sentences, and its throughput on the rest.

    Args:
        tagger: The model.
        sentences: At least one text.

    Returns:
        "words_per_second", the median "latency_ms", "latency_p99_ms", and the process's "peak_mb".
    """
    single, many = sentences[: len(sentences) // 10 + 1], sentences[len(sentences) // 10 + 1 :] or sentences
    words = sum(len(tokens.words) for tokens in tagger.tokenizer.split(many))
    started = time.perf_counter()
    for _ in tagger.tag_many(many):
        pass
    seconds = time.perf_counter() - started
    latencies = []
    for text in single:
        started = time.perf_counter()
        tagger.tag(text)
        latencies.append(1000 * (time.perf_counter() - started))
    median, tail = np.percentile(latencies, [50, 99]).tolist()
    return {
        "words_per_second": words / seconds,
        "latency_ms": median,
        "latency_p99_ms": tail,
        "peak_mb": peak_megabytes(),
    }


def peak_megabytes() -> float | None:
    """Return this process's peak resident memory in megabytes, or None on systems other than Linux and macOS."""
    if sys.platform == "linux":
        # getrusage would count the parent's peak too, since Linux keeps it across exec.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return None
