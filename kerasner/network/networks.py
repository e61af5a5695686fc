"""The whole graphs of the tagger and of the detector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.graph import Graph
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import Batching, cut_to, over_sentences, spread
from kerasner.network.context import ContextWeights, pooling_keys, with_context
from kerasner.network.decoding import Scored, decode
from kerasner.network.lstm import lstm_stack
from kerasner.network.reading import (
    OWN_TOKENS,
    UNITS,
    Inputs,
    distinct_words,
    documents_of,
    is_plain,
    read_text,
)
from kerasner.network.roles import by_role
from kerasner.network.sentence_stage import placer, score_tokens
from kerasner.network.spec import ModelSpec
from kerasner.network.viterbi import decode_with_moves, legal_moves
from kerasner.network.weights import WeightStore
from kerasner.network.word_stage import dense
from kerasner.text.normal import digit_parts
from kerasner.text.words import Words

_LONGEST_RUN = 128
"""Tokens. The detector's softmax takes room for every class at every step, so it reads long sentences in parts."""


class _Read(NamedTuple):
    """A text as the network has read it, sentence by sentence.

    `tokens` point at `words`, and `edges` has their offsets in each unit. If the model splits tokens at digits, they
    are the parts, and `wholes` says which token each is part of.
    """

    scored: Scored
    words: Words
    tokens: Array
    sentences: Array
    edges: Sequence[Array]
    wholes: Array = None


def build_graph(parts: ModelSpec) -> bytes:
    """Give the serialised ONNX model, without metadata."""
    graph, parts = Graph(), parts.named()
    outputs = _tagger if parts.description.kind == "tagger" else _detector
    return graph.finish(outputs(graph, parts, WeightStore(parts.weights, graph)))


def build_emission_graph(parts: ModelSpec) -> bytes:
    """Give a model that takes a tagger's inputs and gives `emissions` for every token, without context."""
    graph, parts = Graph(), parts.named()
    split = read_text(Inputs.declare(graph), parts.featuriser.tokenizer).split
    stored, everything = WeightStore(parts.weights, graph), np.float32(np.inf)
    scored = score_tokens(parts, stored, *distinct_words(split), split.sentences, everything)
    return graph.finish({"emissions": scored.emissions})


def _tagger(graph: Graph, parts: ModelSpec, stored: WeightStore) -> dict[str, Array]:
    inputs, recall = Inputs.declare(graph), graph.input("recall", np.float32, [], 0)
    documents, labels = graph.input("documents", np.int64, ["documents"], []), parts.description.labels
    read = _read(graph, parts, stored, inputs, recall)
    scored = (
        _in_documents(read, stored, documents) if parts.description.architecture["context"] else read.scored
    )
    if parts.description.architecture["transitions"]:
        found = decode_with_moves(
            scored.emissions, read.sentences, len(labels), recall, _moves(stored, len(labels))
        )
        found = found.keeping(found.starts < read.sentences[-2])
    else:
        found = decode(scored, read.sentences, len(labels), recall)
    if least := parts.description.least_score:
        # A recall of 1 or more keeps everything.
        found = found.keeping(found.scores >= ops.minimum(least - least * recall, least))
    if read.wholes is not None:
        # Widened to whole tokens, two entities may meet in one. The earlier stays.
        starts, ends = ops.take(read.wholes, found.starts), ops.take(read.wholes, found.ends - 1) + 1
        found = found._replace(starts=starts, ends=ends).keeping(starts >= ops.concat([[0], ends])[:-1])
    spans = ops.concat([found.starts[:, None], found.ends[:, None]], 1)
    offsets = [ops.take_along(edges, spans - np.arange(2), 0) for edges in read.edges]
    return dict(zip(UNITS, offsets, strict=True)) | {
        "types": found.types.astype(np.int32),
        "scores": found.scores,
        "labels": graph.constant(np.array(labels, object), "labels"),
        "token_spans": spans.astype(np.int32),
    }


def _read(graph: Graph, parts: ModelSpec, stored: WeightStore, inputs: Inputs, recall: Array) -> _Read:
    def arrays() -> list[Array]:
        reading, wholes = read_text(inputs, parts.featuriser.tokenizer), []
        split = reading.split
        if parts.featuriser.splits_digits:
            starts, ends, bounds = digit_parts(split.codes, split.starts, split.ends)
            split = split._replace(starts=starts, ends=ends, sentences=ops.take(bounds, split.sentences))
            wholes = [spread(bounds)[0]]
        words, tokens = distinct_words(split)
        scored = score_tokens(parts, stored, words, tokens, split.sentences, recall)
        return [*scored, *words, tokens, split.sentences, *reading.edges(), *wholes]

    own = graph.with_shortcut(is_plain(inputs), arrays)
    return _Read(Scored(*own[:2]), Words(*own[2:5]), own[5], own[6], own[7:10], *own[10:])


def _in_documents(read: _Read, stored: WeightStore, documents: Array) -> Scored:
    weights = ContextWeights(*(stored[f"context_{name}"] for name in ContextWeights._fields))

    def pooled() -> list[Array]:
        own = documents_of(read.edges[UNITS.index("code_points")][:, 0].astype(np.int64), documents)
        own = own if read.wholes is None else ops.take(own, read.wholes)
        keys = pooling_keys(ops.take(read.words.lower().keys(), read.tokens), own, read.sentences)
        return [with_context(read.scored, keys, weights)]

    # The last sentence is the graph's own.
    has_several = ops.length(read.sentences)[None] > 3
    return Scored(read.scored.tokens, *ops.when(has_several, pooled, [read.scored.emissions]))


def _moves(stored: WeightStore, types: int) -> Array:
    inner = ops.concat([stored["crf/transitions"], stored["crf/end"][:, None]], 1)
    moves = ops.concat([inner, ops.concat([stored["crf/start"], np.zeros(1, np.float32)])[None]])
    order = np.r_[by_role(types), 1 + 4 * types]
    return ops.take(ops.take(moves, order).transpose(1, 0), order).transpose(1, 0) + legal_moves(types)


def _detector(graph: Graph, parts: ModelSpec, stored: WeightStore) -> dict[str, Array]:
    reading, shape = (
        read_text(Inputs.declare(graph), parts.featuriser.tokenizer),
        parts.description.architecture,
    )
    (words, tokens), sentences = distinct_words(reading.split), reading.split.sentences
    runs = cut_to(sentences, _LONGEST_RUN)
    place = placer(parts, stored, "lstm", words, tokens, runs)

    def batch(numbers: Array, lengths: Array) -> list[Array]:
        states = lstm_stack(stored, "lstm", place(numbers), lengths, depth=shape["layers"], separate=False)
        logits = dense(stored, "output", states)
        return [logits.argmax(1), 1 / ops.exp(logits - logits.max(1, keepdims=True)).sum(1)]

    empty: Sequence[Array] = [np.zeros(0, np.int64), np.zeros(0, np.float32)]
    classes, confidence = over_sentences(runs, batch, empty, Batching(size=8, slack=48))
    assert parts.classes is not None
    per_token = dict(zip(UNITS, reading.edges(), strict=True)) | {
        "classes": classes,
        "confidence": confidence,
        # Row 0 is for unknown words, and class 0 for entities.
        "own_classes": ops.take(parts.classes.find(words, exactly=True), tokens) + 1,
    }
    return {name: values[:-OWN_TOKENS] for name, values in per_token.items()} | {
        "sentence_bounds": sentences[:-1]
    }
