"""Finished runs, as their folders record them. This works without the `train` extra."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from kerasner.corpus.formats import read
from kerasner.corpus.types import Source
from kerasner.errors import KerasnerError
from kerasner.evaluation.detector import DetectionScores
from kerasner.evaluation.mistakes import Mistake, find_mistakes
from kerasner.evaluation.pages import render
from kerasner.evaluation.predictions import predict
from kerasner.evaluation.report import learning_curves
from kerasner.evaluation.scores import Scores
from kerasner.evaluation.unmeasured import null_to_nan
from kerasner.files import check_format, read_json
from kerasner.runtime.detector import Detector
from kerasner.runtime.tagger import Tagger
from kerasner.training.loop import Epoch
from kerasner.training.teachers.contest import Contest

METRICS, METRICS_FORMAT = "metrics.json", 2
"""Format 2 adds the fingerprints of the data, and has null for a score that the labels cannot measure."""

AGREEMENT = "agreement with the teacher"
"""What a dev score is called if a teacher labelled the dev set."""

_Scores = TypeVar("_Scores", bound=Scores | DetectionScores)


@dataclass(frozen=True)
class FinishedRun(Generic[_Scores]):
    """What every finished run records. It can be passed wherever a model's path can.

    Attributes:
        folder: The run's folder, as an absolute path.
        dev: The scores on the dev set, or None if the run had none.
        test: The scores on the test set, or None if the run had none.
        history: The loss, the dev F1 and the duration of each epoch.
        best_epoch: The number of the epoch whose weights were kept, counted from 1.
        converged: Whether the model fitted its own training data well enough to count.
        sources: The data, vectors and models that the run was made from, with their licences.
    """

    folder: Path
    dev: _Scores | None
    test: _Scores | None
    history: list[Epoch] = field(repr=False)
    best_epoch: int
    converged: bool
    sources: list[Source] = field(repr=False)

    @property
    def scores(self) -> dict[str, _Scores]:
        """The scores under "dev" and "test", of those that the run has."""
        return {name: part for name, part in {"dev": self.dev, "test": self.test}.items() if part}

    @property
    def notes(self) -> list[str]:
        """Sentences to show beside the scores, such as what partial labels have left out."""
        return list(dict.fromkeys(note for part in self.scores.values() for note in part.notes))

    @property
    def rows(self) -> dict[str, _Scores]:
        """The `scores`, under the names by which a table shows them."""
        return self.scores

    def __fspath__(self) -> str:
        return str(self.folder)

    def _repr_html_(self) -> str:
        return render(
            "notebook.html",
            heading="Set",
            rows=self.rows,
            curves=learning_curves(self.history),
            notes=self.notes,
        )


@dataclass(frozen=True)
class Run(FinishedRun[Scores]):
    """A finished run of a tagger. It has the attributes of `FinishedRun`, and three more.

    Attributes:
        train_f1: The F1 on the last training sentences, from 0 to 1, which decides `converged`. It is NaN if partial
            labels cannot measure it.
        teacher_labelled_dev: Whether a teacher labelled the dev set, so that `dev` is only the agreement with it.
        contest: After distillation beside labelled data, how the student did against the labels alone. Otherwise None.
    """

    train_f1: float
    teacher_labelled_dev: bool = False
    contest: Contest | None = None

    @property
    def rows(self) -> dict[str, Scores]:
        is_renamed = self.teacher_labelled_dev
        return {
            AGREEMENT if is_renamed and name == "dev" else name: part for name, part in self.scores.items()
        }

    @property
    def notes(self) -> list[str]:
        notes = super().notes + ([self.contest.describe()] if self.contest else [])
        if self.teacher_labelled_dev and not self.test:
            notes.append(
                "Agreement is not accuracy. For a true score, correct a sample and give it as --test."
            )
        return notes

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Run":
        """Open a finished run.

        Args:
            folder: The run's folder.

        Returns:
            The run. Its model is loaded when `tagger` is first used.

        Raises:
            KerasnerError: If the folder does not hold a tagger's finished run.
        """
        if not isinstance(run := read_run(Path(folder)), Run):
            raise KerasnerError(f"{os.fspath(folder)} holds a detector, and this needs a tagger")
        return run

    @cached_property
    def tagger(self) -> Tagger:
        """The trained model."""
        return Tagger.load(self.folder)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """The model's mistakes on the dev set, the most confident first."""
        dev = read(self.folder / "dev.jsonl", keep_empty=True, tokenizer=self.tagger.tokenizer)
        return find_mistakes(predict(self.tagger, dev.documents))


@dataclass(frozen=True)
class DetectorRun(FinishedRun[DetectionScores]):
    """A finished run of the unseen-entity detector. It has the attributes of `FinishedRun`, and one more.

    Attributes:
        parameters: The number of weights in the network.
    """

    parameters: int

    @cached_property
    def detector(self) -> Detector:
        """The trained model."""
        return Detector.load(self.folder)


def read_run(folder: Path) -> Run | DetectorRun:
    """Open a finished run of a tagger or of a detector.

    Args:
        folder: The run's folder.

    Returns:
        The run, as its `metrics.json` records it.

    Raises:
        KerasnerError: If that file is damaged, or was written by a later release.
    """
    stored = read_json(folder / METRICS)
    check_format(folder / METRICS, stored.get("format"), METRICS_FORMAT)
    try:
        history, sources = [Epoch(**e) for e in stored["history"]], [Source(**s) for s in stored["sources"]]
        rest = history, stored["best_epoch"], stored.get("converged", True), sources
        dev, test = stored.get("dev"), stored.get("test")
        if "parameters" in stored:
            dev, test = (part and DetectionScores.from_json(part) for part in (dev, test))
            return DetectorRun(folder.absolute(), dev, test, *rest, stored["parameters"])
        dev, test = (part and Scores.from_json(part) for part in (dev, test))
        contest = Contest(**stored["contest"]) if stored.get("contest") else None
        own = null_to_nan(stored["train_f1"]), stored.get("teacher_labelled_dev", False), contest
        return Run(folder.absolute(), dev, test, *rest, *own)
    except (KeyError, TypeError) as error:
        raise KerasnerError(f"{folder / METRICS} does not hold a run's metrics ({error})") from None
