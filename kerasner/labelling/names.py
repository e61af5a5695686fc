"""Marking entities by matching a list of names (a gazetteer), for pre-labelling and for distant supervision."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from kerasner.errors import KerasnerError
from kerasner.lexicon.lists import read_names
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer


class NameList:
    """Finds the names of a list in sentences.

    Matching is case-sensitive, except that a name in lower case also matches with an initial capital. A name that the
    list has under two types is ambiguous, and marks nothing.

    Args:
        names: The names of each entity type.
        tokenizer: Splits the names and raw texts into tokens.

    Attributes:
        labels: The entity types, in alphabetical order.
        first_words: The first token of every name.
    """

    def __init__(self, names: Mapping[str, Sequence[str]], tokenizer: Tokenizer) -> None:
        self.labels, self._tokenizer = sorted(names), tokenizer
        types: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for label, own in names.items():
            # Text that came as tokens may be split in another way than the tokeniser's.
            for words in filter(None, [*tokenizer.words(own), *map(str.split, own)]):
                types[tuple(words)].add(label)
        for name, labels in list(types.items()):
            if name[0].islower():
                types.setdefault((name[0].capitalize(), *name[1:]), labels)
        self._types = {name: min(labels) if len(labels) == 1 else None for name, labels in types.items()}
        sizes = defaultdict(set)
        for name in types:
            sizes[name[0]].add(len(name))
        self._sizes = {word: sorted(own, reverse=True) for word, own in sizes.items()}
        self.first_words = frozenset(sizes)

    @classmethod
    def read(cls, path: str | os.PathLike[str], tokenizer: Tokenizer, encoding: str = "utf-8") -> Self:
        """Read a list of names.

        Args:
            path: A folder with a file for each type, or a table with a name and a type in each row.
            tokenizer: Splits the names and raw texts into tokens.
            encoding: The files' text encoding.

        Returns:
            The list, ready for matching.

        Raises:
            KerasnerError: If the path does not exist or cannot be read.
        """
        if not Path(path).exists():
            raise KerasnerError(f"{os.fspath(path)}: no such list; give a folder of lists or a CSV file")
        return cls(read_names(Path(path), encoding), tokenizer)

    def find(self, tokens: Sequence[str]) -> list[Span]:
        """Find names in a sentence by greedy longest match from left to right.

        Args:
            tokens: The sentence's tokens.

        Returns:
            The matches as token spans, without those that seem to be part of a longer name.
        """
        spans, done = [], 0
        for start, token in enumerate(tokens):
            for size in self._sizes.get(token, ()) if start >= done else ():
                if (
                    start + size <= len(tokens)
                    and (name := tuple(tokens[start : start + size])) in self._types
                ):
                    done = start + size
                    if (label := self._types[name]) and not _is_part_of_longer_name(tokens, start, done):
                        spans.append(Span(start, done, label))
                    break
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


def _is_part_of_longer_name(tokens: Sequence[str], start: int, end: int) -> bool:
    """Say whether a match is one capitalised word beside another, as "York" is in "New York"."""
    neighbours = [*tokens[max(start - 1, 1) : start], *tokens[end : end + 1]]
    return end - start == 1 and tokens[start].istitle() and any(word.istitle() for word in neighbours)
