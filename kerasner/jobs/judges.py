"""The models that look for slips in the labels.

They train only briefly, since a model learns the right labels first and the wrong ones by heart later. The documents
are dealt twice, so that two models which have not seen a label, and had different data, give their views on it.
"""

from pathlib import Path

from kerasner.data.corpus import Document, sentences_of
from kerasner.data.splits import deal_folds, with_rest
from kerasner.evaluation.slips import Slip, find_slips
from kerasner.jobs.fit import fit_once
from kerasner.runtime.tagger import Tagger
from kerasner.training.config import TaggerConfig
from kerasner.training.data import TrainingData

_EPOCH_SHARE = 0.3
"""Of the epochs that `train` would choose for the data."""


def judge_labels(
    config: TaggerConfig, data: TrainingData, folds: list[list[Document]], store: Path
) -> list[Slip]:
    """Train the judges on `folds` in place of the splits of `data`, and give the slips. `store` keeps the models."""
    documents = [document for fold in folds for document in fold]
    usual = config.model_copy(update={"epochs": None}).sized_for(len(sentences_of(documents))).epochs
    epochs = min(round(_EPOCH_SHARE * usual), config.epochs or usual)
    brief = config.model_copy(update={"epochs": epochs, "narrow_to": 0})
    judges: list[tuple[Tagger, list[Document]]] = []
    for deal in (folds, deal_folds(documents, len(folds), seed=1)):
        for held, rest in with_rest(deal):
            title = f"looking for slips, model {len(judges) + 1} of {2 * len(folds)}"
            judges.append((fit_once(brief, data, rest, store, title), held))
    return find_slips(judges)
