"""A Hugging Face token classifier that already knows the types, as a source of labels."""

from collections.abc import Sequence
from typing import Any

from kerasner.text.schemes import read_tags
from kerasner.text.tags import Span
from kerasner.training.teachers.base import Keep, Teacher, ask_in_blocks
from kerasner.training.teachers.transformer import Checkpoint, WordClassifier

_BLOCK = 1024


class TaggerTeacher(Teacher[list[str]]):
    """A trained token classifier. Its answer has each word's best tag and that tag's probability.

    A sentence that is too long for it has words of probability 0, and is left out.

    Args:
        checkpoint: Its weights.
        threads: The number of CPU threads that it may use.
    """

    reads_tokens = True

    def __init__(self, checkpoint: Checkpoint, threads: int = 1) -> None:
        self._checkpoint, self._threads, self.identity = checkpoint, threads, checkpoint.identity

    def start(self, inputs: Sequence[list[str]]) -> None:
        self._classifier = WordClassifier(self._checkpoint, self._threads)

    def ask(self, inputs: Sequence[list[str]], keep: Keep[list[str]]) -> None:
        ask_in_blocks(inputs, _BLOCK, self._best_tags, keep)

    def read(self, text: list[str], answer: Any) -> list[Span] | None:
        tags, probabilities = zip(*answer, strict=True)
        return read_tags(tags, "IOB1")[0] if all(probabilities) else None

    def _best_tags(self, sentences: Sequence[list[str]]) -> list[list[tuple[str, float]]]:
        tags = self._classifier.model.config.id2label
        return [
            [
                (tags[tag], round(best, 2))
                for tag, best in zip(own.argmax(1).tolist(), own.max(1).tolist(), strict=True)
            ]
            for own in self._classifier.probabilities(sentences)
        ]
