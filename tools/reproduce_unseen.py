"""Run Vakurin et al.'s six experiments, and print the results beside the paper's as Markdown tables.

    python tools/reproduce_unseen.py [MODEL...] [--tagger RUN] [--seeds N] [--runs FOLDER] [--table-only]

The first table has a row for each experiment, with four baselines. The second compares variants of
experiment 1 on the dev set. Finished runs are kept, so the script can be stopped and started again.
Both tables report every finished run in the folder, and say "not run" where there is none.
"""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kerasner import Tagger
from kerasner.config.building import build_config
from kerasner.config.settings import DetectorConfig
from kerasner.corpus.types import Sentence, inside_entities, only_types, sentences_of
from kerasner.data.datasets import load_dataset
from kerasner.evaluation.detector import Truth, score_detector
from kerasner.jobs.detector import run_detector_training
from kerasner.jobs.run import read_run
from kerasner.runtime.detector import Detector
from kerasner.training.detector.classes import class_keys
from kerasner.training.detector.data import load_detector_data

EVERY_WORD = 1_000_000
"""A vocabulary size that no training set here reaches, so that every training word is a class."""

PERSONS = {"dataset": "conll2003", "types": ["PER"], "epochs": 8}
LEARNT_PERSONS = PERSONS | {"learn_entities": True, "threshold": 0}
NAMES = {"dataset": "conll2003", "types": ["PER", "ORG", "LOC"]}
MODELS = {
    "persons": LEARNT_PERSONS,
    "random": LEARNT_PERSONS | {"random_names": "all", "epochs": 5},
    "ignored": PERSONS | {"random_names": "train", "rare_capitals_as_names": False},
    "ptb": {"dataset": "ptb", "epochs": 5},
    "names": NAMES,
    "gazetteers": NAMES | {"lexicons": ["senna"]},
    "plain": NAMES | {"rare_capitals_as_names": False},
    "persons-every-word": LEARNT_PERSONS | {"vocabulary": EVERY_WORD},
    "persons-unthinned": LEARNT_PERSONS | {"thin_above": 0},
    "persons-longer": LEARNT_PERSONS | {"epochs": 24},
}
"""The settings of each detector, under the name of its folder."""

VARIANTS_OF_EXPERIMENT_1 = {
    "persons": "The defaults",
    "persons-every-word": "Every training word as a class",
    "persons-unthinned": "Every token in the loss (no subsampling)",
    "persons-longer": "Three times the epochs",
}
BASELINES = ("Memorised", "Not in vocabulary", "Capitalised", "Tagger")


class Experiment(NamedTuple):
    """One row of the main table.

    Attributes:
        title: The row's first cell.
        model: The detector, as a key of `MODELS`.
        paper: The F1 that the paper reports.
        part: The set that is scored, "dev" or "test".
        has_real_names: Whether to score on CoNLL-2003 as published, and not on random strings in place of names.
        is_unseen_only: Whether entities that also occur in training are left out of the score.
    """

    title: str
    model: str
    paper: float
    part: str = "test"
    has_real_names: bool = True
    is_unseen_only: bool = False


EXPERIMENTS = [
    Experiment("1: persons", "persons", 0.81),
    Experiment("1 with every training word as a class", "persons-every-word", 0.81),
    Experiment("2: random strings throughout", "random", 0.934, has_real_names=False),
    Experiment("3: random strings in training only", "random", 0.054),
    Experiment("4: as 3, with the threshold", "ignored", 0.39),
    Experiment("5: Penn Treebank", "ptb", 0.866, has_real_names=False),
    Experiment("6: unseen names, dev", "names", 0.649, "dev", is_unseen_only=True),
    Experiment("6: unseen names, test", "names", 0.571, is_unseen_only=True),
    Experiment("6 with gazetteers, dev", "gazetteers", 0.657, "dev", is_unseen_only=True),
    Experiment("6 with gazetteers, test", "gazetteers", 0.579, is_unseen_only=True),
    Experiment("6, class 0 untrained, dev", "plain", 0.649, "dev", is_unseen_only=True),
    Experiment("6, class 0 untrained, test", "plain", 0.571, is_unseen_only=True),
]


def model_config(model: str, preset: str, seed: int = 1) -> DetectorConfig:
    """Build the settings of one detector.

    Args:
        model: A key of `MODELS`.
        preset: The detector's preset. Any other than "small" also decides the number of epochs.
        seed: The random seed.

    Returns:
        The complete settings.
    """
    options = MODELS[model] | {"seed": seed} | ({} if preset == "small" else {"epochs": None})
    return build_config(DetectorConfig, preset=preset, options=options)


def baseline_flags(
    train: Sequence[Sentence], gold: Sequence[Sentence], tagger: Tagger | None, types: Sequence[str]
) -> dict[str, np.ndarray]:
    """Apply the baselines to the sentences that a detector is scored on.

    Args:
        train: The detector's training sentences.
        gold: The sentences to flag.
        tagger: An ordinary tagger, or None to leave that baseline out.
        types: The entity types that count. Without any, as in the Penn Treebank, the tagger is left out.

    Returns:
        For each baseline, a boolean array (tokens,) that is true where it finds an entity.
    """
    tokens = [token for sentence in gold for token in sentence.tokens]
    train_tokens = np.array([token for sentence in train for token in sentence.tokens], object)
    is_entity = inside_entities(train)
    entity_words, ordinary_words = set(train_tokens[is_entity]), set(class_keys(train_tokens[~is_entity]))
    flags = {
        "Memorised": [token in entity_words for token in tokens],
        "Not in vocabulary": [key not in ordinary_words for key in class_keys(tokens)],
        "Capitalised": [token[0].isupper() for token in tokens],
    }
    if tagger and types:
        predictions = zip(gold, tagger.spans([sentence.tokens for sentence in gold]), strict=True)
        tagged = [replace(sentence, spans=list(spans)) for sentence, spans in predictions]
        flags["Tagger"] = inside_entities(only_types(tagged, types))
    return {name: np.array(values) for name, values in flags.items()}


def _finished_runs(folder: Path) -> list[Path]:
    return sorted(metrics.parent for metrics in folder.glob("seed-*/metrics.json"))


def _mean_cells(scores: Sequence[object]) -> list[str]:
    """Format the mean F1, precision, recall and accuracy of several seeds."""
    names = ("f1", "precision", "recall", "accuracy")
    return [f"{statistics.fmean(getattr(own, name) for own in scores):.3f}" for name in names]


def _experiment_row(experiment: Experiment, runs: Path, preset: str, tagger: Tagger | None) -> list[object]:
    """Score an experiment's finished runs and its baselines."""
    if not (folders := _finished_runs(runs / experiment.model)):
        return [experiment.title, experiment.paper, "not run"]
    config = model_config(experiment.model, preset)
    splits = load_detector_data(config).splits
    scored_splits = load_dataset("conll2003") if experiment.has_real_names else splits
    train = sentences_of(splits.train)
    gold = only_types(sentences_of(getattr(scored_splits, experiment.part)), config.types)
    seen = train if experiment.is_unseen_only else []
    scores = [score_detector(Detector.load(folder), gold, seen_in=seen) for folder in folders]
    truth, flags = Truth(gold, seen), baseline_flags(train, gold, tagger, config.types)
    baselines = [f"{truth.score(flags[name])[0].f1:.3f}" if name in flags else "–" for name in BASELINES]
    return [experiment.title, experiment.paper, *_mean_cells(scores), config.epochs, len(folders), *baselines]


def _variant_row(model: str, runs: Path, preset: str) -> list[object]:
    """Report the stored dev scores of one variant of experiment 1."""
    title = VARIANTS_OF_EXPERIMENT_1[model]
    if not (folders := _finished_runs(runs / model)):
        return [title, "not run"]
    scores = [read_run(folder).scores["dev"] for folder in folders]
    return [title, *_mean_cells(scores), model_config(model, preset).epochs, len(folders)]


def _print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, [*row, *[""] * (len(header) - len(row))])), "|")


def main() -> None:
    """Train the detectors that the command line names, and print both tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"default: all of {', '.join(MODELS)}")
    parser.add_argument("--tagger", type=Path, help="a tagger trained on CoNLL-2003, as a baseline")
    parser.add_argument("--seeds", type=int, default=1, help="seeds to train of each model (default: 1)")
    parser.add_argument("--runs", type=Path, default=Path("runs/unseen"), help="the folder for the runs")
    parser.add_argument("--preset", default="small", help="small (the default) or paper")
    parser.add_argument("--table-only", action="store_true", help="train nothing")
    arguments = parser.parse_args()
    if unknown := [model for model in arguments.models if model not in MODELS]:
        parser.error(f"unknown model {', '.join(unknown)}; choose from {', '.join(MODELS)}")
    runs, preset = arguments.runs, arguments.preset
    tagger = Tagger.load(arguments.tagger) if arguments.tagger else None

    for seed in () if arguments.table_only else range(1, arguments.seeds + 1):
        for model in arguments.models or MODELS:
            run_detector_training(
                model_config(model, preset, seed), runs / model / f"seed-{seed}", resume=True
            )

    measures = ("Precision", "Recall", "Accuracy", "Epochs", "Seeds")
    _print_table(
        ["Experiment", "Paper's F1", "F1", *measures, *BASELINES],
        [_experiment_row(experiment, runs, preset, tagger) for experiment in EXPERIMENTS],
    )
    print()
    _print_table(
        ["Variant of experiment 1", "Dev F1", *measures],
        [_variant_row(model, runs, preset) for model in VARIANTS_OF_EXPERIMENT_1],
    )


if __name__ == "__main__":
    main()
