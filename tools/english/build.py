"""Rebuild the English model that ships in the package. Needs the distill extra, spaCy's en_core_web_lg and CoNLL-2003.

    python tools/english/build.py --text wikipedia.jsonl world-news.jsonl bbc-2005.jsonl --work runs/english

Steps that are done are skipped, so an interrupted build goes on where it stopped.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from everyday import everyday_sentences
from vectors import ENCODER, write_table

from kerasner.data.corpus import Source
from kerasner.data.datasets import dataset_source
from kerasner.data.writing import as_jsonl
from kerasner.files import replacing, write_text
from kerasner.jobs.train import train
from kerasner.runtime.model_file import ENGLISH, ModelFile
from kerasner.training.config import TaggerConfig
from kerasner.training.distill import load_data
from kerasner.training.english_vectors import COMPONENTS
from kerasner.training.settings import build_config

TEACHER = "dslim/bert-base-NER"
EVERYDAY = 2000
RECIPE = {
    "vector_size": COMPONENTS + 13,
    "vector_megabytes": 13.2,
    "entity_sentences": 0.0,
    "units": 144,
    "input_dropout": 0.15,
    "dropout": 0.25,
    "word_dropout": 0.08,
    "swap_names": 0.05,
    "lower_case": 0.08,
    "upper_case": 0.09,
    "weight_decay": 0.02,
    "batch_size": 48,
    "taught_per_epoch": 30_000,
    "epochs": 32,
}
SOURCES = [
    dataset_source("conll2003"),
    Source("data", "everyday patterns", "written for this package and model-labelled"),
    Source("teacher", TEACHER, "MIT; trained on CoNLL-2003"),
    Source("text", "world news", "Shan et al. 2023; research use; labelled by the teacher"),
    Source("text", "BBC 2005", "Greene and Cunningham 2006; research use; labelled by the teacher"),
    Source("text", "Wikipedia", "Tedeschi et al. 2021; research use; labelled by the teacher"),
    Source("vectors", "en_core_web_lg", "Explosion's vectors; CC0"),
    Source("vectors", ENCODER, "Devlin et al. 2019; Apache 2.0"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--text", nargs="+", required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--run", default="run", help="the run's folder, inside --work")
    parser.add_argument("--output", type=Path, default=ENGLISH)
    arguments = parser.parse_args()
    teaching = {"teacher": TEACHER, "text": arguments.text}
    files = {name: arguments.work / name for name in ("train.jsonl", "dev.jsonl", "words.bin")}
    if not files["words.bin"].exists():
        splits, _, taught = load_data(
            build_config(TaggerConfig, options={"dataset": "conll2003", **teaching})
        )
        everyday = everyday_sentences(splits.train + taught, EVERYDAY)
        write_text(files["train.jsonl"], "".join(as_jsonl(splits.train + everyday)))
        write_text(files["dev.jsonl"], "".join(as_jsonl(splits.dev)))
        with replacing(files["words.bin"]) as scratch:
            write_table(splits.train + taught, "en_core_web_lg", scratch)
    config = build_config(
        TaggerConfig,
        assignments=[*(f"{name}={value}" for name, value in RECIPE.items()), *arguments.set],
        options={
            "train": files["train.jsonl"],
            "dev": files["dev.jsonl"],
            "vectors": [files["words.bin"]],
            **teaching,
        },
    )
    metrics = train(config, arguments.work / arguments.run, resume=True)
    model = ModelFile.read(arguments.work / arguments.run)
    replace(model, about=model.about | {"sources": [source._asdict() for source in SOURCES]}).write(
        arguments.output
    )
    print(
        f"dev F1 {100 * metrics['dev']['f1']:.2f}; wrote {arguments.output}, {arguments.output.stat().st_size:,} bytes"
    )


if __name__ == "__main__":
    main()
