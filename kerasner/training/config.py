"""Every setting of a run, with its default."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from kerasner.lexicon.matching import Encoding, Matching
from kerasner.models.architecture import Architecture, DetectorArchitecture, Settings, Share

LEFT_TO_THE_DATA = (("epochs", 0), ("batch_size", 0), ("swap_names", "auto"))
_LARGE = 8000
_STEPS = 3000
_EPOCHS = 34


class RunConfig(Settings):
    """What the tagger and the unseen-entity detector have in common."""

    presets: ClassVar[str] = "."

    format: Literal[1] = 1
    dataset: str = ""
    data_dir: str = ""
    train: str = ""
    dev: str = ""
    test: str = ""
    text: list[str] = []
    encoding: str = "utf-8"
    dev_share: Annotated[float, Field(gt=0, lt=1)] = 0.1
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    threads: PositiveInt = 1
    max_word_length: Annotated[int, Field(ge=2)] = 20
    lexicons: list[str] = []
    lexicon_matching: list[Matching] = ["exact"]
    lexicon_encoding: Encoding = "bioes"
    optimizer: Literal["adam", "sgd", "adadelta"] = "adam"
    clip_norm: NonNegativeFloat = 5.0

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.dataset and self.train:
            raise ValueError("give either a data set or a training file, not both")
        if self.lexicons and len(self.lexicon_matching) not in (1, len(self.lexicons)):
            raise ValueError("lexicon_matching needs one value for all lexicons, or one for each")
        return self


class TaggerConfig(Architecture, RunConfig):
    init: str = ""
    teacher: str = ""
    taught_per_epoch: PositiveInt = 14_000
    train_on_dev: bool = False

    vectors: list[str] = ["glove", "en"]
    vector_size: PositiveInt = 64
    vector_megabytes: PositiveFloat = 12.8
    en_share: PositiveFloat = 0.25
    fold_digits: bool = False
    split_digits: bool = False

    epochs: NonNegativeInt = 0
    batch_size: NonNegativeInt = 0
    equal_length_batches: bool = False
    learning_rate: PositiveFloat = 0.003
    update_vectors: bool = False
    word_learning_rate: PositiveFloat = 0.1
    weight_decay: NonNegativeFloat = 0.1
    schedule: Literal["cosine", "constant"] = "cosine"
    narrow_to: NonNegativeInt = 112
    calibrate: bool = True

    entity_sentences: Share = 0.75
    word_dropout: Share = 0.05
    lower_case: Share = 0.1
    upper_case: Share = 0.04
    swap_names: Share | Literal["auto"] = "auto"

    converged_f1: Share = 0.0
    converged_on: PositiveInt = 5000

    def sized_for(self, sentences: int) -> "TaggerConfig":
        """Fill in the settings left to the data. A small corpus gets small batches and more swapped names."""
        batch_size = self.batch_size or (8 if sentences < 1500 else 16 if sentences < _LARGE else 32)
        epochs = self.epochs or min(max(round(_STEPS * batch_size / sentences), _EPOCHS), 100)
        swap_names = (0.6 if sentences < _LARGE else 0.1) if self.swap_names == "auto" else self.swap_names
        return self.model_copy(update={"batch_size": batch_size, "epochs": epochs, "swap_names": swap_names})


class DetectorConfig(DetectorArchitecture, RunConfig):
    presets: ClassVar[str] = "unseen"

    max_word_length: Annotated[int, Field(ge=2)] = 21
    vocabulary: PositiveInt = 10_000
    types: list[str] = []
    learn_entities: bool = False
    rare_capitals_as_names: bool = True
    random_names: Literal["none", "train", "all"] = "none"
    threshold: Share = 0.5

    epochs: PositiveInt = 12
    batch_size: PositiveInt = 20
    sequence_length: PositiveInt = 35
    thin_above: NonNegativeInt = 5
    learning_rate: PositiveFloat = 0.01
    schedule: Literal["cosine", "halve"] = "cosine"
