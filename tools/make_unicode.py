"""Write kerasner/text/unicode.npz, the facts about each character that the front end needs.

python tools/make_unicode.py

The table is kept in the package so that every Python version splits and spells alike. Needs the `regex` library.
"""

import unicodedata
from pathlib import Path

import numpy as np
import regex

from kerasner.text import unicode as kinds

ZERO_WIDTH = (
    "\xad\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2061\u2062\u2063\u2064"
    "\u2066\u2067\u2068\u2069\ufeff"
)
"""Soft hyphens, zero-width spaces and joiners, and marks of writing direction. None of them splits a word."""
BULLETS = "·•‣⁃∙⦁\uf076\uf0a7\uf0b7\uf0d8\uf0fc"
"""The private ones are Word's bullets, as they come out of a PDF."""
SEPARATOR = regex.compile(
    rf"(?![©®™])[{BULLETS}\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}\p{{Regional_Indicator}}"
    r"\u2190-\u21ff\u2500-\u2767\u2794-\u27bf\u27f0-\u27ff\u2b00-\u2bff](?<![♭♮♯])"
)
"""Bullets, emoji, arrows, box drawing, shapes and dingbats. Trademark signs and musical ones may be part of a name."""
PLAIN = str.maketrans(
    {"’": "'", "‘": "'", "´": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"', "–": "-", "—": "--"}
    | {"\u2010": "-", "\u2011": "-", "\u2212": "-"}
    | dict.fromkeys(ZERO_WIDTH + "\ufe0f", "")
)
KINDS = [
    (r"\t", kinds.TAB),
    (r"[\n\r\x85\v\u2028]", kinds.LINE),
    (r"[\f\u2029]", kinds.PARAGRAPH),
    (r"\s", kinds.SPACE),
    (f"[{ZERO_WIDTH}]", kinds.GLUE),
    (r"\p{M}", kinds.MARK),
    # A superscript digit is usually a footnote's, so it is not part of the word before it.
    (f"[{BULLETS}⁰¹²³⁴⁵⁶⁷⁸⁹]", kinds.SYMBOL),
    (r"\p{C}", kinds.INVISIBLE),
    # Scripts written without spaces get a token for each character.
    (r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\p{L}\p{N}]", kinds.SYMBOL),
    (r"\p{Nd}", kinds.DIGIT),
    (r"\p{Ll}", kinds.LOWER),
    (r"[\p{Lu}\p{Lt}]", kinds.UPPER),
    (r".", kinds.CASELESS),
]
KIND = regex.compile("|".join(f"({pattern})" for pattern, _ in KINDS))


def describe(character: str, pool: dict[tuple[int, ...], int]) -> tuple[int, ...]:
    """A row of the table. A character that stands for another is stored as the difference, so that rows repeat."""

    def step(other: str) -> int:
        return ord(other) - ord(character) if len(other) == 1 else 0

    plain = unicodedata.normalize("NFKC", character.translate(PLAIN))
    parts = (step(plain),) if len(plain) == 1 else tuple(map(ord, plain))
    if parts not in pool:
        pool[parts] = sum(map(len, pool))
    bare = "".join(c for c in unicodedata.normalize("NFD", character) if not unicodedata.combining(c))
    shape = 0 if character.isupper() else 1 if character.islower() else 3 if character.isalnum() else 2
    kind = KINDS[KIND.match(character).lastindex - 1][1]
    lower, upper = step(character.lower()[0]), step(character.upper())
    return (
        kind,
        shape,
        lower,
        upper,
        step(bare),
        not bare,
        bool(SEPARATOR.match(character)),
        len(parts),
        pool[parts],
    )


def main() -> None:
    pool, rows, pairs = {}, {}, []
    numbers = [rows.setdefault(describe(chr(code), pool), len(rows)) for code in range(kinds.CHARACTERS)]
    for code in range(kinds.CHARACTERS):
        parts = unicodedata.decomposition(chr(code)).split()
        if len(parts) == 2 and parts[0][0] != "<" and unicodedata.normalize("NFC", chr(code)) == chr(code):
            pairs.append([int(parts[0], 16), int(parts[1], 16), code])
    steps = np.diff(numbers, prepend=0)
    arrays = {
        **dict(zip(kinds.COLUMNS, np.array(list(rows)).T, strict=True)),
        "gaps": np.diff(np.flatnonzero(steps), prepend=0),
        "steps": steps[steps != 0],
        "parts": [code for parts in pool for code in parts],
        "pairs": pairs,
    }
    np.savez_compressed(
        Path(kinds.__file__).with_suffix(".npz"), **{k: np.int32(v) for k, v in arrays.items()}
    )


if __name__ == "__main__":
    main()
