"""The loss for partial labels, in which some tokens' tags are unknown.

The basic loss is the marginal likelihood (Tsuboi et al. 2008): -log of the total probability of all paths that agree
with the labels. If no token is known to be O, that loss costs nothing for tagging every unknown token as an entity.
Effland and Collins (2021) therefore add a penalty when a batch's share of entity tokens leaves an expected range. Our
batches are small and sorted by length, so their shares swing widely. We follow a running share instead, and use it in
a proportional controller that weights the allowed paths towards O or away from it:

    share ← (4000 · share + Σ P(token is in an entity)) / (4000 + number of tokens)
    correction = clip(2 · (share / expected - 1), -1, 4)
    loss = -log Σ_y P(y) · exp(Σₜ biasₜ · [yₜ = O]),    over the paths y that agree with the labels.

The bias is 0.1 for every token that may be either O or something else. The correction is added to it for the unknown
tokens of sentences in which no token is known to be O, and the running share counts only those tokens. When the model
finds too many entities there, the bias rises and the paths through O explain more of the labels. The reported loss
also has a term without a gradient, which keeps it from being negative.
"""

from collections import defaultdict
from collections.abc import Sequence

import tensorflow as tf

from kerasner.corpus.partial import knows_no_outside
from kerasner.corpus.types import Sentence
from kerasner.labelling.names import NameList
from kerasner.layers.types import Tensor
from kerasner.network.decoders.base_layer import DecoderLayer
from kerasner.text.tokens import Tokenizer

_OUTSIDE_BIAS = 0.1
"""The log-weight of O at every unknown token. It breaks the tie where the labels say nothing."""
_GAIN, _MIN_CORRECTION, _MAX_CORRECTION = 2.0, -1.0, 4.0
"""The correction when the running share is twice the expected one, and the correction's limits."""
_MEMORY = 4000.0
"""The running share is an average over about this many recent tokens."""
_DEFAULT_MARKED_SHARE, _MIN_MARKED_SHARE, _MAX_MARKED_SHARE = 0.5, 0.2, 0.9
"""The result of `marked_share` without evidence, its lowest result, and the highest estimate that it believes."""
_ENOUGH_REPEATS = 30


class PartialLoss:
    """The loss of this module's docstring, which is used in place of the decoder's `total_loss`.

    Args:
        decoder: The model's decoder.
        sentences: The training sentences.
        entity_share: The expected share of all tokens that are in entities, or None to estimate it.

    Attributes:
        expected: The expected share of the unknown tokens that are in entities. At 0, no correction is made.
    """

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
        """Compute the loss, and update the running share.

        Args:
            emissions: (batch, steps, tags) Tag 0 is O.
            targets: Tag numbers (batch, steps) or tag weights (batch, steps, tags), as for `CRF.total_loss`.
            lengths: (batch,) The number of tokens in each sentence.

        Returns:
            The loss summed over the batch, as a scalar.
        """
        if len(targets.shape) == 2:
            return self._decoder.total_loss(emissions, targets, lengths)
        is_token = tf.sequence_mask(lengths, tf.shape(targets)[1])
        allowed_counts, may_be_outside = tf.reduce_sum(targets, 2), is_token & (targets[:, :, 0] == 1)
        outside_bias = _OUTSIDE_BIAS * tf.cast(may_be_outside & (allowed_counts > 1), tf.float32)
        if self.expected:
            # A token is unknown unless a whole type (four tags) is ruled out. A rejected span rules out fewer.
            is_unknown = may_be_outside & (allowed_counts > max(emissions.shape[2] - 4, 1))
            has_no_known_outside = ~tf.reduce_any(may_be_outside & (allowed_counts == 1), 1, keepdims=True)
            is_regularised = tf.cast(is_unknown & has_no_known_outside, tf.float32)
            outside_bias += is_regularised * self._share_correction(
                tf.stop_gradient(emissions), lengths, is_regularised
            )
        weights = targets * tf.exp(outside_bias[:, :, None] * tf.one_hot(0, emissions.shape[2]))
        # The second term has no gradient, and keeps the reported loss from being negative.
        return self._decoder.total_loss(emissions, weights, lengths) + tf.reduce_sum(tf.nn.relu(outside_bias))

    def _share_correction(self, emissions: Tensor, lengths: Tensor, is_regularised: Tensor) -> Tensor:
        """Update the running share from the tokens at which `is_regularised` is 1, and give the scalar correction."""
        tags = self._decoder.tag_probabilities(emissions, lengths)
        inside, tokens = tf.reduce_sum((1 - tags[:, :, 0]) * is_regularised), tf.reduce_sum(is_regularised)
        share = self._share.assign((_MEMORY * self._share + inside) / (_MEMORY + tokens))
        return tf.stop_gradient(
            tf.clip_by_value(_GAIN * (share / self.expected - 1), _MIN_CORRECTION, _MAX_CORRECTION)
        )


def hidden_share(sentences: Sequence[Sentence], entity_share: float | None) -> float:
    """Estimate the share of the unknown tokens that are in entities which nobody marked.

    Args:
        sentences: Partially labelled sentences.
        entity_share: The share of all tokens that are in entities, marked or not. If it is None, the number of such
            tokens is estimated as the marked ones divided by `marked_share`.

    Returns:
        A share from 0.005 to 0.5, or 0 if no token is unknown.
    """
    unknown = sum(len(sentence.uncertain or ()) for sentence in sentences)
    if not unknown:
        return 0.0
    marked = sum(end - start for sentence in sentences for start, end, _ in sentence.spans)
    inside = entity_share * (marked + unknown) if entity_share else marked / marked_share(sentences)
    return min(max((inside - marked) / unknown, 0.005), 0.5)


def marked_share(sentences: Sequence[Sentence]) -> float:
    """Estimate the share of the entities that are marked, from how often a marked name's other uses are marked too.

    Take each name that is marked somewhere and is used n > 1 times, m of them marked. Seen from one marked use, the
    other uses are marked at the rate (m - 1) / (n - 1). The estimate is the mean of that rate over all marked uses.
    Leaving out the use itself removes the bias from choosing only names that were marked at least once.

    Args:
        sentences: Partially labelled sentences.

    Returns:
        A share from 0.2 to 0.9. It is 0.5 where the estimate says nothing: if names seldom repeat, or if they are
        marked wherever they occur, as in distant supervision.
    """
    names = sorted({sentence.text_of(span) for sentence in sentences for span in sentence.spans})
    marked_names = NameList({"name": names}, Tokenizer(), variants=False)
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
