"""Cross-validation: scores with confidence intervals, a learning curve, and suspected errors in the labels."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.corpus.partial import types_without_precision
from kerasner.corpus.splits import split_into_folds, with_training_documents
from kerasner.corpus.types import Document, labels_of, sentences_of
from kerasner.errors import KerasnerError
from kerasner.evaluation.folds import FoldScores, folds_page, notes_on, summarise
from kerasner.evaluation.label_error_reports import correction_tasks, label_errors_page
from kerasner.evaluation.label_errors import LabelError
from kerasner.evaluation.predictions import predict
from kerasner.evaluation.scores import Scores, reportable_scores
from kerasner.evaluation.unmeasured import nan_to_null, percent
from kerasner.files import write_json, write_text
from kerasner.jobs.arguments import StrPath
from kerasner.jobs.fit import fit_once
from kerasner.jobs.folder import check_folder
from kerasner.jobs.label_errors import search_for_label_errors
from kerasner.jobs.run import Run
from kerasner.jobs.setup import called_from_python
from kerasner.jobs.train import run_training
from kerasner.labelling.tasks import DOCCANO, LABEL_STUDIO, PRODIGY, Tasks
from kerasner.training.locks import holding
from kerasner.training.tagger.data import load_data

_FORMAT = 2
_SHARES = (0.25, 0.5, 1.0)
_TASK_FILES = {
    DOCCANO: "slips-doccano.jsonl",
    PRODIGY: "slips-prodigy.jsonl",
    LABEL_STUDIO: "slips-label-studio.json",
}


@dataclass(frozen=True)
class CrossValidation:
    """The result of a cross-validation.

    Attributes:
        overall: The scores over all entity types.
        types: The scores of each type.
        shares: The shares of the training data at which the learning curves have a point.
        slips: The suspected label errors that are more likely real than not, those with most evidence first.
        other_disagreements: The places where the models disagree with a label that is more likely right.
        tasks: The records of `slips` with their fixes applied, for a labelling tool.
        run: The ordinary run on all of the data.
        notes: Sentences that say what partial labels have left out of the scores.
    """

    overall: FoldScores
    types: dict[str, FoldScores]
    shares: Sequence[float]
    slips: list[LabelError] = field(repr=False)
    other_disagreements: list[LabelError] = field(repr=False)
    tasks: Tasks = field(repr=False)
    run: Run = field(repr=False)
    notes: list[str] = field(repr=False)


def cross_validate(
    data: Any = None,
    *,
    folds: int = 5,
    curve: bool = True,
    output: StrPath | None = None,
    preset: str | None = None,
    config: StrPath | None = None,
    resume: bool = False,
    **settings: Any,
) -> CrossValidation:
    """Train a tagger as `train` does, then cross-validate it and look for errors in the labels.

    Args:
        data: The labelled data, in any form that `read` takes.
        folds: The number of folds. Each is scored by a model that was trained on the others.
        curve: Whether each fold also trains on a quarter and on half of its data, for a learning curve.
        output: The folder to write the run and the reports to. If None, a new one is made under `runs`.
        preset: The name of a preset of settings.
        config: A TOML file of settings, which overrides the preset.
        resume: Whether to continue after an interruption, or to add folds to a finished run.
        **settings: Any setting, as for `train`.

    Returns:
        The scores with their intervals, the suspected label errors, and the run on all of the data.

    Raises:
        KerasnerError: If there are too few entities for that many folds, or for the same reasons as `train`.
    """
    with called_from_python(
        TaggerConfig,
        data,
        settings,
        output=output,
        resume=resume,
        preset=preset,
        config=config,
        may_fine_tune=True,
    ) as (built, folder):
        return run_folds(built, folder, folds, curve=curve, resume=resume)


def run_folds(
    config: TaggerConfig, folder: Path, count: int, *, curve: bool, resume: bool
) -> CrossValidation:
    """Do the run that a config describes, then its cross-validation, and write the reports beside it.

    Args:
        config: The run's settings, which name its data.
        folder: The run's folder.
        count: The number of folds.
        curve: Whether to measure the learning curve.
        resume: Whether to reuse the run and the folds' models that the folder already holds.

    Returns:
        The result of the cross-validation.
    """
    if count < 2 or config.teacher or config.names:
        raise KerasnerError(
            "cross-validation needs at least 2 folds, and cannot be used with a teacher or with --names"
        )
    check_folder(folder, config, resume=resume)
    data = load_data(config, with_test=False)
    sentences, folds = sentences_of(data.whole), split_into_folds(data.whole, count)
    # The learning curve is one of F1, so it is not worth training for where the labels cannot measure F1.
    shares = _SHARES if curve and None not in types_without_precision(sentences) else _SHARES[-1:]
    run = run_training(config, folder, resume=resume)
    scores: list[list[Scores]] = []
    store = folder / ".folds"
    with holding(folder):
        for number, (held_out, training) in enumerate(with_training_documents(folds)):
            scores.append([])
            for share in shares:
                title = f"fold {number + 1} of {count}, with {share:.0%} of the data"
                tagger = fit_once(config, data, _subsample(training, share), store, title)
                scores[-1].append(own := reportable_scores(predict(tagger, held_out)))
                name, value = ("F1", own.f1) if own.has_precision else ("recall", own.recall)
                say(f"{title}: {name} {percent(value, 2)}")
        labels = sorted(labels_of(sentences))
        errors = search_for_label_errors(config, data, folds, store / "label-errors")
        tasks = correction_tasks(errors, [d for fold in folds for d in fold], labels, config.train)
        types = {label: summarise(scores, label) for label in labels}
        overall = summarise(scores)
        notes = notes_on([overall, *types.values()], partial_labels=any(s.uncertain for s in sentences))
        likely, others = [e for e in errors if e.is_likely], [e for e in errors if not e.is_likely]
        result = CrossValidation(overall, types, shares, likely, others, tasks, run, notes)
        _write(result, folder, scores)
    shutil.rmtree(store)
    return result


def _subsample(documents: list[Document], share: float) -> list[Document]:
    """Sample a share of the documents, stratified by whether they have entities. Smaller samples nest in larger."""
    order = random.Random(0).sample(documents, len(documents))
    kinds = [[d for d in order if bool(labels_of(d.sentences)) == has] for has in (True, False)]
    return [document for kind in kinds for document in kind[: max(round(share * len(kind)), 1)]]


def _write(result: CrossValidation, folder: Path, scores: list[list[Scores]]) -> None:
    name, inputs = folder.resolve().name, result.tasks.inputs
    rows: dict[str | None, FoldScores] = dict([*result.types.items(), (None, result.overall)])
    write_text(
        folder / "folds.html",
        folds_page(f"{name}: cross-validation", rows, result.shares, len(scores), result.notes),
        inputs,
    )
    errors = result.slips + result.other_disagreements
    write_text(folder / "slips.html", label_errors_page(f"{name}: suspected label errors", errors), inputs)
    stored = {
        "format": _FORMAT,
        "shares": result.shares,
        **asdict(result.overall),
        "types": {label: asdict(own) for label, own in result.types.items()},
        "folds": [fold[-1].to_json() for fold in scores],
        "slips": list(map(_as_json, result.slips)),
        "other_disagreements": list(map(_as_json, result.other_disagreements)),
    }
    write_json(folder / "folds.json", nan_to_null(stored), inputs)
    for tool, file in _TASK_FILES.items():
        result.tasks.write(folder / file, tool)


def _as_json(error: LabelError) -> dict[str, Any]:
    return {name: value for name, value in vars(error).items() if name != "mistake"}
