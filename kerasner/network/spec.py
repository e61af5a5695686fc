"""A model taken apart: what training hands to export, and what fine-tuning takes back from a file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from kerasner.arrays.hashing import HashTable
from kerasner.features.characters import Alphabet
from kerasner.features.featuriser import Featuriser
from kerasner.features.vocabulary import TIERS, Vocabulary
from kerasner.lexicon.matching import Lexicon
from kerasner.network.architecture import Architecture, Components
from kerasner.network.description import Description
from kerasner.network.weights import Weights
from kerasner.text.tokens import Tokenizer

_VOCABULARY, _LEXICON, _CLASSES = "vocabulary_{}", "lexicon_{}", "classes"


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """Everything from which a model's graph is built.

    Attributes:
        description: The model's kind, types, settings and sources.
        featuriser: Its tokeniser, alphabet, vocabularies and lexicons.
        weights: Its weights, with their Keras names and layouts. `kerasner.network.weights` describes the entries
            that compression adds.
        classes: A detector's ordinary words, each of which is a class of its softmax.
        encoder_function: The serialised ONNX function of an encoder that tf2onnx converted, if it has one.
    """

    description: Description
    featuriser: Featuriser
    weights: Weights
    classes: Vocabulary | None = None
    encoder_function: bytes = b""

    @cached_property
    def architecture(self) -> Architecture:
        """The settings of a tagger's network."""
        return Architecture(**self.description.architecture)

    @cached_property
    def components(self) -> Components:
        """A tagger's embedder, encoder and decoder."""
        return self.architecture.components()

    def with_settings(self, **changes: Any) -> "ModelSpec":
        """Give the same model with `changes` to settings of its network that do not affect the weights."""
        architecture = self.description.architecture | changes
        return replace(self, description=replace(self.description, architecture=architecture))

    def without_order(self) -> "ModelSpec":
        """Give the same model with every table sorted by the hashes of its words.

        Training lists the words in the order in which it met them, which would give the training text away.
        """
        weights, vocabularies, classes = dict(self.weights), [], self.classes
        for number, vocabulary in enumerate(self.featuriser.vocabularies):
            order = vocabulary.key_order()
            vocabularies.append(vocabulary.select(order))
            for name in (f"words_{number}/codes", f"words_{number}/scales"):
                weights[name] = weights[name][np.r_[0, order + 1]]
        if classes is not None:
            order, others = classes.key_order(), len(weights["output/bias"]) - len(classes)
            classes = classes.select(order)
            for name in ("output/kernel", "output/bias"):
                weights[name] = weights[name][..., np.r_[np.arange(others), order + others]]
        featuriser = replace(self.featuriser, vocabularies=tuple(vocabularies))
        return replace(self, featuriser=featuriser, weights=weights, classes=classes)

    def with_table_names(self) -> "ModelSpec":
        """Give the same model with each hash table named as `restore` expects to find it in a graph."""
        vocabularies = (
            replace(v, name=_VOCABULARY.format(n)) for n, v in enumerate(self.featuriser.vocabularies)
        )
        lexicons = (replace(x, name=_LEXICON.format(n)) for n, x in enumerate(self.featuriser.lexicons))
        featuriser = replace(self.featuriser, vocabularies=tuple(vocabularies), lexicons=tuple(lexicons))
        classes = None if self.classes is None else replace(self.classes, name=_CLASSES)
        return replace(self, featuriser=featuriser, classes=classes)

    def settings(self) -> dict[str, Any]:
        """Give all of the featuriser but its tables, in a form that can be stored as JSON."""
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
    def restore(cls, description: Description, settings: Mapping[str, Any], graph: bytes) -> "ModelSpec":
        """Take a model file apart again.

        Args:
            description: The file's description.
            settings: What `settings` gave when the file was written.
            graph: The file's serialised graph.

        Returns:
            The model, from which the same graph can be built.

        Raises:
            ValueError: If `graph` is not an ONNX model.
        """
        model = parse_model(graph)
        tensors = named_tensors(model)

        def vocabulary(name: str, **options: Any) -> Vocabulary:
            keys, tiers = HashTable.read(tensors, name, TIERS)
            return Vocabulary(keys, tiers.astype(np.uint8), **options)

        def lexicon(name: str, categories: list[str], **options: Any) -> Lexicon:
            kinds = tensors[f"{name}/ways"]
            keys, rows = HashTable.read(tensors, name, len(kinds) + 1)
            return Lexicon(tuple(categories), keys=keys, rows=rows - 1, match_kinds=kinds, **options)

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
        weights = {name: value for name, value in tensors.items() if not name.startswith(tables)}
        function = model.functions[0].SerializeToString() if model.functions else b""
        return cls(description, featuriser, weights, classes, function)


def featuriser_of(
    settings: Mapping[str, Any], vocabularies: list[Vocabulary], lexicons: list[Lexicon]
) -> Featuriser:
    """Make a featuriser from its stored `settings`, its `vocabularies` and its `lexicons`."""
    alphabet = Alphabet(settings["alphabet"], settings["max_word_length"])
    tokenizer = Tokenizer.from_json(settings["tokenizer"])
    return Featuriser(tokenizer, alphabet, tuple(vocabularies), tuple(lexicons), settings["splits_digits"])


def parse_model(graph: bytes) -> onnx.ModelProto:
    """Parse a serialised ONNX model, or raise ValueError."""
    try:
        return onnx.load_model_from_string(graph)
    except DecodeError as error:
        raise ValueError("not an ONNX model") from error


def named_tensors(model: onnx.ModelProto) -> Weights:
    """Give the constants of an ONNX `model` that have names of their own, which are its weights and tables."""
    graph = model.graph
    public = {value.name for value in (*graph.input, *graph.output)}
    named = (tensor for tensor in graph.initializer if tensor.name[0] != "_" and tensor.name not in public)
    return {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in named}
