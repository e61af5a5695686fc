"""The detector of unseen entities: a word is one when the model cannot tell which ordinary word it is."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.modelfile.model_file import ModelFile
from kerasner.runtime.session import Session, text_feeds, token_feeds
from kerasner.text.pieces import Piece, cut_sentences, cut_texts, in_groups
from kerasner.text.tokens import Tokenizer

ENTITY, REST = 0, 1
"""The classes that come before the vocabulary's words."""

_CONTEXT = 40
_OUTPUTS = ["classes", "confidence", "own_classes"]


class Reading(NamedTuple):
    """Each token's likeliest class, that class's probability, and the class of the word that the token really is."""

    classes: NDArray[np.int64]
    confidence: NDArray[np.float32]
    own_classes: NDArray[np.int64] = np.zeros(0, np.int64)

    def flags(self, threshold: float) -> NDArray[np.bool_]:
        """Say which tokens count as entities."""
        return np.asarray((self.classes == ENTITY) | (self.confidence < threshold))


def runs(flags: NDArray[np.bool_], bounds: NDArray[np.intp]) -> list[tuple[int, int]]:
    """Give the stretches of flagged tokens, none of them across a sentence's edge."""
    joined = np.r_[False, flags[1:] & flags[:-1], False]
    joined[bounds] = False
    starts, ends = np.flatnonzero(flags & ~joined[:-1]), np.flatnonzero(flags & ~joined[1:]) + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


@dataclass
class Name:
    """A name that was found.

    `score` is the mean, over its uses, of the probability left by the likeliest ordinary word.
    """

    text: str
    count: int
    score: float
    example: str


class Detector:
    """Flags the words that it cannot identify."""

    def __init__(self, model: ModelFile) -> None:
        self.model, self.threshold = model, model.description.threshold
        self._session = Session(model)

    @property
    def tokenizer(self) -> Tokenizer:
        """Splits texts as the model does."""
        return Tokenizer.from_json(self.model.settings["tokenizer"])

    @classmethod
    def load(cls, model: str | os.PathLike[str]) -> "Detector":
        """Load a detector's .onnx file or run folder."""
        return cls(ModelFile.read(model, "detector"))

    def read(self, sentences: Sequence[Sequence[str]]) -> Reading:
        """Read sentences that are already split, and give the results for all tokens laid end to end."""
        groups = cut_sentences([tokens] for tokens in sentences if len(tokens))
        results = [
            self._session.run(_OUTPUTS, token_feeds([*chain.from_iterable(group)])[0]) for group in groups
        ]
        none = np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros(0, np.int64)
        return Reading(*map(np.concatenate, zip(none, *results, strict=True)))

    def find(
        self, texts: Iterable[str], threshold: float | None = None, *, any_case: bool = False
    ) -> list[Name]:
        """List the likely new names, the most frequent first. Unless `any_case`, no word of one is in lower case."""
        return self.find_in(cut_texts(texts), threshold, any_case=any_case)

    def find_in(
        self, pieces: Iterable[Piece | None], threshold: float | None, *, any_case: bool
    ) -> list[Name]:
        """Do as `find` does, for texts that arrive in pieces."""
        names: dict[str, Name] = {}
        for group in in_groups(pieces):
            feeds, starts = text_feeds([piece.text for piece in group])
            offsets = np.array(starts)
            *outputs, edges, bounds = self._session.run([*_OUTPUTS, "code_points", "sentence_bounds"], feeds)
            reading, owners = Reading(*outputs), offsets.searchsorted(edges[:, 0], "right") - 1
            edges, owners = (edges - offsets[owners, None]).tolist(), owners.tolist()
            words = (group[owner].text[start:end] for owner, (start, end) in zip(owners, edges, strict=True))
            wordlike = np.array(
                [w[0].isalpha() and (any_case or not w.islower()) and "/" not in w for w in words], bool
            )
            flags = reading.flags(self.threshold if threshold is None else threshold) & wordlike
            doubt = np.where(reading.classes == ENTITY, reading.confidence, 1 - reading.confidence)
            for first, last in runs(flags, bounds) if len(flags) else ():
                text, start, end = group[owners[first]].text, edges[first][0], edges[last - 1][1]
                key, around = text[start:end], text[max(start - _CONTEXT, 0) : end + _CONTEXT]
                name = names.setdefault(
                    key := " ".join(key.split()), Name(key, 0, 0.0, " ".join(around.split()))
                )
                name.count += 1
                name.score += (float(doubt[first:last].mean()) - name.score) / name.count
        return sorted(names.values(), key=lambda name: (-name.count, -name.score))
