"""The whole graph of the unseen-entity detector, from the bytes of a text to a class for each token."""

from collections.abc import Sequence

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.graph import Graph
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import Batching, cut_to, over_sentences
from kerasner.network.architecture import DetectorArchitecture
from kerasner.network.embedders.characters import CharacterEmbedder
from kerasner.network.encoders.lstm_operators import FORWARD, lstm_stack
from kerasner.network.reading import OWN_TOKENS, UNITS, Inputs, distinct_words, read_text
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import WeightStore

LONGEST_PART = 128
"""Tokens. The softmax takes memory for every class at every step, so a longer sentence is read in parts."""


def detector_outputs(graph: Graph, spec: ModelSpec, store: WeightStore) -> dict[str, Array]:
    """Add a detector's inputs and nodes to a graph.

    Args:
        graph: An empty graph.
        spec: The detector.
        store: Its weights, as constants of the graph.

    Returns:
        The graph's outputs, by name: each token's offsets, its likeliest class, that class's probability and the class
        of its own word, and the bounds of the sentences.
    """
    assert spec.classes is not None
    architecture = DetectorArchitecture(**spec.description.architecture)
    reading = read_text(Inputs.declare(graph), spec.featuriser.tokenizer)
    (words, tokens), sentences = distinct_words(reading.split), reading.split.sentences
    parts = cut_to(sentences, LONGEST_PART)
    inputs_for = CharacterEmbedder(architecture).token_inputs(
        store, spec.featuriser, words, tokens, parts, lambda _store, vectors, _columns: vectors
    )

    def batch(numbers: Array, lengths: Array) -> list[Array]:
        states = lstm_stack(store, "lstm", inputs_for(numbers), lengths, architecture.layers, (FORWARD,))
        logits = store.dense("output", states)
        return [logits.argmax(1), 1 / ops.exp(logits - logits.max(1, keepdims=True)).sum(1)]

    empty: Sequence[Array] = [np.zeros(0, np.int64), np.zeros(0, np.float32)]
    classes, confidence = over_sentences(parts, batch, empty, Batching(size=8, slack=48))
    per_token = dict(zip(UNITS, reading.edges(), strict=True)) | {
        "classes": classes,
        "confidence": confidence,
        # Row 0 is for unknown words, and class 0 for entities.
        "own_classes": ops.take(spec.classes.find(words, exactly=True), tokens) + 1,
    }
    return {name: values[:-OWN_TOKENS] for name, values in per_token.items()} | {
        "sentence_bounds": sentences[:-1]
    }
