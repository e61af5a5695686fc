"""The models that look for slips in the labels.

They must not learn a wrong label by heart. So they train only briefly, leave their word vectors as they are, and often
read a word by its spelling and context alone. The documents are dealt twice, so that two models which have not seen a
label, and had different data, give their views on it.
"""

from pathlib import Path

from kerasner.config.settings import TaggerConfig
from kerasner.corpus.splits import split_into_folds, with_training_documents
from kerasner.corpus.types import Document, sentences_of
from kerasner.evaluation.label_errors import LabelError, find_label_errors
from kerasner.jobs.fit import fit_once
from kerasner.runtime.tagger import Tagger
from kerasner.training.data import TrainingData

_EPOCH_SHARE = 0.3
"""Of the epochs that `train` would choose for the data."""
_WORD_DROPOUT = 0.25


def search_for_label_errors(
    config: TaggerConfig, data: TrainingData, folds: list[list[Document]], store: Path
) -> list[LabelError]:
    """Train the judges on `folds` in place of the splits of `data`, and give the slips. `store` keeps the models."""
    documents = [document for fold in folds for document in fold]
    usual = config.model_copy(update={"epochs": None}).sized_for(len(sentences_of(documents))).epochs
    epochs = min(round(_EPOCH_SHARE * usual), config.epochs or usual)
    regularised = {"word_dropout": max(config.word_dropout, _WORD_DROPOUT), "update_vectors": False}
    brief = config.model_copy(update=regularised | {"epochs": epochs, "narrow_to": 0})
    models: list[tuple[Tagger, list[Document]]] = []
    for partition in (folds, split_into_folds(documents, len(folds), seed=1)):
        for held, rest in with_training_documents(partition):
            title = f"looking for label errors, model {len(models) + 1} of {2 * len(folds)}"
            models.append((fit_once(brief, data, rest, store, title), held))
    return find_label_errors(models)
