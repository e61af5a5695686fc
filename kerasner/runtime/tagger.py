"""Text in, entities out."""

import math
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kerasner.errors import KerasnerError
from kerasner.modelfile.model_file import ModelFile
from kerasner.runtime.cores import in_order, usable_cores
from kerasner.runtime.display import TaggedText
from kerasner.runtime.session import Feeds, Session, text_feeds, token_feeds
from kerasner.text.pieces import Piece, cut_sentences, cut_texts, in_groups
from kerasner.text.tags import Span, to_iob2

if TYPE_CHECKING:
    from kerasner.text.tokens import Tokenizer

Tokenised = Sequence[Sequence[str]]
_Row = tuple[list[int], str, float]
"""An entity's start and end in a call, its label and its score."""


class Entity(NamedTuple):
    """`start` and `end` count code points, end exclusive. `score` is the probability of exactly this entity."""

    start: int
    end: int
    label: str
    text: str
    score: float


class Tagger:
    """Finds entities. One tagger can be shared by threads and sent to other processes.

    `labels` lists the types that it reports. `load` describes the settings.
    """

    def __init__(
        self, model: ModelFile, threads: int = 1, recall: float = 0.0, types: Iterable[str] | None = None
    ) -> None:
        if threads < 0:
            raise ValueError(f"threads must be 0 (all usable cores) or more, not {threads}")
        self.model, self.recall = model, _checked_recall(recall)
        self.threads = 1 if threads == 1 else min(threads or usable_cores(), usable_cores())
        self.labels = _chosen_labels(model.description.labels, types)
        self._session = Session(model)

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = "en",
        threads: int = 1,
        *,
        recall: float = 0.0,
        types: Iterable[str] | None = None,
    ) -> "Tagger":
        """Load an .onnx file, a run folder, or `en`.

        `tag_many` uses up to `threads` cores; 0 means all. A `recall` above 0 finds more entities at the price of false
        ones, and below 0 fewer. With `types`, entities of other types are left out.
        """
        return cls(ModelFile.read(model), threads, recall, types)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.model, self.threads, self.recall, self.labels)

    def __copy__(self) -> "Tagger":
        twin = object.__new__(Tagger)
        vars(twin).update(vars(self))
        return twin

    def with_recall(self, recall: float) -> "Tagger":
        """Give a tagger with another `recall`, without loading the model again."""
        twin = copy(self)
        twin.recall = _checked_recall(recall)
        return twin

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        """Splits texts as the model does."""
        from kerasner.text.tokens import Tokenizer

        return Tokenizer.from_json(self.model.settings["tokenizer"])

    def tag(self, text: str) -> list[Entity]:
        """Find the entities in one text, which is read as a whole document."""
        entities: list[Entity] = []
        for piece in cut_texts([text]):
            entities += _entities(piece, 0, self._find("code_points", text_feeds([piece.text])[0]))
        return TaggedText(entities, text)

    def tag_many(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """Lazily give a list of entities for each text, in order. Texts are read a little ahead, to share calls."""
        if isinstance(texts, str):
            raise TypeError("tag_many takes several texts; use tag for one")
        groups = in_groups(cut_texts(texts))
        return _by_text(map(self.tag_pieces, groups) if self.threads == 1 else self._side_by_side(groups))

    def tag_tokens(self, sentences: Iterable[Sequence[str]], document: bool = False) -> list[list[str]]:
        """Give IOB2 tags for sentences that are already split. Each stands alone, unless they are one `document`."""
        sentences = list(sentences)
        found = self.spans(sentences, document)
        return [to_iob2(spans, len(tokens)) for tokens, spans in zip(sentences, found, strict=True)]

    def spans(self, sentences: Tokenised, document: bool = False) -> list[dict[Span, float]]:
        """Give each sentence's entities in tokens, with their scores."""
        return self.document_spans([sentences] if document else [[tokens] for tokens in sentences])

    def document_spans(self, documents: Iterable[Tokenised]) -> list[dict[Span, float]]:
        """Give the `spans` of several documents, with their sentences laid end to end."""
        results: list[dict[Span, float]] = []
        for group in cut_sentences(documents):
            sentences = list(chain.from_iterable(group))
            if not any(map(len, sentences)):
                results += [{} for _ in sentences]
                continue
            feeds, bounds = token_feeds(sentences)
            firsts = bounds[np.cumsum([0, *map(len, group)])]
            feeds["documents"] = feeds["tokens"][firsts[firsts < bounds[-1]], 0]
            found = _by_stretch(self._find("token_spans", feeds), bounds[:-1].tolist())
            results += [
                {Span(start - at, end - at, label): score for (start, end), label, score in rows}
                for at, rows in found
            ]
        return results

    def tag_pieces(self, pieces: list[Piece]) -> list[tuple[Piece, list[Entity]]]:
        """Tag pieces in one call.

        This is the step behind `tag_many`, for callers that stream texts too long to hold.
        """
        feeds, starts = text_feeds([piece.text for piece in pieces])
        found = _by_stretch(
            self._find("code_points", feeds | {"documents": np.array(starts, np.int64)}), starts
        )
        return [(piece, _entities(piece, *own)) for piece, own in zip(pieces, found, strict=True)]

    def _find(self, unit: str, feeds: Feeds) -> list[_Row]:
        if self.recall:
            feeds["recall"] = np.array(self.recall, np.float32)
        edges, types, scores = self._session.run([unit, "types", "scores"], feeds)
        known = self.model.description.labels
        rows = list(zip(edges.tolist(), map(known.__getitem__, types.tolist()), scores.tolist(), strict=True))
        return rows if len(self.labels) == len(known) else [row for row in rows if row[1] in self.labels]

    def _side_by_side(self, groups: Iterator[list[Piece]]) -> Iterator[list[tuple[Piece, list[Entity]]]]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(self.threads) as pool:
            yield from in_order(pool, self.tag_pieces, groups, ahead=2 * self.threads)


def _by_stretch(rows: list[_Row], origins: list[int]) -> Iterator[tuple[int, list[_Row]]]:
    """Each origin, with the entities from there to the next."""
    firsts = [bisect_left(rows, ([origin],)) for origin in origins]
    return zip(origins, (rows[a:b] for a, b in pairwise([*firsts, len(rows)])), strict=True)


def _entities(piece: Piece, origin: int, rows: list[_Row]) -> list[Entity]:
    text, shift = piece.text, piece.offset - origin
    return [
        Entity(start + shift, end + shift, label, text[start - origin : end - origin], score)
        for (start, end), label, score in rows
    ]


def _by_text(groups: Iterable[list[tuple[Piece, list[Entity]]]]) -> Iterator[list[Entity]]:
    gathered: list[Entity] = []
    for piece, entities in chain.from_iterable(groups):
        gathered += entities
        if piece.is_last:
            yield gathered
            gathered = []


def _checked_recall(recall: float) -> float:
    if not math.isfinite(recall) or abs(recall) > 20:
        raise KerasnerError(f"recall must be from -20 to 20, not {recall}; 0 is the default, and 3 is high")
    return recall


def type_names(types: Iterable[str]) -> list[str]:
    """Give the names in a list of types, or in one string that has commas between them."""
    if isinstance(types, str) and not types.replace(",", "").strip():
        raise KerasnerError("name at least one type, such as PER")
    return [name.strip() for name in (types.split(",") if isinstance(types, str) else types) if name.strip()]


def _chosen_labels(known: list[str], types: Iterable[str] | None) -> list[str]:
    if types is None:
        return list(known)
    wanted = {name.casefold(): name for name in type_names(types)}
    if unknown := [wanted[name] for name in wanted.keys() - set(map(str.casefold, known))]:
        raise KerasnerError(f"the model has no type {', '.join(sorted(unknown))}; it has {', '.join(known)}")
    return [label for label in known if label.casefold() in wanted]
