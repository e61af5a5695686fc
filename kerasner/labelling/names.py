"""Marking entities by matching a list of names (a gazetteer), for pre-labelling and for distant supervision."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Self

from kerasner.errors import KerasnerError
from kerasner.lexicon.lists import read_names
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer

Name = tuple[str, ...]

_HYPHEN = re.compile(" ?- ?")
_MAX_ABBREVIATION = 4
"""A listed word of up to this many characters, in capitals or with a capital inside, is an abbreviation."""


class NameList:
    """Finds the names of a list in sentences.

    A name matches as it is listed, and a name in lower case also matches with an initial capital. With `variants`
    it also matches with or without spaces around its hyphens, and in any other letter case, except where case tells a
    name from an ordinary word:

    - Abbreviations and words of one or two letters get no further spellings, so "NO" is not "no", nor "us" "US".
    - A proper name does not match wholly in lower case, so "Turkey" is not "turkey". A name counts as proper if the
      list gives it a capital, unless `learn_case` has seen how a text writes the names of its type.

    A name that the list has under two types is ambiguous, and marks nothing.

    Args:
        names: The names of each entity type.
        tokenizer: Splits the names and raw texts into tokens.
        variants: Whether names match in those other spellings.

    Attributes:
        labels: The entity types, in alphabetical order.
        names: The distinct names of each type, as tokens. A name is there once for each way of splitting it.
        first_words: The first token of every name, as it is listed and with an initial capital.
    """

    def __init__(
        self, names: Mapping[str, Sequence[str]], tokenizer: Tokenizer, *, variants: bool = True
    ) -> None:
        self.labels, self._tokenizer, self._has_variants = sorted(names), tokenizer, variants
        self.names = {label: _as_tokens(own, tokenizer, variants) for label, own in names.items()}
        self._entries: dict[Name, list[tuple[Name, str]]] = defaultdict(list)
        for label, listed in self.names.items():
            for name in listed:
                self._entries[_folded(name)].append((name, label))
        sizes = defaultdict(set)
        for name in self._entries:
            sizes[name[0]].add(len(name))
        self._sizes = {word: sorted(own, reverse=True) for word, own in sizes.items()}
        first_words = {name[0] for listed in self.names.values() for name in listed}
        self.first_words = frozenset(first_words | set(map(_with_capital, first_words)))
        self._is_proper: dict[str, bool] = {}
        self._ordinary_words: set[Name] = set()

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        tokenizer: Tokenizer,
        encoding: str = "utf-8",
        *,
        variants: bool = True,
    ) -> Self:
        """Read a list of names.

        Args:
            path: A folder with a file for each type, or a table with a name and a type in each row.
            tokenizer: Splits the names and raw texts into tokens.
            encoding: The files' text encoding.
            variants: Whether names match in other letter cases, and with their hyphens spaced in other ways.

        Returns:
            The list, ready for matching.

        Raises:
            KerasnerError: If the path does not exist or cannot be read.
        """
        if not Path(path).exists():
            raise KerasnerError(f"{os.fspath(path)}: no such list; give a folder of lists or a CSV file")
        return cls(read_names(Path(path), encoding), tokenizer, variants=variants)

    def learn_case(self, sentences: Iterable[Sequence[str]]) -> None:
        """Learn from a text which types are proper names, since a list's own capitals are often only its style.

        A glossary lists "Pelvic Pain" where texts write "pelvic pain", and a list of towns may be all in lower case.
        So each listed name that occurs after the start of a sentence gets one vote, for "proper" if it mostly has a
        capital there. Each type follows the majority of its names. Abbreviations do not vote.

        A proper name that the text mostly writes in lower case, such as "Reading", is also an ordinary word. It then
        no longer matches at the start of a sentence, where its capital says nothing. Without `variants`, nothing is
        learnt.

        Args:
            sentences: The tokens of each sentence of the text.
        """
        if not self._has_variants:
            return
        has_capital: dict[Name, list[bool]] = defaultdict(list)
        for tokens in sentences:
            for start, end in self._occurrences(tokens):
                if start:
                    written = tuple(tokens[start:end])
                    has_capital[_folded(written)].append(_has_capital(written))
        votes: dict[str, list[bool]] = defaultdict(list)
        for folded, uses in has_capital.items():
            for label in {label for name, label in self._entries[folded] if not _is_abbreviation(name)}:
                votes[label].append(fmean(uses) > 0.5)
        self._is_proper = {label: fmean(own) >= 0.5 for label, own in votes.items()}
        self._ordinary_words = {
            folded
            for folded, uses in has_capital.items()
            if fmean(uses) < 0.5
            and all(
                self._is_proper.get(label) and _has_capital(name) for name, label in self._entries[folded]
            )
        }

    def find(self, tokens: Sequence[str]) -> list[Span]:
        """Find names in a sentence by greedy longest match from left to right.

        Args:
            tokens: The sentence's tokens.

        Returns:
            The matches as token spans, without those that seem to be part of a longer name.
        """
        spans, done = [], 0
        for start, end in self._occurrences(tokens):
            if start >= done and (labels := self._types_of(tuple(tokens[start:end]))):
                done = end
                is_ordinary = not start and _folded(tokens[:end]) in self._ordinary_words
                if len(labels) == 1 and not is_ordinary and not _is_part_of_longer_name(tokens, start, end):
                    spans.append(Span(start, end, labels.pop()))
        return spans

    def find_in_texts(self, texts: Sequence[str]) -> list[list[Span]]:
        """Find names in raw texts.

        Args:
            texts: The texts.

        Returns:
            For each text, the matches as character spans.
        """
        return [
            [
                Span(int(tokens.starts[first + start]), int(tokens.ends[first + end - 1]), label)
                for first, words in zip(tokens.sentences.tolist(), tokens.by_sentence(), strict=False)
                for start, end, label in self.find(words)
            ]
            for tokens in (self._tokenizer.split(texts) if texts else [])
        ]

    def _occurrences(self, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Yield the start and end of every name in any letter case, from left to right and the longest first."""
        folded = _folded(tokens)
        for start, word in enumerate(folded):
            for size in self._sizes.get(word, ()):
                if start + size <= len(tokens) and folded[start : start + size] in self._entries:
                    yield start, start + size

    def _types_of(self, written: Name) -> set[str]:
        """Give the types of the listed spellings that come nearest to an occurrence, by the rules for letter case."""
        entries = self._entries[_folded(written)]
        return (
            {label for name, label in entries if name == written}
            or {label for name, label in entries if (_with_capital(name[0]), *name[1:]) == written}
            or {
                label
                for name, label in entries
                if self._has_variants
                and not _is_abbreviation(name)
                and (_has_capital(written) or not self._is_proper.get(label, _has_capital(name)))
            }
        )


def _as_tokens(names: Sequence[str], tokenizer: Tokenizer, respaces_hyphens: bool) -> list[Name]:
    """Split names in each way in which a text may have them, since text that came as tokens had its own tokeniser."""
    hyphenated = [name for name in names if "-" in name] if respaces_hyphens else []
    spellings = [*names, *(_HYPHEN.sub(hyphen, name) for hyphen in ("-", " - ") for name in hyphenated)]
    splits = [*tokenizer.words(spellings), *map(str.split, spellings)]
    return list(dict.fromkeys(map(tuple, filter(None, splits))))


def _folded(tokens: Sequence[str]) -> Name:
    """Spell tokens so that all their letter cases are equal. Going through capitals also joins Turkish's dotless i."""
    return tuple(token.upper().casefold() for token in tokens)


def _with_capital(word: str) -> str:
    return word.capitalize() if word.islower() else word


def _has_capital(name: Name) -> bool:
    return any(word != word.lower() for word in name)


def _is_abbreviation(name: Name) -> bool:
    """Say whether a listed name is one word so short that in another letter case it would be another word."""
    word = name[0]
    is_short = len(word) <= 2 or (len(word) <= _MAX_ABBREVIATION and _has_capital((word[1:],)))
    return len(name) == 1 and is_short


def _is_part_of_longer_name(tokens: Sequence[str], start: int, end: int) -> bool:
    """Say whether a match is one capitalised word beside another, as "York" is in "New York"."""
    neighbours = [*tokens[max(start - 1, 1) : start], *tokens[end : end + 1]]
    return end - start == 1 and tokens[start].istitle() and any(word.istitle() for word in neighbours)
