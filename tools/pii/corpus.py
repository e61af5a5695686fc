"""The training text: labelled open text with swapped-in values, generated text, real chat and real code."""

import random
import re
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from chat import Chat
from grammar import Grammar, Piece, text_of
from records import record
from vocabulary import Vocabulary

from kerasner.arrays.hashing import code_points
from kerasner.corpus.types import Sentence
from kerasner.network.redaction.parts import into_parts
from kerasner.text.tags import Span
from kerasner.text.tokens import BREAK, LAST, Tokenizer
from kerasner.text.words import Words

TYPES = {"PERSON": "PERSON", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC", "DATE": "DATE"}
"""What becomes of the teacher's types. The others are dropped."""
SHARES = {
    "open_text": 310, "open_pair": 45, "message": 260, "remark": 130, "record": 70, "log": 55,
    "judgment": 40, "figures": 40, "mail_text": 30, "program": 20, "source_code": 15, "post": 18, "chat": 12,
    "curriculum": 8,
}  # fmt: skip
"""How many texts of each kind are drawn, beside the others."""

_TITLES = ("WORK_OF_ART", "EVENT", "LAW", "ORG", "FAC")
_STREET = re.compile(r"\b(Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Drive)\.?$")
# The teacher has no types for these, so a sentence that has one would teach that it is not personal.
_UNLABELLED = re.compile(
    r"@|\d{3}[-. ]\d{4}|\d{5}|(?i:P\.? ?O\.? Box|author|copyright|contributed|written by)"
)
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.?!])\s+(?=[A-Z\"“])|\n\s*\n")
_BORN = re.compile(r"\b([Bb]orn( on)?|b\.) $")
_WITHOUT_PERSON = 0.3
"""The weight of a sentence of the open text that names nobody."""
_SWAPPED_NAMES, _NAMES_AS_USERS, _PLACES_AS_ADDRESSES = 0.35, 0.02, 0.12
_LONGEST_SENTENCE, _TEXTS_AT_ONCE = 400, 2000


def labelled_sentences(texts: Sequence[str], entities: Sequence[Sequence[Span]]) -> list[list[Piece]]:
    """Cut passages into sentences, and turn the teacher's entities into ours.

    Args:
        texts: Passages of the open text.
        entities: The teacher's entities in each, with OntoNotes' types.

    Returns:
        The sentences, without those that seem to hold an identifier for which the teacher has no type.
    """
    people = [
        text[start:end].split()
        for text, found in zip(texts, entities, strict=True)
        for start, end, label in found
        if label == "PERSON"
    ]
    given, family = (Counter(name[at] for name in set(map(tuple, people)) if len(name) == 2) for at in (0, 1))
    lower = Counter(re.findall(r"\b[a-z]+\b", " ".join(texts[:5000])))

    def names_in(title: str, offset: int) -> Iterator[Span]:
        for pair in re.finditer(r"\b(?=(([A-Z]\w+) (?:[A-Z]\. )?([A-Z]\w+)))", title):
            is_word = lower[pair[2].lower()] > 30 or lower[pair[3].lower()] > 10
            if given[pair[2]] > 3 and family[pair[3]] and not is_word:
                yield Span(offset + pair.start(1), offset + pair.end(1), "PERSON")
                return

    sentences = []
    for text, found in zip(texts, entities, strict=True):
        spans: list[Span] = []
        for start, end, label in found:
            inner = list(names_in(text[start:end], start)) if label in _TITLES else []
            spans += inner or ([_ours(text, Span(start, end, label))] if label in TYPES else [])
        sentences += _sentences(text, spans)
    return [
        own
        for own in sentences
        if len(text := text_of(own)) < _LONGEST_SENTENCE and not _UNLABELLED.search(text)
    ]


def _ours(text: str, span: Span) -> Span:
    start, end, label = span
    name, earlier = text[start:end], text[max(start - 12, 0) : start]
    start += 4 * name.lower().startswith("the ")
    end -= 2 * name.endswith(("'s", "’s"))
    if label == "FAC" and _STREET.search(name):
        return Span(start - len(re.search(r"(\b\d+ )?$", earlier)[0]), end, "ADDRESS")
    is_birth = label == "DATE" and _BORN.search(earlier) and len(name.split()) > 2
    return Span(start, end, "BIRTH_DATE" if is_birth else TYPES[label])


def _sentences(text: str, spans: list[Span]) -> list[list[Piece]]:
    sentences: list[list[Piece]] = [[]]
    done = 0
    for start, end, label in [*spans, Span(len(text), len(text), "")]:
        if start >= done:
            first, *others = _SENTENCE_END.split(text[done:start])
            sentences[-1].append(Piece(first))
            sentences += [[Piece(other)] for other in others]
            sentences[-1].append(Piece(text[start:end], label))
            done = end
    return sentences


class Texts:
    """An endless source of labelled texts.

    Args:
        sentences: The open text, as `labelled_sentences` gives it.
        chat: The real chat.
        rng: The source of all choices.
    """

    def __init__(self, sentences: list[list[Piece]], chat: Chat, rng: random.Random) -> None:
        self._rng, self._waiting = rng, []
        self._sentences, self._code = sentences, _lines_of_code()
        from_chat = {
            "remark": lambda: rng.choice(chat.messages),
            "jargon": lambda: [Piece(rng.choice(chat.words))],
            "nickname": lambda: [Piece(rng.choice(chat.nicknames))],
        }
        self._grammar = Grammar(Vocabulary(sentences, rng).symbols() | from_chat, rng)
        self._kinds = self._grammar.symbols | {
            "open_text": self._open_text,
            "open_pair": lambda: [*self._open_text(), Piece(rng.choice(" \n")), *self._open_text()],
            "source_code": self._source_code,
            "record": lambda: record(self._grammar),
        }

    def draw(self, count: int) -> list[list[Piece]]:
        """Give `count` texts, of each kind by its `SHARES`."""
        return [
            self._kinds[kind]() for kind in self._rng.choices(list(SHARES), list(SHARES.values()), k=count)
        ]

    def _open_text(self) -> list[Piece]:
        rng = self._rng
        if not self._waiting:
            self._waiting = [
                pieces
                for pieces in rng.sample(self._sentences, len(self._sentences))
                if any(piece.label == "PERSON" for piece in pieces) or rng.random() < _WITHOUT_PERSON
            ]
        pieces = self._waiting.pop()
        return [
            new for earlier, own in pairwise([Piece(""), *pieces]) for new in self._swapped(own, earlier.text)
        ]

    def _swapped(self, piece: Piece, earlier: str) -> list[Piece]:
        """Put a generated value where the open text has a name or a place, so that it stands in real prose."""
        symbols, draw = self._grammar.symbols, self._rng.random()
        if piece.label == "PERSON" and draw < _NAMES_AS_USERS:
            return symbols[self._rng.choice(["user", "handle", "anonymous"])]()
        if piece.label == "PERSON" and draw < _SWAPPED_NAMES:
            return symbols["name" if " " in piece.text else self._rng.choice(["first", "last"])]()
        if (
            piece.label == "LOC"
            and draw < _PLACES_AS_ADDRESSES
            and earlier.endswith((" at ", " to ", " in ", " from "))
        ):
            return symbols["address"]()
        return [piece]

    def _source_code(self) -> list[Piece]:
        first = self._rng.randrange(len(self._code))
        return [Piece("\n".join(self._code[first : first + 3]))]


def _lines_of_code() -> list[str]:
    """Give lines of Python's standard library, as text in which nothing is personal."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines()[60:])
    may_name = re.compile(r"[A-Z][a-z]+ [A-Z]")
    return [
        line for line in lines if line.strip() and not (_UNLABELLED.search(line) or may_name.search(line))
    ]


def as_passages(texts: Sequence[list[Piece]], tokenizer: Tokenizer) -> list[Sentence]:
    """Split labelled texts into parts and passages, just as the model's graph will.

    Args:
        texts: The texts.
        tokenizer: The model's tokeniser.

    Returns:
        Each passage as a sentence whose tokens are parts. An entity that runs over a line end becomes two.
    """
    passages = []
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        pieces = [piece for text in texts[first : first + _TEXTS_AT_ONCE] for piece in (Piece(BREAK), *text)]
        pieces.append(Piece(LAST))
        parts, is_break = into_parts(tokenizer.apply(code_points(text_of(pieces))))
        numbers = [number if piece.label else 0 for number, piece in enumerate(pieces)]
        by_character = np.repeat(numbers, [len(piece.text) for piece in pieces])
        edges = by_character[parts.origins[parts.starts]], by_character[parts.origins[parts.ends - 1]]
        owners = np.where(is_break, 0, np.where(edges[0] > 0, *edges))
        # Interning stores each distinct word once.
        words = list(map(sys.intern, Words(parts.codes, parts.starts, parts.ends).strings()))
        bounds = parts.sentences.tolist()
        own = [Sentence(words[a:b], []) for a, b in pairwise(bounds[:-1])]
        runs = np.union1d(np.flatnonzero(np.diff(owners)) + 1, bounds)
        homes = parts.sentences.searchsorted(runs, "right") - 1
        for (start, end), home in zip(pairwise(runs.tolist()), homes.tolist(), strict=False):
            if owner := owners[start]:
                own[home].spans.append(Span(start - bounds[home], end - bounds[home], pieces[owner].label))
        passages += own
    return passages
