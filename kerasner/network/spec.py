"""A model taken apart: what training hands to export, and what fine-tuning takes back from a file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from kerasner.arrays.hashing import HashTable
from kerasner.features.characters import Alphabet
from kerasner.features.featuriser import Featuriser
from kerasner.features.vocabulary import TIERS, Vocabulary
from kerasner.lexicon.matching import Lexicon
from kerasner.network.description import Description
from kerasner.text.tokens import Tokenizer

Weights: TypeAlias = dict[str, NDArray[Any]]

_VOCABULARY, _LEXICON, _CLASSES = "vocabulary_{}", "lexicon_{}", "classes"


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """`weights` have their Keras names and layouts. `classes` are a detector's ordinary words.

    `kerasner.network.weights` describes the further entries that compression adds.
    """

    description: Description
    featuriser: Featuriser
    weights: Weights
    classes: Vocabulary | None = None

    def without_order(self) -> "ModelSpec":
        """Sort every table by its words' hashes.

        Training lists words as they first came, which would give texts away.
        """
        weights, vocabularies, classes = dict(self.weights), [], self.classes
        for number, vocabulary in enumerate(self.featuriser.vocabularies):
            order = vocabulary.sorting()
            vocabularies.append(vocabulary.select(order))
            for name in (f"words_{number}/codes", f"words_{number}/scales"):
                weights[name] = weights[name][np.r_[0, order + 1]]
        if classes is not None:
            order, others = classes.sorting(), len(weights["output/bias"]) - len(classes)
            classes = classes.select(order)
            for name in ("output/kernel", "output/bias"):
                weights[name] = weights[name][..., np.r_[np.arange(others), order + others]]
        return ModelSpec(
            self.description, replace(self.featuriser, vocabularies=tuple(vocabularies)), weights, classes
        )

    def named(self) -> "ModelSpec":
        """Give each table the name under which `restore` looks for it."""
        vocabularies = (
            replace(v, name=_VOCABULARY.format(n)) for n, v in enumerate(self.featuriser.vocabularies)
        )
        lexicons = (replace(x, name=_LEXICON.format(n)) for n, x in enumerate(self.featuriser.lexicons))
        featuriser = replace(self.featuriser, vocabularies=tuple(vocabularies), lexicons=tuple(lexicons))
        classes = None if self.classes is None else replace(self.classes, name=_CLASSES)
        return replace(self, featuriser=featuriser, classes=classes)

    def settings(self) -> dict[str, Any]:
        """Give all of the featuriser but its tables, for JSON."""
        featuriser = self.featuriser
        lexicon_settings = ("categories", "encoding", "folds_digits", "blake2b")
        return {
            "tokenizer": asdict(featuriser.tokenizer),
            "splits_digits": featuriser.splits_digits,
            "alphabet": featuriser.alphabet.characters,
            "max_word_length": featuriser.alphabet.max_length,
            "vocabularies": [
                {"cased": v.cased, "folds_digits": v.folds_digits} for v in featuriser.vocabularies
            ],
            "lexicons": [{name: getattr(x, name) for name in lexicon_settings} for x in featuriser.lexicons],
        }

    @classmethod
    def restore(cls, description: Description, settings: Mapping[str, Any], tensors: Weights) -> "ModelSpec":
        """Put a model together again from its `settings` and its graph's named tensors."""

        def vocabulary(name: str, **options: Any) -> Vocabulary:
            keys, tiers = HashTable.read(tensors, name, TIERS)
            return Vocabulary(keys, tiers.astype(np.uint8), **options)

        def lexicon(name: str, categories: list[str], **options: Any) -> Lexicon:
            ways = tensors[f"{name}/ways"]
            keys, rows = HashTable.read(tensors, name, len(ways) + 1)
            return Lexicon(tuple(categories), keys=keys, rows=rows - 1, ways=ways, **options)

        featuriser = featuriser_of(
            settings,
            [
                vocabulary(_VOCABULARY.format(n), **options)
                for n, options in enumerate(settings["vocabularies"])
            ],
            [lexicon(_LEXICON.format(n), **options) for n, options in enumerate(settings["lexicons"])],
        )
        classes = (
            vocabulary(_CLASSES, cased=True, folds_digits=True) if description.kind == "detector" else None
        )
        tables = (_VOCABULARY.format(""), _LEXICON.format(""), _CLASSES)
        return cls(
            description, featuriser, {k: v for k, v in tensors.items() if not k.startswith(tables)}, classes
        )


def featuriser_of(
    settings: Mapping[str, Any], vocabularies: list[Vocabulary], lexicons: list[Lexicon]
) -> Featuriser:
    """Make a featuriser from stored settings and its tables."""
    alphabet = Alphabet(settings["alphabet"], settings["max_word_length"])
    tokenizer = Tokenizer.from_json(settings["tokenizer"])
    return Featuriser(tokenizer, alphabet, tuple(vocabularies), tuple(lexicons), settings["splits_digits"])


def named_tensors(graph: bytes) -> Weights:
    """Give the constants of a serialised model that have names of their own."""
    try:
        model = onnx.load_model_from_string(graph).graph
    except DecodeError as error:
        raise ValueError("not an ONNX model") from error
    public = {value.name for value in (*model.input, *model.output)}
    named = (tensor for tensor in model.initializer if tensor.name[0] != "_" and tensor.name not in public)
    return {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in named}
