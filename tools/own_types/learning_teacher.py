"""Measure what a teacher that learns from a few labels adds to those labels alone.

    python tools/own_types/learning_teacher.py --train train.txt --text text.jsonl --test test.txt
    python tools/own_types/learning_teacher.py --dataset wnut17

Each seed runs `kerasner train` and `kerasner distill` with their defaults and an empty cache of answers. With
--dataset, the labels are 200 random training sentences, and the other training sentences are the text.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from kerasner import Run
from kerasner.console import print_table
from kerasner.corpus.types import Document, sentences_of
from kerasner.corpus.writing import as_conll
from kerasner.data.datasets import load_dataset

LABELLED = 200


def sample_of(dataset, folder):
    """Write a data set's labelled sample, text and test set into `folder`, and give their paths."""
    splits = load_dataset(dataset)
    random.Random(0).shuffle(sentences := sentences_of(splits.train))
    files = {
        "train.txt": as_conll([Document([sentence]) for sentence in sentences[:LABELLED]]),
        "text.jsonl": (json.dumps({"text": " ".join(s.tokens)}) + "\n" for s in sentences[LABELLED:]),
        "test.txt": as_conll(splits.test),
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(lines), encoding="utf-8")
    return [folder / name for name in files]


def run(*arguments):
    """Run a command that trains, and give its test F1, its CPU time in minutes, and the model that it kept."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "kerasner", *arguments, "--output", f"{folder}/run"]
        before = os.times()
        subprocess.run(list(map(str, command)), env=os.environ | {"KERASNER_CACHE": folder}, check=True)
        seconds, finished = sum(os.times()[2:4]) - sum(before[2:4]), Run.load(f"{folder}/run")
    return 100 * finished.test.f1, seconds / 60, finished.contest.kept if finished.contest else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--dataset", help="a named data set, in place of --train, --text and --test")
    source.add_argument("--train", type=Path, help="the labelled sentences")
    parser.add_argument("--text", type=Path, help="the unlabelled text")
    parser.add_argument("--test", type=Path, help="labelled data to score on")
    parser.add_argument("--teacher", default="FacebookAI/roberta-base")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        given = arguments.train, arguments.text, arguments.test
        train, text, test = sample_of(arguments.dataset, Path(folder)) if arguments.dataset else given
        table = []
        for command in (["train"], ["distill", "--teacher", arguments.teacher, "--text", text]):
            runs = [
                run(*command, "--train", train, "--test", test, "--seed", seed) for seed in arguments.seeds
            ]
            scores, minutes, kept = zip(*runs, strict=True)
            each = ", ".join(f"{score:.1f}" for score in scores)
            means = f"{statistics.fmean(scores):.1f}", f"{statistics.fmean(minutes):.1f}"
            table.append([command[0], *means, each, ", ".join(filter(None, kept))])
    print_table(["command", "test F1", "CPU minutes", "F1 of each seed", "kept"], table)


if __name__ == "__main__":
    main()
