"""Changes to the teacher's sentences that keep their labels true, so that each pass over the text shows something new.

The open text is edited prose about well-known names. The changes bring in unknown names, the titles, footnotes, money
and dates of everyday text, careless letter case, and the ways in which other programs split tokens.
"""

import random
import re
from collections.abc import Callable
from functools import cache

from labels import TOKENIZER
from names import Names
from slots import FOOTNOTES, LETTERS, TITLES, numeric_date, price

from kerasner.corpus.types import Sentence
from kerasner.text.tags import Span

_PIECES = re.compile(r"\d+(?:[.,:]\d+)+|\w+|\S")
_AMOUNT = re.compile(r"[$£€] [\d,.]+( [mb]illion)?")
_FULL_DATE = re.compile(r"(\d\d? [A-Z]\w+|[A-Z]\w+ \d\d? ,) \d{4}")
_LOWER_IN_HEADLINES = frozenset("a an and at by for in of on or the to 's n't".split())


def varied(sentence: Sentence, names: Names, swap_share: float, rng: random.Random) -> Sentence:
    """Give a sentence with some changes, drawn at random.

    Args:
        sentence: A labelled sentence, which is left as it is.
        names: The names to swap in.
        swap_share: The chance that each person's name is replaced. Places and organisations have half that chance.
        rng: The source of all choices.

    Returns:
        The changed sentence, or `sentence` itself.
    """
    if sentence.spans:
        sentence = _with_other_entities(sentence, names, swap_share, rng)
    draw = rng.random()
    for share, change in _CHANGES:
        if (draw := draw - share) < 0:
            return change(sentence)
    return sentence


def _with_other_entities(sentence: Sentence, names: Names, swap_share: float, rng: random.Random) -> Sentence:
    tokens: list[str] = []
    spans, done = [], 0
    for start, end, label in sentence.spans:
        tokens += sentence.tokens[done:start]
        name, done = _substitute(sentence.tokens[start:end], label, names, swap_share, rng), end
        is_free = not tokens or tokens[-1].islower() or tokens[-1] == ","
        if label == "PER" and is_free and rng.random() < 0.04:
            tokens.append(rng.choice(TITLES))
        spans.append(Span(len(tokens), len(tokens) + len(name), label))
        tokens += name
        if label == "PER" and len(name) > 1 and rng.random() < 0.01:
            tokens.append(rng.choice(LETTERS))
        elif label in ("PER", "ORG", "LOC") and rng.random() < 0.003:
            tokens += _split(rng.choice(FOOTNOTES))
    return Sentence(tokens + sentence.tokens[done:], spans)


def _substitute(
    name: list[str], label: str, names: Names, swap_share: float, rng: random.Random
) -> list[str]:
    """Give what stands in an entity's place. A name is replaced only by one of a similar form."""
    draw = rng.random()
    if label == "PER" and draw < swap_share:
        other = rng.choice(rng.choice([names.people, names.rare["PER"]])).split()
        return other if len(name) > 1 else [other[rng.choice([0, -1, -1])]]
    if label == "LOC" and draw < swap_share / 2 and name[0].istitle():
        return rng.choice(rng.choice([names.cities, names.rare["LOC"]])).split()
    if label == "ORG" and draw < swap_share / 2:
        others = (rng.choice(names.rare["ORG"]).split() for _ in range(8))
        return next(
            (o for o in others if (len(o) > 1, o[0].isupper()) == (len(name) > 1, name[0].isupper())), name
        )
    if label == "MONEY" and draw < 0.3 and _AMOUNT.fullmatch(" ".join(name)):
        return _split(price(rng))
    if label == "DATE" and draw < 0.04 and _FULL_DATE.fullmatch(" ".join(name)):
        return _split(numeric_date(rng))
    return name


@cache
def _split(text: str) -> list[str]:
    return TOKENIZER.words([text])[0]


def _split_at_every_mark(sentence: Sentence) -> Sentence:
    """Turn `U.S.` into four tokens and `'s` into two, as the simplest tokenisers do."""
    tokens: list[str] = []
    firsts = [0]
    for token in sentence.tokens:
        tokens += [token] if token.isalnum() else _PIECES.findall(token) or [token]
        firsts.append(len(tokens))
    return Sentence(tokens, [Span(firsts[start], firsts[end], label) for start, end, label in sentence.spans])


def _joined_at_hyphens(sentence: Sentence) -> Sentence:
    """Keep hyphenated words whole, as most corpora do. An entity that becomes part of a token is no longer one."""
    old = sentence.tokens
    hyphens = {
        at for at in range(1, len(old) - 1) if old[at] == "-" and (old[at - 1] + old[at + 1]).isalnum()
    }
    tokens: list[str] = []
    positions = {}
    for at, token in enumerate(old):
        if at in hyphens or at - 1 in hyphens:
            tokens[-1] += token
        else:
            positions[at] = len(tokens)
            tokens.append(token)
    positions[len(old)] = len(tokens)
    cut = [span for span in sentence.spans if not {span.start, span.end} <= positions.keys()]
    if any(end - start > 1 for start, end, _ in cut):
        return sentence
    whole = (span for span in sentence.spans if span not in cut)
    return Sentence(tokens, [Span(positions[start], positions[end], label) for start, end, label in whole])


def _as_headline(sentence: Sentence) -> Sentence:
    if len(sentence.tokens) > 20:
        return sentence
    tokens = [t if t in _LOWER_IN_HEADLINES else t[0].upper() + t[1:] for t in sentence.tokens]
    return Sentence(tokens, sentence.spans)


def _with_one_capital(sentence: Sentence) -> Sentence:
    """Keep only the capitals that a phone's keyboard would add."""
    first, *rest = sentence.tokens
    return Sentence([first, *(token if token == "I" else token.lower() for token in rest)], sentence.spans)


def _without_last_stop(sentence: Sentence) -> Sentence:
    last = len(sentence.tokens) - 1
    if not last or sentence.tokens[last] != "." or any(span.end > last for span in sentence.spans):
        return sentence
    return Sentence(sentence.tokens[:last], sentence.spans)


_CHANGES: list[tuple[float, Callable[[Sentence], Sentence]]] = [
    (0.12, _split_at_every_mark),
    (0.20, _joined_at_hyphens),
    (0.03, _as_headline),
    (0.03, _with_one_capital),
    (0.05, _without_last_stop),
]
"""A sentence gets at most one of these changes, each with its chance."""
