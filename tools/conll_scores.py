"""Score CoNLL-2003 models in every way that the docs report.

python tools/conll_scores.py MODEL... [--part dev|test] [--wikigold FOLDER]
"""

import argparse
import re
import textwrap
from dataclasses import replace
from pathlib import Path

from rawtext import f1, raw_documents

from kerasner import Tagger, read
from kerasner.console import print_table
from kerasner.corpus.types import Document
from kerasner.data.datasets import load_dataset
from kerasner.evaluation.predictions import labelled_names, predict
from kerasner.evaluation.scores import grouped, score


def wrapped(text: str) -> str:
    """With some spaces turned into line ends, so that every offset stays."""
    return re.sub(
        r"[^\n]+",
        lambda line: textwrap.fill(line[0], 72, break_long_words=False, break_on_hyphens=False),
        text,
    )


def measure(tagger, gold, train, wikigold) -> dict[str, float]:
    def on(documents, recase=str):
        recased = [
            Document([replace(s, tokens=list(map(recase, s.tokens))) for s in d.sentences]) for d in documents
        ]
        return 100 * score(predict(tagger, recased)).f1

    seen = {text for text, _ in labelled_names(train)}
    passages, raw = predict(tagger, gold), raw_documents(gold)
    alone = predict(tagger, [Document([s]) for document in gold for s in document.sentences])
    groups = grouped(alone, lambda p, s: str(s.label != "MISC" and p.text_between(*s[:2]) not in seen))
    return {
        "gold tokens": on(gold),
        "each sentence alone": 100 * score(alone).f1,
        "raw text, wrapped at 72": f1(raw, tagger.tag_many(wrapped(text) for text, _ in raw)),
        "raw text": f1(raw, tagger.tag_many(text for text, _ in raw)),
        "lower case": on(gold, str.lower),
        "capitals": on(gold, str.upper),
        "unseen PER, ORG, LOC, alone": 100 * groups["True"].f1,
        **({"WikiGold": on(wikigold)} if wikigold else {}),
        "calibration error, %": 100 * score(passages).calibration_error,
        "sentences that differ in a batch": sum(
            list(tagger.spans([p.source])[0]) != list(p.predicted) for p in alone
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--part", choices=["dev", "test"], default="dev")
    parser.add_argument("--wikigold", type=Path, help="a folder with dev.txt and test.txt")
    arguments = parser.parse_args()
    splits = load_dataset("conll2003")
    wikigold = arguments.wikigold and read(arguments.wikigold / f"{arguments.part}.txt").documents
    results = [
        measure(Tagger.load(m), getattr(splits, arguments.part), splits.train, wikigold)
        for m in arguments.models
    ]
    rows = {name: [result[name] for result in results] for name in results[0]}
    print_table(
        [arguments.part, *(Path(model).name for model in arguments.models), "mean"],
        [[name, *(f"{x:.2f}" for x in (*row, sum(row) / len(row)))] for name, row in rows.items()],
    )


if __name__ == "__main__":
    main()
