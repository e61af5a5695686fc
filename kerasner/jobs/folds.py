"""Cross-validation: a score with an interval, a learning curve, and the likely slips in the labels."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.corpus.splits import deal_folds, with_rest
from kerasner.corpus.types import Document, labels_of, sentences_of
from kerasner.errors import KerasnerError
from kerasner.evaluation.folds import FoldScores, folds_page, summarise
from kerasner.evaluation.predictions import predict
from kerasner.evaluation.scores import Scores, score
from kerasner.evaluation.slip_reports import slip_tasks, slips_page
from kerasner.evaluation.slips import Slip
from kerasner.files import write_json, write_text
from kerasner.jobs.arguments import StrPath
from kerasner.jobs.fit import fit_once
from kerasner.jobs.folder import check_folder
from kerasner.jobs.judges import judge_labels
from kerasner.jobs.run import Run
from kerasner.jobs.setup import called_from_python
from kerasner.jobs.train import run_training
from kerasner.labelling.tasks import DOCCANO, LABEL_STUDIO, PRODIGY, Tasks
from kerasner.training.locks import holding
from kerasner.training.tagger.data import load_data

_FORMAT = 1
_SHARES = (0.25, 0.5, 1.0)
_TASK_FILES = {
    DOCCANO: "slips-doccano.jsonl",
    PRODIGY: "slips-prodigy.jsonl",
    LABEL_STUDIO: "slips-label-studio.json",
}


@dataclass(frozen=True)
class CrossValidation:
    """The scores over the folds, with a point on each curve for each of `shares`, and the `run` on all the data.

    `slips` lists every disagreement with the labels, and `tasks` has the likeliest for a labelling tool.
    """

    overall: FoldScores
    types: dict[str, FoldScores]
    shares: Sequence[float]
    slips: list[Slip] = field(repr=False)
    tasks: Tasks = field(repr=False)
    run: Run = field(repr=False)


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
    """Train as `train` does, and then once without each of `folds` parts of the documents, to score on that part.

    With `curve`, each fold also trains on a quarter and on half of its documents.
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
    """Do the run that `config` describes in `folder`, and then its folds. With `resume`, finished folds are kept."""
    if count < 2 or config.teacher or config.names:
        raise KerasnerError(
            "cross-validation needs 2 folds or more, and labels from neither a teacher nor a list"
        )
    check_folder(folder, config, resume=resume)
    data = load_data(config, with_test=False)
    folds, shares = deal_folds(data.whole, count), _SHARES if curve else _SHARES[-1:]
    run = run_training(config, folder, resume=resume)
    scores: list[list[Scores]] = []
    store = folder / ".folds"
    with holding(folder):
        for number, (held, rest) in enumerate(with_rest(folds)):
            scores.append([])
            for share in shares:
                title = f"fold {number + 1} of {count}, with {share:.0%} of the data"
                tagger = fit_once(config, data, _part(rest, share), store, title)
                scores[-1].append(score(predict(tagger, held)))
                say(f"{title}: F1 {100 * scores[-1][-1].f1:.2f}")
        labels = sorted(labels_of(sentences_of(data.whole)))
        slips = judge_labels(config, data, folds, store / "judges")
        tasks = Tasks(slip_tasks(slips, [d for fold in folds for d in fold]), labels, config.train)
        types = {label: summarise(scores, label) for label in labels}
        result = CrossValidation(summarise(scores), types, shares, slips, tasks, run)
        _write(result, folder, scores)
    shutil.rmtree(store)
    return result


def _part(documents: list[Document], share: float) -> list[Document]:
    """Take a share of the documents with entities and of those without. A smaller share lies within a larger."""
    order = random.Random(0).sample(documents, len(documents))
    kinds = [[d for d in order if bool(labels_of(d.sentences)) == has] for has in (True, False)]
    return [document for kind in kinds for document in kind[: max(round(share * len(kind)), 1)]]


def _write(result: CrossValidation, folder: Path, scores: list[list[Scores]]) -> None:
    name, inputs = folder.resolve().name, result.tasks.inputs
    rows: dict[str | None, FoldScores] = dict([*result.types.items(), (None, result.overall)])
    write_text(
        folder / "folds.html",
        folds_page(f"{name}: cross-validation", rows, result.shares, len(scores)),
        inputs,
    )
    write_text(folder / "slips.html", slips_page(f"{name}: likely slips", result.slips), inputs)
    stored = {
        "format": _FORMAT,
        "shares": result.shares,
        **asdict(result.overall),
        "types": {label: asdict(own) for label, own in result.types.items()},
        "folds": [fold[-1].to_json() for fold in scores],
        "slips": [
            {key: value for key, value in vars(slip).items() if key != "mistake"} for slip in result.slips
        ],
    }
    write_json(folder / "folds.json", stored, inputs)
    for tool, file in _TASK_FILES.items():
        result.tasks.write(folder / file, tool)
