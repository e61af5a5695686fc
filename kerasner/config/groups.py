"""The settings of a run, in groups. A config is several groups together, and its keys are flat.

docs/settings.md lists them for users. The network's own settings stand beside its components, in `kerasner.network`.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from kerasner.corpus.partial import Partial
from kerasner.lexicon.matching import Encoding, Matching
from kerasner.traits import Case, Settings, Share, Trait, ValueFor

_Value = TypeVar("_Value")


def _unset_by(*spellings: object) -> BeforeValidator:
    """TOML has no null, so a setting that may be None needs other ways to say so."""
    return BeforeValidator(lambda value: None if value in spellings else value)


_Name: TypeAlias = Annotated[str | None, _unset_by("")]
_Proportion: TypeAlias = Annotated[float, Field(gt=0, lt=1)]
_File: TypeAlias = Annotated[_Value, Trait.PATH, Trait.PER_MACHINE]
_Resource: TypeAlias = Annotated[_Value, Trait.NAME_OR_PATH, Trait.PER_MACHINE, Trait.DESIGN]
_Reading: TypeAlias = Annotated[_Value, Trait.READING]
_Searchable: TypeAlias = Annotated[_Value, Trait.SEARCHABLE]
_Design: TypeAlias = Annotated[_Value, Trait.DESIGN]
_Inherited: TypeAlias = Annotated[_Value, Trait.DESIGN, Trait.INHERITED]
_ForNewFeatures: TypeAlias = Annotated[_Value, Trait.DESIGN, Trait.UNUSED_IN_FINE_TUNING]
_AutoCount: TypeAlias = Annotated[PositiveInt | None, _unset_by("auto", 0), Trait.AUTO, Trait.SEARCHABLE]


class DataSettings(Settings):
    """Where the data is, how it is read, and how a dev set is cut from it."""

    dataset: _Design[_Name] = None
    """A named data set, in place of `train`, `dev` and `test`."""
    data_dir: _File[_Name] = None
    """A folder that holds that data set's files."""
    train: _File[list[str]] = []
    """The files or folders of labelled training data."""
    dev: _File[_Name] = None
    """The dev set, on which the best epoch is chosen. Without one, a part of the training data is held out."""
    test: _File[_Name] = None
    """The test set, which is only scored."""
    text: _File[list[str]] = []
    """Unlabelled text, for a teacher or a list of names to label."""
    text_column: list[str] = []
    """The columns to read where that text is in tables. By default each cell is read by itself."""
    text_lines: bool = False
    """Whether each line of that text is a document."""
    raw_text: Annotated[bool, ValueFor(Case.FORMAT_2, True)] = False
    """Whether HTML, mail and tables among that text are read as plain text, with their markup."""
    encoding: _Reading[str] = "utf-8"
    """The text encoding of the files."""
    strict: _Reading[bool] = False
    """Whether to refuse data that needs repairs."""
    tag_column: _Reading[_Name] = None
    """The column or field that holds the tags, by its name or its number from 1."""
    keep_empty: _Reading[bool] = False
    """Whether to keep the texts that nobody seems to have checked, such as unchanged pre-labels."""
    dev_share: _Proportion = 0.1
    """The share of the training data that is set aside if there is no dev set."""
    dev_unit: Annotated[Literal["document", "sentence"], ValueFor(Case.FORMAT_1, "sentence")] = "document"
    """Whether whole documents are set aside, where there are enough of them, or single sentences."""

    @property
    def text_reading(self) -> dict[str, Any]:
        """The options for `read_texts` and `read_sentences` with which `text` is read."""
        return {
            "encoding": self.encoding,
            "column": self.text_column,
            "raw": self.raw_text,
            "lines": self.text_lines,
        }

    @model_validator(mode="before")
    @classmethod
    def _with_lists(cls, values: dict[str, Any]) -> dict[str, Any]:
        single = {
            name: value for name in ("train", "text_column") if isinstance(value := values.get(name), str)
        }
        return values | {name: [value] if value else [] for name, value in single.items()}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.dataset and self.train:
            raise ValueError("give either a data set or a training file, not both")
        return self

    @property
    def data_name(self) -> str:
        """A short name for the training data, after which a run's folder is called."""
        return self.dataset or (Path(self.train[0]).stem if self.train else "text")


class FeatureSettings(Settings):
    """The features that both the tagger and the detector can use."""

    max_word_length: _Inherited[Annotated[int, Field(ge=2)]] = 20
    """The character CNN sees only the two ends of a longer word."""
    lexicons: _Inherited[_Resource[list[str]]] = []
    """Lexicons (gazetteers), by name or path. Their matches in the text are features."""
    lexicon_matching: _ForNewFeatures[list[Matching]] = ["exact"]
    """One value for all lexicons, or one for each."""
    lexicon_encoding: _ForNewFeatures[Encoding] = "bioes"
    """Whether a token's feature gives its BIOES position in a match, or only says that there is one."""

    @model_validator(mode="after")
    def _has_a_matching_for_each_lexicon(self) -> Self:
        if self.lexicons and len(self.lexicon_matching) not in (1, len(self.lexicons)):
            raise ValueError("lexicon_matching needs one value for all lexicons, or one for each")
        return self


class VectorSettings(Settings):
    """The tagger's word vectors, and how words are looked up in them."""

    vectors: _Inherited[_Resource[list[str]]] = ["glove", "en"]
    """The tables of word vectors: named sets, vector files, models, or `none` for random vectors that are learnt."""
    vector_size: Annotated[_ForNewFeatures[PositiveInt], ValueFor(Case.FORMAT_1, 64)] = 80
    """Wider vectors are reduced to this many principal components."""
    vector_megabytes: Annotated[_ForNewFeatures[PositiveFloat], ValueFor(Case.FORMAT_1, 12.8)] = 4.6
    """The room that all tables together may take in the file. The rarest words are left out."""
    en_share: Annotated[_ForNewFeatures[PositiveFloat], ValueFor(Case.FORMAT_1, 0.25)] = 1.0
    """The room that a model's table gets, relative to each other table."""
    compress_vectors: Annotated[_Design[bool], ValueFor(Case.FORMAT_1, False)] = True
    """Whether large tables are product-quantised."""
    fold_digits: _Inherited[bool] = False
    """Whether each run of digits is looked up as 0."""
    split_digits: _Inherited[bool] = False
    """Whether tokens are split at each digit."""


class SupervisionSettings(Settings):
    """What the tagger learns from, beside complete labels."""

    init: Annotated[_Resource[str | None], _unset_by("", "none")] = None
    """The model that training starts from."""
    keep_types: bool = False
    """Whether that model keeps its types, and only learns the data's beside them."""
    added_units: NonNegativeInt = 48
    """With `keep_types`, the units that each layer gets for the new types."""
    names: Annotated[_Name, Trait.NAME_OR_PATH] = None
    """A list of names, for distant supervision."""
    name_variants: Annotated[bool, ValueFor(Case.FORMAT_2, False)] = True
    """Whether those names also match in other letter cases, and with their hyphens spaced in other ways."""
    names_as_lexicon: Annotated[bool, ValueFor(Case.FORMAT_2, False)] = True
    """Whether the model holds that list as a lexicon."""
    partial: Annotated[Partial | None, _unset_by("", "none")] = None
    """What unmarked tokens may hide."""
    entity_share: Annotated[_Proportion | None, _unset_by("", "auto")] = None
    """With partial labels, the expected share of tokens that are in entities."""
    train_on_dev: bool = False
    """Whether the dev set joins the training set. There is then no dev score, and the last epoch is kept."""


class DistillationSettings(Settings):
    """The teacher that labels `text`, and how its sentences are mixed with the labelled ones."""

    teacher: Annotated[_Name, Trait.NAME_OR_PATH, Trait.PER_MACHINE] = None
    """An encoder to fine-tune, a trained tagger, or with `teacher_url` the name of a chat model."""
    teacher_url: Annotated[_Name, Trait.PER_MACHINE] = None
    """The address of a server that speaks OpenAI's chat protocol."""
    types: _File[_Name] = None
    """The TOML file that describes the types to a chat model."""
    concurrency: Annotated[PositiveInt, Trait.PER_MACHINE] = 4
    """The most requests to a chat model that are open at once."""
    budget: Annotated[PositiveInt | None, _unset_by("", "auto")] = None
    """The most texts or sentences that the teacher labels. By default the kind of teacher decides."""
    teacher_types: list[Annotated[str, Field(pattern="^[^=]+=[^=]+$")]] = []
    """Renamings of the teacher's types, such as `GPE=LOC`."""
    taught_per_epoch: PositiveInt = 14_000
    """How many of the teacher's sentences each epoch adds to the labelled ones."""
    labelled_share: Annotated[Share, ValueFor(Case.FORMAT_2, 0.0)] = 0.1
    """The labelled sentences are repeated until they make up at least this share of an epoch."""
    last_pass: Annotated[bool, ValueFor(Case.FORMAT_2, False)] = True
    """Whether the last epoch has the labelled sentences only."""
    keep_better: Annotated[bool, ValueFor(Case.FORMAT_2, False)] = True
    """Whether a model of the labels alone is trained too, and kept if it beats the student on the dev set."""


class OptimiserSettings(Settings):
    """How both the tagger and the detector take their steps."""

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    """Decides the initial weights and every random choice in training."""
    threads: Annotated[PositiveInt, Trait.PER_MACHINE] = 1
    """The number of threads that one TensorFlow operation may use."""
    optimizer: _Searchable[Literal["adam", "sgd", "adadelta"]] = "adam"
    """The optimiser of all weights but the word vectors, which always learn by SGD."""
    clip_norm: _Searchable[NonNegativeFloat] = 5.0
    """The largest norm of the gradient for each sentence, or 0 for no clipping."""


class LearningSettings(Settings):
    """How long and how fast the tagger learns."""

    epochs: _AutoCount = None
    """The number of passes over the training data. By default the amount of data decides."""
    batch_size: _AutoCount = None
    """The number of sentences in a batch. By default the amount of data decides."""
    equal_length_batches: _Searchable[bool] = False
    """Whether all sentences in a batch have the same length."""
    learning_rate: Annotated[
        _Searchable[PositiveFloat], ValueFor(Case.FINE_TUNING, 0.002), ValueFor(Case.ADDING_TYPES, 0.006)
    ] = 0.003
    """The highest learning rate, which the `schedule` scales."""
    schedule: _Searchable[Literal["cosine", "constant"]] = "cosine"
    """Whether the learning rates warm up and then follow a cosine down to 0, or stay constant."""
    weight_decay: _Searchable[NonNegativeFloat] = 0.1
    """The strength of decoupled weight decay on the kernels."""
    anchoring: Annotated[_Searchable[NonNegativeFloat], ValueFor(Case.FORMAT_1, 0.0)] = 2.0
    """In fine-tuning, a weight decay toward the starting model's weights (L2-SP)."""
    update_vectors: Annotated[
        _Searchable[bool], ValueFor(Case.FINE_TUNING, True), ValueFor(Case.REQUIRED_FOR_ADDING_TYPES, False)
    ] = False
    """Whether training changes the pretrained vectors of the training words."""
    word_learning_rate: Annotated[_Searchable[PositiveFloat], ValueFor(Case.FINE_TUNING, 0.02)] = 0.1
    """The learning rate of the word vectors."""
    average_weights: Annotated[bool, ValueFor(Case.FORMAT_1, False)] = True
    """Whether an epoch is scored and kept as the mean of its steps' weights."""
    converged_f1: Share = 0.0
    """A run has failed unless it beats this F1 on the last `converged_on` training sentences."""
    converged_on: PositiveInt = 5000
    """The number of training sentences on which `converged_f1` is checked."""


class AugmentationSettings(Settings):
    """How the tagger's training sentences are changed in each epoch."""

    entity_sentences: _Searchable[Share] = 0.75
    """Sentences with entities are repeated, in place of others, until they make up this share."""
    word_dropout: Annotated[
        _Searchable[Share],
        ValueFor(Case.FORMAT_2, 0.05),
        ValueFor(Case.FINE_TUNING, 0.05),
        ValueFor(Case.ADDING_TYPES, 0.05),
    ] = 0.08
    """The share of words that are looked up as unknown."""
    lower_case: _Searchable[Share] = 0.1
    """The share of sentences that are put in lower case."""
    upper_case: _Searchable[Share] = 0.04
    """The share of sentences that are put in upper case."""
    swap_names: Annotated[Share | None, _unset_by("auto"), Trait.AUTO, Trait.SEARCHABLE] = None
    """The share of entities that are replaced by another of their type."""


class FinishingSettings(Settings):
    """What happens to the tagger after its last epoch: it is made smaller, retrained and calibrated."""

    prune: Annotated[_Design[Share], ValueFor(Case.FORMAT_1, 0.0), ValueFor(Case.FORMAT_2, 0.225)] = 0.5
    """The share of the encoder's units that are removed."""
    prune_stacks: Annotated[_Design[bool], ValueFor(Case.FORMAT_2, False)] = True
    """Whether an encoder of several layers is pruned too."""
    narrow_to: Annotated[
        _Design[NonNegativeInt],
        ValueFor(Case.FORMAT_1, 112),
        ValueFor(Case.FINE_TUNING, 0),
        ValueFor(Case.REQUIRED_FOR_ADDING_TYPES, 0),
    ] = 62
    """The size to which the encoder's inputs are projected. With 0, the model is neither narrowed nor pruned."""
    retraining: Annotated[
        _Design[NonNegativeFloat], ValueFor(Case.FORMAT_1, 0.0), ValueFor(Case.FORMAT_2, 0.2)
    ] = 0.25
    """The smaller model trains on for this share of the run's epochs."""
    prune_tolerance: _Design[NonNegativeFloat] = 1.0
    """If it is still more points of dev F1 behind than this, the full model is kept."""
    calibrate: bool = True
    """Whether a temperature, a bonus for entities and a minimum score are fitted on the dev set."""
