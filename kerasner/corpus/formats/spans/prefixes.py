"""Spans whose labels are tags such as `B-PER` and `I-PER`, as people make them by labelling word by word."""

from collections import Counter
from collections.abc import Callable, Iterable

from kerasner.text.schemes import parse_tag
from kerasner.text.tags import Span

Prefixes = dict[str, tuple[str, str]]
"""The prefix and the type of each label that is a tag."""


def find_prefixes(labels: Iterable[str]) -> Prefixes:
    """Decide which of a file's labels are tags, as against types that only look so, such as `E-MAIL`.

    A label is a tag if all labels have a prefix and one of them opens an entity, or if its type also occurs with
    another prefix or with none.

    Args:
        labels: The labels of all spans in a file.

    Returns:
        The labels that are tags. It is empty for an ordinary file.
    """
    parsed = {label: parse_tag(label) if len(label) > 2 else ("", label) for label in set(labels) if label}
    prefixes = {prefix for prefix, _ in parsed.values()}
    all_tags = "" not in prefixes and not prefixes.isdisjoint("BIU")
    spellings = Counter(kind for _, kind in set(parsed.values()))
    return {label: tag for label, tag in parsed.items() if tag[0] and (all_tags or spellings[tag[1]] > 1)}


def join_prefixed(spans: list[Span], prefixes: Prefixes, touch: Callable[[int, int], bool]) -> list[Span]:
    """Join each span that continues an entity to the span before it, and drop the prefixes.

    Args:
        spans: One text's spans, in order and without overlaps.
        prefixes: The result of `find_prefixes`.
        touch: Says whether no word lies between one span's end and the next one's start.

    Returns:
        The entities, labelled with their types alone.
    """
    joined: list[Span] = []
    is_open = False
    for start, end, label in spans:
        prefix, kind = prefixes.get(label, ("B", label))
        if prefix in "IMEL" and is_open and joined[-1].label == kind and touch(joined[-1].end, start):
            start = joined.pop().start
        joined.append(Span(start, end, kind))
        is_open = prefix in "BIM"
    return joined
