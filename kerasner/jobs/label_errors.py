"""Training the held-out models that find errors in the labels.

A model that memorises a wrong label cannot expose it. These models therefore train only briefly, keep their word
vectors fixed, and use a high word dropout, so that they often read a word by its spelling and context alone. The
documents are split into folds twice, in different ways. Each label is then held out from two models that had
different training data.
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
"""The models train for this share of the epochs that `train` would choose for the data."""
_WORD_DROPOUT = 0.25


def search_for_label_errors(
    config: TaggerConfig, data: TrainingData, folds: list[list[Document]], store: Path
) -> list[LabelError]:
    """Train two held-out models for each fold, and list the places where they disagree with the labels.

    Args:
        config: The run's settings, from which the models' are derived.
        data: The run's data. Its tokeniser and sources are used, and `folds` replaces its splits.
        folds: The labelled documents, split into folds.
        store: A folder in which each model is kept, so that an interrupted search can resume.

    Returns:
        The result of `find_label_errors`.
    """
    documents = [document for fold in folds for document in fold]
    usual = config.model_copy(update={"epochs": None}).sized_for(len(sentences_of(documents))).epochs
    epochs = min(round(_EPOCH_SHARE * usual), config.epochs or usual)
    regularised = {"word_dropout": max(config.word_dropout, _WORD_DROPOUT), "update_vectors": False}
    brief = config.model_copy(update=regularised | {"epochs": epochs, "narrow_to": 0})
    models: list[tuple[Tagger, list[Document]]] = []
    for partition in (folds, split_into_folds(documents, len(folds), seed=1)):
        for held_out, training in with_training_documents(partition):
            title = f"looking for label errors, model {len(models) + 1} of {2 * len(folds)}"
            models.append((fit_once(brief, data, training, store, title), held_out))
    return find_label_errors(models)
