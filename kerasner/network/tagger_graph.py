"""A tagger's whole graph, from the bytes of a text to its entities. docs/model-file.md lists the inputs and outputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.graph import Graph
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import spread
from kerasner.network.context import ContextWeights, pooling_keys, with_context
from kerasner.network.decoders.roles import Candidates, Entities
from kerasner.network.emissions import score_tokens
from kerasner.network.reading import UNITS, Inputs, distinct_words, documents_of, is_plain, read_text
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import WeightStore
from kerasner.text.normal import digit_parts
from kerasner.text.words import Words


class _ScoredText(NamedTuple):
    """A text whose sentences the network has read, each by itself.

    Attributes:
        candidates: The tokens that could be in an entity, with their emissions.
        words: The text's distinct words.
        tokens: (tokens,) Which of the `words` each token is.
        sentences: (sentences + 1,) The bounds of the sentences, in tokens.
        offsets: For each of the `UNITS`, the start and end (tokens, 2) of each token in the caller's text.
        whole_tokens: If the model splits tokens at digits, then `tokens` are the parts, `offsets` are those of the
            unsplit tokens, and this says which of the unsplit tokens each part is in.
    """

    candidates: Candidates
    words: Words
    tokens: Array
    sentences: Array
    offsets: Sequence[Array]
    whole_tokens: Array = None


def tagger_outputs(graph: Graph, spec: ModelSpec, store: WeightStore) -> dict[str, Array]:
    """Add a tagger's inputs and nodes to a graph.

    Args:
        graph: An empty graph.
        spec: The tagger.
        store: Its weights, as constants of the graph.

    Returns:
        The graph's outputs, by name.
    """
    inputs, recall = Inputs.declare(graph), graph.input("recall", np.float32, [], 0)
    documents, labels = graph.input("documents", np.int64, ["documents"], []), spec.description.labels
    text = _score_text(graph, spec, store, inputs, recall)
    candidates = (
        _with_document_context(text, store, documents) if spec.architecture.context else text.candidates
    )
    entities = spec.components.decoder.find_entities(store, candidates, text.sentences, len(labels), recall)
    if not spec.components.decoder.has_token_probabilities:
        # Such a decoder could overrule the emissions of the graph's own sentence.
        entities = entities.keeping(entities.starts < text.sentences[-2])
    if least := spec.description.least_score:
        # The threshold falls as `recall` rises, and is gone at 1.
        entities = entities.keeping(entities.scores >= ops.minimum(least - least * recall, least))
    if text.whole_tokens is not None:
        entities = _in_whole_tokens(entities, text.whole_tokens)
    spans = ops.concat([entities.starts[:, None], entities.ends[:, None]], 1)
    offsets = [ops.take_along(of_tokens, spans - np.arange(2), 0) for of_tokens in text.offsets]
    return dict(zip(UNITS, offsets, strict=True)) | {
        "types": entities.types.astype(np.int32),
        "scores": entities.scores,
        "labels": graph.constant(np.array(labels, object), "labels"),
        "token_spans": spans.astype(np.int32),
    }


def emission_outputs(graph: Graph, spec: ModelSpec, store: WeightStore) -> dict[str, Array]:
    """Do as `tagger_outputs` does, for a graph that only gives `emissions` (tokens, tags), without context."""
    split = read_text(Inputs.declare(graph), spec.featuriser.tokenizer).split
    return {"emissions": score_tokens(spec, store, *distinct_words(split), split.sentences, None).emissions}


def _score_text(
    graph: Graph, spec: ModelSpec, store: WeightStore, inputs: Inputs, recall: Array
) -> _ScoredText:
    decoder = spec.components.decoder
    margin = (
        decoder.settings.confident_margin + ops.maximum(recall, 0.0)
        if decoder.has_token_probabilities
        else None
    )

    def as_arrays() -> list[Array]:
        reading, whole_tokens = read_text(inputs, spec.featuriser.tokenizer), []
        split = reading.split
        if spec.featuriser.splits_digits:
            starts, ends, bounds = digit_parts(split.codes, split.starts, split.ends)
            split = split._replace(starts=starts, ends=ends, sentences=ops.take(bounds, split.sentences))
            whole_tokens = [spread(bounds)[0]]
        words, tokens = distinct_words(split)
        candidates = score_tokens(spec, store, words, tokens, split.sentences, margin)
        return [*candidates, *words, tokens, split.sentences, *reading.edges(), *whole_tokens]

    # The two branches of an If can only give a flat list of arrays.
    arrays = graph.with_shortcut(is_plain(inputs), as_arrays)
    return _ScoredText(
        Candidates(*arrays[:2]), Words(*arrays[2:5]), arrays[5], arrays[6], arrays[7:10], *arrays[10:]
    )


def _with_document_context(text: _ScoredText, store: WeightStore, documents: Array) -> Candidates:
    weights = ContextWeights(*(store[f"context_{name}"] for name in ContextWeights._fields))

    def pooled() -> list[Array]:
        owners = documents_of(text.offsets[UNITS.index("code_points")][:, 0].astype(np.int64), documents)
        owners = owners if text.whole_tokens is None else ops.take(owners, text.whole_tokens)
        keys = pooling_keys(ops.take(text.words.lower().keys(), text.tokens), owners, text.sentences)
        return [with_context(text.candidates, keys, weights)]

    # One sentence of the caller's and the graph's own sentence have three bounds.
    has_several_sentences = ops.length(text.sentences)[None] > 3
    return Candidates(
        text.candidates.tokens, *ops.when(has_several_sentences, pooled, [text.candidates.emissions])
    )


def _in_whole_tokens(entities: Entities, whole_tokens: Array) -> Entities:
    """Widen entities to the tokens that their parts are in. Where two then overlap, the earlier stays."""
    starts, ends = ops.take(whole_tokens, entities.starts), ops.take(whole_tokens, entities.ends - 1) + 1
    return entities._replace(starts=starts, ends=ends).keeping(starts >= ops.concat([[0], ends])[:-1])
