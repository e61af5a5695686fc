"""OntoNotes in the CoNLL-2012 layout."""

import re

from kerasner.data.corpus import Corpus
from kerasner.data.formats.tagged import Tagged, to_corpus
from kerasner.errors import KerasnerError, place

_WORD, _ENTITY = 3, 10
_BRACKETS = re.compile(r"(?:\(([^()*]+))?\*?(\))?")
_ESCAPES = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
    "/.": ".", "/?": "?", "/-": "-", "``": '"', "''": '"',
}  # fmt: skip


def is_ontonotes(lines: list[str]) -> bool:
    first = next((line.split() for line in lines if line.strip() and not line.startswith("#")), [])
    return len(first) > _ENTITY and "*" in first[5] and bool(_BRACKETS.fullmatch(first[_ENTITY]))


def read(path: str, lines: list[str]) -> Corpus:
    sentences = [Tagged()]
    inside = ""
    for number, line in enumerate([*lines, ""], 1):
        cells, current = line.split(), sentences[-1]
        if not cells or line.startswith("#"):
            if inside:
                raise KerasnerError(f"{place(path, current.lines[-1])}: the entity ({inside} is never closed")
            sentences.append(Tagged(current.document + line.startswith("#begin")))
            continue
        match = _BRACKETS.fullmatch(cells[_ENTITY]) if len(cells) > _ENTITY else None
        if not match or (match[1] and inside) or (match[2] and not (match[1] or inside)):
            raise KerasnerError(f"{place(path, number)}: column 11 must hold entity brackets that pair up")
        if cells[_WORD] == "[WORD]":
            raise KerasnerError(f"{place(path, number)}: a skeleton file has no words; use the *_conll files")
        tag = f"B-{match[1]}" if match[1] else f"I-{inside}" if inside else "O"
        inside = "" if match[2] else match[1] or inside
        current.genre = cells[0].partition("/")[0]
        current.add(path, number, _ESCAPES.get(cells[_WORD], cells[_WORD]), tag)
    corpus = to_corpus(path, "CoNLL-2012", sentences)
    corpus.scheme = "brackets"
    return corpus
