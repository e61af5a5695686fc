"""Vakurin et al.'s six experiments beside ours, with baselines, as Markdown tables.

    python tools/reproduce_unseen.py [--runs FOLDER] [--preset paper] [--tagger MODEL]

Finished runs are kept, so the script can be stopped and started again.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from kerasner import Tagger
from kerasner.config.building import build_config
from kerasner.config.settings import DetectorConfig
from kerasner.corpus.types import inside_entities, only_types, sentences_of
from kerasner.data.datasets import load_dataset
from kerasner.evaluation.detector import Truth, score_detector
from kerasner.jobs.detector import run_detector_training
from kerasner.runtime.detector import Detector, class_key
from kerasner.training.detector.data import load_detector_data

PERSONS = {"dataset": "conll2003", "types": ["PER"], "epochs": 8}
NAMES = {"dataset": "conll2003", "types": ["PER", "ORG", "LOC"]}
MODELS = {
    "persons": PERSONS | {"learn_entities": True, "threshold": 0},
    "random": PERSONS | {"learn_entities": True, "threshold": 0, "random_names": "all", "epochs": 5},
    "ignored": PERSONS | {"random_names": "train", "rare_capitals_as_names": False},
    "ptb": {"dataset": "ptb", "epochs": 5},
    "names": NAMES,
    "gazetteers": NAMES | {"lexicons": ["senna"]},
    "plain": NAMES | {"rare_capitals_as_names": False},
}
# Title, model, part, whether the names are real, whether seen ones are left out, and the paper's F1.
EXPERIMENTS = [
    ("1: persons", "persons", "test", True, False, 0.81),
    ("2: random strings throughout", "random", "test", False, False, 0.934),
    ("3: random strings in training only", "random", "test", True, False, 0.054),
    ("4: the same, with the threshold", "ignored", "test", True, False, 0.39),
    ("5: Penn Treebank", "ptb", "test", False, False, 0.866),
    ("6: unseen names, dev", "names", "dev", True, True, 0.649),
    ("6: unseen names, test", "names", "test", True, True, 0.571),
    ("6 with gazetteers, dev", "gazetteers", "dev", True, True, 0.657),
    ("6 with gazetteers, test", "gazetteers", "test", True, True, 0.579),
    ("6, class 0 untrained, dev", "plain", "dev", True, True, 0.649),
    ("6, class 0 untrained, test", "plain", "test", True, True, 0.571),
]


def baselines(train, gold, tagger, types) -> dict[str, np.ndarray]:
    tokens = [token for sentence in gold for token in sentence.tokens]
    trained = [token for sentence in train for token in sentence.tokens]
    inside = inside_entities(train)
    names = {token for token, is_name in zip(trained, inside, strict=True) if is_name}
    ordinary = {class_key(token) for token, is_name in zip(trained, inside, strict=True) if not is_name}
    flags = {
        "memorised": [token in names for token in tokens],
        "not in vocabulary": [class_key(token) not in ordinary for token in tokens],
        "capitalised": [token[0].isupper() for token in tokens],
    }
    if types:
        found = zip(gold, tagger.spans([sentence.tokens for sentence in gold]), strict=True)
        flags["tagger"] = inside_entities(
            only_types([replace(s, spans=list(spans)) for s, spans in found], types)
        )
    return {name: np.array(values) for name, values in flags.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=Path, default=Path("runs/unseen"))
    parser.add_argument("--preset", default="small")
    parser.add_argument("--tagger", default="en", help="a tagger to compare with")
    arguments = parser.parse_args()
    configs, sizes = {}, {}
    for name, options in MODELS.items():
        options = options if arguments.preset == "small" else options | {"epochs": None}
        configs[name] = build_config(DetectorConfig, preset=arguments.preset, options=options)
        sizes[name] = run_detector_training(configs[name], arguments.runs / name, resume=True).parameters
    tagger, conll = Tagger.load(arguments.tagger), load_dataset("conll2003")
    columns = ["memorised", "not in vocabulary", "capitalised", "tagger"]
    print(
        f"| Experiment | Paper | F1 | Precision | Recall | Accuracy | Weights | Epochs | {' | '.join(columns)} |"
    )
    print("|---" * 12 + "|")
    for title, name, part, is_real, is_unseen, paper in EXPERIMENTS:
        config = configs[name]
        splits = load_detector_data(config).splits
        train = sentences_of(splits.train)
        gold = only_types(sentences_of(getattr(conll if is_real else splits, part)), config.types)
        seen = train if is_unseen else []
        scores, truth = (
            score_detector(Detector.load(arguments.runs / name), gold, seen_in=seen),
            Truth(gold, seen),
        )
        others = {
            k: f"{truth.score(v)[0].f1:.3f}" for k, v in baselines(train, gold, tagger, config.types).items()
        }
        own = [f"{getattr(scores, key):.3f}" for key in ("f1", "precision", "recall", "accuracy")]
        row = [
            title,
            paper,
            *own,
            f"{sizes[name] / 1e6:.1f} M",
            config.epochs,
            *(others.get(c, "–") for c in columns),
        ]
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()
