"""Score CoNLL-2003 models in every way that the docs report.

python tools/conll_scores.py MODEL... [--part dev|test] [--wikigold FOLDER]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from rawtext import f1, raw_documents

from kerasner import Tagger
from kerasner.console import print_table
from kerasner.data.datasets import load_dataset
from kerasner.data.formats import read_corpus
from kerasner.evaluation.scores import grouped, score


def measure(tagger, gold, train, wikigold) -> dict[str, float]:
    def on(sentences, recase=str):
        sentences = [replace(s, tokens=list(map(recase, s.tokens))) for s in sentences]
        return 100 * score(sentences, tagger.spans([s.tokens for s in sentences]))["f1"]

    seen = {sentence.text_of(span) for sentence in train for span in sentence.spans}
    found, documents = tagger.spans([sentence.tokens for sentence in gold]), raw_documents(gold)
    groups = grouped(gold, found, lambda s, span: str(span.label != "MISC" and s.text_of(span) not in seen))
    return {
        "gold tokens": on(gold),
        "raw text": f1(documents, tagger.tag_many(text for text, _ in documents)),
        "lower case": on(gold, str.lower),
        "capitals": on(gold, str.upper),
        "unseen PER, ORG, LOC": 100 * groups["True"]["f1"],
        **({"WikiGold": on(wikigold)} if wikigold else {}),
        "calibration error, %": 100 * score(gold, found)["calibration_error"],
        "sentences that differ alone": sum(
            list(tagger.spans([s.tokens])[0]) != list(spans) for s, spans in zip(gold, found, strict=True)
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--part", choices=["dev", "test"], default="dev")
    parser.add_argument("--wikigold", type=Path, help="a folder with dev.txt and test.txt")
    arguments = parser.parse_args()
    splits = load_dataset("conll2003")
    wikigold = arguments.wikigold and read_corpus(arguments.wikigold / f"{arguments.part}.txt").sentences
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
