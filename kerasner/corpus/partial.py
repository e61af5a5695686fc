"""Partial labels: tokens whose tag is unknown, or for which only some tags are ruled out.

`Sentence.uncertain` maps the index of each such token to a dict of weights, which takes one of three forms:

- An empty dict allows every tag.
- A dict of zeros rules out its keys and allows the rest. A key is a type, such as "PER", or a BIOES tag, such as
  "S-PER".
- A dict with positive weights allows only the tags that are its keys.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Literal

from kerasner.corpus.types import Document, Sentence, Unknown
from kerasner.text.tags import Span, to_bioes

Partial = Literal["entities", "types"]
"""What unmarked tokens may hide: any entity, or one of a type that their file never marks."""

_MAX_UNKNOWN_SHARE = 0.05


def allows(weights: Mapping[str, float], tag: str) -> bool:
    """Say whether an uncertain token may have a tag.

    Args:
        weights: The token's entry in `Sentence.uncertain`.
        tag: A BIOES tag, such as "B-PER".

    Returns:
        False if the labels rule the tag out.
    """
    if any(weights.values()):
        return weights.get(tag, 0) > 0
    return {name.casefold() for name in weights}.isdisjoint([tag.casefold(), tag[2:].casefold()])


def may_be_entity(sentence: Sentence, span: Span) -> bool:
    """Say whether partial labels leave it open that a span is an entity.

    Args:
        sentence: The labelled sentence.
        span: A span of its tokens, with a type.

    Returns:
        True if every token of the span is uncertain and allows its tag in that entity. A prediction of such a span
        can be neither confirmed nor refuted.
    """
    uncertain, size = sentence.uncertain or {}, span.end - span.start
    tags = to_bioes([Span(0, size, span.label)], size)
    return all(at in uncertain and allows(uncertain[at], tag) for at, tag in enumerate(tags, span.start))


def knows_no_outside(sentence: Sentence) -> bool:
    """Say whether a sentence has no negative evidence, so that tagging every token as an entity costs no loss.

    Args:
        sentence: The labelled sentence.

    Returns:
        True if every token outside its marked entities is uncertain, and no whole type is ruled out for any of them.
        Single tags that a rejected span rules out do not count.
    """
    uncertain = sentence.uncertain or {}
    inside = sum(end - start for start, end, _ in sentence.spans)
    is_open = all(name[1:2] == "-" for weights in uncertain.values() for name in weights)
    return bool(uncertain) and len(uncertain) + inside >= len(sentence.tokens) and is_open


def mostly_know_no_outside(sentences: Sequence[Sentence]) -> bool:
    """Say whether `knows_no_outside` holds for over half of the `sentences`, which then hide false entities."""
    return 2 * sum(map(knows_no_outside, sentences)) > len(sentences)


def leave_open(documents: Iterable[Document], labelled_for: Iterable[str] = ()) -> None:
    """Mark every token outside the labelled entities as unknown, in place.

    Args:
        documents: The documents to change.
        labelled_for: The types for which the labels are complete. These stay ruled out for the unknown tokens.
    """
    weights = dict.fromkeys(sorted(labelled_for), 0.0)
    for document in documents:
        for sentence in document.sentences:
            opened = {at: weights for at, tag in enumerate(sentence.tags) if tag == "O"}
            sentence.uncertain = opened | (sentence.uncertain or {}) or None
        if document.text is not None:
            document.unknown = unknown_characters(document)


def mark_unknown(sentences: Sequence[Sentence], stretches: Sequence[Unknown]) -> None:
    """Mark the tokens in some stretches of a document as unknown, in place. Tokens of entities stay as they are.

    Args:
        sentences: The document's sentences.
        stretches: What is unknown. They count characters if the sentences have offsets, and otherwise tokens from the
            start of the document.
    """
    tokens = [(s, at, tag) for s in sentences for at, tag in enumerate(s.tags)]
    offsets = [pair for sentence in sentences for pair in sentence.offsets or ()]
    offsets = offsets or [(at, at + 1) for at in range(len(tokens))]
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    for start, end, ruled_out, rejected in stretches:
        covered = tokens[bisect_right(ends, start) : bisect_left(starts, end)]
        for number, (sentence, at, tag) in enumerate(covered):
            if tag != "O":
                continue
            # A token's tags cannot rule out just one longer span, so no entity of its type may open there.
            wrong = [f"{'B' if len(covered) > 1 else 'S'}-{rejected}"] if rejected and not number else []
            known = sentence.uncertain = sentence.uncertain or {}
            known[at] = known.get(at, {}) | dict.fromkeys([*ruled_out, *wrong], 0.0)


def unknown_tokens(sentence: Sentence) -> list[Unknown]:
    """Describe a sentence's uncertain tokens as stretches.

    Args:
        sentence: The labelled sentence.

    Returns:
        A stretch of tokens for each run of uncertain tokens that have the same weights.
    """
    uncertain, runs = sentence.uncertain or {}, []
    for weights, group in groupby(range(len(sentence.tokens) if uncertain else 0), uncertain.get):
        if weights is not None:
            run = list(group)
            runs.append(Unknown(run[0], run[-1] + 1, tuple(name for name, w in weights.items() if not w)))
    return runs


def unknown_characters(document: Document) -> list[Unknown]:
    """Describe a raw text's uncertain tokens as stretches of characters.

    Args:
        document: A document that has a raw text.

    Returns:
        The `unknown_tokens` of its sentences, with offsets into that text.
    """
    return [
        run._replace(start=sentence.offsets[run.start][0], end=sentence.offsets[run.end - 1][1])
        for sentence in document.sentences
        if sentence.offsets
        for run in unknown_tokens(sentence)
    ]


def types_without_precision(sentences: Sequence[Sentence]) -> set[str | None]:
    """Find the entity types whose precision, and so whose F1, partial labels cannot measure.

    A prediction on unknown tokens is never counted as a false positive. Where a sentence marks an entity and leaves
    its other tokens unknown, true positives are counted while false positives are not, and precision comes out too
    high. So for each type we take the unmarked tokens of the sentences that mark an entity of that type, and find
    the share of them that could still begin such an entity. Above 5%, the type's precision counts as unmeasurable.
    A file that is complete for its own types and silent on the others has a share of 0.

    Args:
        sentences: The labelled sentences that a model is scored on.

    Returns:
        The types whose precision cannot be measured, and None if the same holds for all types pooled. The set is
        empty for complete labels.
    """
    if not any(sentence.uncertain for sentence in sentences):
        return set()
    unmarked: Counter[str | None] = Counter()
    unknown: Counter[str | None] = Counter()
    for sentence in sentences:
        outside = [at for at, tag in enumerate(sentence.tags) if tag == "O"]
        uncertain = sentence.uncertain or {}
        for label in {span.label for span in sentence.spans}:
            could_begin = sum(
                allows(uncertain[at], f"S-{label}") or allows(uncertain[at], f"B-{label}")
                for at in outside
                if at in uncertain
            )
            for key in (label, None):
                unmarked[key] += len(outside)
                unknown[key] += could_begin
    if not unmarked:  # No entity is marked, so there is nothing to set the false positives against.
        return {None}
    return {key for key, count in unmarked.items() if unknown[key] > _MAX_UNKNOWN_SHARE * count}
