"""Training a model that is only needed for its predictions, without a run folder."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kerasner.config.settings import TaggerConfig
from kerasner.console import progress
from kerasner.corpus.splits import Splits
from kerasner.corpus.types import Document
from kerasner.modelfile.model_file import ModelFile
from kerasner.runtime.tagger import Tagger
from kerasner.training.data import TrainingData
from kerasner.training.loop import Loop
from kerasner.training.startup import start_tensorflow
from kerasner.training.tagger.prepared import prepare

_PARITY_SENTENCES = 50


def fit(config: TaggerConfig, data: TrainingData, advance: Callable[[float], object] = int) -> ModelFile:
    """Train a tagger in memory.

    Args:
        config: The settings.
        data: The documents to train on.
        advance: Is called after each epoch with the fraction of training that the epoch made up.

    Returns:
        The finished model, not compressed.
    """
    start_tensorflow(config.threads)
    from kerasner.export.convert import convert_tagger
    from kerasner.training.tagger.trainer import TaggerTrainer

    prepared = prepare(config, data)
    trainer = TaggerTrainer(config, prepared)
    loop = Loop(trainer)
    for _ in loop.run():
        advance(1 / trainer.epochs)
    loop.keep_best()
    checked = [example.sentence.tokens for example in prepared.train[:_PARITY_SENTENCES]]
    centroids = [table.centroids for table in prepared.tables]
    _, spec = convert_tagger(
        trainer.finished_model(), prepared.featuriser, prepared.sources, checked, centroids
    )
    return ModelFile.of(spec)


def fit_once(
    config: TaggerConfig, data: TrainingData, documents: list[Document], store: Path, title: str
) -> Tagger:
    """Train a tagger on some of the documents with no dev set, or load it if it has been trained before.

    Args:
        config: The settings.
        data: The whole data. Its tokeniser, sources and teacher-labelled documents are used.
        documents: The labelled documents to train on.
        store: A folder that serves only this `config`. Each model is kept there under a hash of its documents, so an
            interrupted job loses at most one model.
        title: The title of the progress bar.

    Returns:
        The tagger.
    """
    subset = replace(data, splits=Splits(documents, [], []))
    if not (path := store / f"{subset.fingerprint()}.onnx").exists():
        with progress(title, 1) as advance:
            fit(config, subset, advance).write(path)
    return Tagger.load(path)
