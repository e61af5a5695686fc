"""The models that look for slips in the labels.

They must not learn a wrong label by heart. So they train only briefly, leave their word vectors as they are, and often
read a word by its spelling and context alone. The documents are dealt twice, so that two models which have not seen a
label, and had different data, give their views on it.
"""

from pathlib import Path

from kerasner.config.settings import TaggerConfig
from kerasner.corpus.splits import deal_folds, with_rest
from kerasner.corpus.types import Document, sentences_of
from kerasner.evaluation.slips import Slip, find_slips
from kerasner.jobs.fit import fit_once
from kerasner.runtime.tagger import Tagger
from kerasner.training.data import TrainingData

_EPOCH_SHARE = 0.3
"""Of the epochs that `train` would choose for the data."""
_WORD_DROPOUT = 0.25


def judge_labels(
    config: TaggerConfig, data: TrainingData, folds: list[list[Document]], store: Path
) -> list[Slip]:
    """Train the judges on `folds` in place of the splits of `data`, and give the slips. `store` keeps the models."""
    documents = [document for fold in folds for document in fold]
    usual = config.model_copy(update={"epochs": None}).sized_for(len(sentences_of(documents))).epochs
    epochs = min(round(_EPOCH_SHARE * usual), config.epochs or usual)
    forgetful = {"word_dropout": max(config.word_dropout, _WORD_DROPOUT), "update_vectors": False}
    brief = config.model_copy(update=forgetful | {"epochs": epochs, "narrow_to": 0})
    judges: list[tuple[Tagger, list[Document]]] = []
    for deal in (folds, deal_folds(documents, len(folds), seed=1)):
        for held, rest in with_rest(deal):
            title = f"looking for slips, model {len(judges) + 1} of {2 * len(folds)}"
            judges.append((fit_once(brief, data, rest, store, title), held))
    return find_slips(judges)
