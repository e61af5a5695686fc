"""Chiu and Nichols' CoNLL-2003 results beside ours, as a Markdown table.

    python tools/reproduce_chiu.py [ROW...] [--runs FOLDER] [--table-only]

Finished runs are kept, so the script can be stopped and started again.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from kerasner.evaluation.significance import converged_runs, show_spread

SHORT = "--epochs 10"
NO_CNN, NO_CAPS = "--set char_filters=0", "--set capitalisation=false"
SENNA_VECTORS = "the paper has SENNA's vectors"
# Folder: title, the paper's F1, seeds, options, and what differs.
ROWS = {
    "paper": ("`chiu-conll2003`, train + dev", "91.09 ± 0.15", 2, "--preset chiu-conll2003", "no DBpedia lexicon"),
    "feed-forward": ("Feed-forward + vectors + caps + lexicon", "89.67", 3, f"{SHORT} {NO_CNN} --set encoder=window --lexicon senna", f"{SENNA_VECTORS} and DBpedia"),
    "blstm": ("BLSTM", "76.29", 3, f"{SHORT} {NO_CNN} {NO_CAPS} --vectors none --set word_learning_rate=0.2", ""),
    "blstm-cnn": ("BLSTM-CNN", "83.38", 3, f"{SHORT} {NO_CAPS} --vectors none --set word_learning_rate=0.2", ""),
    "vectors": ("+ vectors", "90.91", 3, f"{SHORT} {NO_CAPS}", SENNA_VECTORS),
    "lexicon-yn": ("+ vectors + lexicon, YN", "–", 3, f"{SHORT} {NO_CAPS} --lexicon senna --set lexicon_encoding=yn", "the paper has this without vectors: 86.21"),
    "lexicon": ("+ vectors + lexicon, BIOES", "91.23 ± 0.16", 3, f"{SHORT} {NO_CAPS} --lexicon senna", f"{SENNA_VECTORS} and DBpedia"),
    "no-dropout": ("the same, no dropout", "90.76", 3, f"{SHORT} {NO_CAPS} --lexicon senna --set dropout=0 --set input_dropout=0 --set word_dropout=0", "as above"),
    "cross-entropy": ("the same, cross-entropy", "–", 3, f"{SHORT} {NO_CAPS} --lexicon senna --set loss=cross-entropy", "the paper says that it did as well"),
    "no-highway": ("the same, no highway layer", "–", 3, f"{SHORT} {NO_CAPS} --lexicon senna --set highway_layers=0", "the paper never has one"),
    "accurate": ("`accurate`", "91.23 ± 0.16", 5, "--preset accurate", "two vector tables; train alone in both"),
}  # fmt: skip
NEEDS_OTHER_DATA = {
    "SENNA's vectors + both lexicons, train + dev": "91.62 ± 0.33",
    "BLSTM-CNN + DBpedia, partial BIOES": "86.18",
    "OntoNotes, `chiu-ontonotes`": "86.28 ± 0.26",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--runs", type=Path, default=Path("runs/chiu"))
    parser.add_argument("--table-only", action="store_true")
    arguments = parser.parse_args()
    for name in () if arguments.table_only else arguments.rows or ROWS:
        _, _, seeds, options, _ = ROWS[name]
        command = f"-m kerasner train --dataset conll2003 --resume --seeds {seeds} {options} --output".split()
        subprocess.run([sys.executable, *command, str(arguments.runs / name)], stdout=sys.stderr, check=True)
    print("| Model | Paper | Here | Seeds | What differs |\n|---|---|---|---|---|")
    for name, (title, paper, _, _, differs) in ROWS.items():
        folder = arguments.runs / name
        scores = (
            [run["test"]["f1"] for run in converged_runs(folder)]
            if any(folder.glob("*/metrics.json"))
            else []
        )
        print(
            f"| {title} | {paper} | {show_spread(scores) if scores else 'not run'} | {len(scores) or ''} | {differs} |"
        )
    for title, paper in NEEDS_OTHER_DATA.items():
        print(f"| {title} | {paper} | not run | | needs data that we do not have |")


if __name__ == "__main__":
    main()
