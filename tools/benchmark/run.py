"""Speed, memory and F1 beside spaCy, CRFsuite and BERT: raw text in, entities out. For Linux.

    python tools/benchmark/run.py --wikigold FOLDER [--model RUN] [--quick]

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

from kerasner.data.datasets import load_dataset
from kerasner.data.formats import read_corpus
from kerasner.export.shrink import quantize
from kerasner.models.restore import stored_weights
from kerasner.runtime.model_file import ModelFile
from kerasner.text.tokens import Tokenizer

BASELINE = "spaCy sm"
PEERS = {
    BASELINE: "spacy:en_core_web_sm",
    "spaCy lg": "spacy:en_core_web_lg",
    "CRFsuite": "crfsuite",
    "BERT, int8 ONNX": "bert:int8",
    "BERT, PyTorch": "bert:float",
}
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
    speed = sum(len(Tokenizer()(text).words) for text in texts) / many["seconds"][0]
    return {
        "speed": speed,
        "median": median,
        "tail": tail,
        "first": one["first answer"],
        "peak": many["peak"],
    }


def peak_gflops() -> float:
    """Of one core, for a large product of float matrices in onnxruntime."""
    import onnx.parser
    import onnxruntime

    text = '<ir_version: 8, opset_import: ["": 17]> g (float[N, N] a) => (float[N, N] b) { b = MatMul(a, a) }'
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(onnx.parser.parse_model(text).SerializeToString(), options)
    matrix, seconds = np.ones((1024, 1024), np.float32), []
    for _ in range(20):
        started = time.perf_counter()
        session.run(None, {"a": matrix})
        seconds.append(time.perf_counter() - started)
    return 2 * 1024**3 / min(seconds) / 1e9


def lstm_flops(model: ModelFile) -> int:
    weights = stored_weights(model)
    return 2 * sum(
        weight.size for name, weight in weights.items() if name.startswith("bilstm/") and "kernel" in name
    )


def draw(rows: dict[str, dict], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 3.8), dpi=120, layout="constrained")
    axes = figure.subplots()
    for name, row in rows.items():
        if name in PEERS or "," not in name:
            point, is_ours = (row["speed"], row["conll"]), name not in PEERS
            axes.scatter(*point, color="C0" if is_ours else "grey")
            shift = (0, -14) if name in ("kerasner en", "BERT, int8 ONNX", BASELINE) else (0, 7)
            axes.annotate(name, point, xytext=shift, textcoords="offset points", ha="center", size=9)
    axes.set(xscale="log", xlabel="words a second, one thread", ylabel="F1 on raw CoNLL-2003 test text")
    axes.margins(0.13)
    axes.grid(alpha=0.3)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--wikigold", type=Path, required=True, help="a folder with dev.txt and test.txt")
    parser.add_argument("--model", help="a model that `kerasner train` made with no flags")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help=f"{BASELINE} as the only peer")
    parser.add_argument("--work", type=Path, default=Path("runs/benchmark"))
    arguments = parser.parse_args()
    work, conll = arguments.work, load_dataset("conll2003")
    work.mkdir(parents=True, exist_ok=True)
    peers.install(work)
    if not arguments.quick:
        peers.prepare(work, conll.train)
    systems, flops = {}, {}
    for title, model in {"en": "en", "default": arguments.model}.items():
        if model:
            quantize(ModelFile.read(model)).write(work / f"{title}-int8.onnx")
            flops[f"kerasner {title}"] = lstm_flops(ModelFile.read(model))
            systems[f"kerasner {title}"] = f"kerasner:{model}"
            systems[f"kerasner {title}, int8"] = f"kerasner:{work / f'{title}-int8.onnx'}"
            systems[f"kerasner {title}, 2 cores"] = f"kerasner:{model}@2"
    systems |= {BASELINE: PEERS[BASELINE]} if arguments.quick else PEERS
    news, wiki = (
        raw_documents(conll.test),
        raw_documents(read_corpus(arguments.wikigold / "test.txt").sentences),
    )
    texts = [text for text, _ in news + wiki]
    sentences = [spaced(s.tokens)[0] for s in read_corpus(arguments.wikigold / "test.txt").sentences[:400]]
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
        rows[name] |= {"conll": f1(news, found[: len(news)]), "wiki": f1(wiki, found[len(news) :])}
    print(
        "| | Words a second | × spaCy sm | Sentence, ms: median / 99% | First answer, s "
        "| Peak MB | Model MB | Install MB | F1 CoNLL | F1 WikiGold |"
    )
    print("|---" * 10 + "|")
    for name, r in rows.items():
        model_size, install_size = peers.sizes(systems[name], work)
        print(
            f"| {name} | {round(r['speed'], -1):,.0f} | {r['speed'] / rows[BASELINE]['speed']:.2f} "
            f"| {r['median']:.2f} / {r['tail']:.2f} | {r['first']:.2f} | {r['peak']:.0f} | {model_size:.0f} "
            f"| {install_size:.0f} | {r['conll']:.1f} | {r['wiki']:.1f} |"
        )
    peak = peak_gflops()
    for name, each in flops.items():
        print(
            f"\n{name}: its LSTM's products alone are {each * rows[name]['speed'] / 1e9 / peak:.0%} "
            f"of the core's {peak:.0f} GFLOP/s."
        )
    draw(rows, work / "speed.png")


if __name__ == "__main__":
    main()
