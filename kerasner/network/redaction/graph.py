"""A redacting model's whole graph, from the bytes of a text to the spans to hide."""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.graph import Graph
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import bounds_of, sums_between
from kerasner.network.emissions import score_tokens
from kerasner.network.reading import UNITS, Inputs, distinct_words, read_text
from kerasner.network.redaction.decoding import NEIGHBOUR_ODDS, spans_to_hide
from kerasner.network.redaction.parts import into_parts
from kerasner.network.redaction.rules import apply_rules
from kerasner.network.spec import ModelSpec
from kerasner.network.weights import WeightStore
from kerasner.text.unicode import DIGIT, UPPER, look_up

ON_REQUEST = ("ORG", "LOC", "DATE")
"""The types that are hidden only if the input `hidden` asks for them."""

_SPARE_MARGIN = 3.0
"""How far under the threshold a part's best tag may be, while many tags together could still pass it."""


def redaction_outputs(graph: Graph, spec: ModelSpec, store: WeightStore) -> dict[str, Array]:
    """Add a redacting model's inputs and nodes to a graph. They are a tagger's, with one more input, `hidden`.

    Args:
        graph: An empty graph.
        spec: The model, whose decoder must have token probabilities.
        store: Its weights, as constants of the graph.

    Returns:
        The graph's outputs, by name.
    """
    labels = spec.description.labels
    inputs, recall = Inputs.declare(graph), graph.input("recall", np.float32, [], 0)
    # Nothing is pooled over a document, so this input is only accepted.
    graph.input("documents", np.int64, ["documents"], [])
    hidden = graph.input("hidden", np.float32, [len(labels)], [label not in ON_REQUEST for label in labels])

    reading = read_text(inputs, spec.featuriser.tokenizer)
    tokens = reading.split
    parts, is_break = into_parts(tokens)
    margin = ops.maximum(recall, 0.0) + (NEIGHBOUR_ODDS + _SPARE_MARGIN)
    spans = spans_to_hide(
        score_tokens(spec, store, *distinct_words(parts), parts.sentences, margin),
        apply_rules(tokens.codes, parts.starts, parts.ends),
        is_word=sums_between(look_up("kind", tokens.codes) >= DIGIT, parts.starts, parts.ends) > 0,
        is_capitalised=ops.take(look_up("kind", tokens.codes), parts.starts) == UPPER,
        is_break=is_break,
        starts_passage=ops.put(0 * parts.starts, parts.sentences[:-1], 1) > 0,
        labels=labels,
        hidden=hidden,
        recall=recall,
    )
    starts, ends = ops.take(parts.starts, spans.starts), ops.take(parts.ends, spans.ends - 1)

    started = bounds_of(ops.put(0 * tokens.codes, tokens.starts, 1 + 0 * tokens.starts, "add"))
    firsts, lasts = ops.take(started, starts + 1) - 1, ops.take(started, ends)
    # A caller's own token can have only one tag, so the first span in it stands for the others.
    is_first = (firsts >= ops.concat([[0], lasts])[:-1]) | (ops.length(inputs.tokens) == 0)
    starts, ends, firsts, lasts = (ops.keep(values, is_first) for values in (starts, ends, firsts, lasts))
    spans = spans.keeping(is_first)
    offsets = reading._replace(split=tokens._replace(starts=starts, ends=ends)).edges()
    return dict(zip(UNITS, offsets, strict=True)) | {
        "types": spans.types.astype(np.int32),
        "scores": spans.scores,
        "labels": graph.constant(np.array(labels, object), "labels"),
        "token_spans": ops.concat([firsts[:, None], lasts[:, None]], 1).astype(np.int32),
    }
