"""Label Studio's exports: whole tasks in JSON, and a row for each annotation in JSON-MIN and CSV."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from kerasner.corpus.formats.fields import field_name
from kerasner.corpus.formats.parts import LABEL_STUDIO, Input, LabelledText, Part, Record
from kerasner.corpus.formats.records.span_fields import read_spans
from kerasner.corpus.formats.unknowns import listed_unknown
from kerasner.corpus.types import Note, Place
from kerasner.errors import KerasnerError

_BOOKKEEPING = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time", "id")

Version = tuple[Place, dict[str, Any], list[Any] | None, object]
"""One annotation's place, its task's data, its regions (None if nobody labelled it) and its task's key."""


def is_mine(fields: dict[str, Any]) -> bool:
    """Tell whether the record with these `fields` is in this format.

    This accepts a task, or a row with an annotation's id or with regions.
    """
    if isinstance(fields.get("data"), dict):
        return bool(fields.keys() & {"annotations", "completions", "predictions", "id"})
    return "annotation_id" in fields or any(
        isinstance(value, list) and value and _is_region(value[0]) for value in fields.values()
    )


def read(file: Input, records: list[Record]) -> Part:
    """Read the regions that people marked with any control, or with the one that `tag_column` names.

    Args:
        file: The file, with the user's choices for reading it.
        records: The records that this layout claims.

    Returns:
        A text for each annotation. Predictions are never read.

    Raises:
        KerasnerError: A task is malformed, or its spans do not point into plain text.
    """
    part = Part(file.name, LABEL_STUDIO)
    control = field_name(file.tag_column) if file.tag_column else None
    versions: list[Version] = []
    for number, (place, fields) in enumerate(records):
        try:
            if isinstance(fields.get("data"), dict):
                versions += [
                    (place, fields["data"], regions, number) for regions in _of_task(fields, control)
                ]
            else:
                versions.append((place, fields, _of_row(fields, control), fields.get("id")))
        except (AttributeError, KeyError, TypeError):
            raise KerasnerError(
                f"{place}: each of a task's annotations needs a list under 'result'"
            ) from None
    if control and not any(regions for _, _, regions, _ in versions):
        raise KerasnerError(f"{records[0].place}: no control named '{file.tag_column}' marks spans")
    name = _text_field(versions)
    for place, data, regions, task in versions:
        if regions is None:
            part.notes.append(Note("record left out", str(place), "it was skipped or never labelled"))
        elif not isinstance(text := data.get(name), str):
            raise KerasnerError(f"{place}: the task has no text under '{name}'")
        elif any("startOffset" in region for region in regions):
            raise KerasnerError(f"{place}: these spans point into HTML or a dialogue; label it with <Text>")
        else:
            key = None if task is None else str(task)
            part.texts.append(
                LabelledText(place, text, read_spans(place, text, regions), key, listed_unknown(place, data))
            )
    return part


def _of_task(task: dict[str, Any], control: str | None) -> Iterator[list[Any] | None]:
    done = [a for a in task.get("annotations") or task.get("completions") or [] if not a.get("was_cancelled")]
    done = [annotation for annotation in done if not annotation.get("skipped")]
    for annotation in [annotation for annotation in done if annotation.get("ground_truth")] or done:
        results = [r for r in annotation["result"] if control in (None, field_name(str(r.get("from_name"))))]
        yield [result["value"] for result in results if _is_region(result.get("value"))]
    if not done:
        yield None


def _of_row(row: dict[str, Any], control: str | None) -> list[Any] | None:
    values = [
        value if isinstance(value, list) else [value] for key, value in row.items() if control in (None, key)
    ]
    regions = [item for value in values for item in value if _is_region(item)]
    skipped = row.get("annotation_id") in (None, "") or row.get("was_cancelled") in (True, "True")
    return None if skipped and not regions else regions


def _is_region(value: Any) -> bool:
    kinds = {"labels", "taxonomy", "hypertextlabels", "paragraphlabels"}
    return isinstance(value, dict) and "start" in value and not kinds.isdisjoint(value)


def _text_field(versions: list[Version]) -> str:
    """Name the field that was labelled: the one that holds the regions' own text where they say it is."""
    held: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for _, data, regions, _ in versions:
        for name, value in data.items():
            if isinstance(value, str) and name not in _BOOKKEEPING:
                sizes[name] += len(value)
                for region in (regions or [])[:5]:
                    if isinstance(quote := region.get("text"), str) and quote in value:
                        held[name] += 1 + (value.find(quote) == region["start"])
    return max(sizes, key=lambda name: (held[name], name == "text", sizes[name]), default="text")
