"""The part of a network that reads sentences: from the words' vectors to a tagger's emissions."""

from collections.abc import Callable

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import Batching, unordered_rows
from kerasner.network.decoding import Scored, is_undecided
from kerasner.network.lstm import lstm_inputs, lstm_stack
from kerasner.network.reading import OWN_TOKENS
from kerasner.network.roles import LEAST, by_role
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import WeightStore
from kerasner.network.word_stage import by_length, dense, encode_words
from kerasner.text.words import Words

_MATCH_CODES = 5
_BATCHING = Batching(size=24, slack=32)


def score_tokens(
    parts: ModelSpec, stored: WeightStore, words: Words, tokens: Array, sentences: Array, recall: Array
) -> Scored:
    """Give a tagger's emissions for `tokens`, which point at `words`.

    Without transitions, only the undecided tokens are kept. The graph's own tokens always are, and are surely O.
    """
    shape, order = parts.description.architecture, by_role(len(parts.description.labels))
    place, own = placer(parts, stored, "bilstm", words, tokens, sentences), ops.length(tokens) - OWN_TOKENS

    def head(number: int, states: Array) -> Array:
        bias = ops.take(stored[f"output_{number}/bias"], order)
        return stored.multiply(states, f"output_{number}/kernel", order) + bias

    def batch(numbers: Array, lengths: Array) -> list[Array]:
        separate, units = shape["encoder"] == "separate", shape["units"]
        if shape["encoder"] == "window":
            states = _window(stored, place(numbers), lengths, shape["window"]).reshape(-1, 2 * units)
        else:
            states = lstm_stack(
                stored, "bilstm", place(numbers), lengths, depth=shape["layers"], separate=separate
            )
        # Each half's log-softmax adds the same to all of a token's tags, so it changes no path's rank or probability.
        scores = head(0, states[:, :units]) + head(1, states[:, units:]) if separate else head(0, states)
        scores = scores * stored["sharpness"]
        is_wanted = None if shape["transitions"] else is_undecided(scores, recall)
        if not ops.on_shortcut(numbers):
            is_given = numbers.reshape(-1) < own
            is_wanted = is_given if is_wanted is None else is_wanted & is_given
        return [is_wanted, scores]

    # The graph's own sentence is read only so that a blank text has a batch.
    read = sentences[:-1] if ops.on_shortcut(sentences) else sentences
    kept, emissions = unordered_rows(read, batch, [np.zeros((0, len(order)), np.float32)], _BATCHING)
    outside = np.tile(LEAST * (np.arange(len(order)) > 0).astype(np.float32), (OWN_TOKENS, 1))
    kept, rows = ops.sort(ops.concat([kept, ops.length(tokens) + np.arange(-OWN_TOKENS, 0)]))
    return Scored(kept, ops.take(ops.concat([emissions, outside]), rows))


def placer(
    parts: ModelSpec, stored: WeightStore, layer: str, words: Words, tokens: Array, sentences: Array
) -> Callable[[Array], Array]:
    """Give a function from token numbers to the encoder's inputs: the word's vector, then the lexicons' codes."""
    featuriser, width = parts.featuriser, parts.featuriser.categories * _MATCH_CODES
    vectors = by_length(
        lambda some: lstm_inputs(stored, layer, encode_words(parts, stored, some), slice(0, -width or None)),
        featuriser.word_features(words),
    )
    if not width:
        return lambda numbers: ops.take(vectors, ops.take(tokens, numbers))
    codes = featuriser.lexicon_codes(words, tokens, sentences) + np.arange(0, width, _MATCH_CODES)
    matches = ops.take(stored["matches/embeddings"], codes).reshape(-1, width)
    matches = lstm_inputs(stored, layer, matches, slice(-width, None))
    return lambda numbers: ops.concat(
        [ops.take(vectors, ops.take(tokens, numbers)), ops.take(matches, numbers)], 2
    )


def _window(stored: WeightStore, placed: Array, lengths: Array, width: int) -> Array:
    """Collobert et al.'s feed-forward encoder. Beyond a sentence's ends it sees zeros."""
    steps = ops.length(placed)
    real = placed * (ops.arange(steps)[:, None] < lengths).astype(np.float32)[:, :, None]
    padded = ops.pad(real, 0, (width - 1) // 2, width // 2)
    windows = ops.concat([padded[at : steps + at] for at in range(width)], 2)
    return ops.clip(dense(stored, "window", windows), -1, 1)
