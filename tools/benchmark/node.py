"""The npm package in Node, natively and in WebAssembly, beside Python's `Tagger`. For Linux.

    python tools/benchmark/node.py --wikigold FOLDER [--rounds N] [--no-wasm]

It needs `npm install --ignore-scripts` in examples/web. The text of test.txt is tagged in three ways: as documents and
as sentences with `tag_many`, and sentence by sentence with `tag`. Times are the CPU time of a fresh process, with all
its threads, in the median of seven passes. Loading counts from the start of the process to its first answer, and the
memory is its peak until then. The systems take turns, and each figure is the median over the rounds.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parents[1]))

PASSES = 7
SYSTEMS = {"python": "Python", "native": "Node, onnxruntime-node", "wasm": "Node, WebAssembly"}


def measure_python(job: dict) -> dict:
    """Do what node.mjs does: give the cost of loading, and the CPU seconds of each pass over each task."""
    from kerasner import Tagger

    tagger = Tagger.load(job["model"])
    tagger.tag("Ada flew to New York.")
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    result = {"load": time.process_time(), "memory": int(peak) * 1024}
    for name, texts in job["tasks"].items():
        result[name] = []
        for _ in range(job["passes"]):
            started = time.process_time()
            for _ in map(tagger.tag, texts) if name == "one by one" else tagger.tag_many(texts):
                pass
            result[name].append(time.process_time() - started)
    return result


def measure(runtime: str, job: dict) -> dict[str, float]:
    """Run a job in a fresh process, and give the cost of loading and the seconds of each task's median pass."""
    script = Path(__file__).with_suffix(".mjs")
    command = [sys.executable, __file__, "--child"] if runtime == "python" else ["node", script]
    data = json.dumps(job | {"runtime": runtime}).encode()
    result = json.loads(
        subprocess.check_output(command, input=data, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    )
    return result | {name: median(result[name]) for name in job["tasks"]}


def main() -> None:
    """Print a row for each system."""
    from rawtext import raw_documents

    from kerasner import read
    from kerasner.corpus.types import Document, sentences_of
    from kerasner.modelfile.model_file import model_path

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--wikigold", type=Path, required=True, help="a folder with test.txt")
    parser.add_argument("--model", type=model_path, default="en")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-wasm", action="store_true", help="leave out WebAssembly, which takes longest")
    given = parser.parse_args()
    documents = read(given.wikigold / "test.txt").documents
    sentences = [Document([sentence]) for sentence in sentences_of(documents)]
    tasks = {"documents": documents, "sentences": sentences, "one by one": sentences[::4]}
    words = {name: sum(len(s.tokens) for s in sentences_of(part)) for name, part in tasks.items()}
    texts = {name: [text for text, _ in raw_documents(part)] for name, part in tasks.items()}
    job = {"model": str(given.model), "tasks": texts, "passes": PASSES}
    runtimes = [name for name in SYSTEMS if not (name == "wasm" and given.no_wasm)]
    rounds = [{name: measure(name, job) for name in runtimes} for _ in range(given.rounds)]

    def middle(runtime: str, key: str) -> float:
        return median(one[runtime][key] for one in rounds)

    def speed(runtime: str, task: str) -> str:
        ratio = middle("python", task) / middle(runtime, task)
        return f"{float(f'{words[task] / middle(runtime, task):.2g}'):,.0f} ({ratio:.2f}×)"

    print(
        "| Words a second | Documents | Sentences | One by one | Load, s | Memory, MB |\n|---|---|---|---|---|---|"
    )
    for runtime in runtimes:
        load = f"{middle(runtime, 'load'):.2f}", f"{middle(runtime, 'memory') / 1e6:.0f}"
        print("|", " | ".join([SYSTEMS[runtime], *(speed(runtime, task) for task in tasks), *load]), "|")


if __name__ == "__main__":
    if sys.argv[1:] == ["--child"]:
        print(json.dumps(measure_python(json.load(sys.stdin))))
    else:
        main()
