"""Speed, memory and F1 beside spaCy, CRFsuite and BERT: raw text in, entities out. For Linux.

    python tools/benchmark/run.py --wikigold FOLDER [--model RUN]... [--commit COMMIT[:MODEL]]... [--quick]

It installs the peers into the current environment. Every measurement is made in a fresh process on one thread,
the systems take turns, and each figure is the median over the rounds.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))
import peers
from rawtext import f1, raw_documents, spaced

from kerasner import read
from kerasner.corpus.types import sentences_of
from kerasner.data.datasets import load_dataset
from kerasner.text.tokens import Tokenizer

BASELINE = "spaCy sm"
REPEATS = 6
"""Threads are compared on the text this many times over, so that there is enough work to share."""
PEERS = {
    BASELINE: "spacy:en_core_web_sm",
    "spaCy lg": "spacy:en_core_web_lg",
    "CRFsuite": "crfsuite",
    "BERT, int8 ONNX": "bert:int8",
    "BERT, PyTorch": "bert:float",
}
NAMES = {"PER": "PER", "PERSON": "PER", "ORG": "ORG", "LOC": "LOC", "GPE": "LOC", "FAC": "LOC"}
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)


def measure(system: str, work: Path, texts: list[str], mode: str) -> dict:
    (work / "texts.json").write_text(json.dumps(texts))
    command = [
        sys.executable,
        Path(__file__).with_name("systems.py"),
        system,
        work,
        work / "texts.json",
        mode,
    ]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD) as process:
        process.stdout.readline()
        first_answer = time.perf_counter() - started
        return json.loads(process.stdout.read()) | {"first answer": first_answer}


def one_round(system: str, work: Path, texts: list[str], sentences: list[str]) -> dict[str, float]:
    if system.startswith("bert"):
        texts, sentences = texts[::40], sentences[::10]
    many, one = measure(system, work, texts, "many"), measure(system, work, sentences, "one")
    median, tail = 1000 * np.percentile(one["seconds"], [50, 99])
    speed = sum(len(tokens.words) for tokens in Tokenizer().split(texts)) / many["seconds"][0]
    return {
        "speed": speed,
        "median": median,
        "tail": tail,
        "first": one["first answer"],
        "peak": many["peak"],
    }


def thread_gain(system: str, work: Path, texts: list[str]) -> float:
    one, two = (
        measure(f"{system}@{threads}", work, texts * REPEATS, "many")["seconds"][0] for threads in (1, 2)
    )
    return one / two


def names_f1(documents, found) -> float:
    """On PER, ORG and LOC, which every system has."""

    def names(entities):
        return {(start, end, NAMES[label]) for start, end, label, *_ in entities if label in NAMES}

    return f1([(text, names(gold)) for text, gold in documents], map(names, found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--wikigold", type=Path, required=True, help="a folder with dev.txt and test.txt")
    parser.add_argument("--model", action="append", default=[], help="also time this model")
    parser.add_argument(
        "--commit",
        action="append",
        default=[],
        help="also time an earlier commit, with its en or with COMMIT:MODEL",
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help=f"{BASELINE} as the only peer")
    parser.add_argument(
        "--without", action="append", default=[], choices=list(PEERS)[1:], help="leave a peer out"
    )
    parser.add_argument("--work", type=Path, default=Path("runs/benchmark"))
    arguments = parser.parse_args()
    work, conll = arguments.work, load_dataset("conll2003")
    work.mkdir(parents=True, exist_ok=True)
    peers.install(work)
    if not arguments.quick:
        peers.prepare(work, sentences_of(conll.train))
    systems = {f"kerasner {model}": f"kerasner:{model}" for model in ("en", *arguments.model)}
    for commit, _, model in (name.partition(":") for name in arguments.commit):
        systems[f"{commit} {model or 'en'}"] = f"{peers.install_commit(work, commit).name}:{model or 'en'}"
    chosen = [BASELINE] if arguments.quick else PEERS
    systems |= {name: PEERS[name] for name in chosen if name not in arguments.without}
    wikigold = read(arguments.wikigold / "test.txt")
    news, wiki = raw_documents(conll.test), raw_documents(wikigold.documents)
    texts = [text for text, _ in news + wiki]
    sentences = [spaced(s.tokens)[0] for s in wikigold.sentences[:400]]
    rounds = [
        {name: one_round(s, work, texts, sentences) for name, s in systems.items()}
        for _ in range(arguments.rounds)
    ]
    rows = {
        name: {key: np.median([r[name][key] for r in rounds]) for key in rounds[0][name]} for name in systems
    }
    for name, system in systems.items():
        # A peer's answers do not change, and BERT's take minutes.
        stored = work / f"{system.replace(':', '-')}.json" if name in PEERS else work / "own.json"
        if name not in PEERS or not stored.exists():
            stored.write_text(json.dumps(measure(system, work, texts, "many")["found"]))
        found = json.loads(stored.read_text())
        rows[name]["conll"] = names_f1(news, found[: len(news)])
    print(
        "| | Words a second | × spaCy sm | Sentence, ms: median / 99% | First answer, s "
        "| Peak MB | Model MB | Install MB | Names F1, CoNLL |"
    )
    print("|---" * 9 + "|")
    for name, r in rows.items():
        model_size, install_size = peers.sizes(systems[name], work)
        print(
            f"| {name} | {round(r['speed'], -1):,.0f} | {r['speed'] / rows[BASELINE]['speed']:.2f} "
            f"| {r['median']:.2f} / {r['tail']:.2f} | {r['first']:.2f} | {r['peak']:.0f} | {model_size:.1f} "
            f"| {install_size:.0f} | {r['conll']:.1f} |"
        )
    gain = np.median([thread_gain("kerasner:en", work, texts) for _ in range(arguments.rounds)])
    print(f"\nWith two threads, en is {gain:.2f} times as fast as with one.")


if __name__ == "__main__":
    main()
