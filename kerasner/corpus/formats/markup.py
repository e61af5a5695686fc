"""Labels inside the text: `<ENAMEX TYPE="PER">Ada</ENAMEX>`, `<PER>Ada</PER>`, OpenNLP's tags and `[Ada](PER)`.

The markup is taken out, and what is left is a raw text with character spans. Tags are matched by a pattern and not
by an XML parser, because such files are rarely well formed: they have no root, and `&` and `<` stand bare in them.
"""

import html
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kerasner.corpus.formats.parts import LabelledText, Part, RawSpan
from kerasner.corpus.types import Note, Place

FORMAT = "labels inside the text"
TAG = re.compile(r"<(/?)([^\W\d][\w.:-]*)((?:[ \t\xa0=][^<>]{0,500})?/?)>|<[?!][^<>]{0,500}>")
"""An opening or closing tag, with its slash, name and attributes, or a declaration."""
BRACKETS = re.compile(
    r"\[([^\[\]\n]{1,500})\]"
    r"""(?:\(([\w -]+)(?::(?!//)[^)\n]{0,200})?\)|\[?\{[^{}\n]{0,500}?["']entity["']\s*:\s*["']([^"'\n]+)["']"""
    r"[^{}\n]{0,500}\}(?:(?:\s*,\s*\{[^{}\n]{0,500}\})*\])?)"
)
"""Rasa's `[words](type)` or `[words]{"entity": "type"}`."""

_TYPE = re.compile(
    r"""(?:^|\s(?:type|label|category|class|tag))\s*=\s*(?:["“”]([^"“”]*)|'([^']*)|([^\s"'>]+))""",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[\da-f]{1,6});", re.IGNORECASE)
_TEXT_BEFORE = re.compile(r"[^\s>][ \t]*\Z")
_TEXT_AFTER = re.compile(r"[ \t]*[^\s<]")
# Elements that give the entity's type in an attribute, that end a text, that only style it, and that are no text.
_TYPED = frozenset(
    "enamex timex numex timex2 timex3 ne entity ent name rs category mark annotation phi".split()
)
_BLOCKS = frozenset(
    "doc document corpus root text body p s sent sentence paragraph headline hl div li td tr h1 h2 h3 br".split()
)
_STYLES = frozenset("a b i u em strong span sub sup font code small tt".split())
_METADATA = frozenset("docno docid doctype fileid storyid teiheader head script style".split())
_MOST_LINES = 3


class _Element(NamedTuple):
    opening: re.Match[str]
    closing: re.Match[str]
    name: str
    line: tuple[int, int]
    """The `id` of its text, and the number of the line in it on which it opens."""
    height: int
    """The number of line ends inside it."""


def read_texts(name: str, texts: Sequence[tuple[Place, str]], *, by_line: bool = False) -> Part:
    """Take the markup out of texts, and give its entities as character spans.

    Args:
        name: The file's name.
        texts: Each marked-up text with its place.
        by_line: Whether each line is a text of its own. An entity that runs over a line end still joins two lines.

    Returns:
        The texts without markup. One with a tag that is never closed or never opened is left out, with a note.
    """
    part = Part(name, FORMAT)
    paired = [_pair_tags(text) for _, text in texts]
    entity_names = _entity_names([element for elements in paired for element in elements])
    for (place, text), elements in zip(texts, paired, strict=True):
        if entity_names:
            _read_tags(part, place, text, elements, entity_names, by_line)
            continue
        for number, line in enumerate(text.split("\n") if by_line else [text]):
            if line.strip():
                part.texts.append(read_brackets(place._replace(line=place.line + number), line))
    return part


def read_brackets(place: Place, marked_up: str) -> LabelledText:
    """Read one text whose entities are in Rasa's brackets.

    Args:
        place: Where the text stands.
        marked_up: A text such as `fly to [Oslo](city)`.

    Returns:
        The text without the brackets, and its spans.
    """
    pieces, spans, position, size = [], [], 0, 0
    for match in BRACKETS.finditer(marked_up):
        pieces += [marked_up[position : match.start()], match[1]]
        size += match.start() - position + len(match[1])
        spans.append(RawSpan(size - len(match[1]), size, (match[2] or match[3]).strip(), match[1]))
        position = match.end()
    return LabelledText(place, "".join([*pieces, marked_up[position:]]), spans)


def _name(tag: re.Match[str]) -> str:
    name = tag[2] or ""
    return "start" if name.startswith("START:") or name == "END" else name.casefold()


def _pair_tags(text: str) -> list[_Element]:
    """Match each closing tag with the latest open tag of its name."""
    elements, line_ends = [], _line_ends(text)
    open_tags: dict[str, list[re.Match[str]]] = defaultdict(list)
    for tag in TAG.finditer(text):
        name = _name(tag)
        if not (tag[1] or tag[2] == "END"):
            open_tags[name] += [] if tag[0].endswith("/>") else [tag]
        elif open_tags[name]:
            opening = open_tags[name].pop()
            first, last = bisect_right(line_ends, opening.start()), bisect_right(line_ends, tag.start())
            elements.append(_Element(opening, tag, name, (id(text), first), last - first))
    return elements


def _entity_names(elements: list[_Element]) -> set[str]:
    """Decide which elements are entities, as against those that give the file its structure.

    Where elements such as ENAMEX carry their type in an attribute, only those are entities. Otherwise an element is
    one if it ever stands on a line of running text, or if no element gives the file any structure.
    """
    if typed := {e.name for e in elements if e.name in _TYPED and _TYPE.search(e.opening[3])}:
        return typed
    names = {element.name for element in elements} - _BLOCKS - _STYLES - _METADATA
    inline, containers, prose_lines = set(), set(), set()
    for opening, closing, name, line, height in elements:
        text, start = opening.string, opening.start()
        if height:
            containers.add(name)
        elif _TEXT_AFTER.match(text, closing.end()) or _TEXT_BEFORE.search(text, max(start - 10, 0), start):
            inline.add(name)
            prose_lines.add(line)
        elif text.find("<", opening.end(), closing.start()) >= 0:
            containers.add(name)
    if not (containers := containers - inline):
        return names
    return (
        names.intersection(element.name for element in elements if element.line in prose_lines) - containers
    )


def _line_ends(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]


def _label(opening: re.Match[str]) -> str:
    if _name(opening) in _TYPED and (match := _TYPE.search(opening[3])):
        return html.unescape(match[1] or match[2] or match[3] or "").strip()
    return opening[2].removeprefix("START:")


def _read_tags(
    part: Part, place: Place, text: str, elements: list[_Element], entity_names: set[str], by_line: bool
) -> None:
    """Walk through the tags and line ends of a marked-up text, and add the texts between its breaks to `part`."""
    line_ends = _line_ends(text)
    entities = [e for e in elements if e.name in entity_names and e.height < _MOST_LINES]
    openings = {element.opening.start() for element in entities}
    closings = {element.closing.start(): element.opening.start() for element in entities}
    skips = {e.opening.start(): e.closing.end() for e in elements if e.name in _METADATA}
    structure = {element.name for element in elements} | _BLOCKS | {""}
    pieces: list[str] = []
    spans: list[RawSpan] = []
    started: dict[int, tuple[int, str]] = {}
    position = size = first = 0
    broken = ""
    for token in re.finditer(rf"{TAG.pattern}|\n|\Z", text):
        at, name = token.start(), _name(token)
        if at < position:
            continue
        between = _ESCAPE.sub(lambda escape: html.unescape(escape[0].lower()), text[position:at])
        position, is_break = skips.get(at, token.end()), not token[0]
        if at in openings:
            started[at] = (size + len(between), _label(token))
            position += name == "start" and text[position : position + 1] == " "  # OpenNLP pads its tags.
        elif closings.get(at) in started:
            between = between.removesuffix(" ") if name == "start" else between
            start, label = started.pop(closings[at])
            spans.append(RawSpan(start, size + len(between), label))
        elif name in entity_names:
            broken = token[0]
        elif token[0] == "\n" or (name in structure and name not in _STYLES):
            is_break = is_break or (by_line and not started)
            between += "" if is_break else "\n"
        elif name not in structure:  # Something like <unk> is a word.
            between += token[0]
        pieces.append(between)
        size += len(between)
        if is_break:
            plain = "".join(pieces)
            where = place._replace(line=place.line + bisect_right(line_ends, first - 1)) if by_line else place
            if broken:
                detail = f"the tag {broken[:60]} has no partner"
                part.notes.append(Note("record with broken markup left out", str(where), detail, repair=True))
            elif plain.strip():
                quoted = [span._replace(quote=plain[span.start : span.end] or None) for span in spans]
                part.texts.append(LabelledText(where, plain, quoted))
            pieces, spans, size, first, broken = [], [], 0, position, ""
