"""Pairing a tagger's predictions with the labels. Every score and report starts from `predict`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kerasner.corpus.partial import may_be_entity
from kerasner.corpus.types import Document, Sentence
from kerasner.runtime.tagger import Tagger
from kerasner.text.tags import Span


class Passage(NamedTuple):
    """One sentence's labelled entities and predicted entities.

    Attributes:
        source: What the spans index: the raw text of the whole document if there is one, and otherwise the sentence's
            tokens.
        gold: The labelled entities.
        predicted: The predicted entities, each with its score.
        sentence: The sentence as it was read. If an entity crosses a sentence boundary, the passage covers several
            sentences, and this is the first.
    """

    source: Sequence[str]
    gold: Sequence[Span]
    predicted: Mapping[Span, float]
    sentence: Sentence

    @property
    def is_raw(self) -> bool:
        """Whether the spans count characters, and not tokens."""
        return isinstance(self.source, str)

    def text_between(self, start: int, end: int) -> str:
        """Cut a piece from the source.

        Args:
            start: The index of the first character or token.
            end: The index after the last.

        Returns:
            The text. Tokens are joined with spaces.
        """
        part = self.source[start:end]
        return part if isinstance(part, str) else " ".join(part)


def predict(tagger: Tagger, documents: Sequence[Document]) -> list[Passage]:
    """Tag labelled documents as a user would tag them.

    A raw text is tagged as it stands, so its labels cannot influence how it is split into tokens. A prediction that
    partial labels can neither confirm nor refute is left out.

    Args:
        tagger: The model.
        documents: The labelled documents.

    Returns:
        A passage for each sentence, in order.
    """
    in_texts = tagger.tag_many(document.text for document in documents if document.text is not None)
    given = ([s.tokens for s in document.sentences] for document in documents if document.text is None)
    in_tokens = iter(tagger.document_spans(given))
    passages: list[Passage] = []
    for document in documents:
        if document.text is None:
            for sentence in document.sentences:
                found = {span: p for span, p in next(in_tokens).items() if not may_be_entity(sentence, span)}
                passages.append(Passage(sentence.tokens, sentence.spans, found, sentence))
        else:
            found = {Span(entity.start, entity.end, entity.label): entity.score for entity in next(in_texts)}
            passages += _by_sentence(document.text, document, _decidable(document, found))
    return passages


def marked_documents(documents: Sequence[Document]) -> int:
    """Count the documents of a corpus that marks document boundaries.

    Args:
        documents: The corpus.

    Returns:
        Their number, or 0 if every document is a single sentence of tokens.
    """
    return len(documents) * any(
        document.text is not None or len(document.sentences) > 1 for document in documents
    )


def labelled_names(documents: Sequence[Document]) -> Iterator[tuple[str, str]]:
    """List the labelled entities of a corpus.

    Args:
        documents: The corpus.

    Yields:
        The text and the type of each entity, with repeats.
    """
    for document in documents:
        if document.text is None:
            yield from ((s.text_of(span), span.label) for s in document.sentences for span in s.spans)
        else:
            yield from ((document.text[start:end], label) for start, end, label in document.entities)


def _decidable(document: Document, found: dict[Span, float]) -> dict[Span, float]:
    """Keep the spans of characters that the document's labels show to be right or wrong."""
    if not any(sentence.uncertain for sentence in document.sentences):
        return found
    whole = Sentence([], [])
    whole.uncertain = {}
    for sentence in document.sentences:
        whole.uncertain |= {len(whole.tokens) + at: own for at, own in (sentence.uncertain or {}).items()}
        whole.tokens += sentence.tokens
    starts, ends = zip(*(pair for s in document.sentences for pair in s.offsets or ()), strict=True)
    return {
        span: score
        for span, score in found.items()
        for first, last in [(bisect_right(ends, span.start), bisect_left(starts, span.end))]
        if first >= last or not may_be_entity(whole, Span(first, last, span.label))
    }


def _by_sentence(text: str, document: Document, found: Mapping[Span, float]) -> list[Passage]:
    """Divide a raw text's entities among its sentences. Sentences that an entity crosses share one passage."""
    inside = {at for start, end, _ in (*document.entities, *found) for at in range(start + 1, end)}
    first, *rest = document.sentences or [Sentence([], [])]
    later = {s.offsets[0][0]: s for s in rest if s.offsets and s.offsets[0][0] not in inside}
    starts = list(later)
    gold: list[list[Span]] = [[] for _ in range(1 + len(later))]
    predicted: list[dict[Span, float]] = [{} for _ in gold]
    for span in document.entities:
        gold[bisect_right(starts, span.start)].append(span)
    for span, score in found.items():
        predicted[bisect_right(starts, span.start)][span] = score
    return [Passage(text, *parts) for parts in zip(gold, predicted, [first, *later.values()], strict=True)]
