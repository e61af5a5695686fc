"""Finding label errors: places where models that were not trained on a label prefer another answer.

**Candidates.** Every model tags every document, at its usual threshold and again at a high recall. Each disagreement
with the labels proposes a fix, which removes the entities `old` and adds at most one entity `new`.

**Evidence.** Let L(m, s) be the log-odds under model m that span s is an entity, against all of its tokens being O.
The model's preference for a fix is L(m, new) minus the sum of L(m, s) over `old`. Let `held_out` be the mean
preference of the models that were not trained on the document, and `seen` that of the models that were. A fix with
`held_out` <= 0 is dropped. For the others,

    evidence = 0.5 d(held_out) + 0.5 d(seen) + consistency + prior - 5

- d(x) = 4 asinh(x / 4) damps large log-odds, because a model can be both certain and wrong.
- `seen` separates hard examples from errors. A briefly trained model learns a right label that is merely hard, but
  still disagrees with a wrong one.
- `consistency` uses the other labels of the same words. For each word whose type would change, let n_new and n_old
  count the word's occurrences with the new type and with the old type, this occurrence included. The word scores 0.6
  log((1 + n_new) / n_old) with counts from the whole corpus, plus 1.25 times the same with counts from within three
  sentences or records. The words' scores are averaged.
- `prior` is -4 for a fix that only removes an entity, -3 for one that changes several things at once, and else 0.
- The constant -5 is the prior against any label being wrong. It moves the point of even odds to 0.

The evidence is an estimate of the log-odds that the fix is right. Of overlapping fixes, the one with most evidence is
kept.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kerasner.corpus.types import Document, Place
from kerasner.evaluation.mistakes import Mistake, find_mistakes
from kerasner.evaluation.odds import span_log_odds
from kerasner.evaluation.predictions import predict
from kerasner.runtime.tagger import Tagger
from kerasner.text.tags import Span

_KINDS = {"type": "wrong type", "boundary": "wrong edges", "spurious": "missing", "missed": "no entity"}
_RECALLS = (0.0, 3.0)
_HELD_OUT_WEIGHT = 0.5
"""The weight of the held-out models in the evidence. The rest goes to the models that trained on the label."""
_LOG_ODDS_SCALE = 4.0
"""Log-odds above about this are damped, because a model can be both certain and wrong."""
_CORPUS_WEIGHT, _NEARBY_WEIGHT = 0.6, 1.25
"""The weights of how the same words are labelled in the whole corpus, and in the nearby sentences or records."""
_NEARBY_RECORDS = 3
_PRIOR_OF_REMOVAL, _PRIOR_OF_SEVERAL_CHANGES = -4.0, -3.0
"""People seldom mark words that are not an entity, or get several things wrong about one, but models often do."""
_PRIOR_OF_ANY_ERROR = -5.0
"""Most labels are right. With this offset, about half of the fixes whose evidence is near 0 restored the original
label in the training data of CoNLL-2003 and of AnEM, after 2% of their entities had been corrupted."""


@dataclass(frozen=True)
class LabelError:
    """A suspected error in the labels.

    Attributes:
        kind: "wrong type", "wrong edges", "missing" (an entity was not marked) or "no entity" (the marked words are
            not an entity).
        text: The text of the suggested entity, or of the entity to remove.
        fix: What to change, in words.
        place: The file, and the line or record.
        evidence: The estimated log-odds that the fix is right.
        mistake: The same disagreement as a model's mistake, with its spans and its sentence.
    """

    kind: str
    text: str
    fix: str
    place: str
    evidence: float
    mistake: Mistake = field(repr=False, compare=False)

    @property
    def is_likely(self) -> bool:
        """Whether the evidence says that the fix is more likely right than wrong."""
        return self.evidence > 0


class _Change(NamedTuple):
    """A fix: the labelled entities to remove, and the entity to add, if any. Spans index the `_Corpus`."""

    old: tuple[Span, ...]
    new: tuple[Span, ...]

    @property
    def prior(self) -> float:
        """The prior log-odds of this kind of label error, relative to an entity that was left unmarked."""
        if not self.old or not self.new:
            return _PRIOR_OF_REMOVAL if self.old else 0.0
        (start, end, label), first, last = self.new[0], self.old[0], self.old[-1]
        differences = (
            abs(start - first.start) + abs(end - last.end) + (label != first.label) + len(self.old) - 1
        )
        return _PRIOR_OF_SEVERAL_CHANGES if differences > 1 else 0.0


class _Corpus:
    """The tokens of all documents concatenated, with counts of how each word is labelled."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.sentences: list[list[str]] = []
        self.document_numbers: list[int] = []
        self._labelled: list[tuple[str, str]] = []
        self._places: dict[int, tuple[int, list[tuple[int, int]]]] = {}
        written: list[tuple[str, int, int]] = []
        for number, document in enumerate(documents):
            raw = len(self.document_numbers), [pair for s in document.sentences for pair in s.offsets or ()]
            for sentence in document.sentences:
                self._places[id(sentence)] = (
                    (len(self.document_numbers), []) if document.text is None else raw
                )
                self.sentences.append(sentence.tokens)
                written += [(sentence.path, sentence.line, sentence.record or 0)] * len(sentence.tokens)
                self.document_numbers += [number] * len(sentence.tokens)
                pairs = zip(sentence.tokens, sentence.tags, strict=True)
                self._labelled += [(token.lower(), tag[2:]) for token, tag in pairs]
        ranks = {place: rank for rank, place in enumerate(sorted(set(written)))}
        self._ranks = [ranks[place] for place in written]
        self._uses, self._uses_at = (
            Counter(self._labelled),
            Counter(zip(self._labelled, self._ranks, strict=True)),
        )

    def change(self, mistake: Mistake) -> _Change:
        """Return the fix to the labels that would make a model's mistake right."""
        first, offsets = self._places[id(mistake.passage.sentence)]

        def in_tokens(start: int, end: int, label: str) -> Span:
            if offsets:
                start = min(bisect_right(offsets, start, key=lambda pair: pair[1]), len(offsets) - 1)
                end = max(bisect_left(offsets, end, key=lambda pair: pair[0]), start + 1)
            return Span(first + start, first + end, label)

        new = [mistake.predicted] if mistake.predicted else []
        return _Change(*(tuple(in_tokens(*span) for span in spans) for spans in (mistake.gold, new)))

    def consistency(self, change: _Change) -> float:
        """Return the term `consistency` of the evidence, which the module's docstring defines."""
        types = {at: "" for start, end, _ in change.old for at in range(start, end)}
        types |= {at: label for start, end, label in change.new for at in range(start, end)}

        def evidence(at: int) -> float:
            old, new = self._labelled[at], (self._labelled[at][0], types[at])
            near = range(self._ranks[at] - _NEARBY_RECORDS, self._ranks[at] + _NEARBY_RECORDS + 1)
            near_new, near_old = (sum(self._uses_at[use, rank] for rank in near) for use in (new, old))
            anywhere = math.log((1 + self._uses[new]) / self._uses[old])
            return _CORPUS_WEIGHT * anywhere + _NEARBY_WEIGHT * math.log((1 + near_new) / near_old)

        return fmean([evidence(at) for at, new in types.items() if new != self._labelled[at][1]] or [0])


def find_label_errors(folds: Sequence[tuple[Tagger, Sequence[Document]]]) -> list[LabelError]:
    """Find and rank suspected label errors, by the method in the module's docstring.

    Args:
        folds: Pairs of a tagger and the documents that were held out from its training. A document may be held out
            from several taggers, and must then be the same object in each pair.

    Returns:
        The suspected errors, those with most evidence first. The list includes those with negative evidence, which
        `LabelError.is_likely` tells apart.
    """
    documents = list({id(document): document for _, held in folds for document in held}.values())
    tokens, held_out_from = _Corpus(documents), [set(map(id, held)) for _, held in folds]
    mistakes = {
        tokens.change(mistake): mistake
        for tagger, _ in folds
        for recall in _RECALLS
        for mistake in find_mistakes(predict(tagger.with_recall(recall), documents))
    }
    spans = list({span for change in mistakes for span in change.old + change.new})
    odds = [dict(zip(spans, span_log_odds(t.model, tokens.sentences, spans), strict=True)) for t, _ in folds]

    def evidence(change: _Change) -> float | None:
        # A label whose type a model has never met, such as a mistyped one, adds nothing to that model's odds.
        gains = [sum(own[s] for s in change.new) - np.nansum([own[s] for s in change.old]) for own in odds]
        document = id(documents[tokens.document_numbers[(change.old + change.new)[0].start]])
        # A model that does not know the new type has no opinion on the fix.
        opinions = [
            (document in own, gain)
            for own, gain in zip(held_out_from, gains, strict=True)
            if not np.isnan(gain)
        ]
        if (held_out := fmean([gain for is_held_out, gain in opinions if is_held_out] or [0])) <= 0:
            return None
        seen = fmean([gain for is_held_out, gain in opinions if not is_held_out] or [held_out])
        held_out, seen = (_LOG_ODDS_SCALE * math.asinh(gain / _LOG_ODDS_SCALE) for gain in (held_out, seen))
        return float(
            _HELD_OUT_WEIGHT * held_out
            + (1 - _HELD_OUT_WEIGHT) * seen
            + tokens.consistency(change)
            + change.prior
            + _PRIOR_OF_ANY_ERROR
        )

    rated = [(value, change) for change in mistakes if (value := evidence(change)) is not None]
    errors: list[LabelError] = []
    taken: set[int] = set()
    for value, change in sorted(rated, reverse=True):
        # Of several fixes for the same words, only the one with most evidence is listed.
        words = {at for start, end, _ in change.old + change.new for at in range(start, end)}
        if taken.isdisjoint(words):
            taken |= words
            errors.append(_label_error(mistakes[change], value))
    return errors


def _label_error(mistake: Mistake, evidence: float) -> LabelError:
    passage, predicted, first = mistake.passage, mistake.predicted, mistake.predicted or mistake.gold[0]
    old = " and ".join(
        f"'{passage.text_between(start, end)}' ({label})" for start, end, label in mistake.gold
    )
    fix = f"remove {old}"
    if predicted:
        new = f"'{mistake.text}' ({predicted.label})"
        fix = f"change {old} to {new}" if old else f"add {new}"
    sentence = passage.sentence
    line = sentence.lines[min(s.start for s in [first, *mistake.gold])] if sentence.lines else sentence.line
    place = str(Place(sentence.path, line, sentence.record))
    return LabelError(_KINDS[mistake.kind], mistake.text, fix, place, evidence, mistake)
