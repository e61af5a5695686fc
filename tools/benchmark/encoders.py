"""F1 and speed of the built-in encoders, after a short run of each on CoNLL-2003.

    python tools/benchmark/encoders.py [--runs FOLDER] [--epochs N]

All runs have the default settings with GloVe as the only vectors, and differ only as their rows say. Finished runs are
kept, so the command goes on where it stopped. The models take turns at tagging the dev set as raw text, and each speed
is the median of its ratios to the first row.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))
from rawtext import raw_documents

import kerasner
from kerasner.data.datasets import load_dataset

ROWS = {
    "bilstm": {},
    "convolution": {"encoder": "convolution"},
    "gru": {"encoder": "gru"},
    "window": {"encoder": "window"},
    "separate": {"encoder": "separate"},
    "bilstm-no-transitions": {"transitions": False},
}
ROUNDS = 7


def seconds(tagger: kerasner.Tagger, texts: list[str]) -> float:
    started = time.process_time()
    list(tagger.tag_many(texts))
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=Path, default=Path("runs/encoders"))
    parser.add_argument("--epochs", type=int, default=6)
    arguments = parser.parse_args()
    common = {"dataset": "conll2003", "vectors": ["glove"], "epochs": arguments.epochs, "resume": True}
    runs = [
        kerasner.train(output=arguments.runs / name, **common, **settings) for name, settings in ROWS.items()
    ]
    texts = [text for text, _ in raw_documents(load_dataset("conll2003").dev)]
    times = np.array([[seconds(run.tagger, texts) for run in runs] for _ in range(ROUNDS)])
    print("| | Dev F1 | Test F1 | Words a second |\n|---|---|---|---|")
    for name, run, speed in zip(ROWS, runs, np.median(times[:, :1] / times, axis=0), strict=True):
        print(f"| {name} | {100 * run.dev.f1:.1f} | {100 * run.test.f1:.1f} | {speed:.2f}× |")


if __name__ == "__main__":
    main()
