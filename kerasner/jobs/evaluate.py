"""Scoring a tagger or a detector on labelled data. This works without the `train` extra."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kerasner.console import say
from kerasner.corpus.checks import warnings_for
from kerasner.corpus.formats import read
from kerasner.corpus.types import Document, labels_of, only_types, respell_documents, sentences_of
from kerasner.evaluation import report as pages
from kerasner.evaluation.detector import DetectionScores, detection_report, score_detector
from kerasner.evaluation.predictions import labelled_names, marked_documents, predict
from kerasner.evaluation.scores import Evaluation, Rates, reportable_scores
from kerasner.files import check_output, write_text
from kerasner.jobs.arguments import StrPath, paths_in
from kerasner.jobs.run import METRICS, read_run
from kerasner.modelfile.model_file import model_path
from kerasner.runtime.detector import Detector
from kerasner.runtime.tagger import Tagger

_RECALLS = (-2, 0, 1, 2, 3, 4, 6)


def evaluate(
    model: Tagger | StrPath, data: Any, *, seen_in: Any = None, report: StrPath | None = None, **reading: Any
) -> Evaluation:
    """Score a tagger on labelled data. An entity is right only if both its boundaries and its type match.

    Data with character spans is scored against what `Tagger.tag` finds in the raw text. Data with tokens is tagged
    with those tokens.

    Args:
        model: A `Tagger`, a run or its folder, an .onnx file, or "en".
        data: The labelled data, in any form that `read` takes.
        seen_in: The model's training data. It adds separate scores for names that were seen in training and for new
            ones.
        report: The path of an HTML report to write.
        **reading: Options for `read`, such as `encoding` or `partial`.

    Returns:
        Precision, recall and F1, overall and by type, with the mistakes. A score that partial labels cannot measure
        is NaN.

    Raises:
        KerasnerError: If the model or the data cannot be read, or if `report` would replace one of them.
    """
    inputs = _checked_inputs(report, model, data, seen_in)
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    reading["tokenizer"] = tagger.tokenizer
    gold = read_gold(data, tagger.labels, **reading)
    trained_on = None if seen_in is None else labelled_names(read_gold(seen_in, tagger.labels, **reading))
    if unknown := sorted(labels_of(sentences_of(gold)).keys() - set(tagger.labels)):
        say(f"warning: the model does not know the types {', '.join(unknown)}; they count as missed")
    own = reportable_scores(predict(tagger, gold), trained_on)
    curve = {
        recall: own
        if recall == tagger.recall
        else reportable_scores(predict(tagger.with_recall(recall), gold))
        for recall in _RECALLS
    }
    scores = replace(
        own,
        documents=marked_documents(gold),
        recall_curve={str(at): Rates(r.precision, r.recall, r.f1, r.support) for at, r in curve.items()},
    )
    if report:
        runs = [read_run(path) for path in paths_in(model) if (path / METRICS).exists()]
        history = runs[0].history if runs else []
        page = pages.report(
            _title(model, data), scores, sources=tagger.model.description.sources, history=history
        )
        write_text(Path(report), page, inputs)
    return scores


def evaluate_detector(
    model: Detector | StrPath,
    data: Any,
    *,
    threshold: float | None = None,
    seen_in: Any = None,
    report: StrPath | None = None,
    **reading: Any,
) -> DetectionScores:
    """Score a detector of unseen entities, per token and per whole entity.

    Args:
        model: A `Detector`, a run or its folder, or an .onnx file.
        data: The labelled data, in any form that `read` takes.
        threshold: A word is flagged if no class has this probability. The default is the model's own.
        seen_in: Labelled data whose entities are left out of the score, usually the training data.
        report: The path of an HTML report to write.
        **reading: Options for `read`.

    Returns:
        The scores at the threshold, with a curve over other thresholds.
    """
    inputs = _checked_inputs(report, model, data, seen_in)
    detector = model if isinstance(model, Detector) else Detector.load(model)
    types, reading["tokenizer"] = detector.model.description.labels, detector.tokenizer
    gold = only_types(sentences_of(read_gold(data, types, **reading)), types)
    seen = [] if seen_in is None else read(seen_in, **reading).sentences
    scores = score_detector(detector, gold, threshold, seen)
    if report:
        write_text(
            Path(report),
            detection_report(_title(model, data), scores, detector.model.description.sources),
            inputs,
        )
    return scores


def read_gold(data: Any, labels: Sequence[str], **reading: Any) -> list[Document]:
    """Read labelled data to score a model on, and print any warnings about it.

    Args:
        data: The labelled data, in any form that `read` takes.
        labels: The model's entity types.
        **reading: Options for `read`.

    Returns:
        The documents. A type that differs from one of `labels` only in letter case is spelt as the model spells it.
    """
    corpus = read(data, **reading)
    for warning in warnings_for(corpus.notes):
        say(warning)
    respell_documents(corpus.documents, labels)
    return corpus.documents


def _checked_inputs(report: StrPath | None, model: object, *data: object) -> list[Path]:
    """List the files that are read, and refuse at once a report that would replace one."""
    inputs = [model_path(model)] if isinstance(model, str | os.PathLike) else []
    inputs += [path for part in data for path in paths_in(part)]
    if report:
        check_output(Path(report), inputs)
    return inputs


def _title(model: object, data: object) -> str:
    first, second = (", ".join(path.name for path in paths_in(given)) for given in (model, data))
    return f"{first or 'The model'} on {second or 'the data'}"
