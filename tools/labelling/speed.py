"""Time `kerasner suggest` beside `kerasner tag` on one pool, and give each one's peak memory.

    python tools/labelling/speed.py TEXT.jsonl... --lines 1000000

The pool has the texts' sentences, and then as many new ones as it needs, each made of two sentences' halves.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from kerasner.documents.sentences import read_sentences
from kerasner.text.tokens import Tokenizer

WRITE_POOL = "--write-pool"


def write_pool(files, count, path):
    sentences, rng = list(islice(read_sentences(files, Tokenizer()), count)), random.Random(0)
    with open(path, "w", encoding="utf-8") as pool:
        for number in range(count):
            first, second = (sentences[number],) * 2 if number < len(sentences) else rng.sample(sentences, 2)
            print(*first[: len(first) // 2], *second[len(second) // 2 :], file=pool)


def cost(*arguments):
    """Give a command's processor seconds and its peak megabytes."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument(WRITE_POOL, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write_pool:
        return write_pool(arguments.files, arguments.lines, arguments.write_pool)
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so the pool is made in a process of its own.
        pool = Path(folder, "pool.txt")
        cost(*sys.argv, WRITE_POOL, pool)
        tag, suggest = (cost("-m", "kerasner", command, pool, "--lines") for command in ("tag", "suggest"))
    for name, (seconds, megabytes) in {"tag": tag, "suggest": suggest}.items():
        print(f"{name}: {seconds:.1f} s, {megabytes:.0f} MB")
    print(f"suggest takes {suggest[0] / tag[0]:.2f} times as long as tag on {arguments.lines:,} lines")


if __name__ == "__main__":
    main()
