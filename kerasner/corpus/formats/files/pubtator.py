"""PubTator: for each article a title line, an abstract line, and a line for each mention.

123|t|A title
123|a|Its abstract, which mentions aspirin.
123<tab>37<tab>44<tab>aspirin<tab>Chemical<tab>D001241
123<tab>CID<tab>D001241<tab>D006470          (a relation)
"""

import re

from kerasner.corpus.formats.parts import Input, LabelledText, Part, RawSpan
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError

_PASSAGE = re.compile(r"(?P<article>[^\s|]+) ?\| ?(?P<kind>[ta]) ?\|(?P<text>.*)")
_MENTION = re.compile(
    r"(?P<article>[^\t]+)\t(?P<start>\d{1,12})\t(?P<end>\d{1,12})\t(?P<text>[^\t]*)\t(?P<type>[^\t]*)"
)
_RELATION = re.compile(r"[^\t]+\t[^\d\t][^\t]*\t")
_TITLE_LINES = 30


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file with a line such as `123|t|A title` near its top.
    """
    matches = map(_PASSAGE.match, file.lines[:_TITLE_LINES])
    return any(
        match and match["kind"] == "t" and any(map(str.isdigit, match["article"])) for match in matches
    )


def read(file: Input) -> list[Part]:
    """Read each article as one text. Relations, `#` comments and any lines above the first title are passed over.

    Args:
        file: A PubTator file.

    Returns:
        The file's texts with their spans, as one `Part`. Only an archive or a workbook has several.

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
        if passage and passage["kind"] == "t":
            articles[passage["article"]], title_sizes[passage["article"]] = (
                len(part.texts),
                len(passage["text"]),
            )
            part.texts.append(LabelledText(place, passage["text"], []))
        elif match and match["article"] not in articles:
            raise KerasnerError(f"{place}: the article {match['article'][:40]} has no title line above it")
        elif passage:
            # A blank line keeps the title and the abstract in separate sentences.
            title = part.texts[articles[passage["article"]]]
            part.texts[articles[passage["article"]]] = title._replace(
                text=f"{title.text}\n\n{passage['text']}"
            )
        elif match:
            # PubTator's offsets count one character after the title, where that blank line has two.
            offsets, title_size = (int(match["start"]), int(match["end"])), title_sizes[match["article"]]
            start, end = (offset + 1 if offset > title_size else offset for offset in offsets)
            span = RawSpan(start, end, match["type"].strip(), match["text"] or None, number)
            part.texts[articles[match["article"]]].spans.append(span)
        elif articles and line.strip() and not line.startswith("#") and not _RELATION.match(line):
            raise KerasnerError(
                f"{place}: expected a PubTator mention: id, start, end, words and type between tabs"
            )
    return [part]
