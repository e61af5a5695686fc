"""The part of a tagger's graph that goes from words to a score for each tag: the embedder, encoder and output layer."""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import Batching, unordered_rows
from kerasner.network.decoders.roles import LOWEST_LOG_ODDS, Candidates, is_candidate
from kerasner.network.reading import OWN_TOKENS
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import WeightStore
from kerasner.text.words import Words

_BATCHING = Batching(size=24, slack=32)


def score_tokens(
    spec: ModelSpec, store: WeightStore, words: Words, tokens: Array, sentences: Array, margin: Array | None
) -> Candidates:
    """Run the network over a text, in batches of sentences of about one length.

    Args:
        spec: The tagger.
        store: Its weights, as constants of the graph.
        words: The text's distinct words, normalised.
        tokens: (tokens,) Which of the `words` each token is. The last are those of the sentence that the graph adds.
        sentences: (sentences + 1,) The bounds of the sentences, in tokens.
        margin: A scalar. Tokens at which O wins by this much are dropped. With None, all tokens are kept.

    Returns:
        The kept tokens with their emissions. The graph's own tokens are always among them, and are surely O.
    """
    components, types = spec.components, len(spec.description.labels)
    encoder, given_tokens = components.encoder, ops.length(tokens) - OWN_TOKENS
    inputs_for = components.embedder.token_inputs(
        store, spec.featuriser, words, tokens, sentences, encoder.prepare_inputs
    )

    def batch(numbers: Array, lengths: Array) -> list[Array]:
        emissions = components.decoder.emissions(
            store, encoder.encode(store, inputs_for(numbers), lengths), types
        )
        is_kept = None if margin is None else is_candidate(emissions, margin)
        if not ops.on_shortcut(numbers):
            is_given = numbers.reshape(-1) < given_tokens
            is_kept = is_given if is_kept is None else is_kept & is_given
        return [is_kept, emissions]

    # The graph's own sentence is read only so that a blank text has a batch, and no blank text takes the shortcut.
    read, tags = sentences[:-1] if ops.on_shortcut(sentences) else sentences, 1 + 4 * types
    kept, emissions = unordered_rows(read, batch, [np.zeros((0, tags), np.float32)], _BATCHING)
    surely_outside = np.tile(LOWEST_LOG_ODDS * (np.arange(tags) > 0).astype(np.float32), (OWN_TOKENS, 1))
    kept, rows = ops.sort(ops.concat([kept, ops.length(tokens) + np.arange(-OWN_TOKENS, 0)]))
    return Candidates(kept, ops.take(ops.concat([emissions, surely_outside]), rows))
