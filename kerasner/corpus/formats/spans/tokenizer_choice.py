"""Choosing the one tokeniser for a corpus, so that as few entities as possible end inside a token."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from kerasner.corpus.types import Document
from kerasner.text.tokens import Tokenizer

_REACH = 40
_ENOUGH = 3
_STOP_INSIDE = re.compile(r"\b([^\W\d_]{2,5})\.(?= )")
# Every tokeniser ends a token at a space, a bracket, or a comma before a space.
_UNCLEAR_EDGE = re.compile(r'(?<=[^\s("])[^\s)"](?<!,(?= ))')
_HANDLE = re.compile(r"[@#]\w")

Cuts = Counter[tuple[str, int]]
"""Runs of text without a space, each with a position in it at which entities start or end, and how many do."""


def choose_tokenizer(documents: Sequence[Document]) -> Tokenizer:
    """Start from the habits of any given tokens, and then follow the edges of the character spans.

    Args:
        documents: All the documents. The search is greedy: each option of the tokeniser (handles,
            abbreviations, clitics, and each mark that joins words) is changed in turn, and the change is kept
            if it leaves enough fewer entity edges inside tokens.

    Returns:
        The tokeniser.
    """
    given = [sentence.tokens for d in documents if d.text is None for sentence in d.sentences]
    tokenizer = Tokenizer.learn(given) if given else Tokenizer()
    names = [d.text[start:end] for d in documents if d.text for start, end, _ in d.entities]
    cuts = _cuts(documents)
    # A full stop that names go on after, as in "Pvt. Ltd", must not end the sentence when tagging.
    stops = Counter(word.lower() for word in _STOP_INSIDE.findall("\n".join(names)))
    learnt = {word for word, count in stops.items() if count >= _ENOUGH}
    tokenizer = replace(
        tokenizer,
        abbreviations=tuple(sorted(learnt.union(tokenizer.abbreviations))),
        handles=tokenizer.handles or sum(bool(_HANDLE.match(name)) for name in names) >= _ENOUGH,
    )
    missed = _inside_tokens(cuts, tokenizer)
    if tokenizer.handles and any(run[at - 1] in "@#" for run, at in missed):
        tokenizer = replace(tokenizer, handles=False)
    # An abbreviation loses its full stop where entities leave the stop out more often than they hold it.
    left_out: Counter[str] = Counter()
    for (run, at), count in missed.items():
        left_out[re.split(r"\W", run[:at])[-1].lower()] += count * (run[at] == ".")
    held = stops + Counter(name[:-1].rpartition(" ")[2].lower() for name in names if name.endswith("."))
    kept = tuple(word for word in tokenizer.abbreviations if left_out[word] <= held[word])
    tokenizer = replace(tokenizer, abbreviations=kept)
    missed = _inside_tokens(missed, tokenizer)
    if not tokenizer.clitics and (left := _inside_tokens(missed, replace(tokenizer, clitics=True))) != missed:
        tokenizer, missed = replace(tokenizer, clitics=True), left
    for mark in tokenizer.joiners:
        candidate = replace(tokenizer, joiners=tokenizer.joiners.replace(mark, ""))
        left = _inside_tokens(missed, candidate)
        if missed.total() - left.total() >= _needed(mark, names):
            tokenizer, missed = candidate, left
    return tokenizer


def _needed(mark: str, names: list[str]) -> int:
    """Say how many edges it must free for every `mark` to split."""
    hundredth = math.ceil(len(names) / 100) or 1
    if mark not in ".'":
        return min(_ENOUGH, hundredth)
    # These break up numbers and names, and a lone full stop would end the sentence inside "J. Smith".
    return max(_ENOUGH, hundredth) + sum(". " in name for name in names if mark == ".")


def _cuts(documents: Sequence[Document]) -> Cuts:
    cuts: Cuts = Counter()
    for document in documents:
        text = document.text or ""
        for edge in {edge for span in document.entities for edge in span[:2]}:
            if _UNCLEAR_EDGE.match(text, edge):
                before = text[max(edge - _REACH, 0) : edge].rsplit(maxsplit=1)[-1]
                cuts[before + text[edge : edge + _REACH].split(maxsplit=1)[0], len(before)] += 1
    return cuts


def _inside_tokens(cuts: Cuts, tokenizer: Tokenizer) -> Cuts:
    found = tokenizer.split([run for run, _ in cuts]) if cuts else []
    return Counter(
        {
            (run, at): count
            for ((run, at), count), tokens in zip(cuts.items(), found, strict=True)
            if any(a < at < b for a, b in zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
        }
    )
