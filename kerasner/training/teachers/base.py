"""The interface of all teachers, with the caching and the progress bar that they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, ClassVar, Generic, TypeVar

from kerasner.console import progress
from kerasner.corpus.types import Sentence
from kerasner.errors import KerasnerError
from kerasner.labelling.duplicates import SeenTexts, words_of
from kerasner.labelling.pool import for_types
from kerasner.labelling.selection import most_useful
from kerasner.runtime.tagger import Tagger
from kerasner.text.pieces import cut_document
from kerasner.text.tags import Span
from kerasner.training.teachers.cache import AnswerCache

Input = TypeVar("Input", str, list[str])
"""What a teacher reads: a raw text, or the tokens of a sentence."""

Keep = Callable[[Sequence[Input], Sequence[Any]], None]
"""Takes some inputs and the teacher's answer for each, and stores them. Any thread may call it."""


class Teacher(ABC, Generic[Input]):
    """A model that finds entities, and is too large or too costly to ask twice about the same input.

    A subclass says how to `ask` the model and how to `read` its answer. Answers go into the cache as they arrive, so
    labelling can be interrupted and resumed at any time.

    Attributes:
        reads_tokens: Whether the inputs are tokenised sentences, whose spans count tokens. Otherwise they are raw
            texts, whose spans count code points.
        budget: How many inputs the teacher labels unless the user sets a number, or None for all.
        types: The entity types that it is meant to find, or None if they only show in its answers.
        identity: A JSON value that changes whenever the teacher's answers may change.
    """

    reads_tokens: ClassVar[bool]
    budget: ClassVar[int | None] = None
    types: list[str] | None = None
    identity: object

    def label(self, inputs: Sequence[Input]) -> list[list[Span] | None]:
        """Find the entities in each input.

        Args:
            inputs: Texts or sentences, as `reads_tokens` says.

        Returns:
            Each input's entities in order, or None if the teacher gave no usable answer for it.

        Raises:
            KerasnerError: If the teacher cannot be loaded or reached.
        """
        return [self.read(text, answer) for text, answer in zip(inputs, self.answers(inputs), strict=True)]

    def answers(self, inputs: Sequence[Input]) -> Iterator[Any]:
        """Yield the model's answer for each of the `inputs`. It is only loaded and asked if some are not cached."""
        with closing(AnswerCache(self.identity)) as cache:
            if missing := cache.missing(inputs):
                self.start(missing)
                with progress("labelling", len(missing)) as advance:

                    def keep(texts: Sequence[Input], answers: Sequence[Any]) -> None:
                        cache.put(zip(texts, answers, strict=True))
                        advance(len(texts))

                    try:
                        self.ask(missing, keep)
                    except TeacherFailing:
                        cache.forget_failures()
                        raise
            yield from map(cache.get, inputs)

    def passages(self, texts: Sequence[str]) -> list[str]:
        """Cut raw `texts` into passages that the teacher can read at once. Most teachers take them as they are."""
        return list(texts)

    def preferred(self, inputs: Sequence[Input], count: int, labelled: Sequence[Sentence]) -> list[int]:
        """Choose the inputs on which a budget is spent. Most teachers get those that `suggest` would choose.

        Args:
            inputs: More texts or sentences than the budget allows.
            count: The budget.
            labelled: The sentences that are labelled already.

        Returns:
            The indices of at most `count` inputs.
        """
        texts = (text if isinstance(text, str) else " ".join(text) for text in inputs)
        pieces = (next(cut_document([text], at)) for at, text in enumerate(texts))
        seen = SeenTexts(words_of(" ".join(sentence.tokens)) for sentence in labelled)
        chosen, _ = most_useful(for_types(Tagger.load("en"), self.types)[0], pieces, count, seen)
        return [candidate.piece.record for candidate in chosen]

    @abstractmethod
    def start(self, inputs: Sequence[Input]) -> None:
        """Get ready to be asked about `inputs`, for instance by loading the model."""

    @abstractmethod
    def ask(self, inputs: Sequence[Input], keep: Keep[Input]) -> None:
        """Ask the model about `inputs`, and pass its answers to `keep` as they come. An answer is any JSON value."""

    @abstractmethod
    def read(self, text: Input, answer: Any) -> list[Span] | None:
        """Turn the `answer` for the input `text` into its entities, or give None if it is unusable."""


class TeacherFailing(KerasnerError):
    """Most answers are unusable. The fault then lies with the teacher, so its failures are not kept in the cache."""


def ask_in_blocks(
    inputs: Sequence[Input], size: int, ask: Callable[[Sequence[Input]], Sequence[Any]], keep: Keep[Input]
) -> None:
    """Run a local model on a block of inputs at a time, and store each block's answers.

    Args:
        inputs: The inputs.
        size: The number of inputs in a block, which is the most that an interruption can lose.
        ask: Gives an answer for each input of a block.
        keep: Stores the answers.
    """
    for first in range(0, len(inputs), size):
        keep(block := inputs[first : first + size], ask(block))


def cannot_load(name: str, error: Exception) -> KerasnerError:
    """Make the error for a teacher called `name` whose library raised `error` while loading it."""
    return KerasnerError(f"cannot load the teacher '{name}': {str(error).strip().splitlines()[0]}")
