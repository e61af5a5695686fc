"""`Tagger`, which finds the entities in raw or tokenised text.

Tokenising, the network and decoding all happen inside the model's ONNX graph. This module only cuts long texts into
pieces, packs short ones into one call of the graph, and turns the graph's arrays back into entities.
"""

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
"""An entity as the graph gives it: its start and end within one call, its label and its score."""


class Entity(NamedTuple):
    """An entity that was found in a text.

    Attributes:
        start: The offset of its first character, in code points.
        end: The offset after its last character, so that `source[start:end] == text`.
        label: Its type, such as "PER".
        text: The characters that it covers.
        score: The model's probability, from 0 to 1, of exactly this span with this type.
    """

    start: int
    end: int
    label: str
    text: str
    score: float


class Tagger:
    """Finds named entities. One tagger can be shared by threads and sent to other processes.

    Make one with `Tagger.load`, which also describes the constructor's arguments.

    Attributes:
        model: The model file.
        labels: The entity types that this tagger reports.
        recall: The bias towards finding entities.
        threads: The number of threads that `tag_many` uses.
    """

    def __init__(
        self, model: ModelFile, threads: int = 1, recall: float = 0.0, types: Iterable[str] | None = None
    ) -> None:
        if threads < 0:
            raise ValueError(f"threads must be 0 (all usable cores) or more, not {threads}")
        self.model, self.recall = model, _checked_recall(recall)
        self.threads = 1 if threads == 1 else min(threads or usable_cores(), usable_cores())
        self._session = Session(model)
        self._choose(types)

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = "en",
        threads: int = 1,
        *,
        recall: float = 0.0,
        types: Iterable[str] | None = None,
    ) -> "Tagger":
        """Load a model.

        Args:
            model: The path of an .onnx file, the path of a run folder, or the name of a packaged model: "en" or "pii".
            threads: The most cores that `tag_many` may use. 0 means all usable cores.
            recall: A penalty on the O tag during decoding, in log-odds, from -20 to 20. Above 0 the tagger misses
                fewer entities and finds more false ones, and below 0 the opposite. 3 is high.
            types: The entity types to report, in any letter case, or None for all. With None, "pii" reports
                only the types that are hidden by default.

        Returns:
            The tagger.

        Raises:
            KerasnerError: If the file is not an intact kerasner tagger, or `recall` or `types` is invalid.
            OSError: If the file cannot be read.
            ValueError: If `threads` is negative.
        """
        return cls(ModelFile.read(model), threads, recall, types)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.model, self.threads, self.recall, self._types)

    def __copy__(self) -> "Tagger":
        duplicate = object.__new__(Tagger)
        vars(duplicate).update(vars(self))
        return duplicate

    def with_recall(self, recall: float) -> "Tagger":
        """Make a tagger with another recall setting, without loading the model again.

        Args:
            recall: The new setting, as for `load`.

        Returns:
            A new tagger that shares this one's model. This one is unchanged.
        """
        duplicate = copy(self)
        duplicate.recall = _checked_recall(recall)
        return duplicate

    def with_types(self, types: Iterable[str] | None) -> "Tagger":
        """Make a tagger that reports other entity types, without loading the model again.

        Args:
            types: The types, as for `load`.

        Returns:
            A new tagger that shares this one's model. This one is unchanged.
        """
        duplicate = copy(self)
        duplicate._choose(types)
        return duplicate

    def _choose(self, types: Iterable[str] | None) -> None:
        """Set the types to report. A model for redaction is told them, since it decides on all of them together."""
        known = self.model.description.labels
        self.labels = chosen_labels(known, types)
        self._types = None if types is None else self.labels
        is_told = types is not None and "hidden" in self._session.optional_inputs
        self._hidden = np.array([label in self.labels for label in known], np.float32) if is_told else None

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        """The tokeniser that splits texts into the same tokens and sentences as the model's graph does."""
        from kerasner.text.tokens import Tokenizer

        return Tokenizer.from_json(self.model.settings["tokenizer"])

    def tag(self, text: str) -> list[Entity]:
        """Find the entities in one text, which is read as a whole document.

        Args:
            text: Raw text of any length.

        Returns:
            The entities in the order of the text. They never overlap. A notebook shows the list as highlighted text.

        Raises:
            TypeError: If `text` is not a string.
        """
        first, *others = cut_texts([text])
        if others:
            return TaggedText(next(_by_text(map(self.tag_pieces, in_groups([first, *others])))), text)
        return TaggedText(_entities(first, 0, self._find("code_points", text_feeds([text])[0])), text)

    def tag_many(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """Find the entities in many texts. This is several times as fast as `tag` in a loop, with the same results.

        Texts are read a little ahead, so that several share one call of the model. If `texts` raises an exception,
        the results of all the earlier texts are yielded first.

        Args:
            texts: Raw texts, each a separate document. The iterable may be endless.

        Returns:
            A lazy iterator that gives one list of entities for each text, in order.

        Raises:
            TypeError: If `texts` is one string, or an item is not a string.
        """
        if isinstance(texts, str):
            raise TypeError("tag_many takes several texts; use tag for one")
        groups = in_groups(cut_texts(texts))
        return _by_text(map(self.tag_pieces, groups) if self.threads == 1 else self._tag_in_threads(groups))

    def tag_tokens(self, sentences: Iterable[Sequence[str]], document: bool = False) -> list[list[str]]:
        """Tag sentences that are already split into tokens.

        Args:
            sentences: Each sentence as a list of tokens.
            document: Whether the sentences form one document, in which the mentions of a word inform each other.
                Otherwise each sentence is read alone.

        Returns:
            For each sentence, one IOB2 tag for each token, such as ["B-PER", "O"].
        """
        sentences = list(sentences)
        found = self.spans(sentences, document)
        return [to_iob2(spans, len(tokens)) for tokens, spans in zip(sentences, found, strict=True)]

    def spans(self, sentences: Tokenised, document: bool = False) -> list[dict[Span, float]]:
        """Find the entities in tokenised sentences, as token spans with scores.

        Args:
            sentences: Each sentence as a list of tokens.
            document: Whether the sentences form one document, as for `tag_tokens`.

        Returns:
            For each sentence, a dictionary from each entity's `Span` (in tokens, end exclusive) to its score.
        """
        return self.document_spans([sentences] if document else [[tokens] for tokens in sentences])

    def document_spans(self, documents: Iterable[Tokenised]) -> list[dict[Span, float]]:
        """Do as `spans` does, for several tokenised documents at once.

        Args:
            documents: Each document as a list of sentences, and each sentence as a list of tokens.

        Returns:
            One flat list, with a dictionary from spans to scores for each sentence of each document in turn.
        """
        results: list[dict[Span, float]] = []
        for group in cut_sentences(documents):
            sentences = list(chain.from_iterable(group))
            if not any(map(len, sentences)):
                results += [{} for _ in sentences]
                continue
            feeds, bounds = token_feeds(sentences)
            firsts = bounds[np.cumsum([0, *map(len, group)])]
            feeds["documents"] = feeds["tokens"][firsts[firsts < bounds[-1]], 0]
            found = _split_rows(self._find("token_spans", feeds), bounds[:-1].tolist())
            results += [
                {Span(start - at, end - at, label): score for (start, end), label, score in rows}
                for at, rows in found
            ]
        return results

    def tag_pieces(self, pieces: list[Piece]) -> list[tuple[Piece, list[Entity]]]:
        """Tag a group of pieces in one call of the model.

        This is the step behind `tag_many`, for callers that stream texts too long to hold in memory.

        Args:
            pieces: Pieces that fit one call together, as `kerasner.text.pieces.in_groups` gives them.

        Returns:
            Each piece with its entities, whose offsets count from the start of the piece's document.
        """
        feeds, starts = text_feeds([piece.text for piece in pieces])
        found = _split_rows(
            self._find("code_points", feeds | {"documents": np.array(starts, np.int64)}), starts
        )
        return [(piece, _entities(piece, *own)) for piece, own in zip(pieces, found, strict=True)]

    def _find(self, unit: str, feeds: Feeds) -> list[_Row]:
        """Run the graph, and list the entities of the wanted types with offsets from its output named `unit`."""
        if self.recall:
            feeds["recall"] = np.array(self.recall, np.float32)
        if self._hidden is not None:
            feeds["hidden"] = self._hidden
        edges, types, scores = self._session.run([unit, "types", "scores"], feeds)
        known = self.model.description.labels
        rows = list(zip(edges.tolist(), map(known.__getitem__, types.tolist()), scores.tolist(), strict=True))
        return rows if len(self.labels) == len(known) else [row for row in rows if row[1] in self.labels]

    def _tag_in_threads(self, groups: Iterator[list[Piece]]) -> Iterator[list[tuple[Piece, list[Entity]]]]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(self.threads) as pool:
            yield from in_order(pool, self.tag_pieces, groups, ahead=2 * self.threads)


def _split_rows(rows: list[_Row], origins: list[int]) -> Iterator[tuple[int, list[_Row]]]:
    """Split one call's entities among the texts or sentences that start at `origins`, and pair each with its own."""
    firsts = [bisect_left(rows, ([origin],)) for origin in origins]
    return zip(origins, (rows[a:b] for a, b in pairwise([*firsts, len(rows)])), strict=True)


def _entities(piece: Piece, origin: int, rows: list[_Row]) -> list[Entity]:
    """Make the entities of a piece that started at offset `origin` in its call."""
    text, shift = piece.text, piece.offset - origin
    return [
        Entity(start + shift, end + shift, label, text[start - origin : end - origin], score)
        for (start, end), label, score in rows
    ]


def _by_text(groups: Iterable[list[tuple[Piece, list[Entity]]]]) -> Iterator[list[Entity]]:
    """Join the entities of consecutive pieces, and yield them at the end of each document."""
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
    """Parse a user's choice of entity types.

    Args:
        types: A list of names, or one string with commas between the names.

    Returns:
        The names, without surrounding white space.

    Raises:
        KerasnerError: If the string has no name in it.
    """
    if isinstance(types, str) and not types.replace(",", "").strip():
        raise KerasnerError("name at least one type, such as PER")
    return [name.strip() for name in (types.split(",") if isinstance(types, str) else types) if name.strip()]


def chosen_labels(known: list[str], types: Iterable[str] | None) -> list[str]:
    """Look up a user's choice of entity types among those of a model.

    Args:
        known: The model's types.
        types: The choice as `type_names` takes it, in any letter case, or None for all.

    Returns:
        The chosen types, in the model's order and spelling.

    Raises:
        KerasnerError: If the model lacks one of them.
    """
    if types is None:
        return list(known)
    wanted = {name.casefold(): name for name in type_names(types)}
    if unknown := [wanted[name] for name in wanted.keys() - set(map(str.casefold, known))]:
        raise KerasnerError(f"the model has no type {', '.join(sorted(unknown))}; it has {', '.join(known)}")
    return [label for label in known if label.casefold() in wanted]
