"""Labels that are likely to be wrong or missing, found by models that had not seen them."""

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
"""People seldom mark what is no entity, or get several things wrong about one, and models often do."""


@dataclass(frozen=True)
class LabelError:
    """A place where the labels and a model disagree. `fix` says in words what to change.

    `kind` is wrong type, wrong edges, missing or no entity. `evidence` is in log-odds, and only ranks the errors.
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
    """The labelled entities that would go, and the one that would come, if any, as spans of `_Tokens`."""

    old: tuple[Span, ...]
    new: tuple[Span, ...]

    @property
    def prior(self) -> float:
        """The log-odds that a person makes such a slip, against leaving an entity out."""
        if not self.old or not self.new:
            return _PRIOR_OF_REMOVAL if self.old else 0.0
        (start, end, label), first, last = self.new[0], self.old[0], self.old[-1]
        differences = (
            abs(start - first.start) + abs(end - last.end) + (label != first.label) + len(self.old) - 1
        )
        return _PRIOR_OF_SEVERAL_CHANGES if differences > 1 else 0.0


class _Tokens:
    """The tokens of all the documents, laid end to end, with the number of each one's document and its label."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.sentences: list[list[str]] = []
        self.owners: list[int] = []
        self._labelled: list[tuple[str, str]] = []
        self._places: dict[int, tuple[int, list[tuple[int, int]]]] = {}
        written: list[tuple[str, int, int]] = []
        for number, document in enumerate(documents):
            raw = len(self.owners), [pair for s in document.sentences for pair in s.offsets or ()]
            for sentence in document.sentences:
                self._places[id(sentence)] = (len(self.owners), []) if document.text is None else raw
                self.sentences.append(sentence.tokens)
                written += [(sentence.path, sentence.line, sentence.record or 0)] * len(sentence.tokens)
                self.owners += [number] * len(sentence.tokens)
                pairs = zip(sentence.tokens, sentence.tags, strict=True)
                self._labelled += [(token.lower(), tag[2:]) for token, tag in pairs]
        ranks = {place: rank for rank, place in enumerate(sorted(set(written)))}
        self._ranks = [ranks[place] for place in written]
        self._uses, self._uses_at = (
            Counter(self._labelled),
            Counter(zip(self._labelled, self._ranks, strict=True)),
        )

    def change(self, mistake: Mistake) -> _Change:
        """Give the change that would make a prediction right."""
        first, offsets = self._places[id(mistake.passage.sentence)]

        def placed(start: int, end: int, label: str) -> Span:
            if offsets:
                start = min(bisect_right(offsets, start, key=lambda pair: pair[1]), len(offsets) - 1)
                end = max(bisect_left(offsets, end, key=lambda pair: pair[0]), start + 1)
            return Span(first + start, first + end, label)

        new = [mistake.predicted] if mistake.predicted else []
        return _Change(*(tuple(placed(*span) for span in spans) for spans in (mistake.gold, new)))

    def consistency(self, change: _Change) -> float:
        """Give the mean evidence, from their other uses, that the words whose type would change have the new one."""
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
    """List the errors in documents, each given with one or more taggers that have not seen it.

    Any tagger may propose a fix, which those must prefer to the label. The evidence is in all the taggers' odds:
    the ones that learnt from the label come round to a right one, but resist a wrong one. To that is added how the
    other labels treat the same words.
    """
    documents = list({id(document): document for _, held in folds for document in held}.values())
    tokens, held_out_from = _Tokens(documents), [set(map(id, held)) for _, held in folds]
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
        document = id(documents[tokens.owners[(change.old + change.new)[0].start]])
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
