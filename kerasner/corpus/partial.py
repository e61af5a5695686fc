"""Partial labels: tokens whose tag is unknown, or of which only some tags are ruled out."""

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
    """Say whether a token with these entries in `Sentence.uncertain` may have a BIOES tag."""
    if any(weights.values()):
        return weights.get(tag, 0) > 0
    return {name.casefold() for name in weights}.isdisjoint([tag.casefold(), tag[2:].casefold()])


def may_be_entity(sentence: Sentence, span: Span) -> bool:
    """Say whether the labels leave it open that a span of tokens is an entity."""
    uncertain, size = sentence.uncertain or {}, span.end - span.start
    tags = to_bioes([Span(0, size, span.label)], size)
    return all(at in uncertain and allows(uncertain[at], tag) for at, tag in enumerate(tags, span.start))


def knows_no_outside(sentence: Sentence) -> bool:
    """Say whether nothing in a sentence shows where a type's entities are not, apart from rejected spans."""
    uncertain = sentence.uncertain or {}
    inside = sum(end - start for start, end, _ in sentence.spans)
    is_open = all(name[1:2] == "-" for weights in uncertain.values() for name in weights)
    return bool(uncertain) and len(uncertain) + inside >= len(sentence.tokens) and is_open


def leave_open(documents: Iterable[Document], labelled_for: Iterable[str] = ()) -> None:
    """Make each unmarked token unknown, except that it is in no entity of the types in `labelled_for`."""
    weights = dict.fromkeys(sorted(labelled_for), 0.0)
    for document in documents:
        for sentence in document.sentences:
            opened = {at: weights for at, tag in enumerate(sentence.tags) if tag == "O"}
            sentence.uncertain = opened | (sentence.uncertain or {}) or None
        if document.text is not None:
            document.unknown = unknown_characters(document)


def mark_unknown(sentences: Sequence[Sentence], stretches: Sequence[Unknown]) -> None:
    """Make the tokens in `stretches` uncertain, except those of entities.

    Stretches count characters where the sentences have offsets, and otherwise tokens.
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
    """Give the runs of a sentence's tokens of which the same is unknown."""
    uncertain, runs = sentence.uncertain or {}, []
    for weights, group in groupby(range(len(sentence.tokens) if uncertain else 0), uncertain.get):
        if weights is not None:
            run = list(group)
            runs.append(Unknown(run[0], run[-1] + 1, tuple(name for name, w in weights.items() if not w)))
    return runs


def unknown_characters(document: Document) -> list[Unknown]:
    """Give the `unknown_tokens` of a document that has a raw text, as offsets into it."""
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
