"""OntoNotes in the CoNLL-2012 layout."""

import re

from kerasner.corpus.formats.parts import Input, Part, TaggedSentence
from kerasner.errors import KerasnerError, place

_WORD, _ENTITY = 3, 10
_BRACKETS = re.compile(r"(?:\(([^()*]+))?\*?(\))?")
_ESCAPES = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
    "/.": ".", "/?": "?", "/-": "-", "``": '"', "''": '"',
}  # fmt: skip


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file whose first row has a parse and entity brackets where OntoNotes has them.
    """
    first = next((line.split() for line in file.lines if line.strip() and not line.startswith("#")), [])
    return len(first) > _ENTITY and "*" in first[5] and bool(_BRACKETS.fullmatch(first[_ENTITY]))


def read(file: Input) -> list[Part]:
    """Read the words and the entity brackets, with each sentence's genre.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        One part, of sentences with tags.

    Raises:
        KerasnerError: The brackets do not pair up, or the file is a skeleton without words.
    """
    path = file.name
    sentences = [TaggedSentence()]
    inside = ""
    for number, line in enumerate([*file.lines, ""], 1):
        cells, current = line.split(), sentences[-1]
        if not cells or line.startswith("#"):
            if inside:
                raise KerasnerError(f"{place(path, current.lines[-1])}: the entity ({inside} is never closed")
            sentences.append(TaggedSentence(number if line.startswith("#begin") else current.document))
            continue
        match = _BRACKETS.fullmatch(cells[_ENTITY]) if len(cells) > _ENTITY else None
        if not match or (match[1] and inside) or (match[2] and not (match[1] or inside)):
            raise KerasnerError(f"{place(path, number)}: column 11 must hold entity brackets that pair up")
        if cells[_WORD] == "[WORD]":
            raise KerasnerError(f"{place(path, number)}: a skeleton file has no words; use the *_conll files")
        tag = f"B-{match[1]}" if match[1] else f"I-{inside}" if inside else "O"
        inside = "" if match[2] else match[1] or inside
        current.genre = cells[0].partition("/")[0]
        current.add(number, _ESCAPES.get(cells[_WORD], cells[_WORD]), tag)
    return [Part(path, "CoNLL-2012", sentences, scheme="brackets")]
