"""PubTator: for each article a title line, an abstract line, and a line for each mention."""

import re

from kerasner.corpus.formats.parts import Input, LabelledText, Part, RawSpan
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError

_PASSAGE = re.compile(r"([^\s|]+) ?\| ?([ta]) ?\|(.*)")
_MENTION = re.compile(r"([^\t]+)\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]*)")
_RELATION = re.compile(r"[^\t]+\t[^\d\t][^\t]*\t")
_TITLE_LINES = 30


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file with a line such as `123|t|A title` near its top.
    """
    matches = map(_PASSAGE.match, file.lines[:_TITLE_LINES])
    return any(match and match[2] == "t" and any(map(str.isdigit, match[1])) for match in matches)


def read(file: Input) -> list[Part]:
    """Read each article as one text. Relations are passed over.

    Args:
        file: A PubTator file.

    Returns:
        One part, of texts with spans.

    Raises:
        KerasnerError: A line is neither a passage, a mention nor a relation, or its article has no title above it.
    """
    part = Part(file.name, "PubTator")
    articles: dict[str, int] = {}
    title_sizes: dict[str, int] = {}
    for number, line in enumerate(file.lines, 1):
        place = Place(file.name, number)
        passage = _PASSAGE.match(line)
        match = passage or _MENTION.match(line)
        if passage and passage[2] == "t":
            articles[passage[1]], title_sizes[passage[1]] = len(part.texts), len(passage[3])
            part.texts.append(LabelledText(place, passage[3], []))
        elif match and match[1] not in articles:
            raise KerasnerError(f"{place}: the article {match[1][:40]} has no title line above it")
        elif passage:
            # The offsets count one character between the two. A blank line, which ends a sentence, takes two.
            title = part.texts[articles[passage[1]]]
            part.texts[articles[passage[1]]] = title._replace(text=f"{title.text}\n\n{passage[3]}")
        elif match:
            start, end = (int(at) + (int(at) > title_sizes[match[1]]) for at in (match[2], match[3]))
            span = RawSpan(start, end, match[5].strip(), match[4] or None, number)
            part.texts[articles[match[1]]].spans.append(span)
        elif articles and line.strip() and not line.startswith("#") and not _RELATION.match(line):
            raise KerasnerError(
                f"{place}: expected a PubTator mention: id, start, end, words and type between tabs"
            )
    return [part]
