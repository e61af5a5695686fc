"""Every setting of a run, with its default."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    model_validator,
)

from kerasner.corpus.partial import Partial
from kerasner.lexicon.matching import Encoding, Matching
from kerasner.models.architecture import Architecture, DetectorArchitecture, Settings, Share
from kerasner.training.transfer.fine_tuning import (
    FINE_TUNING,
    KEEPING_TYPES,
    NEW_TYPES,
    UNUSED_IN_FINE_TUNING,
    inherited_settings,
)

LEFT_TO_THE_DATA = ("epochs", "batch_size", "swap_names")
"""The settings that `TaggerConfig.sized_for` fills in where they are unset."""

_LARGE = 8000
_STEPS = 3000
_ADDED_UNITS = 48
_EPOCHS, _EPOCHS_IF_LARGE = 34, 20


def _unset_by(*spellings: object) -> BeforeValidator:
    """TOML has no null, so each setting that may be None has other ways to say so."""
    return BeforeValidator(lambda value: None if value in spellings else value)


_Name = Annotated[str | None, _unset_by("")]
_Count = Annotated[PositiveInt | None, _unset_by("auto", 0)]


class RunConfig(Settings):
    """The settings that the tagger and the unseen-entity detector have in common."""

    presets: ClassVar[str] = "."

    format: Literal[2] = 2
    dataset: _Name = None
    data_dir: _Name = None
    train: list[str] = []
    dev: _Name = None
    test: _Name = None
    text: list[str] = []
    encoding: str = "utf-8"
    strict: bool = False
    tag_column: _Name = None
    keep_empty: bool = False
    dev_share: Annotated[float, Field(gt=0, lt=1)] = 0.1
    dev_unit: Literal["document", "sentence"] = "document"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    threads: PositiveInt = 1
    max_word_length: Annotated[int, Field(ge=2)] = 20
    lexicons: list[str] = []
    lexicon_matching: list[Matching] = ["exact"]
    lexicon_encoding: Encoding = "bioes"
    optimizer: Literal["adam", "sgd", "adadelta"] = "adam"
    clip_norm: NonNegativeFloat = 5.0

    @model_validator(mode="before")
    @classmethod
    def _with_lists(cls, values: dict[str, Any]) -> dict[str, Any]:
        """One training file needs no list around it."""
        train = values.get("train")
        return values | {"train": [train] if train else []} if isinstance(train, str) else values

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.dataset and self.train:
            raise ValueError("give either a data set or a training file, not both")
        if self.lexicons and len(self.lexicon_matching) not in (1, len(self.lexicons)):
            raise ValueError("lexicon_matching needs one value for all lexicons, or one for each")
        return self

    @property
    def data_name(self) -> str:
        """A short name for the training data, after which a run's folder is called."""
        return self.dataset or (Path(self.train[0]).stem if self.train else "text")


Config = TypeVar("Config", bound=RunConfig)


class TaggerConfig(Architecture, RunConfig):
    """The settings of a tagger's run, which docs/training.md lists.

    With `init`, the starting model decides the network and its features, and learning has gentler defaults.
    """

    init: Annotated[str | None, _unset_by("", "none")] = None
    teacher: _Name = None
    teacher_types: list[Annotated[str, Field(pattern="^[^=]+=[^=]+$")]] = []
    taught_per_epoch: PositiveInt = 14_000
    train_on_dev: bool = False
    partial: Annotated[Partial | None, _unset_by("", "none")] = None
    entity_share: Annotated[Annotated[float, Field(gt=0, lt=1)] | None, _unset_by("", "auto")] = None
    names: _Name = None
    keep_types: bool = False
    added_units: NonNegativeInt = _ADDED_UNITS

    vectors: list[str] = ["glove", "en"]
    vector_size: PositiveInt = 80
    vector_megabytes: PositiveFloat = 4.6
    compress_vectors: bool = True
    en_share: PositiveFloat = 1.0
    fold_digits: bool = False
    split_digits: bool = False

    epochs: _Count = None
    batch_size: _Count = None
    equal_length_batches: bool = False
    learning_rate: PositiveFloat = 0.003
    update_vectors: bool = False
    word_learning_rate: PositiveFloat = 0.1
    weight_decay: NonNegativeFloat = 0.1
    anchoring: NonNegativeFloat = 2.0
    schedule: Literal["cosine", "constant"] = "cosine"
    average_weights: bool = True
    narrow_to: NonNegativeInt = 62
    prune: Share = 0.225
    retraining: NonNegativeFloat = 0.2
    prune_tolerance: NonNegativeFloat = 1.0
    calibrate: bool = True

    entity_sentences: Share = 0.75
    word_dropout: Share = 0.05
    lower_case: Share = 0.1
    upper_case: Share = 0.04
    swap_names: Annotated[Share | None, _unset_by("auto")] = None

    converged_f1: Share = 0.0
    converged_on: PositiveInt = 5000

    @model_validator(mode="before")
    @classmethod
    def _for_fine_tuning(cls, values: dict[str, Any]) -> dict[str, Any]:
        keeps_types = TypeAdapter(bool).validate_python(values.get("keep_types", False))
        if values.get("init") in (None, "", "none"):
            if keeps_types:
                raise ValueError("--keep-types needs --init, the model whose types are kept")
            return values
        fixed = {name: cls.model_fields[name].default for name in UNUSED_IN_FINE_TUNING}
        fixed |= inherited_settings(str(values["init"]))
        if keeps_types:
            added = TypeAdapter(int).validate_python(values.get("added_units", _ADDED_UNITS))
            fixed |= {
                name: fixed[name] + added for name in ("units", "char_filters", "projection") if fixed[name]
            }
            fixed |= KEEPING_TYPES
        for name in sorted(fixed.keys() & values.keys()):
            if values[name] not in (fixed[name], ["none"]):
                raise ValueError(f"{name} comes from the model given to --init, and cannot be changed")
        return (NEW_TYPES if keeps_types else FINE_TUNING) | values | fixed

    @property
    def pruned_share(self) -> float:
        """The share of the LSTM's units that go after training. A `narrow_to` of 0 keeps the whole model as it is."""
        return self.prune if self.narrow_to else 0.0

    def sized_for(self, sentences: int) -> "SizedConfig":
        """Fill in the settings left to the data. A small corpus gets small batches and more swapped names."""
        batch_size = self.batch_size or (8 if sentences < 1500 else 16 if sentences < _LARGE else 32)
        fewest = _EPOCHS if sentences < _LARGE else _EPOCHS_IF_LARGE
        epochs = self.epochs or min(max(round(_STEPS * batch_size / sentences), fewest), 100)
        swap_names = (0.6 if sentences < _LARGE else 0.1) if self.swap_names is None else self.swap_names
        sizes: dict[str, Any] = {"batch_size": batch_size, "epochs": epochs, "swap_names": swap_names}
        return SizedConfig.model_construct(**dict(self) | sizes)


class SizedConfig(TaggerConfig):
    """A tagger's settings with none left to the data."""

    epochs: int
    batch_size: int
    swap_names: float


class DetectorConfig(DetectorArchitecture, RunConfig):
    """The settings of a detector's run, which docs/unseen.md lists."""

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
