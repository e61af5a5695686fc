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
    """Train on `data`, and give the model uncompressed. `advance` is called with parts that add up to 1."""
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
    """Train on `documents` alone.

    The model stays in `store`, a folder for this `config` alone, so that an interruption loses only one.
    """
    subset = replace(data, splits=Splits(documents, [], []))
    if not (path := store / f"{subset.fingerprint()}.onnx").exists():
        with progress(title, 1) as advance:
            fit(config, subset, advance).write(path)
    return Tagger.load(path)
