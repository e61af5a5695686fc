"""Training the detector of unseen entities."""

import random
from collections.abc import Callable

import keras
import numpy as np

from kerasner.config.settings import DetectorConfig
from kerasner.corpus.types import inside_entities, sentences_of
from kerasner.features.characters import Alphabet
from kerasner.features.featuriser import Featuriser
from kerasner.models.detector import DetectorModel
from kerasner.network.architecture import DetectorArchitecture
from kerasner.runtime.detector import REST, Reading
from kerasner.training.batches import Encoded
from kerasner.training.data import TrainingData
from kerasner.training.detector.data import ordinary_words, with_random_names
from kerasner.training.detector.targets import epoch_targets
from kerasner.training.features import load_lexicons, word_counts
from kerasner.training.loop import Epoch
from kerasner.training.steps import Step, compiled, cosine_schedule, per_token


class DetectorTrainer:
    """Builds the detector's network, and runs its epochs for a `Loop`.

    As in language modelling, the training sentences are joined end to end and cut into sequences of
    `sequence_length` tokens. The dev set is read sentence by sentence, as the exported model reads text.

    Args:
        config: The detector's settings.
        data: The result of `load_detector_data`.

    Attributes:
        vocabulary: The ordinary words that have classes of their own.
        featuriser: Turns tokens into the network's inputs.
        sources: The data and lexicons that the model will credit.
        model: The Keras network.
        step: The compiled optimisation step.
    """

    def __init__(self, config: DetectorConfig, data: TrainingData) -> None:
        self.config, self.epochs = config, config.epochs
        self._train, self._dev_sentences, _ = map(sentences_of, data.splits)
        self.vocabulary = ordinary_words(self._train, config.vocabulary)
        lexicons, sources = load_lexicons(config, data.tokenizer)
        self.sources = data.sources + sources
        alphabet = Alphabet.learn(word_counts(self._train), config.max_word_length)
        self.featuriser = Featuriser(data.tokenizer, alphabet, lexicons=lexicons)
        keras.utils.set_random_seed(config.seed)
        self.model = DetectorModel(
            architecture=config.model_dump(include=set(DetectorArchitecture.model_fields)),
            alphabet_size=len(alphabet.types),
            classes=REST + 1 + len(self.vocabulary),
            categories=self.featuriser.categories,
        )
        self.step = Step(
            self.model,
            self.model.total_loss,
            optimizer=config.optimizer,
            clip_norm=config.clip_norm,
            batch_size=config.batch_size,
        )
        self._predict = compiled(self.model.best_with_confidence)
        self._dev = Encoded(self.featuriser, [sentence.tokens for sentence in self._dev_sentences])

    def train_epoch(self, history: list[Epoch], advance: Callable[[float], None]) -> float:
        """Train one epoch.

        Args:
            history: The epochs so far, which decide this epoch's random numbers and its learning rate.
            advance: Called after each batch with that batch's share of the epoch.

        Returns:
            The summed cross-entropy divided by the number of tokens, including those left out of the loss.
        """
        config, epoch, sentences = self.config, len(history), self._train
        rng = np.random.default_rng([config.seed, epoch])
        if config.random_names != "none" or config.dataset == "ptb":
            sentences = with_random_names(sentences, random.Random(int(rng.integers(2**62))))
        tokens = [token for sentence in sentences for token in sentence.tokens]
        targets = epoch_targets(sentences, self.vocabulary, config, rng)
        size = config.sequence_length
        encoded = Encoded(self.featuriser, [tokens[at : at + size] for at in range(0, len(tokens), size)])
        batches = encoded.shuffled(config.batch_size, rng)
        # The paper's rate for SGD is for a batch's mean, and a step takes its sum.
        rate = config.learning_rate / (config.batch_size if config.optimizer == "sgd" else 1)
        loss = 0.0
        for number, batch in enumerate(batches):
            inputs, token_indices = encoded.batch(batch)
            done = (epoch + (number + 0.5) / len(batches)) / self.epochs
            factor = (
                cosine_schedule(done) if config.schedule == "cosine" else 0.5 ** _epochs_without_gain(history)
            )
            loss += self.step(inputs, targets[token_indices], factor * rate)
            advance(1 / len(batches))
        return loss / len(targets)

    def dev_score(self) -> float:
        """Score the model on the dev set.

        Returns:
            The F1 per token, from 0 to 1, of flagging entities at the configured threshold.
        """
        classes, confidence = per_token(self._predict, self._dev).T
        found, gold = (
            Reading(classes, confidence).flags(self.config.threshold),
            inside_entities(self._dev_sentences),
        )
        return 2 * int((found & gold).sum()) / max(int(found.sum() + gold.sum()), 1)

    def dev_noise(self, score: float) -> float:
        """Say how far below the best dev score another epoch may be and still count as equal.

        Args:
            score: The best dev F1.

        Returns:
            Always 0, because a dev set has enough tokens for any difference to count.
        """
        return 0.0


def _epochs_without_gain(history: list[Epoch]) -> int:
    """Count the epochs that did not beat the best dev score before them."""
    scores = np.array([epoch.dev_f1 for epoch in history], float)
    return int((scores[1:] <= np.maximum.accumulate(scores)[:-1]).sum())
