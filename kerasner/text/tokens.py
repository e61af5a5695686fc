"""Raw text to tokens and sentences, by rules that follow the training data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.arrays import ops
from kerasner.arrays.hashing import HashTable, code_points, running_hashes
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, bounds_at, bounds_of, cut_to, sizes_of
from kerasner.text.atoms import Atoms
from kerasner.text.cues import ABBREVIATIONS, cue_table
from kerasner.text.joins import find_joins
from kerasner.text.pieces import Piece, cut_texts, in_groups
from kerasner.text.repairs import repair
from kerasner.text.sentences import sentence_starts

JOINERS = "-.&'_"
BREAK = "\f"
"""The character that stands between texts which are read in one call."""
LAST = f"{BREAK}~~{BREAK}"
"""Every call's text starts with a break and ends with this sentence of two tokens, so that no array is shorter."""
LONGEST_SENTENCE = 2048
"""Tokens. The network reads a sentence whole, and takes 7 kB for each token of it."""


class Tokens(NamedTuple):
    """A text's tokens and sentences.

    Attributes:
        words: Each token's stretch of the text, with escapes undone and without any line end inside it.
        starts: The code point at which each token starts in the text as given, (tokens,).
        ends: The code point after each token's last, (tokens,).
        sentences: The index of each sentence's first token, and then the number of tokens, (sentences + 1,).
    """

    words: list[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    sentences: NDArray[np.int64]

    def by_sentence(self) -> list[list[str]]:
        """Give each sentence's words."""
        return [self.words[first:last] for first, last in pairwise(self.sentences.tolist())]


class Split(NamedTuple):
    """The tokens and sentences of one call, as arrays.

    Attributes:
        codes: The code points after `repair`, (characters,).
        sums: Their `running_hashes`.
        origins: Where each of them stood in the text as given, and then that text's length, (characters + 1,).
        starts: The position in `codes` of each token's first character, (tokens,).
        ends: The position after each token's last character, (tokens,).
        sentences: The index of each sentence's first token, and then the number of tokens, (sentences + 1,).
    """

    codes: Array
    sums: Array
    origins: Array
    starts: Array
    ends: Array
    sentences: Array


@dataclass(frozen=True)
class Tokenizer:
    """Splits text as a corpus was split. The defaults give CoNLL-2003's tokens.

    Attributes:
        joiners: The marks that stay inside a word when it goes on after them.
        clitics: Whether 's, n't and the like are tokens of their own.
        handles: Whether @name and #topic are single tokens.
        abbreviations: Lower-case words that keep a full stop after them.
        footnotes: Whether a number of up to three digits is split from a capitalised word, as in `Lee12` and `Lee.12`.
        separators: Whether emoji, bullets, markup tags, the closing quote of a value in code, and the lines of a list
            in lower case end a sentence. A tokeniser that is learnt from labelled data leaves this off, so that the
            data keeps its own sentences.
    """

    joiners: str = JOINERS
    clitics: bool = True
    handles: bool = False
    abbreviations: tuple[str, ...] = ABBREVIATIONS
    footnotes: bool = False
    separators: bool = False

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Tokenizer":
        """Rebuild a stored tokeniser.

        Args:
            values: What `dataclasses.asdict` gave, after a trip through JSON. A missing setting gets its default.

        Returns:
            The tokeniser.
        """
        return cls(**{**values, "abbreviations": tuple(values["abbreviations"])})

    def split(self, texts: Iterable[str]) -> list[Tokens]:
        """Split texts into tokens and sentences. Many texts at once take far less time than one at a time.

        Args:
            texts: Texts of any length.

        Returns:
            Each text's tokens, in the order of the texts.
        """
        results: list[Tokens] = []
        parts: list[Tokens] = []
        for group in in_groups(cut_texts(texts)):
            for piece, tokens in zip(group, self._split_pieces(group), strict=True):
                parts.append(tokens)
                if piece.is_last:
                    results.append(_joined(parts))
                    parts = []
        return results

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        """Split many short texts, such as names, where offsets and sentences are not needed.

        Args:
            texts: The texts, which are all read in one pass.

        Returns:
            Each text's words.
        """
        words, split, offsets = self._read(texts)
        firsts = split.origins[split.starts].searchsorted(offsets)
        return [words[first:last] for first, last in pairwise(firsts.tolist())]

    def apply(self, codes: Array) -> Split:
        """Split one call's text. This is array code, so it runs on NumPy and can also be traced into a graph.

        Args:
            codes: The code points, with `BREAK` before them and `LAST` after them, (characters,).

        Returns:
            The tokens and sentences. No sentence has more than `LONGEST_SENTENCE` tokens.
        """
        codes, origins, line_joins = repair(codes)
        sums = running_hashes(codes)
        atoms = Atoms(codes, sums, self._cues, footnotes=self.footnotes)
        joins = find_joins(
            atoms,
            stops="." in self.joiners,
            clitics=self.clitics,
            handles=self.handles,
            footnotes=self.footnotes,
        )
        starts, ends = ops.keep(joins.starts, ~joins.joined), ops.keep(joins.ends, ~after(joins.joined))
        is_start = sentence_starts(atoms, joins, line_joins, separators=self.separators)
        bounds = bounds_at(ops.keep(is_start, ~joins.joined))
        is_long = sizes_of(bounds) > LONGEST_SENTENCE
        (sentences,) = ops.rarely(is_long, lambda: [cut_to(bounds, LONGEST_SENTENCE)], [bounds])
        return Split(codes, sums, origins, starts, ends, sentences)

    @cached_property
    def _cues(self) -> HashTable:
        return cue_table(self.joiners, self.abbreviations)

    def _read(self, texts: Sequence[str]) -> tuple[list[str], Split, Array]:
        """The words of texts that are read together, their split, and the bounds of the texts."""
        split = self.apply(code_points("".join(BREAK + text for text in texts) + LAST))
        whole = split.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        words = [
            whole[start:end] for start, end in zip(split.starts.tolist(), split.ends.tolist(), strict=True)
        ]
        return words, split, bounds_of(np.array([len(text) + 1 for text in texts])) + 1

    def _split_pieces(self, pieces: Sequence[Piece]) -> Iterator[Tokens]:
        words, split, offsets = self._read([piece.text for piece in pieces])
        starts, ends = split.origins[split.starts], split.origins[split.ends]
        firsts = starts.searchsorted(offsets)
        stretches = pairwise(firsts.tolist()), pairwise(split.sentences.searchsorted(firsts).tolist())
        for piece, offset, (a, b), (c, d) in zip(pieces, offsets.tolist(), *stretches, strict=False):
            shift = piece.offset - offset
            yield Tokens(words[a:b], starts[a:b] + shift, ends[a:b] + shift, split.sentences[c : d + 1] - a)

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]]) -> "Tokenizer":
        """Infer how a corpus was split.

        Args:
            sentences: The tokens of each of its sentences.

        Returns:
            A tokeniser that follows the corpus wherever that clearly departs from the defaults.
        """
        counts = Counter(token.replace("’", "'") for tokens in sentences for token in tokens)

        def count(pattern: str) -> int:
            matches = re.compile(pattern).search
            return sum(n for token, n in counts.items() if matches(token))

        def is_split(mark: str) -> bool:
            # A full stop also ends sentences, so it takes many more lone ones to show a habit.
            evidence = 1000 if mark == "." else 10
            return counts[mark] >= evidence * (1 + count(rf"\w{re.escape(mark)}\w|^{re.escape(mark)}s$"))

        joiners = "".join(mark for mark in JOINERS if not is_split(mark))
        lower: Counter[str] = Counter()
        for token, n in counts.items():
            lower[token.lower()] += n
        learnt = {
            token[:-1]
            for token, n in lower.items()
            if re.fullmatch(r"[^\W\d_]{2,6}\.", token) and n >= 2 and n > lower[token[:-1]]
        }
        return cls(
            joiners=joiners,
            clitics="'" in joiners and count(r"(?i)^'s$") >= count(r"(?i)\w's$"),
            handles=count(r"^[@#]\w") > counts["@"] + counts["#"],
            abbreviations=tuple(sorted(learnt.union(ABBREVIATIONS))),
        )


def _joined(parts: list[Tokens]) -> Tokens:
    if len(parts) == 1:
        return parts[0]
    firsts = np.cumsum([0, *(len(part.words) for part in parts)])
    return Tokens(
        [word for part in parts for word in part.words],
        np.concatenate([part.starts for part in parts]),
        np.concatenate([part.ends for part in parts]),
        np.concatenate(
            [*(part.sentences[:-1] + n for part, n in zip(parts, firsts, strict=False)), firsts[-1:]]
        ),
    )
