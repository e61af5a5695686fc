"""Training the tagger: building the model, running its epochs, and shrinking and calibrating it afterwards."""

import math
import random
from collections.abc import Callable, Iterator

import keras
import numpy as np
import tensorflow as tf

from kerasner.config.settings import TaggerConfig
from kerasner.console import progress, say
from kerasner.features.vocabulary import UNKNOWN
from kerasner.layers.types import Tensor
from kerasner.models.tagger import TaggerModel
from kerasner.models.weights import get_weights, set_weights
from kerasner.training.augment import Augmenter
from kerasner.training.batches import Encoded, Example, Inputs
from kerasner.training.calibration.context import prior_context
from kerasner.training.calibration.dev_set import DevSet
from kerasner.training.calibration.fitting import fit_on_dev
from kerasner.training.loop import Diverged, Epoch, Loop
from kerasner.training.shrinking.narrowing import narrowed
from kerasner.training.shrinking.pruning import pruned
from kerasner.training.shrinking.retraining import DROPOUT_SHARE, distillation_loss, retraining_config
from kerasner.training.steps import Step, cosine_schedule
from kerasner.training.supervision.list_lexicon import hide_matches
from kerasner.training.supervision.partial_loss import PartialLoss
from kerasner.training.tagger.prepared import PreparedData
from kerasner.training.tagger.targets import tag_numbers, targets_of
from kerasner.training.transfer.widening import widen

_LAST_PASS_STEPS, _LAST_PASS_RATE = 64, 0.25
"""A student's last pass on the true labels takes at least this many steps, at this share of the learning rates."""


def initial_model(config: TaggerConfig, data: PreparedData) -> TaggerModel:
    """Build the model that training starts from.

    Args:
        config: The run's settings. Its seed decides all the random weights.
        data: The features, the labels and any pretrained model.

    Returns:
        A new model whose output biases reflect the tags' frequencies, or a copy of the pretrained model, which is
        widened if its types are kept.

    Raises:
        KerasnerError: If the encoder cannot be exported to ONNX.
    """
    keras.utils.set_random_seed(config.seed)
    model = TaggerModel(
        architecture=config.architecture().model_dump(),
        labels=data.labels,
        character_types=data.featuriser.alphabet.types,
        tables=[
            {
                "rows": len(t.matrix),
                "size": t.matrix.shape[1],
                "updated": t.updated if config.update_vectors or not t.coverage else 0,
            }
            for t in data.tables
        ],
        categories=data.featuriser.categories,
    )
    for layer, table in zip(model.embedder.tables, data.tables, strict=True):
        layer.set_vectors(table.matrix)
    if data.pretrained and config.keep_types:
        widen(data.pretrained, model, data.kept)
    elif data.pretrained:
        data.pretrained.copy_into(model)
    else:
        model.encoder.initialise()
        sentences = [example.sentence for example in data.train + data.teacher_labelled]
        model.decoder.start_from_counts(
            np.bincount(tag_numbers(sentences, data.labels), minlength=len(model.decoder.tags))
        )
    model.encoder.to_onnx()  # An encoder that cannot be exported is refused now, and not after hours of training.
    return model


class TaggerTrainer:
    """Runs the tagger's epochs for a `Loop`, and finishes the model after them.

    Args:
        config: The run's settings.
        data: Its examples and features.
        model: The model to train. The default is the `initial_model`.
        distilled_from: A trained model with the same inputs and tags. If it is given, the model also learns from that
            model's scores, by `distillation_loss`.

    Attributes:
        epochs: The number of epochs to train.
        step: The `Step` that updates the model.
    """

    def __init__(
        self,
        config: TaggerConfig,
        data: PreparedData,
        model: TaggerModel | None = None,
        distilled_from: TaggerModel | None = None,
    ) -> None:
        self.config, self.data, self._distilled_from = data.sized(config), data, distilled_from
        self.epochs = self.config.epochs
        has_last_pass = config.last_pass and data.teacher_labelled and self.epochs > 1
        self._last_pass = self.epochs - 1 if has_last_pass else None
        self.model = model or initial_model(config, data)
        sentences = [example.sentence for example in data.train]
        is_partial = any(sentence.uncertain for sentence in sentences)
        entity_share = config.entity_share or data.entity_share
        self._partial = PartialLoss(self.model.decoder, sentences, entity_share) if is_partial else None
        # A teacher's labels hold no more evidence than it had, so they are no reason to forget the starting model.
        trust = data.pretrained.trust(sentences) if data.pretrained else 0.0
        self.step = Step(
            self.model,
            self._total_loss,
            optimizer=config.optimizer,
            clip_norm=config.clip_norm,
            weight_decay=config.weight_decay,
            anchoring=0.0 if config.keep_types else config.anchoring * trust,
            averages=config.average_weights,
            batch_size=self.config.batch_size,
        )
        self._dev = DevSet(self.model, data)
        self._augment = Augmenter(self.config, data.train + data.teacher_labelled, data.listed)

    def train_epoch(self, history: list[Epoch], advance: Callable[[float], None]) -> float:
        """Train one epoch, on freshly augmented examples. Its random choices depend on the seed and its number.

        Args:
            history: The epochs so far.
            advance: Is called after each batch with the fraction of the epoch that the batch made up.

        Returns:
            The mean loss per token.

        Raises:
            Diverged: If `converged_f1` is set and the loss is worse than that of guessing every tag.
        """
        config, epoch = self.config, len(history)
        rng = np.random.default_rng([config.seed, epoch])
        examples, encoded = self._augmented(epoch, rng)
        targets = targets_of([example.sentence for example in examples], self.data.labels)
        batches = encoded.shuffled(config.batch_size, rng, equal_length=config.equal_length_batches)
        if self._partial:
            self._partial.start_epoch()
        loss = 0.0
        for number, batch in enumerate(batches):
            inputs, places = encoded.batch(batch)
            self._drop_words(inputs, rng)
            rate_factor = self._rate_factor(epoch, (number + 0.5) / len(batches))
            loss += self.step(
                inputs,
                targets[places],
                rate_factor * config.learning_rate,
                rate_factor * config.word_learning_rate,
            )
            advance(1 / len(batches))
        if config.converged_f1 and loss / len(targets) > math.log(len(self.model.decoder.tags)):
            raise Diverged(f"epoch {epoch + 1} did worse than guessing; try another seed, or set clip_norm")
        return loss / len(targets)

    def dev_score(self) -> float | None:
        """Give the dev F1 from 0 to 1, on the dev set's tokens and with document context, or None without a dev set."""
        dev, context = self._dev, prior_context(len(self.model.labels)) if self.model.context else None
        return dev.f1(dev.entities(dev.emissions(), context)) if dev.sentences else None

    def dev_noise(self, score: float) -> float:
        """Give the `DevSet.noise` of an F1 `score`, so that a lucky early epoch does not beat a fully trained one."""
        return self._dev.noise(score)

    def finished_model(self) -> TaggerModel:
        """Make the model to save, leaving the trained one as it is.

        The learnt corrections are folded into the int8 word tables. The model is then pruned, narrowed and retrained,
        as far as the settings ask. Last it is calibrated on the dev set, unless it keeps a pretrained model's types,
        whose scores must not change.

        Returns:
            The finished model.
        """
        arguments = self.model.arguments()
        arguments["tables"] = [table | {"updated": 0} for table in arguments["tables"]]
        model = TaggerModel(**arguments)
        set_weights(model, get_weights(self.model))
        for layer, trained in zip(model.embedder.tables, self.model.embedder.tables, strict=True):
            layer.set_vectors(trained.vectors())
        rng = np.random.default_rng(self.config.seed)
        small = pruned(model, self.config.pruned_share, self._epoch_inputs(rng))
        small = narrowed(small, self.config.narrow_to, self._epoch_inputs(rng), rng)
        model = model if small is model else self._retrained(small, model)
        if not self.config.keep_types:
            fit_on_dev(DevSet(model, self.data), calibrate=self.config.calibrate)
        return model

    def _retrained(self, small: TaggerModel, full: TaggerModel) -> TaggerModel:
        """Retrain `small` by distillation from `full`, and give it, or `full` if it still loses too much dev F1."""
        config = retraining_config(self.config)
        if not config.epochs:
            return small
        # A run that was resumed must draw the same dropout as one that was not.
        keras.utils.set_random_seed(config.seed)
        model = small.reshaped(dropout=DROPOUT_SHARE * small.architecture.dropout)
        set_weights(model, get_weights(small))
        loop = Loop(TaggerTrainer(config, self.data, model, distilled_from=full))
        with progress("retraining the smaller model", config.epochs) as advance:
            list(loop.run(advance))
        loop.keep_best()
        lost = 100 * ((self.dev_score() or 0.0) - (loop.best_epoch.dev_f1 or 0.0))
        if lost > self.config.prune_tolerance:
            say(f"a smaller model would lose {lost:.1f} points of dev F1, so the full one is kept")
            return full
        if lost > 0:
            say(f"the smaller model loses {lost:.2f} points of dev F1")
        return model

    def _total_loss(self, inputs: dict[str, Tensor], targets: Tensor) -> Tensor:
        emissions, lengths = self.model(inputs, training=True), inputs["lengths"]
        loss = (self._partial or self.model.decoder.total_loss)(emissions, targets, lengths)
        # The regularisers of a user's encoder give penalties, which count once for each sentence.
        if penalties := self.model.encoder.losses:
            loss += tf.add_n(penalties) * tf.cast(tf.size(lengths), loss.dtype)
        return (
            loss + distillation_loss(emissions, self._distilled_from(inputs), lengths)
            if self._distilled_from
            else loss
        )

    def _augmented(self, epoch: int, rng: np.random.Generator) -> tuple[list[Example], Encoded]:
        examples = self._augment(self._examples(epoch), random.Random(int(rng.integers(2**62))))
        return examples, Encoded.of_examples(self.data.featuriser, examples)

    def _epoch_inputs(self, rng: np.random.Generator) -> Iterator[Inputs]:
        """Yield inputs like an epoch's. Nothing is prepared until the first is asked for."""
        encoded = self._augmented(0, rng)[1]
        for inputs, _ in encoded.in_order():
            self._drop_words(inputs, rng)
            yield inputs

    def _drop_words(self, inputs: Inputs, rng: np.random.Generator) -> None:
        """Apply word dropout in place: some of the batch's distinct words get the vector of an unknown word.

        Some matches of the list of names that made the labels are hidden too.
        """
        inputs["rows"][rng.random(len(inputs["rows"])) < self.config.word_dropout] = UNKNOWN
        if self.data.listed:
            hide_matches(inputs["matches"][:, :, -len(self.data.listed) :], rng)

    def _rate_factor(self, epoch: int, part: float) -> float:
        """Give the factor on the learning rates after a `part` of an epoch. A last pass has a schedule of its own."""
        if epoch == self._last_pass:
            return _LAST_PASS_RATE * cosine_schedule(part)
        done = (epoch + part) / (self._last_pass or self.epochs)
        return cosine_schedule(done) if self.config.schedule == "cosine" else 1.0

    def _examples(self, epoch: int) -> list[Example]:
        """Give the labelled examples, and this epoch's part of a fixed rotation through the teacher-labelled ones."""
        teacher_labelled, share = self.data.teacher_labelled, self.config.labelled_share
        count = min(self.config.taught_per_epoch, len(teacher_labelled))
        labelled = self.data.train * max(math.ceil(count * share / (1 - share) / len(self.data.train)), 1)
        if epoch == self._last_pass:
            return labelled * math.ceil(_LAST_PASS_STEPS * self.config.batch_size / len(labelled))
        order = np.random.default_rng(self.config.seed).permutation(len(teacher_labelled))
        turn = range(epoch * count, (epoch + 1) * count)
        return labelled + [teacher_labelled[order[at % len(teacher_labelled)]] for at in turn]
