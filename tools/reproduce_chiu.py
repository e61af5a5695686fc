"""Train Chiu and Nichols' models on CoNLL-2003, and print the results beside the paper's as a Markdown table.

    python tools/reproduce_chiu.py [ROW...] [--seeds N] [--jobs N] [--runs FOLDER] [--table-only]

Finished runs are kept, so the script can be stopped and started again, also with more seeds.
The table reports every converged run in the folder, and says "not run" where there is none.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from kerasner.evaluation.significance import spread
from kerasner.jobs.run import read_run


class Row(NamedTuple):
    """One model of the table.

    Attributes:
        title: The row's first cell.
        paper: The test F1 that the paper reports for its closest model.
        settings: The settings to pass to `kerasner train` with `--set`.
        difference: What the paper's model has and this one lacks.
        preset: The preset that the settings are laid over, if any.
    """

    title: str
    paper: str
    settings: dict[str, object]
    difference: str = ""
    preset: str | None = None


# The variants state every setting of the network and of its training, so that they do not move with the defaults.
BLSTM_CNN = {
    # Features of each word
    "vectors": ["none"],
    "vector_size": 80,
    "vector_megabytes": 12.8,
    "compress_vectors": False,
    "update_vectors": False,
    "fold_digits": False,
    "max_word_length": 20,
    "char_size": 25,
    "char_widths": [3],
    "char_filters": 64,
    "char_types": False,
    "capitalisation": False,
    "highway_layers": 1,
    "projection": 0,
    # Encoder and decoder
    "encoder": "bilstm",
    "layers": 1,
    "units": 160,
    "loss": "crf",
    "transitions": True,
    "context": False,
    # Optimisation
    "epochs": 6,
    "batch_size": 32,
    "optimizer": "adam",
    "learning_rate": 0.003,
    "word_learning_rate": 0.1,
    "schedule": "cosine",
    "clip_norm": 5.0,
    "weight_decay": 0.1,
    "average_weights": True,
    "narrow_to": 0,
    "prune": 0,
    # Dropout and data augmentation
    "dropout": 0.45,
    "input_dropout": 0.25,
    "word_dropout": 0.05,
    "entity_sentences": 0.75,
    "lower_case": 0.1,
    "upper_case": 0.04,
    "swap_names": 0.1,
}
WITH_VECTORS = BLSTM_CNN | {"vectors": ["glove"]}
WITH_LEXICON = WITH_VECTORS | {
    "lexicons": ["senna"],
    "lexicon_matching": ["exact"],
    "lexicon_encoding": "bioes",
}
FEED_FORWARD = WITH_LEXICON | {"encoder": "window", "window": 5, "char_filters": 0, "capitalisation": True}
NO_DROPOUT = WITH_LEXICON | {"dropout": 0, "input_dropout": 0, "word_dropout": 0}

SENNA_AND_DBPEDIA = "SENNA's vectors, DBpedia"
ROWS = {
    "paper": Row("The `chiu-conll2003` preset", "91.09 ± 0.15", {}, "DBpedia", "chiu-conll2003"),
    "paper-short": Row(
        "The same preset, for 16 of its 80 epochs",
        "–",
        {"epochs": 16, "converged_f1": 0},
        preset="chiu-conll2003",
    ),
    "feed-forward": Row(
        "Feed-forward + vectors + capitalisation + lexicon", "89.67", FEED_FORWARD, SENNA_AND_DBPEDIA
    ),
    "blstm": Row("BLSTM", "76.29", BLSTM_CNN | {"char_filters": 0}),
    "blstm-cnn": Row("BLSTM-CNN", "83.38", BLSTM_CNN),
    "vectors": Row("BLSTM-CNN + vectors", "90.91", WITH_VECTORS, "SENNA's vectors"),
    "lexicon-yn": Row("BLSTM-CNN + vectors + lexicon (YN)", "–", WITH_LEXICON | {"lexicon_encoding": "yn"}),
    "lexicon": Row("BLSTM-CNN + vectors + lexicon (BIOES)", "91.23 ± 0.16", WITH_LEXICON, SENNA_AND_DBPEDIA),
    "no-dropout": Row("The BIOES model without dropout", "90.76", NO_DROPOUT, SENNA_AND_DBPEDIA),
    "cross-entropy": Row("The BIOES model with cross-entropy", "–", WITH_LEXICON | {"loss": "cross-entropy"}),
    "no-highway": Row("The BIOES model without its highway layer", "–", WITH_LEXICON | {"highway_layers": 0}),
}
"""Each row, under the name of its folder."""

NEEDS_OTHER_DATA = [
    Row("BLSTM-CNN + SENNA's vectors + both lexicons", "91.62 ± 0.33", {}, SENNA_AND_DBPEDIA),
    Row("BLSTM-CNN + DBpedia (partial, BIOES)", "86.18", {}, "DBpedia"),
    Row("The `chiu-ontonotes` preset, on OntoNotes", "86.28 ± 0.26", {}, "OntoNotes"),
]
"""Results of the paper that this script does not train, because their data cannot be downloaded for it."""


def training_options(row: Row) -> list[str]:
    """Spell a row's model as options of `kerasner train`.

    Args:
        row: The model to train.

    Returns:
        The options, without those for seeds and the output folder.
    """
    options = ["--dataset", "conll2003", *(["--preset", row.preset] if row.preset else [])]
    for name, value in row.settings.items():
        options += ["--set", f"{name}={json.dumps(value)}"]
    return options


def table_line(row: Row, folder: Path | None = None) -> str:
    """Format one line of the table.

    Args:
        row: The model.
        folder: The folder that holds a run for each of its seeds. It need not exist.

    Returns:
        The line in Markdown, with the mean test F1 of the converged runs and their number.
    """
    runs = [read_run(metrics.parent) for metrics in folder.glob("seed-*/metrics.json")] if folder else []
    scores = [run.scores["test"].f1 for run in runs if run.converged]
    result = spread(scores) if scores else "did not converge" if runs else "not run"
    seeds = len(runs) if len(scores) == len(runs) else f"{len(scores)} of {len(runs)} converged"
    return f"| {row.title} | {row.paper} | {result} | {seeds or ''} | {row.difference} |"


def main() -> None:
    """Train the rows that the command line names, and print the table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--seeds", type=int, default=1, help="seeds to train of each row (default: 1)")
    parser.add_argument("--jobs", type=int, default=1, help="seeds to train at a time (default: 1)")
    parser.add_argument("--runs", type=Path, default=Path("runs/chiu"), help="the folder for the runs")
    parser.add_argument("--table-only", action="store_true", help="train nothing")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"unknown row {', '.join(unknown)}; choose from {', '.join(ROWS)}")

    for name in () if arguments.table_only else arguments.rows or ROWS:
        command = [sys.executable, "-m", "kerasner", "train", *training_options(ROWS[name]), "--resume"]
        command += ["--seeds", str(arguments.seeds), "--jobs", str(arguments.jobs)]
        subprocess.run([*command, "--output", str(arguments.runs / name)], stdout=sys.stderr, check=True)

    print("| Model | Paper | Here | Seeds | Only the paper has |\n|---|---|---|---|---|")
    for name, row in ROWS.items():
        print(table_line(row, arguments.runs / name))
    for row in NEEDS_OTHER_DATA:
        print(table_line(row))


if __name__ == "__main__":
    main()
