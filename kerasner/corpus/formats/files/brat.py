"""brat's standoff files: the spans in NAME.ann, and their text in NAME.txt."""

import re

from kerasner.corpus.formats.parts import Input, LabelledText, Part
from kerasner.corpus.formats.spans.repairs import join_fragments
from kerasner.corpus.types import Note, Place
from kerasner.errors import KerasnerError

FORMAT = "brat"
_SPAN = re.compile(r"T\w+\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_EVENT = re.compile(r"E\w+\t\S+:(T\w+)")


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a .ann file, a text that has one beside it, and any file that starts with a span.
    """
    if file.name.endswith(".ann") or (file.name.endswith(".txt") and _partner(file, ".ann")):
        return True
    return bool(_SPAN.fullmatch(file.lines[0]))


def read(file: Input) -> list[Part]:
    """Read the text-bound annotations. Relations, events and their triggers, attributes and notes are passed over.

    Args:
        file: Either file of the pair.

    Returns:
        One part, with one text.

    Raises:
        KerasnerError: The text is missing, or a span's line is malformed.
    """
    spans = (file.name.endswith(".txt") and _partner(file, ".ann")) or file
    source = _partner(spans, ".txt")
    if source is None or source.name == spans.name:
        raise KerasnerError(
            f"{file.name}: these are brat annotations, and the .txt file of their text is not beside them"
        )
    part, marks = Part(spans.name, FORMAT), []
    triggers = {match[1] for match in map(_EVENT.match, spans.lines) if match}
    for number, line in enumerate(spans.lines, 1):
        if not re.match(r"T\w+\t", line):
            continue
        place = Place(spans.name, number)
        if not (match := _SPAN.fullmatch(line)):
            raise KerasnerError(f"{place}: expected a brat span such as 'T1<tab>PER 0 3<tab>Ada'")
        if line.partition("\t")[0] not in triggers:
            edges = list(map(int, re.split("[ ;]", match[2])))
            marks.append(join_fragments(source.text, edges, match[1], match[3], place, part.notes))
    if triggers:
        detail = (
            f"{len(triggers):,} spans such as {min(triggers)} are the triggers of events, and not entities"
        )
        part.notes.append(Note("event triggers left out", spans.name, detail))
    part.texts.append(LabelledText(Place(spans.name, 1), source.text, marks))
    return [part]


def _partner(file: Input, suffix: str) -> Input | None:
    return file.beside(file.path.name.rpartition(".")[0] + suffix) if file.path else None
