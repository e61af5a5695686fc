"""Pre-labelled texts in the shapes that Doccano, Label Studio and Prodigy import."""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from kerasner.corpus.formats.spans.versions import SUGGESTED, summarise_spans
from kerasner.corpus.types import Unknown
from kerasner.corpus.writing import unknown_field
from kerasner.errors import KerasnerError
from kerasner.files import Inputs, check_output, write_text
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer

DOCCANO, LABEL_STUDIO, PRODIGY = "doccano", "label-studio", "prodigy"
MODEL_VERSION = "kerasner"
"""Label Studio pre-fills only the predictions of a project's one model version, so every round has this one."""

# XML cannot hold control characters, and Label Studio replaces $name with a field of the task.
_NOT_IN_CONFIG = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]|\$[\w\[\].{}]")


class Task(NamedTuple):
    """A text for a person to correct.

    Attributes:
        text: The raw text.
        entities: Its pre-labels, with offsets in code points.
        note: Where the text came from, or why it was chosen.
        unknown: The stretches of code points whose labels are not known. They come back in the tool's export.
    """

    text: str
    entities: list[Span]
    note: str
    unknown: Sequence[Unknown] = ()


@dataclass(frozen=True)
class Tasks:
    """Texts for a labelling tool, with the types to offer there. `inputs` are files that `write` never replaces.

    Attributes:
        tasks: The texts with their pre-labels.
        labels: The types to offer in the tool.
        inputs: The files that the texts came from.
    """

    tasks: list[Task]
    labels: list[str]
    inputs: Sequence[str | os.PathLike[str]] = field(default=(), repr=False)

    def records(self, tool: str = DOCCANO) -> list[dict[str, Any]]:
        """Give the records that `tool` imports: doccano, label-studio or prodigy.

        Args:
            tool: The labelling tool: doccano, label-studio or prodigy.

        Returns:
            One record for each task.

        Raises:
            KerasnerError: The tool is unknown.
        """
        if tool not in _SHAPES:
            raise KerasnerError(f"unknown tool '{tool}'; choose from {', '.join(_SHAPES)}")
        return list(map(_SHAPES[tool], self.tasks))

    def text(self, tool: str = DOCCANO) -> str:
        """Give the file that `tool` imports, which is a JSON list for Label Studio and otherwise JSON Lines.

        Args:
            tool: The labelling tool: doccano, label-studio or prodigy.

        Returns:
            The file's content.
        """
        lines = [json.dumps(record, ensure_ascii=False) for record in self.records(tool)]
        return (
            "[\n" + ",\n".join(lines) + "\n]\n" if tool == LABEL_STUDIO else "".join(f"{x}\n" for x in lines)
        )

    def labelling_config(self) -> str:
        """Give the XML that sets up a Label Studio project for these texts."""
        for label in filter(_NOT_IN_CONFIG.search, self.labels):
            raise KerasnerError(f"Label Studio's config cannot hold the type {label!r}; rename it")
        choices = "".join(f"    <Label value={quoteattr(label)}/>\n" for label in self.labels)
        return (
            f"<View>\n  <!-- To see the pre-labels, choose the model version '{MODEL_VERSION}' under "
            "Settings, Annotation, Prelabeling. -->\n"
            f'  <Labels name="label" toName="text">\n{choices}  </Labels>\n'
            '  <Text name="text" value="$text"/>\n  <Header value="$note" size="6"/>\n</View>\n'
        )

    def write(self, path: str | os.PathLike[str], tool: str = DOCCANO) -> list[Path]:
        """Write the file that `tool` imports, and for Label Studio its config beside it. Give their paths.

        Args:
            path: The file for the tasks.
            tool: The labelling tool: doccano, label-studio or prodigy.

        Returns:
            The files that were written.

        Raises:
            KerasnerError: The tool is unknown, or an output would replace an input.
        """
        paths = checked_outputs(Path(path), tool, self.inputs)
        texts = [self.text(tool), *([self.labelling_config()] if len(paths) > 1 else [])]
        for own, text in zip(paths, texts, strict=True):
            write_text(own, text, self.inputs)
        return paths


def checked_outputs(path: Path, tool: str, inputs: Inputs) -> list[Path]:
    """List the files that `Tasks.write` makes, and refuse any that would replace one of `inputs`.

    Args:
        path: The file for the tasks.
        tool: The labelling tool: doccano, label-studio or prodigy.
        inputs: Files that must not be replaced.

    Returns:
        That file, and for Label Studio its config.

    Raises:
        KerasnerError: An output would replace an input.
    """
    check_output(path, inputs)
    if tool != LABEL_STUDIO or (path.exists() and not path.is_file()):
        return [path]
    config = path.with_name(f"{path.stem}-config.xml")
    check_output(config, inputs)
    return [path, config]


def _doccano(task: Task) -> dict[str, Any]:
    """Doccano slices texts in the browser, so its offsets count UTF-16 units.

    Doccano cannot tell a pre-label from a person's label, but it returns extra fields in its export. So the record
    repeats its pre-labels in such a field, from which the reader sees whether anyone changed them.
    """

    def units(at: int) -> int:
        return len(task.text[:at].encode("utf-16-le", "surrogatepass")) // 2

    spans = [[units(start), units(end), label] for start, end, label in task.entities]
    record = {"text": task.text, "label": spans, "note": task.note, SUGGESTED: summarise_spans(spans)}
    return record | unknown_field(task.unknown)


def _label_studio(task: Task) -> dict[str, Any]:
    """The entities are a prediction, which becomes an annotation only when a person submits it."""
    regions = [
        {
            "id": f"e{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": start, "end": end, "text": task.text[start:end], "labels": [label]},
        }
        for number, (start, end, label) in enumerate(task.entities)
    ]
    data = {"text": task.text, "note": task.note} | unknown_field(task.unknown)
    return {"data": data, "predictions": [{"model_version": MODEL_VERSION, "result": regions}]}


def _prodigy(task: Task) -> dict[str, Any]:
    """Prodigy refuses a span that ends inside one of its own tokens, so it is given tokens that fit."""
    text, (split,) = task.text, Tokenizer().split([task.text])
    edges = sorted(
        {*split.starts.tolist(), *split.ends.tolist(), *(at for s in task.entities for at in s[:2])}
    )
    pieces = [(start, end) for start, end in pairwise(edges) if text[start:end] != " "]
    starts, ends = ({piece[side]: at for at, piece in enumerate(pieces)} for side in (0, 1))
    tokens = [
        {
            "text": text[start:end],
            "start": start,
            "end": end,
            "id": at,
            "ws": text[end : end + 1] == " " and end not in starts,
        }
        for at, (start, end) in enumerate(pieces)
    ]
    spans = [
        {"start": start, "end": end, "label": label, "token_start": starts[start], "token_end": ends[end]}
        for start, end, label in task.entities
    ]
    return {"text": text, "tokens": tokens, "spans": spans, "meta": {"note": task.note}} | unknown_field(
        task.unknown
    )


_SHAPES: dict[str, Callable[[Task], dict[str, Any]]] = {
    DOCCANO: _doccano,
    LABEL_STUDIO: _label_studio,
    PRODIGY: _prodigy,
}
