"""The graph's inputs, and the front end from them to tokens and words."""

from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.graph import Graph
from kerasner.arrays.hashing import hash_between, running_hashes
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import distinct
from kerasner.text.tokens import BREAK, LAST, Split, Tokenizer
from kerasner.text.utf8 import Decoded, decode
from kerasner.text.words import Words

UNITS = ("bytes", "code_points", "utf16")
"""The outputs that hold offsets."""
OWN_TOKENS = len(LAST.strip())
"""The tokens of the sentence that the graph adds to every text."""
LONGEST_PLAIN = 400
"""Bytes. Up to here, it costs less to pad all sentences and words to one length than to sort them into batches.
All spellings of such a text must also fit the 4,096 powers that hashing has on the shortcut."""

_BREAK, _LAST = (np.frombuffer(text.encode(), np.uint8) for text in (BREAK, LAST))


class Inputs(NamedTuple):
    """A call's bytes, framed by `BREAK` and `LAST`. `tokens` and `sentences`, if fed, take the tokenizer's place."""

    data: Array
    tokens: Array
    sentences: Array

    @classmethod
    def declare(cls, graph: Graph) -> "Inputs":
        """Add the inputs to a graph."""
        return cls(
            ops.concat([_BREAK, graph.input("text", np.uint8, ["bytes"]), _LAST]).astype(np.int64),
            graph.input("tokens", np.int64, ["tokens", 2], np.zeros((0, 2))),
            graph.input("sentences", np.int64, ["sentences"], []),
        )


class Reading(NamedTuple):
    """A call's framed text, and its tokens."""

    text: Decoded
    split: Split

    def edges(self) -> list[Array]:
        """Say in each of the `UNITS` where the tokens stand in the caller's text, as (tokens, 2)."""
        edges = ops.concat([self.split.starts[:, None], self.split.ends[:, None]], 1)
        units = [edges] * len(UNITS)
        if not ops.on_shortcut(edges):
            points = ops.take(self.split.origins, edges.reshape(-1))
            flat = ops.take(self.text.bytes, points), points, ops.take(self.text.utf16, points)
            units = [values.reshape(-1, 2) for values in flat]
        return [(values - len(BREAK)).astype(np.int32) for values in units]


def documents_of(starts: Array, given: Array) -> Array:
    """Give each token's document, from the code points at which both start. The graph's own tokens have their own."""
    opens = ops.put(ops.full([starts[-1] + 1], 0), ops.concat([given, starts[-OWN_TOKENS:][:1]]), 1)
    return ops.take(ops.cumsum(opens), starts)


def is_plain(inputs: Inputs) -> Array:
    """Say whether a call may take the shortcut.

    Its text must be short and not blank, and hold only printable ASCII and `BREAK`, without the marks of an escape,
    a form, an e-mail address, markup or code.
    """
    codes = np.arange(256)
    is_unprintable = ((codes < ord(" ")) & (codes != ord(BREAK))) | (codes > ord("~"))
    is_odd = is_unprintable | np.isin(codes, [*b"&\\:@<=}"])
    is_visible = (codes > ord(" ")) & ~np.isin(codes, _LAST)
    worst = ops.take(np.where(is_odd, 2, is_visible).astype(np.int32), inputs.data).max()
    return (worst == 1) & (ops.length(inputs.data) <= LONGEST_PLAIN) & (ops.length(inputs.tokens) == 0)


def read_text(inputs: Inputs, tokenizer: Tokenizer) -> Reading:
    """Decode a call's text, and find or take its tokens."""
    text, (_, tokens, sentences) = decode(inputs.data), inputs
    if ops.on_shortcut(text.codes):
        return Reading(text, tokenizer.apply(text.codes))
    size, count = ops.length(text.codes), ops.length(tokens)

    def given() -> Split:
        own = size + np.arange(-1 - OWN_TOKENS, -1)
        starts, ends = (ops.concat([tokens[:, side] + len(BREAK), own + side]) for side in (0, 1))
        bounds = ops.concat([sentences, count + np.array([0, OWN_TOKENS])])
        return Split(text.codes, running_hashes(text.codes), ops.arange(size + 1), starts, ends, bounds)

    return Reading(text, Split(*tokens.graph.either(count == 0, lambda: tokenizer.apply(text.codes), given)))


def distinct_words(split: Split) -> tuple[Words, Array]:
    """Give the tokens' words, normalised and with few repeats, and which of them each token is."""
    words = Words(split.codes, split.starts, split.ends)
    if ops.on_shortcut(split.codes):
        return words, ops.arange(ops.length(split.starts))
    firsts, tokens = distinct(hash_between(split.sums, split.starts, split.ends))
    return words.select(firsts).normalised(), tokens
