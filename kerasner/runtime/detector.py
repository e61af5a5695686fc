"""`Detector`, which finds names that it has never seen, without giving them types.

Its network is trained to reconstruct each word of ordinary text, with one extra class for entities. A token counts
as an entity when that class wins, or when the network is not confident of any class.
"""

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
    """The detector's output for a run of tokens.

    Attributes:
        classes: (tokens,) The most probable class: `ENTITY`, `REST`, or that of a word in the vocabulary.
        confidence: (tokens,) The probability of that class.
        own_classes: (tokens,) The class of the word that each token really is, or `REST` if it has none.
    """

    classes: NDArray[np.int64]
    confidence: NDArray[np.float32]
    own_classes: NDArray[np.int64] = np.zeros(0, np.int64)

    def flags(self, threshold: float) -> NDArray[np.bool_]:
        """Decide which tokens are entities.

        Args:
            threshold: A token whose confidence is below this is an entity, whatever its class.

        Returns:
            (tokens,) True for each token of an entity.
        """
        return np.asarray((self.classes == ENTITY) | (self.confidence < threshold))


def runs(flags: NDArray[np.bool_], bounds: NDArray[np.intp]) -> list[tuple[int, int]]:
    """Join consecutive flagged tokens into spans, none of which crosses a sentence boundary.

    Args:
        flags: (tokens,) True for each token of an entity.
        bounds: (sentences + 1,) The first token of each sentence, and then the number of tokens.

    Returns:
        Each span's start and end in tokens, end exclusive.
    """
    joined = np.r_[False, flags[1:] & flags[:-1], False]
    joined[bounds] = False
    starts, ends = np.flatnonzero(flags & ~joined[:-1]), np.flatnonzero(flags & ~joined[1:]) + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


@dataclass
class Name:
    """A name that the detector found, with all its mentions counted together.

    Attributes:
        text: The name, with each run of white space as one space.
        count: The number of mentions.
        score: The mean over its mentions and their tokens of the evidence for an entity, from 0 to 1: the probability
            of the entity class where that wins, and otherwise 1 minus the probability of the winning class.
        example: The first mention, with some text on each side.
    """

    text: str
    count: int
    score: float
    example: str


class Detector:
    """Finds likely names, as the words that its network cannot identify. Make one with `Detector.load`.

    Attributes:
        model: The model file.
        threshold: The confidence below which a token is an entity, unless a call gives another.
    """

    def __init__(self, model: ModelFile) -> None:
        self.model, self.threshold = model, model.description.threshold
        self._session = Session(model)

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokeniser that splits texts into the same tokens and sentences as the model's graph does."""
        return Tokenizer.from_json(self.model.settings["tokenizer"])

    @classmethod
    def load(cls, model: str | os.PathLike[str]) -> "Detector":
        """Load a detector.

        Args:
            model: The path of a detector's .onnx file or run folder.

        Returns:
            The detector.

        Raises:
            KerasnerError: If the file is not an intact kerasner detector.
        """
        return cls(ModelFile.read(model, "detector"))

    def read(self, sentences: Sequence[Sequence[str]]) -> Reading:
        """Classify the tokens of sentences that are already split.

        Args:
            sentences: Each sentence as a list of tokens.

        Returns:
            The results for the tokens of all the sentences, concatenated.
        """
        groups = cut_sentences([tokens] for tokens in sentences if len(tokens))
        results = [
            self._session.run(_OUTPUTS, token_feeds([*chain.from_iterable(group)])[0]) for group in groups
        ]
        none = np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros(0, np.int64)
        return Reading(*map(np.concatenate, zip(none, *results, strict=True)))

    def find(
        self, texts: Iterable[str], threshold: float | None = None, *, any_case: bool = False
    ) -> list[Name]:
        """List the likely names in raw texts.

        Args:
            texts: The texts, each of any length.
            threshold: The confidence below which a token is an entity, or None for the model's own.
            any_case: Whether a word in lower case may be part of a name.

        Returns:
            Each distinct name once, the most frequent first.
        """
        return self.find_in(cut_texts(texts), threshold, any_case=any_case)

    def find_in(
        self, pieces: Iterable[Piece | None], threshold: float | None, *, any_case: bool
    ) -> list[Name]:
        """Do as `find` does, for texts that arrive in pieces.

        Args:
            pieces: The texts' pieces, as `Collection.pieces` gives them.
            threshold: As for `find`.
            any_case: As for `find`.

        Returns:
            Each distinct name once, the most frequent first.
        """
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
            evidence = np.where(reading.classes == ENTITY, reading.confidence, 1 - reading.confidence)
            for first, last in runs(flags, bounds) if len(flags) else ():
                text, start, end = group[owners[first]].text, edges[first][0], edges[last - 1][1]
                key, around = text[start:end], text[max(start - _CONTEXT, 0) : end + _CONTEXT]
                name = names.setdefault(
                    key := " ".join(key.split()), Name(key, 0, 0.0, " ".join(around.split()))
                )
                name.count += 1
                name.score += (float(evidence[first:last].mean()) - name.score) / name.count
        return sorted(names.values(), key=lambda name: (-name.count, -name.score))
