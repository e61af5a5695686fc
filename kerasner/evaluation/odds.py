"""A tagger's odds on any span being an entity, also on one that it would never report."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kerasner.modelfile.model_file import ModelFile
from kerasner.network.networks import build_emission_graph
from kerasner.network.roles import by_role
from kerasner.network.weights import WeightStore
from kerasner.runtime.session import Session, token_feeds
from kerasner.text.pieces import cut_sentences
from kerasner.text.tags import Span, bioes_tags, to_bioes


def span_log_odds(model: ModelFile, sentences: Sequence[Sequence[str]], spans: Sequence[Span]) -> list[float]:
    """Give the log-odds that each span is that entity, against all its tokens being O, or NaN for an unknown type.

    Spans count the tokens of all `sentences` laid end to end. Each sentence is read alone.
    """
    parts, labels = model.spec(), model.description.labels
    session = Session(replace(model, graph=build_emission_graph(parts)))
    order = by_role(len(labels)).argsort()
    wanted, first = {at for start, end, _ in spans for at in range(start, end)}, 0
    rows: dict[int, NDArray[np.float32]] = {}
    for group in cut_sentences([tokens] for tokens in sentences if tokens):
        feeds, bounds = token_feeds(list(chain.from_iterable(group)))
        (emissions,) = session.run(["emissions"], feeds)
        rows |= {first + at: emissions[at, order] for at in range(bounds[-1]) if first + at in wanted}
        first += int(bounds[-1])
    numbers = {tag: number for number, tag in enumerate(bioes_tags(labels))}
    has_moves, outside = model.description.architecture["transitions"], numbers["O"]
    moves = WeightStore(parts.weights)["crf/transitions"] if has_moves else np.zeros((len(numbers),) * 2)

    def log_odds(start: int, end: int, label: str) -> float:
        tags = [numbers[tag] for tag in to_bioes([Span(0, end - start, label)], end - start)]
        emitted = sum(rows[at][tag] - rows[at][outside] for at, tag in enumerate(tags, start))
        return float(emitted + (moves[[outside, *tags], [*tags, outside]] - moves[outside, outside]).sum())

    return [log_odds(*span) if span.label in labels else np.nan for span in spans]
