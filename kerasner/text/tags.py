"""Entities as spans of tokens, and as IOB2 or BIOES tags."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Span(NamedTuple):
    """Tokens `start` up to, but without, `end`."""

    start: int
    end: int
    label: str


def to_iob2(spans: Iterable[Span], length: int) -> list[str]:
    tags = ["O"] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags


def from_iob2(tags: Sequence[str]) -> list[Span]:
    """As in conlleval, an `I-` tag that continues nothing starts an entity."""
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
    """A model's tags in the order of its outputs: O, then B, I, E and S for each label."""
    return ["O", *(f"{prefix}-{label}" for label in labels for prefix in "BIES")]


def is_legal_move(before: str, after: str) -> bool:
    """Whether one BIOES tag may follow another. Both ends of a sentence behave like `O`."""
    if before[0] in "BI":
        return after[0] in "IE" and after[1:] == before[1:]
    return after[0] in "OBS"
