"""CoNLL-U with its entity tags in the MISC column. With a column of their own, it is a column file."""

import re

from kerasner.corpus.formats.parts import Input, Part, TaggedSentence
from kerasner.errors import KerasnerError, place

_WIDTH = 10
_KEYS = r"name|ne|ner|ner_?tag|named_?entity|entity|ent|bio"
_TAG_IN_A_CELL = re.compile(r"\t(?:O|[BI]-[^\t\r\n]+)(?:[\t\r\n]|$)")


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts numbered rows that have tags as attributes, or the ten standard columns without a tag in any.
    """
    first = next((line for line in file.lines if line.strip() and not line.startswith("#")), "")
    if not re.match(r"\d+(?:-\d+)?\t", first) or (file.tag_column or "").isdecimal():
        return False
    if _attribute(file).search(file.text):
        return True
    return first.count("\t") == _WIDTH - 1 and len(_TAG_IN_A_CELL.findall(file.text)) < len(file.lines) / 10


def read(file: Input) -> list[Part]:
    """Read the words, leaving out the rows of multiword tokens and of empty nodes.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        One part, of sentences with tags.

    Raises:
        KerasnerError: No word has an entity tag, or a row is malformed.
    """
    attribute = _attribute(file)
    if not (first := attribute.search(file.text)):
        raise KerasnerError(
            f"{file.name}: this CoNLL-U file has no entity tags in IOB; expected an attribute such as "
            f"{file.tag_column or 'name'}=B-PER in MISC, or a column of them"
        )
    attribute = re.compile(rf"[\t|]{re.escape(first[1])}=([^\t|]*)")
    sentences = [TaggedSentence()]
    inherited, last = "O", 0
    for number, line in enumerate(file.lines, 1):
        cells = line.split("\t")
        if not line.strip() or re.match(r"#\s*newdoc", line):
            sentences.append(TaggedSentence(number if line.strip() else sentences[-1].document))
            last = 0
        elif line.startswith("#"):
            continue
        elif len(cells) < 3 or not re.fullmatch(r"\d{1,9}(?:[-.]\d{1,9})?", cells[0]):
            raise KerasnerError(
                f"{place(file.name, number)}: expected a word's number and columns between tabs"
            )
        elif "-" in cells[0]:
            # Some treebanks tag a multiword token and not its words.
            inherited, last = (
                (match[1] if (match := attribute.search(line)) else "O"),
                int(cells[0].split("-")[1]),
            )
        elif "." not in cells[0]:
            tag = (
                match[1].strip()
                if (match := attribute.search(line))
                else inherited
                if int(cells[0]) <= last
                else "O"
            )
            inherited = re.sub("^B", "I", inherited)
            sentences[-1].add(number, cells[1], tag)
    return [Part(file.name, "CoNLL-U", sentences)]


def _attribute(file: Input) -> re.Pattern[str]:
    keys = re.escape(file.tag_column) if file.tag_column else _KEYS
    return re.compile(rf"[\t|]({keys})=(?:O\b|[BIESLU][-_])", re.IGNORECASE)
