"""Time and memory on large inputs. For Linux.

python tools/scale.py inputs|stream|lexicon|corpus|types
"""

import argparse
import json
import random
import string
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

from kerasner import read
from kerasner.corpus.types import sentences_of
from kerasner.corpus.writing import as_conll
from kerasner.data.datasets import load_dataset
from kerasner.evaluation.speed import made_up_sentences, peak_megabytes
from kerasner.lexicon.lists import load_lexicon, write_names
from kerasner.modelfile.model_file import ModelFile
from kerasner.text.tokens import Tokenizer

COMMAND = """
import atexit, sys
from kerasner import cli
from kerasner.evaluation.speed import peak_megabytes
atexit.register(lambda: print(round(peak_megabytes()), file=sys.stderr))
cli.main()
"""
DBPEDIA = {"LOC": 709_772, "MISC": 328_575, "ORG": 231_868, "PER": 1_074_363}


def tag(title: str, path: Path, *options: str) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-c", COMMAND, "tag", path, "--format", "jsonl", *options]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
    print(f"{title}: {time.perf_counter() - started:.1f} s, peak {done.stderr.split()[-1]} MB", flush=True)


def text_file(path: Path, megabytes: float, end: str) -> Path:
    with path.open("w") as file:
        sentences = made_up_sentences()
        while file.tell() < megabytes * 1e6:
            file.writelines(sentence + end for sentence in islice(sentences, 1000))
    return path


def inputs(folder: Path, arguments: argparse.Namespace) -> None:
    path, megabytes, model = folder / "text.txt", arguments.megabytes, ("--model", arguments.model)
    for title, text in {
        "a 400,000-character token": "x" * 400_000,
        "200,000 tokens and no sentence end": ", " * 200_000,
    }.items():
        path.write_text(text)
        tag(title, path, *model)
    tag(f"{megabytes:g} MB on one line", text_file(path, megabytes, " 🚀 "), "--lines", *model)
    (folder / "text.jsonl").write_text(json.dumps({"text": path.read_text()}, ensure_ascii=False))
    tag("the same as one JSON record", folder / "text.jsonl", *model)


def stream(folder: Path, arguments: argparse.Namespace) -> None:
    for size in (arguments.megabytes / 100, arguments.megabytes):
        path = text_file(folder / "text.txt", size, "\n")
        tag(f"{size:g} MB of lines", path, "--lines", "--model", arguments.model)


def untrained(path: Path, lexicons=(), labels=None) -> None:
    """Write the default model for CoNLL-2003 as it is before training, with other lexicons or labels."""
    from kerasner.training.startup import start_tensorflow

    start_tensorflow()
    from kerasner.config.settings import TaggerConfig
    from kerasner.export.convert import convert_tagger
    from kerasner.export.int8 import quantize
    from kerasner.export.tables import product_quantize
    from kerasner.runtime.reference import with_reference
    from kerasner.training.shrinking.shape import in_final_shape
    from kerasner.training.tagger.data import load_data
    from kerasner.training.tagger.prepared import prepare
    from kerasner.training.tagger.trainer import initial_model

    config = TaggerConfig(dataset="conll2003")
    data = prepare(config, load_data(config))
    data = replace(data, featuriser=replace(data.featuriser, lexicons=lexicons), labels=labels or data.labels)
    centroids = [table.centroids for table in data.tables]
    model = in_final_shape(initial_model(config, data), config)
    _, parts = convert_tagger(model, data.featuriser, [], [["A"]], centroids)
    with_reference(ModelFile.of(quantize(product_quantize(parts), ["Ada", "flew", "1"]))).write(path)


def types(folder: Path, _: argparse.Namespace) -> None:
    untrained(folder / "model.onnx", labels=[f"T{number}" for number in range(200)])
    (folder / "text.txt").write_text("Ada flew\n" * 600)
    tag("200 types, 600 short lines", folder / "text.txt", "--lines", "--model", folder / "model.onnx")


def lexicon(folder: Path, _: argparse.Namespace) -> None:
    """Names of one to six words: made-up words, and CoNLL's own, so that real text keeps matching."""
    rng, splits = random.Random(0), load_dataset("conll2003")
    real = [token for sentence in sentences_of(splits.train) for token in sentence.tokens if token.isalpha()]
    words = ["".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(900_000)] + real
    sizes = [1] * 12 + [2] * 46 + [3] * 24 + [4] * 10 + [5] * 5 + [6] * 3
    lists = {
        name: [" ".join(rng.choices(words, k=rng.choice(sizes))) for _ in range(n)]
        for name, n in DBPEDIA.items()
    }
    write_names(folder / "names", lists, "generated")
    started = time.perf_counter()
    large, _ = load_lexicon(str(folder / "names"), Tokenizer(), matching="partial")
    print(
        f"built in {time.perf_counter() - started:.0f} s, peak {peak_megabytes():.0f} MB; {len(large.keys):,} keys"
    )
    del lists
    (folder / "text.txt").write_text("".join(" ".join(s.tokens) + "\n" for s in sentences_of(splits.train)))
    for name, lexicons in {"without": (), "with": (large,)}.items():
        untrained(folder / f"{name}.onnx", lexicons=lexicons)
    for name in ("without", "with") * 2:
        command = [
            "-m",
            "kerasner",
            "bench",
            folder / f"{name}.onnx",
            "--json",
            "--text",
            folder / "text.txt",
            "--sentences",
            "14000",
        ]
        result = json.loads(subprocess.check_output([sys.executable, *command]))
        print(
            "{}: loads in {load_seconds:.2f} s, {peak_mb:.0f} MB, {words_per_second:,.0f} words a second".format(
                name, **result
            )
        )


def corpus(folder: Path, _: argparse.Namespace) -> None:
    from kerasner.training.startup import start_tensorflow

    start_tensorflow()
    from kerasner.config.settings import TaggerConfig
    from kerasner.training.data import TrainingData
    from kerasner.training.tagger.prepared import prepare
    from kerasner.training.tagger.trainer import TaggerTrainer

    splits, config = load_dataset("conll2003"), TaggerConfig(vectors=["none"])
    for times in (1, 10):
        (folder / "train.txt").write_text("".join(as_conll(splits.train)) * times)
        started = time.process_time()
        train = read(folder / "train.txt").documents
        reading = time.process_time() - started
        trainer = TaggerTrainer(
            config, prepare(config, TrainingData(splits._replace(train=train), Tokenizer()))
        )
        started = time.process_time()
        trainer.train_epoch([], lambda part: None)
        print(
            f"{times} × CoNLL-2003: reading {reading:.1f} s, an epoch {time.process_time() - started:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (inputs, stream, lexicon, corpus, types)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--model", default="en", help="the model for inputs and stream")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        jobs[arguments.job](Path(name), arguments)
