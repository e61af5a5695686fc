"""Named-entity recognition on any CPU. Importing this never imports TensorFlow.

`Tagger` finds entities. The other names load when they are first used, and docs/api.md describes them.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

# onnxruntime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from kerasner.errors import KerasnerError
from kerasner.runtime.tagger import Entity, Tagger

if TYPE_CHECKING:
    from kerasner.corpus.formats import read as read
    from kerasner.corpus.types import Corpus as Corpus
    from kerasner.evaluation.scores import Scores as Scores
    from kerasner.jobs.compare import compare as compare
    from kerasner.jobs.detector import train_detector as train_detector
    from kerasner.jobs.evaluate import evaluate as evaluate
    from kerasner.jobs.evaluate import evaluate_detector as evaluate_detector
    from kerasner.jobs.export import export_model as export_model
    from kerasner.jobs.folds import cross_validate as cross_validate
    from kerasner.jobs.run import Run as Run
    from kerasner.jobs.seeds import train_seeds as train_seeds
    from kerasner.jobs.suggest import suggest as suggest
    from kerasner.jobs.tag_files import extract as extract
    from kerasner.jobs.tag_files import tag_files as tag_files
    from kerasner.jobs.train import distill as distill
    from kerasner.jobs.train import train as train
    from kerasner.jobs.tune import tune as tune
    from kerasner.redaction.key import Key as Key
    from kerasner.redaction.redactor import Redactor as Redactor
    from kerasner.runtime.detector import Detector as Detector
    from kerasner.runtime.mentions import summarize as summarize

__all__ = ["Entity", "KerasnerError", "Tagger"]

_MODULES = {
    "Corpus": "corpus.types",
    "Detector": "runtime.detector",
    "Key": "redaction.key",
    "Redactor": "redaction.redactor",
    "Run": "jobs.run",
    "Scores": "evaluation.scores",
    "compare": "jobs.compare",
    "cross_validate": "jobs.folds",
    "distill": "jobs.train",
    "evaluate": "jobs.evaluate",
    "evaluate_detector": "jobs.evaluate",
    "export_model": "jobs.export",
    "extract": "jobs.tag_files",
    "read": "corpus.formats",
    "suggest": "jobs.suggest",
    "summarize": "runtime.mentions",
    "tag_files": "jobs.tag_files",
    "train": "jobs.train",
    "train_detector": "jobs.detector",
    "train_seeds": "jobs.seeds",
    "tune": "jobs.tune",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'kerasner' has no attribute {name!r}")
    try:
        return getattr(importlib.import_module(f"kerasner.{_MODULES[name]}"), name)
    except ModuleNotFoundError as error:
        error.add_note(f"kerasner.{name} needs the 'train' extra: pip install 'kerasner[train]'")
        raise
