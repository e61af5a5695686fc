"""The ways in which a record says that some of its tags are unknown."""

from collections.abc import Iterable
from typing import Any

from kerasner.corpus.formats.parts import LabelledText, Part, RawSpan, Record
from kerasner.corpus.formats.records.span_fields import read_spans
from kerasner.corpus.types import Note, Place, Unknown
from kerasner.errors import KerasnerError

UNKNOWN = "-"
"""spaCy's tag for a token whose label is missing."""


def listed_unknown(place: Place, fields: dict[str, Any]) -> list[Unknown]:
    """Read the field `unknown`: a list of [start, end], each with an optional list of what is ruled out.

    Args:
        place: The record's place, for messages.
        fields: The record.

    Returns:
        The unknown stretches, in the unit of the record's spans.

    Raises:
        KerasnerError: An item has another shape.
    """
    stretches = []
    for item in listed if isinstance(listed := fields.get("unknown"), list) else ():
        match item:
            case [int(start), int(end)] if 0 <= start < end:
                stretches.append(Unknown(start, end))
            case [int(start), int(end), [*names]] if 0 <= start < end and set(map(type, names)) <= {str}:
                stretches.append(Unknown(start, end, tuple(names)))
            case _:
                raise KerasnerError(
                    f'{place}: each item of "unknown" must be [start, end] or [start, end, [types]], '
                    f"unlike {item!r:.60}"
                )
    return stretches


def is_unknown(label: str) -> bool:
    """Say whether a span's label is spaCy's for an unknown type, or for a wrong one such as `!PER`.

    Args:
        label: The span's label.

    Returns:
        True if it names no entity.
    """
    return label == UNKNOWN or label.startswith("!")


def as_unknown(start: int, end: int, label: str) -> Unknown:
    """Give what a span with such a label leaves unknown.

    Args:
        start: The span's start.
        end: Its end.
        label: A label for which `is_unknown` holds.

    Returns:
        The stretch, with the rejected type if there is one.
    """
    return Unknown(start, end, rejected="" if label == UNKNOWN else label[1:])


def read_binary_answers(records: Iterable[Record], part: Part) -> None:
    """Add a text to `part` for all of Prodigy's yes-or-no answers about it. The rest of that text is unknown.

    Args:
        records: The answers, each with a `text`.
        part: Gains the texts, and a note for each answer that says nothing.
    """
    texts: dict[str, LabelledText] = {}
    for place, fields in records:
        text, answer = fields["text"], fields.get("answer")
        marks: list[RawSpan] = read_spans(place, text, fields.get("spans") or [])
        # A no to several spans at once does not say which of them is wrong.
        if answer != "accept" and (answer != "reject" or len(marks) != 1):
            part.notes.append(
                Note("record left out", str(place), "it was skipped, or rejects no single span")
            )
            continue
        merged = texts.setdefault(text, LabelledText(place, text, [], unknown=[Unknown(0, len(text))]))
        unknown = list(merged.unknown)
        if answer == "reject":
            unknown += [Unknown(marks[0].start, marks[0].end, rejected=marks[0].label)] * bool(unknown)
        elif marks:
            merged.spans.extend(marks)
        else:  # A yes to a text without spans says that it has no entities.
            unknown = []
        texts[text] = merged._replace(unknown=unknown)
    part.texts += texts.values()
