"""A model's speed on this machine."""

import itertools
import random
import string
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from kerasner.runtime.tagger import Tagger

_NEW_WORDS = 0.1


def made_up_sentences(tagger: Tagger) -> Iterator[str]:
    """Twenty words each: the model's own by Zipf's law, and one in ten that no cache can hold."""
    rng = random.Random(0)
    vocabularies = tagger.model.featuriser.vocabularies
    common = itertools.islice(vocabularies[0].words(), 20_000) if vocabularies else ()
    known = [word for word in common if word.isalpha()] or ["the"]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(known) + 1)))
    while True:
        words = [
            "".join(rng.choices(string.ascii_lowercase, k=7)).title() if rng.random() < _NEW_WORDS else word
            for word in rng.choices(known, cum_weights=weights, k=19)
        ]
        yield " ".join(words) + "."


def measure(tagger: Tagger, sentences: list[str]) -> dict[str, Any]:
    """Latency on a tenth of the sentences, and throughput on the others."""
    single, many = sentences[: len(sentences) // 10 + 1], sentences[len(sentences) // 10 + 1 :] or sentences
    tokenizer = tagger.model.featuriser.tokenizer
    words = sum(len(tokenizer(text).words) for text in many)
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
    if sys.platform == "linux":
        # getrusage would count the parent's peak too, since Linux keeps it across exec.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return None
