"""The small model that the labels give without a teacher. It is the student's baseline, and can be a second opinion."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from kerasner.config.settings import TaggerConfig
from kerasner.console import progress
from kerasner.corpus.types import Sentence, labels_of, sentences_of
from kerasner.text.tags import Span
from kerasner.training.batches import Encoded, Example
from kerasner.training.data import TrainingData
from kerasner.training.loop import Loop
from kerasner.training.startup import start_tensorflow
from kerasner.training.tagger.prepared import PreparedData, prepare
from kerasner.training.teachers.contest import Contest
from kerasner.traits import Trait

if TYPE_CHECKING:
    from kerasner.training.tagger.trainer import TaggerTrainer

_MIN_WEIGHT, _MAX_WEIGHT = 0.15, 0.5
"""The range of this model's weight in the geometric mean of its probabilities and the teacher's."""
_MIN_PROBABILITY = 1e-4
"""This is added to both models' probabilities, so that neither can overrule the other by being overconfident."""


class LabelsAlone:
    """A tagger that is trained on a run's labelled data only, when it is first needed.

    Args:
        config: The run's settings. The number of epochs, the batch size and the share of swapped names are left to the
            amount of labelled data, as in `train`.
        data: The labelled data.
    """

    def __init__(self, config: TaggerConfig, data: TrainingData) -> None:
        unset = dict.fromkeys([*config.names_with(Trait.AUTO), "teacher", "budget"])
        self._config, self._data = config.model_copy(update=unset), data

    @cached_property
    def prepared(self) -> PreparedData:
        """The examples and the features."""
        return prepare(self._config, self._data)

    @property
    def identity(self) -> object:
        """A JSON value that changes whenever the trained model would."""
        settings = self._config.model_dump(mode="json", exclude=TaggerConfig.names_with(Trait.PER_MACHINE))
        return [settings, self._data.fingerprint(), self.prepared.fingerprint()]

    @cached_property
    def trained(self) -> tuple["TaggerTrainer", Loop]:
        """The trainer, whose model has the best epoch's weights, and the loop with its history."""
        start_tensorflow(self._config.threads)
        from kerasner.training.tagger.trainer import TaggerTrainer

        loop = Loop(trainer := TaggerTrainer(self._config, self.prepared))
        with progress("training on the labels alone", trainer.epochs) as advance:
            list(loop.run(advance))
        loop.keep_best()
        return trainer, loop

    def against(self, student: Loop) -> Contest:
        """Compare this model's dev F1 with that of a `student` whose loop has finished."""
        entities = labels_of(sentences_of(self._data.splits.dev)).total()
        return Contest.decide(
            student.best_epoch.dev_f1 or 0.0, self.trained[1].best_epoch.dev_f1 or 0.0, entities
        )

    def decode_with(self, sentences: Sequence[list[str]], teacher: NDArray[np.float32]) -> list[list[Span]]:
        """Find entities with this model and a teacher together, as a product of experts (Hinton 2002).

        The two make different mistakes: this model knows names from its word vectors and its starting model, and a
        transformer reads context better. A tag scores w log P(this model) + (1 - w) log P(teacher), and the best legal
        path of tags is decoded as usual. The weight w rises from 0.15 to 0.5 with `Pretrained.trust`, since on types
        that its starting model knew, this model is as good as the teacher.

        Args:
            sentences: Each sentence's tokens.
            teacher: (tokens, tags) The teacher's probability for each of `bioes_tags(self.prepared.labels)`, with the
                sentences laid end to end.

        Returns:
            Each sentence's entities, in order.
        """
        model = self.trained[0].model
        from kerasner.training.calibration.dev_set import DevSet

        examples = [Example(Sentence(tokens, []), number) for number, tokens in enumerate(sentences)]
        encoded = Encoded.of_examples(self.prepared.featuriser, examples)
        text = DevSet(model, replace(self.prepared, dev=examples, encoded_dev=encoded))
        own, other = np.log(
            np.array([softmax(text.emissions(), 1), teacher[:, text.order]]) + _MIN_PROBABILITY
        )
        pretrained, labelled = self.prepared.pretrained, [sentence for sentence, _ in self.prepared.train]
        weight = _MIN_WEIGHT + (_MAX_WEIGHT - _MIN_WEIGHT) * (
            pretrained.trust(labelled) if pretrained else 0.0
        )
        return list(map(sorted, text.entities(weight * own + (1 - weight) * other)))
