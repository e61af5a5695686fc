"""Measure a student of a chat model, with a local server that stands in for one by degrading gold labels.

    python tools/own_types/simulated_teacher.py --gold train.txt --test test.txt

The server is asked about the sentences of --gold, as `kerasner distill --teacher-url` asks a real one. It leaves
entities out, moves their edges, changes their types, marks ordinary words and invents strings. Half of its mistakes are
systematic: they depend only on the name, and so recur wherever it does, and no student can average them away. The
teacher is scored by asking it about the sentences of --test, which the student never sees.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import kerasner
from kerasner.console import print_table
from kerasner.corpus.types import labels_of
from kerasner.text.tags import Span
from kerasner.training.teachers.chat_teacher import ChatTeacher
from kerasner.training.teachers.type_descriptions import read_types

MISTAKES = {"none": 0.56, "missed": 0.2, "edge": 0.14, "type": 0.08, "invented": 0.02}
SPURIOUS = 0.1
"""The number of ordinary words that are marked, for each true entity."""
_SHORTEST_SPURIOUS = 5


class Simulation:
    """Lists the names in a gold sentence, with mistakes."""

    def __init__(self, sentences, seed):
        self.gold, self.seed = {" ".join(s.tokens): s for s in sentences}, seed
        self.labels = sorted(labels_of(sentences))
        self.spurious = (
            SPURIOUS * labels_of(sentences).total() / sum(len(self.ordinary(s)) for s in sentences)
        )

    def answer(self, text):
        sentence, listed = self.gold.get(text), []
        for start, end, label in sentence.spans if sentence else ():
            rng = self.chance(" ".join(sentence.tokens[start:end]), text)
            (mistake,) = rng.choices(list(MISTAKES), MISTAKES.values())
            if mistake == "edge":
                edges = [(start - 1, end), (start, end + 1), (start + 1, end), (start, end - 1)]
                start, end = rng.choice(
                    [e for e in edges if 0 <= e[0] < e[1] <= len(sentence.tokens)] or [(0, 1)]
                )
            elif mistake == "type":
                label = rng.choice([other for other in self.labels if other != label] or [label])
            name = " ".join(sentence.tokens[start:end]) + "qs" * (mistake == "invented")
            listed += [] if mistake == "missed" else [(start, name, label)]
        for at, word in self.ordinary(sentence) if sentence else ():
            if (rng := self.chance(word, text)).random() < self.spurious:
                listed.append((at, word, rng.choice(self.labels)))
        return {"entities": [{"text": name, "type": label} for _, name, label in sorted(listed)]}

    def chance(self, name, text):
        """Give a random generator which, for half of all names, is the same in every text."""
        rng = random.Random(f"{self.seed} {name.lower()}")
        return rng if rng.random() < 0.5 else random.Random(f"{self.seed} {name} {text}")

    @staticmethod
    def ordinary(sentence):
        words = enumerate(zip(sentence.tokens, sentence.tags, strict=True))
        return [(at, word) for at, (word, tag) in words if tag == "O" and len(word) >= _SHORTEST_SPURIOUS]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        message = {"content": json.dumps(self.server.simulation.answer(text))}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"finish_reason": "stop", "message": message}]}).encode())

    def log_message(self, *arguments):
        pass


def teacher_f1(teacher, sentences):
    """Score the teacher on sentences, after its strings have been aligned with them."""
    right = total = 0
    for sentence, found in zip(
        sentences, teacher.label([" ".join(s.tokens) for s in sentences]), strict=True
    ):
        starts = [len(" ".join([*sentence.tokens[:at], ""])) for at in range(len(sentence.tokens) + 1)]
        gold = {Span(starts[start], starts[end] - 1, label) for start, end, label in sentence.spans}
        right, total = right + len(gold.intersection(found)), total + len(gold) + len(found)
    return 2 * right / total


def measure(arguments, seed, folder):
    """Give the test F1 of the teacher and of its student, and the student's CPU time in minutes."""
    train, test = (kerasner.read(path).sentences for path in (arguments.gold, arguments.test))
    os.environ["KERASNER_CACHE"] = str(folder)
    types, settings = folder / "types.toml", dict(setting.split("=", 1) for setting in arguments.settings)
    types.write_text("".join(f'"{label}" = "A {label}."\n' for label in labels_of(train)), encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.simulation, url = Simulation(train + test, seed), f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        started = time.process_time()
        run = kerasner.train(
            test=arguments.test, texts=[" ".join(s.tokens) for s in train], teacher="simulated", teacher_url=url,
            types=types, seed=seed, output=folder / "run", **settings,
        )  # fmt: skip
        minutes = (time.process_time() - started) / 60
        teacher = teacher_f1(ChatTeacher("simulated", url, read_types(types)), test)
        server.shutdown()
    return 100 * teacher, 100 * run.test.f1, minutes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--gold", type=Path, required=True, help="labelled data, whose text the teacher labels"
    )
    parser.add_argument("--test", type=Path, required=True, help="labelled data to score on")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", dest="settings")
    arguments, rows = parser.parse_args(), {}
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            rows[seed] = measure(arguments, seed, Path(folder))
    rows["mean"] = tuple(map(statistics.fmean, zip(*rows.values(), strict=True)))
    table = [[seed, *(f"{value:.1f}" for value in row)] for seed, row in rows.items()]
    print_table(["seed", "teacher's F1", "student's F1", "CPU minutes"], table)


if __name__ == "__main__":
    main()
