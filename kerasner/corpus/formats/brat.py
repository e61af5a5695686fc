"""brat's standoff files: the spans in NAME.ann, and their text in NAME.txt."""

import re

from kerasner.corpus.formats.parts import Input, Mark, Marked, Part
from kerasner.corpus.types import Note, Place
from kerasner.errors import KerasnerError

FORMAT = "brat"
_SPAN = re.compile(r"T\w+\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")


def is_mine(file: Input) -> bool:
    """Claim a .ann file, a text that has one beside it, and any file that starts with a span."""
    if file.name.endswith(".ann") or (file.name.endswith(".txt") and _partner(file, ".ann")):
        return True
    return bool(_SPAN.fullmatch(file.lines[0]))


def read(file: Input) -> list[Part]:
    """Read the text-bound annotations. Relations, events, attributes and notes are passed over."""
    spans = (file.name.endswith(".txt") and _partner(file, ".ann")) or file
    source = _partner(spans, ".txt")
    if source is None or source.name == spans.name:
        raise KerasnerError(
            f"{file.name}: these are brat annotations, and the .txt file of their text is not beside them"
        )
    part, marks = Part(spans.name, FORMAT), []
    for number, line in enumerate(spans.lines, 1):
        if not re.match(r"T\w+\t", line):
            continue
        place = Place(spans.name, number)
        if not (match := _SPAN.fullmatch(line)):
            raise KerasnerError(f"{place}: expected a brat span such as 'T1<tab>PER 0 3<tab>Ada'")
        edges = sorted(map(int, re.split("[ ;]", match[2])))
        quote = match[3]
        # brat also cuts a span into fragments at each line end, and those lose nothing by being joined.
        if any(source.text[a:b].strip() for a, b in zip(edges[1:-1:2], edges[2::2], strict=True)):
            detail = f"{quote!r:.60} is read as {source.text[edges[0] : edges[-1]]!r:.80}"
            part.notes.append(Note("discontinuous span joined", str(place), detail, repair=True))
            quote = None
        marks.append(Mark(edges[0], edges[-1], match[1], quote or None, number))
    part.texts.append(Marked(Place(spans.name, 1), source.text, marks))
    return [part]


def _partner(file: Input, suffix: str) -> Input | None:
    return file.beside(file.path.name.rpartition(".")[0] + suffix) if file.path else None
