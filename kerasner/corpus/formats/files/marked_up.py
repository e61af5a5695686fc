"""Text files with their labels inside the text, one text on each line."""

import re
from itertools import islice

from kerasner.corpus.formats import markup
from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.unknown_layout import unknown_layout
from kerasner.corpus.types import Place

_ENDS_IN_TAG = re.compile(r"[\s,;|](?:O|[BI]-\S+)\s*$")
_SAMPLE = 200


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts XML, and a file with closing tags or Rasa's brackets unless it has a token and a tag on each line.
    """
    text = file.text
    if text.lstrip("\ufeff").startswith("<?xml"):
        return True
    if not (
        "</" in text or "<END>" in text or (("](" in text or "]{" in text) and markup.BRACKETS.search(text))
    ):
        return False
    sample = list(islice(filter(str.strip, file.lines), _SAMPLE))
    return sum(bool(_ENDS_IN_TAG.search(line)) for line in sample) < len(sample) / 4 and not any(
        line.count("\tO\t") or " O O" in line for line in sample
    )


def read(file: Input) -> list[Part]:
    """Read each line, or each paragraph or sentence element, as a text.

    Args:
        file: A file that `is_mine` claims.

    Returns:
        One part, of texts with spans.

    Raises:
        KerasnerError: The file is a web page, or none of its markup is an entity.
    """
    text = "\n".join(file.lines)
    part = markup.read_texts(file.name, [(Place(file.name, 1), text)], by_line=True)
    if not any(text.spans for text in part.texts) or re.search("<html", text[:2000], re.IGNORECASE):
        names = (f"<{tag[2]}>" for tag in islice(markup.TAG.finditer(text), _SAMPLE) if tag[2])
        raise unknown_layout(file.name, names, found="text without labels")
    return [part]
