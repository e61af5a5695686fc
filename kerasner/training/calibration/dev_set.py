"""Judging a tagger's emissions on the dev set, so that the network runs once for any number of adjustments."""

import numpy as np
from numpy.typing import NDArray
from seqeval.metrics import f1_score

from kerasner.arrays.segments import bounds_of
from kerasner.corpus.partial import knows_no_outside, may_be_entity
from kerasner.corpus.types import labels_of
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights
from kerasner.network.context import ContextWeights, pooling_keys, with_context
from kerasner.network.decoders.roles import Candidates, role_order
from kerasner.network.weights import WeightStore
from kerasner.text.tags import Span, to_iob2
from kerasner.text.words import Words
from kerasner.training.steps import compiled, per_token
from kerasner.training.tagger.prepared import PreparedData
from kerasner.training.tagger.targets import tag_numbers

Entities = list[dict[Span, float]]
"""Each sentence's predicted entities, with their scores."""

_LARGE_ENTITY_COUNT = 200
"""With fewer entities than this, small differences in dev F1 are luck."""
_MAX_UNKNOWN_SHARE = 0.05
"""Calibration and context read a dev set's unknown tokens as O, so they are not fitted on one with more of them."""
_MIN_PROBABILITY = 1e-6


class DevSet:
    """The dev sentences as the exported graph of one model would read them.

    Emissions are (tokens, tags), with all tokens laid end to end. They and the right `tags` are in the order of
    `role_order`. `keys` are the tokens' `pooling_keys`.
    """

    def __init__(self, model: TaggerModel, data: PreparedData) -> None:
        self.model, self._encoded, self.order = model, data.encoded_dev, role_order(len(model.labels))
        self.sentences, text = [example.sentence for example in data.dev], data.encoded_dev.text
        self.tags = self.order.argsort()[tag_numbers(self.sentences, model.labels)]
        self._bounds, self.entity_count = bounds_of(text.lengths), labels_of(self.sentences).total()
        self.is_large = self.entity_count >= _LARGE_ENTITY_COUNT
        unknown = sum(len(sentence.uncertain or ()) for sentence in self.sentences)
        self.can_fit = bool(self.sentences) and unknown <= _MAX_UNKNOWN_SHARE * len(self.tags)
        self._network = compiled(lambda inputs: model(inputs))
        words = Words.of(text.words).normalised().lower().keys()[text.tokens]
        self.keys = pooling_keys(words, np.repeat(self._encoded.documents, text.lengths), self._bounds)

    def emissions(self) -> NDArray[np.float32]:
        """Run the network, with its weights as they are now."""
        return np.asarray(per_token(self._network, self._encoded)[:, self.order])

    def entities(
        self, emissions: NDArray[np.float32], context: ContextWeights | None = None, factor: float = 1.0
    ) -> Entities:
        """Decode, with all scores times `factor`. What partial labels can neither confirm nor refute is left out."""
        model, decoder = self.model, self.model.components.decoder
        margin = decoder.settings.confident_margin if decoder.has_token_probabilities else np.inf
        candidates = Candidates.among(factor * emissions, margin)
        if context:
            candidates = candidates._replace(
                emissions=with_context(candidates, self.keys, context.times(factor))
            )
        store = WeightStore({name: factor * value for name, value in get_weights(model.decoder).items()})
        found = decoder.find_entities(store, candidates, self._bounds, len(model.labels), np.float32(0))
        owners = self._bounds.searchsorted(found.starts, "right") - 1
        rows = owners, found.starts - self._bounds[owners], found.ends - self._bounds[owners], *found[2:]
        entities: Entities = [{} for _ in self.sentences]
        for at, start, end, number, score in zip(*(row.tolist() for row in rows), strict=True):
            if not may_be_entity(self.sentences[at], span := Span(start, end, model.labels[number])):
                entities[at][span] = score
        return entities

    def f1(self, entities: Entities) -> float:
        """Give seqeval's F1."""
        found = [
            to_iob2(predicted, len(s.tokens)) for predicted, s in zip(entities, self.sentences, strict=True)
        ]
        return float(f1_score([sentence.tags for sentence in self.sentences], found, zero_division=0))

    def log_loss(self, entities: Entities) -> float:
        """Give the mean log loss of the entities' scores, as probabilities of being right."""
        probabilities = [
            score if span in sentence.spans else 1 - score
            for predicted, sentence in zip(entities, self.sentences, strict=True)
            for span, score in predicted.items()
        ]
        return float(-np.log(np.maximum(probabilities, _MIN_PROBABILITY)).sum() / max(len(probabilities), 1))

    def noise(self, score: float) -> float:
        """Give two standard errors of an F1 on a small dev set, and 0 on a large one."""
        if 2 * sum(map(knows_no_outside, self.sentences)) > len(self.sentences):
            return 1.0  # Such a dev set cannot see false entities, so it would favour a model that tags everything.
        return 0.0 if self.is_large else 2 * (score * (1 - score) / max(self.entity_count, 1)) ** 0.5
