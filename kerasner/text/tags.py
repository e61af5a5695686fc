"""Entities as spans of tokens, and as IOB2 or BIOES tags."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

ROLES = "BIES"
"""A token begins an entity, is inside one, ends one, or is a single-token entity."""


class Span(NamedTuple):
    """An entity of the type `label`, over the tokens or characters from `start` up to but not including `end`."""

    start: int
    end: int
    label: str


def to_iob2(spans: Iterable[Span], length: int) -> list[str]:
    """Give the IOB2 tags of a sentence that has `length` tokens and these `spans`, which must not overlap."""
    tags = ["O"] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags


def to_bioes(spans: Iterable[Span], length: int) -> list[str]:
    """Give the BIOES tags of a sentence that has `length` tokens and these `spans`, which must not overlap."""
    tags = ["O"] * length
    for start, end, label in spans:
        roles = "S" if end - start == 1 else f"B{'I' * (end - start - 2)}E"
        tags[start:end] = [f"{role}-{label}" for role in roles]
    return tags


def from_iob2(tags: Sequence[str]) -> list[Span]:
    """Give the entities that IOB2 `tags` mark. As in conlleval, an `I-` tag that continues nothing starts one."""
    spans: list[Span] = []
    for position, tag in enumerate(tags):
        if tag == "O":
            continue
        label = tag[2:]
        if tag[0] == "I" and spans and spans[-1].end == position and spans[-1].label == label:
            spans[-1] = Span(spans[-1].start, position + 1, label)
        else:
            spans.append(Span(position, position + 1, label))
    return spans


def bioes_tags(labels: Iterable[str]) -> list[str]:
    """List a model's tags in the order of its outputs: O, then B, I, E and S for each of its `labels`.

    Only this function knows that order. To find a tag's number, or a number's role, search its result.
    """
    return ["O", *(f"{prefix}-{label}" for label in labels for prefix in ROLES)]


def starts_entity(tag: str) -> bool:
    """Tell whether a BIOES `tag` is on an entity's first token."""
    return tag[0] in "BS"


def is_legal_transition(before: str, after: str) -> bool:
    """Tell whether the BIOES tag `after` may follow the tag `before`. The ends of a sentence behave like `O`."""
    if before[0] in "BI":
        return after[0] in "IE" and after[1:] == before[1:]
    return after[0] in "OBS"
