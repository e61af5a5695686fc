"""The choice between a student and a model of the labels alone. Importing this needs no extra."""

from typing import Literal, NamedTuple

from kerasner.training.calibration.noise import dev_set_noise


class Contest(NamedTuple):
    """How a student and a model of the labels alone did on the dev set, which neither they nor the teacher learnt from.

    Attributes:
        student: The student's F1, from 0 to 1.
        labels_alone: The other model's F1.
        entities: The number of entities in the dev set.
        kept: Which model the run kept.
    """

    student: float
    labels_alone: float
    entities: int
    kept: Literal["student", "labels alone"]

    @classmethod
    def decide(cls, student: float, labels_alone: float, entities: int) -> "Contest":
        """Keep the model with the higher F1, unless the student is behind by no more than luck.

        A student is usually several points better, but on a few dozen entities it often loses by chance. So with fewer
        than 200 entities, it is only dropped if it is more than one standard error behind.

        Args:
            student: The student's dev F1, from 0 to 1.
            labels_alone: The other model's dev F1.
            entities: The number of entities in the dev set.

        Returns:
            The scores and the decision.
        """
        is_beaten = labels_alone - student > dev_set_noise(labels_alone, entities) / 2
        return cls(student, labels_alone, entities, "labels alone" if is_beaten else "student")

    def describe(self) -> str:
        """Say in a sentence which model was kept, and why."""
        scores = (
            f"On {self.entities:,} held-out entities, the student scored {100 * self.student:.1f} and a model of the "
            f"labels alone {100 * self.labels_alone:.1f}"
        )
        if self.kept == "labels alone":
            return f"{scores}. The teacher did not help, so the model of the labels alone was kept."
        luck = ", which on so few may be luck" if self.student < self.labels_alone else ""
        return f"{scores}{luck}. The student was kept."
