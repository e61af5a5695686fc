"""Measure the labelling loop, with a corpus's gold labels in place of a person.

    python tools/labelling/measure.py --data DATA --results loop.jsonl

DATA is a folder with the corpora conll2003/, anem/ and wikigold/. Each finished row of each corpus and seed is added
to the results file, and is not run again. Every model starts from `en`, unless --set says otherwise.
"""

import argparse
import json
import random
import statistics
from collections import defaultdict
from pathlib import Path

from rows import ROWS, Bench

import kerasner
from kerasner.console import print_table
from kerasner.corpus.types import sentences_of
from kerasner.data.datasets import load_dataset
from kerasner.files import write_text


def corpus(name, arguments):
    """Give the documents to train on and to score on. AnEM has no dev set, so its last fifth stands in for one."""
    if name == "conll2003":
        train, dev, test = load_dataset(name, str(arguments.data / name))
    else:
        train, test = (
            kerasner.read(arguments.data / "anem" / f"AnEM.{part}").documents for part in ("train", "test")
        )
        cut = len(train) * 4 // 5
        train, dev = (train[:cut], train[cut:]) if arguments.on == "dev" else (train, [])
    kept, left = [], arguments.sentences or len(sentences_of(train))
    for document in random.Random(0).sample(train, len(train)):
        if left > 0:
            kept.append(document)
            left -= len(document.sentences)
    return kept, dev if arguments.on == "dev" else test


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="holds conll2003/, anem/ and wikigold/")
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--corpora", nargs="+", choices=["conll2003", "anem"], default=["conll2003", "anem"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--sentences", type=int, help="use only about this many training sentences")
    parser.add_argument("--epochs", type=int, help="default: as train chooses")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--on", choices=["dev", "test"], default="test")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", dest="settings")
    arguments = parser.parse_args()
    size = {name: getattr(arguments, name) for name in ("sentences", "epochs", "folds", "on", "settings")}
    lines = arguments.results.read_text().splitlines() if arguments.results.exists() else []
    done, found = [json.loads(line) for line in lines], defaultdict(list)
    for name in arguments.corpora:
        train, test = corpus(name, arguments)
        for row in arguments.rows:
            for seed in arguments.seeds if row != "keep-types" or name == "anem" else ():
                key = {"format": 1, "row": row, "corpus": name, "seed": seed, **size}
                if not (result := next((own for own in done if own.items() >= key.items()), None)):
                    done.append(result := key | {"figures": ROWS[row](Bench(train, test, seed, arguments))})
                    write_text(arguments.results, "".join(json.dumps(own) + "\n" for own in done))
                for figure, value in result["figures"].items():
                    found[row, name, figure].append(value)
    table = [
        [
            *key,
            "not reached" if None in values else f"{statistics.fmean(values):.1f}",
            ", ".join(map(str, values)),
        ]
        for key, values in found.items()
    ]
    print_table(["row", "corpus", "figure", "mean", "each seed"], table, left=(0, 1, 2))


if __name__ == "__main__":
    main()
