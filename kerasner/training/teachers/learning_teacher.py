"""A plain pretrained encoder, such as RoBERTa, that becomes a teacher by fine-tuning on the user's labels."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.corpus.partial import mostly_know_no_outside
from kerasner.corpus.types import Sentence
from kerasner.errors import KerasnerError
from kerasner.text.tags import Span, bioes_tags
from kerasner.training.augment import Augmenter
from kerasner.training.tagger.targets import targets_of
from kerasner.training.teachers.base import Keep, Teacher, ask_in_blocks
from kerasner.training.teachers.labels_alone import LabelsAlone
from kerasner.training.teachers.resemblance import most_alike
from kerasner.training.teachers.transformer import Checkpoint, WordClassifier

_RECIPE = 2
"""Raise this with any change to how the teacher learns or decodes, so that cached labels are not used."""
_BATCH, _EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 8, 4, 150, 2000
_DEPTHS = (1.0, 0.75)
_AUGMENTATION = TaggerConfig(swap_names=0.3, lower_case=0, upper_case=0)
_BLOCK = 2048
_ROLES = {"B": "B", "I": "I", "E": "I", "S": "B"}


class LearningTeacher(Teacher[list[str]]):
    """An encoder that learns the labelled types, and then labels text together with the `LabelsAlone` model.

    A classifier over IOB2 tags is put on each word's first subword. It is fine-tuned for four epochs, but for no fewer
    than 150 steps and no more than 2,000, with some names swapped for others of their type. The dev set is left out.

    On few labels, one fine-tuning is partly luck. So there are two, whose probabilities are averaged. The second has
    only the lower three quarters of the layers, because it then differs more from the first than another seed would.

    The answer for a sentence is its entities, or None if it is too long for the encoder.

    Args:
        checkpoint: The encoder's weights.
        alone: The small model of the same labels, which holds them.
        seed: Decides the classifier's first weights, the dropout and the batches.
        threads: The number of CPU threads that the encoder may use.

    Raises:
        KerasnerError: If the labels do not say which words are outside entities.
    """

    reads_tokens = True
    budget = 6000

    def __init__(self, checkpoint: Checkpoint, alone: LabelsAlone, seed: int = 1, threads: int = 1) -> None:
        self._checkpoint, self._alone, self._seed, self._threads = checkpoint, alone, seed, threads
        self._examples, self._labels = alone.prepared.train, alone.prepared.labels
        if mostly_know_no_outside([sentence for sentence, _ in self._examples]):
            raise KerasnerError("a teacher cannot learn from partial labels; label whole sentences for it")
        self.types = [label for label in self._labels if label not in alone.prepared.kept]
        self.identity = [_RECIPE, checkpoint.identity, alone.identity]
        iob2 = [
            _ROLES[tag[0]] + tag[1:] if tag[2:] in self.types else "O" for tag in bioes_tags(self._labels)
        ]
        # (the small model's BIOES tags, the encoder's IOB2 tags). With half as many tags, each has twice the examples.
        # Types that the small model keeps from its starting model have no labels, so to the encoder they are O.
        self._to_iob2 = np.equal.outer(iob2, sorted(set(iob2))).astype(np.float32)

    def preferred(self, inputs: Sequence[list[str]], count: int, labelled: Sequence[Sentence]) -> list[int]:
        return most_alike(inputs, [sentence.tokens for sentence in labelled], count)

    def start(self, inputs: Sequence[list[str]]) -> None:
        import torch

        torch.manual_seed(self._seed)
        device = "a GPU" if torch.cuda.is_available() else "the CPU"
        say(f"fine-tuning the teacher twice on {len(self._examples):,} sentences, on {device}")
        steps = min(max(_EPOCHS * len(self._examples) // _BATCH, _FEWEST_STEPS), _MOST_STEPS)
        self._classifiers, batches = [], self._batches()
        for depth in _DEPTHS:
            self._classifiers.append(
                WordClassifier(self._checkpoint, self._threads, num_labels=self._to_iob2.shape[1])
            )
            self._classifiers[-1].fine_tune(batches, steps, depth)
        _ = self._alone.trained  # It trains now, so that its progress bar is not inside that of labelling.

    def ask(self, inputs: Sequence[list[str]], keep: Keep[list[str]]) -> None:
        ask_in_blocks(inputs, _BLOCK, self._entities, keep)

    def read(self, text: list[str], answer: Any) -> list[Span] | None:
        return None if answer is None else [Span(*span) for span in answer if span[2] in (self.types or ())]

    def _batches(self) -> Iterator[tuple[list[list[str]], NDArray[np.bool_]]]:
        """Yield augmented batches without end: the tokens, and which IOB2 tags each may have, (tokens, tags)."""
        rng, augment = random.Random(self._seed), Augmenter(_AUGMENTATION.sized_for(1), self._examples)
        while True:
            sentences = [sentence for sentence, _ in augment(self._examples, rng)]
            sentences.sort(key=lambda sentence: len(sentence.tokens) * rng.uniform(0.75, 1.3))
            batches = [sentences[first : first + _BATCH] for first in range(0, len(sentences), _BATCH)]
            for batch in rng.sample(batches, len(batches)):
                targets = targets_of(batch, self._labels)
                allowed = self._to_iob2[targets] if targets.ndim == 1 else targets @ self._to_iob2
                yield [sentence.tokens for sentence in batch], allowed > 0

    def _entities(self, sentences: Sequence[list[str]]) -> list[list[Span] | None]:
        opinions = (classifier.probabilities(sentences) for classifier in self._classifiers)
        probabilities = [np.mean(own, 0) for own in zip(*opinions, strict=True)]
        found = self._alone.decode_with(sentences, np.concatenate(probabilities) @ self._to_iob2.T)
        return [spans if own.any(1).all() else None for spans, own in zip(found, probabilities, strict=True)]
