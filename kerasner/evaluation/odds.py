"""A tagger's odds on any span being an entity, also on one that it would never report."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kerasner.modelfile.model_file import ModelFile
from kerasner.network.decoders.roles import role_order
from kerasner.network.graphs import build_emission_graph
from kerasner.network.weights import WeightStore
from kerasner.runtime.session import Session, token_feeds
from kerasner.text.pieces import cut_sentences
from kerasner.text.tags import Span, bioes_tags, to_bioes


def span_log_odds(model: ModelFile, sentences: Sequence[Sequence[str]], spans: Sequence[Span]) -> list[float]:
    """Compare each span's score as an entity with its score when all its tokens are O.

    Args:
        model: A tagger.
        sentences: Tokenised sentences. Each is read alone, without document context.
        spans: The spans, which count the tokens of all `sentences` laid end to end.

    Returns:
        The log-odds of each span, taking its neighbours for O. They are NaN for a type that the model does not have.
    """
    spec, labels = model.spec(), model.description.labels
    session = Session(replace(model, graph=build_emission_graph(spec)))
    wanted, first = {at for start, end, _ in spans for at in range(start, end)}, 0
    rows: dict[int, NDArray[np.float32]] = {}
    for group in cut_sentences([tokens] for tokens in sentences if tokens):
        feeds, bounds = token_feeds(list(chain.from_iterable(group)))
        (emissions,) = session.run(["emissions"], feeds)
        rows |= {first + at: emissions[at].copy() for at in range(bounds[-1]) if first + at in wanted}
        first += int(bounds[-1])
    numbers = dict(zip(bioes_tags(labels), role_order(len(labels)).argsort(), strict=True))
    transitions, outside = (
        spec.components.decoder.transition_scores(WeightStore(spec.weights), len(labels)),
        numbers["O"],
    )

    def log_odds(start: int, end: int, label: str) -> float:
        tags = [numbers[tag] for tag in to_bioes([Span(0, end - start, label)], end - start)]
        emitted = sum(rows[at][tag] - rows[at][outside] for at, tag in enumerate(tags, start))
        return float(
            emitted + (transitions[[outside, *tags], [*tags, outside]] - transitions[outside, outside]).sum()
        )

    return [log_odds(*span) if span.label in labels else np.nan for span in spans]
