"""The loss on partial labels, which holds the share of entities near an expected one.

Summing over the paths that agree with the labels costs nothing for tagging every unknown token as an entity.
Effland and Collins (2021) add a penalty when a batch's share of entity tokens leaves an expected range. Our batches
are small and sorted by length, so their shares swing widely. We follow a running share instead, and let its distance
from the expected one set how much the allowed paths are weighted towards O or away from it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from kerasner.corpus.partial import knows_no_outside
from kerasner.corpus.types import Sentence
from kerasner.labelling.names import NameList
from kerasner.layers.types import Tensor
from kerasner.network.decoders.base_layer import DecoderLayer
from kerasner.text.tokens import Tokenizer

_OUTSIDE_BIAS = 0.1
"""The log-weight of O on any unknown token. It settles what the labels leave wholly open."""
_GAIN, _MIN_CORRECTION, _MAX_CORRECTION = 2.0, -1.0, 4.0
"""The log-weight that is added when the share is twice the expected one, and its limits."""
_MEMORY = 4000.0
"""The running share is that of about this many tokens."""
_DEFAULT_MARKED_SHARE, _MIN_MARKED_SHARE, _MAX_MARKED_SHARE = 0.5, 0.2, 0.9
_ENOUGH_REPEATS = 30


class PartialLoss:
    """Stands in for `decoder.total_loss`. `entity_share` is the expected share of tokens in entities, if known."""

    def __init__(
        self, decoder: DecoderLayer, sentences: Sequence[Sentence], entity_share: float | None
    ) -> None:
        self._decoder = decoder
        self.expected = hidden_share(list(filter(knows_no_outside, sentences)), entity_share)
        self._share = tf.Variable(self.expected, dtype=tf.float32)

    def start_epoch(self) -> None:
        """Forget the running share, so that an epoch depends only on what a checkpoint holds."""
        self._share.assign(self.expected)

    def __call__(self, emissions: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
        """Give the loss summed over the batch."""
        if len(targets.shape) == 2:
            return self._decoder.total_loss(emissions, targets, lengths)
        is_token = tf.sequence_mask(lengths, tf.shape(targets)[1])
        allowed_counts, may_be_outside = tf.reduce_sum(targets, 2), is_token & (targets[:, :, 0] == 1)
        outside_bias = _OUTSIDE_BIAS * tf.cast(may_be_outside & (allowed_counts > 1), tf.float32)
        if self.expected:
            # A rejected span rules out a tag or two. A whole type is four.
            is_unknown = may_be_outside & (allowed_counts > max(emissions.shape[2] - 4, 1))
            has_no_known_outside = ~tf.reduce_any(may_be_outside & (allowed_counts == 1), 1, keepdims=True)
            is_regularised = tf.cast(is_unknown & has_no_known_outside, tf.float32)
            outside_bias += is_regularised * self._share_correction(
                tf.stop_gradient(emissions), lengths, is_regularised
            )
        # Weights below 1 would be read as a teacher's, so whichever side is favoured gets one above 1.
        signs = np.r_[1, -np.ones(emissions.shape[2] - 1)].astype(np.float32)
        weights = targets * tf.exp(tf.nn.relu(outside_bias[:, :, None] * signs))
        return self._decoder.total_loss(emissions, weights, lengths) + tf.reduce_sum(tf.abs(outside_bias))

    def _share_correction(self, emissions: Tensor, lengths: Tensor, is_regularised: Tensor) -> Tensor:
        tags = self._decoder.tag_probabilities(emissions, lengths)
        inside, tokens = tf.reduce_sum((1 - tags[:, :, 0]) * is_regularised), tf.reduce_sum(is_regularised)
        share = self._share.assign((_MEMORY * self._share + inside) / (_MEMORY + tokens))
        return tf.stop_gradient(
            tf.clip_by_value(_GAIN * (share / self.expected - 1), _MIN_CORRECTION, _MAX_CORRECTION)
        )


def hidden_share(sentences: Sequence[Sentence], entity_share: float | None) -> float:
    """Give the share of the unknown tokens that should be in entities, or 0 if there are none."""
    unknown = sum(len(sentence.uncertain or ()) for sentence in sentences)
    if not unknown:
        return 0.0
    marked = sum(end - start for sentence in sentences for start, end, _ in sentence.spans)
    inside = entity_share * (marked + unknown) if entity_share else marked / marked_share(sentences)
    return min(max((inside - marked) / unknown, 0.005), 0.5)


def marked_share(sentences: Sequence[Sentence]) -> float:
    """Estimate the share of entities that are marked, from how often a marked name's other uses are marked too.

    That says nothing where names seldom repeat, or are marked wherever they stand, as by a list. Then it is a half.
    """
    names = sorted({sentence.text_of(span) for sentence in sentences for span in sentence.spans})
    marked_names = NameList({"name": names}, Tokenizer())
    uses: dict[str, list[bool]] = defaultdict(list)
    for sentence in sentences:
        edges, unknown = {span[:2] for span in sentence.spans}, sentence.uncertain or {}
        for span in marked_names.find(sentence.tokens):
            if span[:2] in edges or all(at in unknown for at in range(span.start, span.end)):
                uses[sentence.text_of(span)].append(span[:2] in edges)
    repeated = [(sum(marks), len(marks)) for marks in uses.values() if len(marks) > 1]
    if (repeats := sum(marked for marked, _ in repeated)) < _ENOUGH_REPEATS:
        return _DEFAULT_MARKED_SHARE
    share = sum(marked * (marked - 1) / (count - 1) for marked, count in repeated) / repeats
    return _DEFAULT_MARKED_SHARE if share > _MAX_MARKED_SHARE else max(share, _MIN_MARKED_SHARE)
