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
    """The inputs of one call of the graph.

    Attributes:
        data: The text's UTF-8 bytes, with `BREAK` before them and `LAST` after them, (bytes,).
        tokens: The caller's own tokens as start and end code points, (tokens, 2). If any are given, the tokeniser is
            not run.
        sentences: The number of the first of those tokens in each sentence, (sentences,).
    """

    data: Array
    tokens: Array
    sentences: Array

    @classmethod
    def declare(cls, graph: Graph) -> "Inputs":
        """Add the inputs to a graph.

        Args:
            graph: The graph that is being built.

        Returns:
            The traced inputs. The caller may leave out `tokens` and `sentences`, which are then empty.
        """
        return cls(
            ops.concat([_BREAK, graph.input("text", np.uint8, ["bytes"]), _LAST]).astype(np.int64),
            graph.input("tokens", np.int64, ["tokens", 2], np.zeros((0, 2))),
            graph.input("sentences", np.int64, ["sentences"], []),
        )


class Reading(NamedTuple):
    """A call's framed text, and its tokens.

    Attributes:
        text: The code points, with their offsets in bytes and in UTF-16 units.
        split: The tokens and sentences.
    """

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
    """Give the number of each token's document. The tokens that the graph adds form a last document of their own.

    Args:
        starts: The code point at which each token starts, (tokens,).
        given: The code point at which each document starts, (documents,).

    Returns:
        A number for each token that rises at the start of each document, (tokens,).
    """
    opens = ops.put(ops.full([starts[-1] + 1], 0), ops.concat([given, starts[-OWN_TOKENS:][:1]]), 1)
    return ops.take(ops.cumsum(opens), starts)


def is_plain(inputs: Inputs) -> Array:
    """Say whether a call may take the shortcut.

    Its text must be short and not blank, and hold only printable ASCII and `BREAK`, without the marks of an escape,
    a form, an e-mail address, markup or code.

    Args:
        inputs: The call's inputs.

    Returns:
        A boolean scalar, which is false too if the caller gives tokens.
    """
    codes = np.arange(256)
    is_unprintable = ((codes < ord(" ")) & (codes != ord(BREAK))) | (codes > ord("~"))
    is_odd = is_unprintable | np.isin(codes, [*b"&\\:@<=}"])
    is_visible = (codes > ord(" ")) & ~np.isin(codes, _LAST)
    worst = ops.take(np.where(is_odd, 2, is_visible).astype(np.int32), inputs.data).max()
    return (worst == 1) & (ops.length(inputs.data) <= LONGEST_PLAIN) & (ops.length(inputs.tokens) == 0)


def read_text(inputs: Inputs, tokenizer: Tokenizer) -> Reading:
    """Decode a call's text, and split it unless the caller gives its tokens.

    Args:
        inputs: The call's inputs.
        tokenizer: The model's rules for splitting text.

    Returns:
        The text and its tokens, the last `OWN_TOKENS` of which the graph has added.
    """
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
    """Collect the words of a text, so that the word stage runs about once for each.

    Args:
        split: The text's tokens.

    Returns:
        The normalised words, among which a few may repeat, and the number of each token's word, (tokens,). On the
        shortcut, each token is a word of its own.
    """
    words = Words(split.codes, split.starts, split.ends)
    if ops.on_shortcut(split.codes):
        return words, ops.arange(ops.length(split.starts))
    firsts, tokens = distinct(hash_between(split.sums, split.starts, split.ends))
    return words.select(firsts).normalised(), tokens
