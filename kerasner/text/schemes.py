"""Reading tags in any of the usual schemes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from kerasner.text.tags import Span

_PREFIXED = re.compile(r"([BIESLUM])[-_](.+)|([BI])", re.IGNORECASE | re.DOTALL)
_SUFFIXED = re.compile(r"(.+)[-_]([BIES])")
_UNTYPED = "ENTITY"
_AS_BIOES = {"L": "E", "U": "S", "M": "I"}


@lru_cache(maxsize=4096)
def parse_tag(tag: str) -> tuple[str, str]:
    """Split a `tag` such as `B-PER` or `PER-B` into its prefix, in capitals, and its type. A bare type has none."""
    if tag in ("O", "o", "0"):
        return "O", ""
    if match := _PREFIXED.fullmatch(tag):
        return (match[1] or match[3]).upper(), (match[2] or _UNTYPED).strip()
    if match := _SUFFIXED.fullmatch(tag):
        return match[2], match[1].strip()
    return "", tag


def detect_scheme(sentences: Iterable[Sequence[str]]) -> str:
    """Work out which tagging scheme a file follows.

    Args:
        sentences: The tags of each of its sentences.

    Returns:
        "BILOU", "BMES", "BIOES", "IOB2", "IOB1", "IO" or "no prefix". A file with B and I is IOB1 if more of its
        entities start with I than with B.
    """
    prefixes = set()
    opened_by = {"B": 0, "I": 0}
    for tags in sentences:
        before = ""
        for prefix, label in map(parse_tag, tags):
            prefixes.add(prefix)
            if label != before and prefix in opened_by:
                opened_by[prefix] += 1
            before = label
    for marks, scheme in (("LU", "BILOU"), ("M", "BMES"), ("ES", "BIOES")):
        if prefixes.intersection(marks):
            return scheme
    if "B" in prefixes:
        return "IOB1" if opened_by["I"] > opened_by["B"] else "IOB2"
    return "IO" if "I" in prefixes else "no prefix" if "" in prefixes else "IOB2"


def read_tags(tags: Sequence[str], scheme: str) -> tuple[list[Span], list[int]]:
    """Read the entities off one sentence's tags, as conlleval does: a tag that continues nothing starts an entity.

    Args:
        tags: The tags, in any of the usual spellings.
        scheme: The file's scheme, from `detect_scheme`.

    Returns:
        The entities, and the positions of the tags that break the scheme.
    """
    closes = scheme in ("BIOES", "BILOU", "BMES")
    spans: list[Span] = []
    faults = []
    inside = ""
    for position, tag in enumerate([*tags, "O"]):
        if tag == "O" and not inside:
            continue
        prefix, label = parse_tag(tag)
        prefix = _AS_BIOES.get(prefix, prefix or "I")
        if prefix in "IE" and label == inside:
            spans[-1] = Span(spans[-1].start, position + 1, label)
        else:
            if inside and closes:
                faults.append(position - 1)
            elif prefix in "IE" and (closes or scheme == "IOB2"):
                faults.append(position)
            if label:
                spans.append(Span(position, position + 1, label))
        inside = label if prefix in "BI" else ""
    return spans, sorted(set(faults))
