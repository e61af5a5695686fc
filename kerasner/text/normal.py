"""The forms under which words are looked up."""

import re
import unicodedata
from collections.abc import Sequence

_PLAIN = str.maketrans(
    {"’": "'", "‘": "'", "´": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"', "–": "-", "—": "--"}
    | {"\u2010": "-", "\u2011": "-", "\u2212": "-"}
    | dict.fromkeys("\xad\u200b\u200c\u200d\u2060\ufeff\ufe0f", "")
)
_DIGITS = re.compile(r"\d+")
_DIGIT_OR_REST = re.compile(r"\d|\D+")


def normalise(word: str) -> str:
    """One spelling for typographic variants: straight quotes, plain dashes, composed accents."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFKC", word.translate(_PLAIN)) or word


def strip_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def fold_digits(word: str) -> str:
    return word if word.isalpha() else _DIGITS.sub("0", word)


def split_digits(words: Sequence[str]) -> tuple[list[str], list[int]]:
    """Split before and after each digit. Also gives each word's first piece, then the number of pieces."""
    pieces: list[str] = []
    firsts = [0]
    for word in words:
        pieces += _DIGIT_OR_REST.findall(word) or [word]
        firsts.append(len(pieces))
    return pieces, firsts
