"""Decoding and scoring a tagger's emissions on the dev set.

Calibration tries many adjustments of the scores. Keeping the emissions apart from their decoding lets the network run
only once for all of them.
"""

import numpy as np
from numpy.typing import NDArray
from seqeval.metrics import f1_score

from kerasner.arrays.segments import bounds_of
from kerasner.corpus.partial import may_be_entity, mostly_know_no_outside
from kerasner.corpus.types import labels_of
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights
from kerasner.network.context import ContextWeights, pooling_keys, with_context
from kerasner.network.decoders.roles import Candidates, role_order
from kerasner.network.weights import WeightStore
from kerasner.text.tags import Span, to_iob2
from kerasner.text.words import Words
from kerasner.training.calibration.noise import LARGE_ENTITY_COUNT, dev_set_noise
from kerasner.training.steps import compiled, per_token
from kerasner.training.tagger.prepared import PreparedData
from kerasner.training.tagger.targets import tag_numbers

Entities = list[dict[Span, float]]
"""Each sentence's predicted entities, with their scores."""

_MAX_UNKNOWN_SHARE = 0.05
"""Calibration and context read a dev set's unknown tokens as O, so they are not fitted on one with more of them."""
_MIN_PROBABILITY = 1e-6
"""Probabilities are raised to this in the log loss, so that one confident error cannot make it infinite."""


class DevSet:
    """The dev sentences, which are decoded here with the same code as in the model's exported graph.

    Emissions are (tokens, tags), with all the sentences' tokens laid end to end and the tags in the order of
    `role_order`.

    Args:
        model: The tagger to score. Later changes to its weights are seen.
        data: The run's data, of which the dev examples are used.

    Attributes:
        sentences: The labelled dev sentences.
        order: (tags,) The Keras model's number for each tag of `role_order`.
        tags: (tokens,) The correct tags, in the same numbering as the emissions.
        keys: (tokens,) The `pooling_keys` for document context.
        entity_count: The number of labelled entities.
        is_large: Whether there are enough entities, 200, for small differences in F1 to mean something.
        can_fit: Whether there are sentences, and their labels are complete enough for calibration.
    """

    def __init__(self, model: TaggerModel, data: PreparedData) -> None:
        self.model, self._encoded, self.order = model, data.encoded_dev, role_order(len(model.labels))
        self.sentences, text = [example.sentence for example in data.dev], data.encoded_dev.text
        self.tags = self.order.argsort()[tag_numbers(self.sentences, model.labels)]
        self._bounds, self.entity_count = bounds_of(text.lengths), labels_of(self.sentences).total()
        self.is_large = self.entity_count >= LARGE_ENTITY_COUNT
        unknown = sum(len(sentence.uncertain or ()) for sentence in self.sentences)
        self.can_fit = bool(self.sentences) and unknown <= _MAX_UNKNOWN_SHARE * len(self.tags)
        self._network = compiled(lambda inputs: model(inputs))
        words = Words.of(text.words).normalised().lower().keys()[text.tokens]
        self.keys = pooling_keys(words, np.repeat(self._encoded.documents, text.lengths), self._bounds)

    def emissions(self) -> NDArray[np.float32]:
        """Run the network with its present weights, and give the emissions (tokens, tags)."""
        return np.asarray(per_token(self._network, self._encoded)[:, self.order])

    def entities(
        self, emissions: NDArray[np.float32], context: ContextWeights | None = None, factor: float = 1.0
    ) -> Entities:
        """Decode emissions into entities.

        Args:
            emissions: (tokens, tags)
            context: The weights of document context, or None to read each sentence alone.
            factor: An inverse temperature, by which the emissions, the context and the transitions are multiplied.

        Returns:
            Each sentence's entities with their probabilities. A prediction that partial labels can neither confirm
            nor refute is left out.
        """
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
        """Give seqeval's micro-averaged F1, from 0 to 1, of the predicted `entities` against the labels."""
        found = [
            to_iob2(predicted, len(s.tokens)) for predicted, s in zip(entities, self.sentences, strict=True)
        ]
        return float(f1_score([sentence.tags for sentence in self.sentences], found, zero_division=0))

    def log_loss(self, entities: Entities) -> float:
        """Give the mean binary cross-entropy of the scores of `entities`, read as probabilities of being correct."""
        probabilities = [
            score if span in sentence.spans else 1 - score
            for predicted, sentence in zip(entities, self.sentences, strict=True)
            for span, score in predicted.items()
        ]
        return float(-np.log(np.maximum(probabilities, _MIN_PROBABILITY)).sum() / max(len(probabilities), 1))

    def noise(self, score: float) -> float:
        """Estimate how much of a difference in dev F1 may be luck.

        Args:
            score: An F1 on this dev set, from 0 to 1.

        Returns:
            Two binomial standard errors of that F1 on a small dev set, and 0 on a large one. If most sentences have
            no token that is known to be O, F1 says nothing and the result is 1.
        """
        if mostly_know_no_outside(self.sentences):
            return 1.0  # Such a dev set cannot see false entities, so it would favour a model that tags everything.
        return dev_set_noise(score, self.entity_count)
