"""Precision, recall and F1 of whole entities."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from kerasner.corpus.partial import types_without_precision
from kerasner.evaluation.confidence import calibration_error
from kerasner.evaluation.mistakes import Mistake, find_mistakes
from kerasner.evaluation.pages import render
from kerasner.evaluation.predictions import Passage
from kerasner.evaluation.unmeasured import NO_PRECISION, PARTIAL_LABELS, nan_to_null, null_to_nan
from kerasner.text.tags import Span

FAMILIARITY = ("seen", "partly seen", "new")
_GROUPS = ("types", "genres", "familiarity", "recall_curve")
_STOP_WORDS = frozenset(
    "a an and are as at be but by de do for from he her his i in is it its me my no not of on or our she so "
    "that the their they this to was we who with you your 's".split()
)


@dataclass(frozen=True)
class Rates:
    """Precision, recall and F1, each from 0 to 1.

    Attributes:
        precision: The share of the predictions that is right, or NaN if partial labels cannot measure it.
        recall: The share of the labelled entities that was found.
        f1: The harmonic mean of the two, or NaN if the precision is.
        support: The number of labelled entities.
    """

    precision: float
    recall: float
    f1: float
    support: int

    @property
    def has_precision(self) -> bool:
        """Whether the labels could measure precision and F1. If not, both are NaN."""
        return not math.isnan(self.precision)

    def recall_only(self) -> Self:
        """Return a copy whose precision and F1 are NaN."""
        return replace(self, precision=math.nan, f1=math.nan)


@dataclass(frozen=True)
class Scores(Rates):
    """A tagger's scores. The inherited ones are micro-averaged over all entities. A notebook shows a table.

    Attributes:
        types: The scores for each entity type. A type that was only predicted has a support of 0.
        genres: The scores for each genre, if the data has genres.
        familiarity: The scores for "seen", "partly seen" and "new" names, if the training data is known.
        calibration_error: The expected calibration error of the entities' scores.
        raw_text: Whether any entities were scored by their character offsets in raw text.
        documents: The number of documents that were tagged whole, or 0 if the data marks no documents.
        recall_curve: The scores at several values of the tagger's `recall` option, from `evaluate` only.
        partial_labels: Whether any token's label is unknown.
    """

    types: dict[str, Rates]
    genres: dict[str, Rates]
    familiarity: dict[str, Rates]
    calibration_error: float
    raw_text: bool
    documents: int
    recall_curve: dict[str, Rates]
    partial_labels: bool

    @property
    def notes(self) -> list[str]:
        """Sentences to show beside the scores, which say what partial labels have left out."""
        is_incomplete = not all(rates.has_precision for rates in (self, *self.types.values()))
        return [PARTIAL_LABELS] * self.partial_labels + [NO_PRECISION] * is_incomplete

    def to_json(self) -> dict[str, Any]:
        """Give the scores as `metrics.json` and `evaluate --json` hold them."""
        values = {part.name: getattr(self, part.name) for part in fields(Scores)}
        values |= {name: {key: asdict(rates) for key, rates in values[name].items()} for name in _GROUPS}
        return {name: nan_to_null(value) for name, value in values.items() if value != {} or name == "types"}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Read stored scores.

        Args:
            stored: The result of `to_json`, from this release or an earlier one.

        Returns:
            The scores, with NaN for those that were not measured.
        """
        stored = null_to_nan(dict(stored))
        groups = {name: {key: Rates(**r) for key, r in stored.get(name, {}).items()} for name in _GROUPS}
        values: dict[str, Any] = {
            "raw_text": False,
            "documents": 0,
            "partial_labels": False,
            **stored,
            **groups,
        }
        return cls(**values)

    def _repr_html_(self) -> str:
        return render(
            "notebook.html", heading="Type", rows={**self.types, None: self}, curves=[], notes=self.notes
        )


@dataclass(frozen=True)
class Evaluation(Scores):
    """Scores together with the predictions that they were computed from.

    Attributes:
        passages: Each sentence's labelled and predicted entities.
    """

    passages: Sequence[Passage] = field(repr=False, compare=False)

    @property
    def mistakes(self) -> list[Mistake]:
        """Every wrong or missed entity, the most confident first."""
        return find_mistakes(self.passages)


def rates(right: int, predicted: int, gold: int) -> Rates:
    """Compute precision, recall and F1 from counts.

    Args:
        right: The number of true positives.
        predicted: The number of predictions.
        gold: The number of labelled entities.

    Returns:
        The scores. One whose denominator is 0 is 0.
    """
    f1 = 2 * right / (predicted + gold) if right else 0.0
    return Rates(right / predicted if predicted else 0.0, right / gold if gold else 0.0, f1, gold)


def score(passages: Sequence[Passage], trained_on: Iterable[tuple[str, str]] | None = None) -> Evaluation:
    """Score predictions by exact match, as the CoNLL evaluation does.

    On partial labels the precision and F1 come out too high. They can still rank models in training, but use
    `reportable_scores` for anything that a user sees.

    Args:
        passages: The labels and predictions, from `predict`.
        trained_on: The text and type of each entity in the training data, which adds scores by familiarity.

    Returns:
        The scores, overall and by group.
    """
    nothing, genres, familiar = rates(0, 0, 0), {}, {}
    if any(passage.sentence.genre for passage in passages):
        genres = grouped(passages, lambda passage, span: passage.sentence.genre)
    if trained_on is not None:
        familiar = dict.fromkeys(FAMILIARITY, nothing) | grouped(passages, familiarity(trained_on))
    return Evaluation(
        **asdict(grouped(passages, lambda passage, span: "all").get("all", nothing)),
        types=grouped(passages, lambda passage, span: span.label),
        genres=genres,
        familiarity=familiar,
        calibration_error=calibration_error(passages),
        raw_text=any(passage.is_raw for passage in passages),
        documents=0,
        recall_curve={},
        partial_labels=any(passage.sentence.uncertain for passage in passages),
        passages=passages,
    )


def reportable_scores(
    passages: Sequence[Passage], trained_on: Iterable[tuple[str, str]] | None = None
) -> Evaluation:
    """Score predictions for showing or storing, with NaN for whatever partial labels cannot measure.

    Args:
        passages: The labels and predictions, from `predict`.
        trained_on: The text and type of each entity in the training data, which adds scores by familiarity.

    Returns:
        The result of `score`, without the precision and F1 of the `types_without_precision`.
    """
    scores = score(passages, trained_on)
    hidden = types_without_precision([passage.sentence for passage in passages])
    types = {
        label: own.recall_only() if label in hidden or (None in hidden and not own.support) else own
        for label, own in scores.types.items()
    }
    if None not in hidden:
        return replace(scores, types=types)
    return replace(
        scores.recall_only(),
        types=types,
        genres={name: own.recall_only() for name, own in scores.genres.items()},
        familiarity={name: own.recall_only() for name, own in scores.familiarity.items()},
        calibration_error=math.nan,
    )


def grouped(passages: Sequence[Passage], group: Callable[[Passage, Span], str]) -> dict[str, Rates]:
    """Score each group of entities separately.

    Args:
        passages: The labels and predictions, from `predict`.
        group: Names the group of a labelled or predicted entity.

    Returns:
        The scores of each group that has an entity, in alphabetical order.
    """
    right: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    wanted: Counter[str] = Counter()
    for passage in passages:
        wanted.update(group(passage, span) for span in passage.gold)
        predicted.update(group(passage, span) for span in passage.predicted)
        right.update(group(passage, span) for span in passage.gold if span in passage.predicted)
    return {name: rates(right[name], predicted[name], wanted[name]) for name in sorted(wanted | predicted)}


def familiarity(trained_on: Iterable[tuple[str, str]]) -> Callable[[Passage, Span], str]:
    """Group entities by their lexical overlap with the training data (Taillé, Guigue and Gallinari 2020).

    Args:
        trained_on: The text and type of each entity in the training data.

    Returns:
        A function for `grouped`. It says "seen" if the same text had this type in training, "partly seen" if one of
        its words did (stop words and punctuation aside), and otherwise "new".
    """
    names = {(tuple(text.split()), label) for text, label in trained_on}
    words: dict[str, set[str]] = defaultdict(set)
    for name, label in names:
        words[label] |= {w for w in name if w.lower() not in _STOP_WORDS and any(map(str.isalnum, w))}

    def group(passage: Passage, span: Span) -> str:
        name = tuple(passage.text_between(span.start, span.end).split())
        if (name, span.label) in names:
            return "seen"
        return "new" if words[span.label].isdisjoint(name) else "partly seen"

    return group
