"""The config of a tagger's run and of a detector's. Making one only validates it, and opens no file."""

from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from kerasner.config.groups import (
    AugmentationSettings,
    DataSettings,
    DistillationSettings,
    FeatureSettings,
    FinishingSettings,
    LearningSettings,
    OptimiserSettings,
    SupervisionSettings,
    VectorSettings,
)
from kerasner.network.architecture import Architecture, DetectorArchitecture
from kerasner.traits import Share

_LARGE = 8000
"""Sentences. A corpus of this size needs fewer epochs, and gains less from swapped names."""
_STEPS = 3000
_EPOCHS, _EPOCHS_IF_LARGE, _MOST_EPOCHS = 34, 20, 100
_STEPS_FROM_A_LIST, _EPOCHS_FROM_A_LIST = 1500, 4
"""Fine-tuning on a list's matches alone is short, because its F1 stops rising after about this many steps."""
_EPOCHS_FROM_A_TEACHER = 8
"""Fine-tuning on a teacher's labels is short too, and their many names leave less to gain from swapping."""


class RunConfig(OptimiserSettings, FeatureSettings, DataSettings):
    """The settings that the tagger and the unseen-entity detector have in common.

    Attributes:
        presets: The folder of this kind's presets, within `presets`.
        format: The version of the stored settings. `kerasner.config.migration` reads the earlier ones.
    """

    presets: ClassVar[str] = "."

    format: Literal[3] = 3


Config = TypeVar("Config", bound=RunConfig)


class TaggerConfig(
    FinishingSettings,
    AugmentationSettings,
    LearningSettings,
    DistillationSettings,
    SupervisionSettings,
    VectorSettings,
    Architecture,
    RunConfig,
):
    """The settings of a tagger's run. With `init`, make it by `build_config`, which reads the starting model."""

    @property
    def pruned_share(self) -> float:
        """The share of the encoder's units that are removed after training."""
        return self.prune if self.narrow_to and (self.prune_stacks or self.layers == 1) else 0.0

    def sized_for(self, sentences: int) -> "SizedConfig":
        """Fill in the settings that were left to the data. A small corpus gets small batches and more swapped names.

        Args:
            sentences: The number of sentences in an epoch.

        Returns:
            The same settings, with numbers for `batch_size`, `epochs` and `swap_names`.
        """
        batch_size = self.batch_size or (8 if sentences < 1500 else 16 if sentences < _LARGE else 32)
        steps, fewest = _STEPS, _EPOCHS if sentences < _LARGE else _EPOCHS_IF_LARGE
        swapped = 0.6 if sentences < _LARGE else 0.1
        if self.names and self.init and not (self.train or self.dataset or self.keep_types):
            steps, fewest = _STEPS_FROM_A_LIST, _EPOCHS_FROM_A_LIST
        elif self.teacher and self.init and not self.keep_types:
            fewest, swapped = _EPOCHS_FROM_A_TEACHER, min(swapped, 0.3)
        epochs = self.epochs or min(max(round(steps * batch_size / sentences), fewest), _MOST_EPOCHS)
        swap_names = swapped if self.swap_names is None else self.swap_names
        sizes: dict[str, Any] = {"batch_size": batch_size, "epochs": epochs, "swap_names": swap_names}
        return SizedConfig.model_construct(**dict(self) | sizes)


class SizedConfig(TaggerConfig):
    """A tagger's settings in which `epochs`, `batch_size` and `swap_names` are no longer left to the data."""

    epochs: int
    batch_size: int
    swap_names: float


class DetectorConfig(DetectorArchitecture, RunConfig):
    """The settings of a detector's run, which docs/unseen.md lists."""

    presets: ClassVar[str] = "unseen"

    max_word_length: Annotated[int, Field(ge=2)] = 21
    """The character CNN sees only the two ends of a longer word."""
    vocabulary: PositiveInt = 10_000
    """The number of ordinary words that get a class of their own."""
    types: list[str] = []
    """The entity types that count, or none for all. Entities of other types are treated as ordinary words."""
    learn_entities: bool = False
    """Whether the entity class is trained on the labelled entities. If not, they are left out of the loss."""
    rare_capitals_as_names: bool = True
    """Whether the entity class is trained on capitalised ordinary words outside the vocabulary."""
    random_names: Literal["none", "train", "all"] = "none"
    """The sets in which each word of a name is replaced with random letters."""
    threshold: Share = 0.5
    """A word is flagged when no class has this probability."""

    epochs: PositiveInt = 12
    """The number of passes over the training data."""
    batch_size: PositiveInt = 20
    """The number of sequences in a batch."""
    sequence_length: PositiveInt = 35
    """The number of tokens in a training sequence."""
    thin_above: NonNegativeInt = 5
    """A word that occurs more often than this is subsampled in the loss. With 0, every token counts."""
    learning_rate: PositiveFloat = 0.01
    """The highest learning rate, which the `schedule` scales."""
    schedule: Literal["cosine", "halve"] = "cosine"
    """Whether the learning rate follows a cosine down to 0, or is halved for each epoch that brings no gain."""
