"""Starting from a trained model, with the same or new labels. Importing this does not import TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.types import Sentence, Source, labels_of
from kerasner.errors import KerasnerError
from kerasner.features.featuriser import Featuriser
from kerasner.modelfile.model_file import ModelFile
from kerasner.models.weights import named_variables, stored_vectors
from kerasner.network.weights import keras_weights
from kerasner.text.tags import ROLES, bioes_tags

if TYPE_CHECKING:
    from kerasner.models.tagger import TaggerModel

FINE_TUNING = {"learning_rate": 0.002, "update_vectors": True, "word_learning_rate": 0.02, "narrow_to": 0}
"""The defaults that differ when training starts from a model."""
NEW_TYPES = {"learning_rate": 0.006, "input_dropout": 0.1, "dropout": 0.25}
"""The defaults that differ when the model keeps its types, and only the units that are added to it learn."""
KEEPING_TYPES = {"update_vectors": False, "narrow_to": 0}
"""The settings that would otherwise change what such a model makes of a word."""
UNUSED_IN_FINE_TUNING = (
    "vector_size",
    "vector_megabytes",
    "en_share",
    "lexicon_matching",
    "lexicon_encoding",
)

_FEW_SENTENCES = 500
_SYNONYMS = {
    "person": "per", "people": "per", "location": "loc", "place": "loc", "gpe": "loc", "organization": "org",
    "organisation": "org", "corporation": "org", "company": "org", "group": "org", "norp": "misc",
    "facility": "fac", "creative-work": "work_of_art", "creative_work": "work_of_art",
}  # fmt: skip


def meaning(label: str) -> str:
    """Give the same name to types that mean the same, such as `person` and `PER`."""
    return _SYNONYMS.get(label.casefold(), label.casefold())


def inherited_settings(model: str) -> dict[str, Any]:
    """Give the settings that a starting model decides: its network's shape, and how it reads words."""
    file = ModelFile.read(model)
    shape = {
        k: v
        for k, v in file.description.architecture.items()
        if k not in ("dropout", "input_dropout", "context")
    }
    return shape | {
        "vectors": [],
        "lexicons": [],
        "max_word_length": file.settings["max_word_length"],
        "split_digits": file.settings["splits_digits"],
        "fold_digits": any(vocabulary["folds_digits"] for vocabulary in file.settings["vocabularies"]),
    }


@dataclass(frozen=True)
class Pretrained:
    """A trained tagger's parts. `sources` lists the model itself, and then what it was made from."""

    featuriser: Featuriser
    labels: list[str]
    weights: dict[str, NDArray[Any]]
    sources: list[Source]
    architecture: dict[str, Any]

    @classmethod
    def read(cls, model: str) -> "Pretrained":
        """Read an .onnx file, a run folder, or `en`."""
        parts = ModelFile.read(model).spec()
        terms = "fine-tuned: the terms of its sources, listed here, still apply"
        sources = [Source("model", Path(model).name, terms), *parts.description.sources]
        return cls(
            parts.featuriser,
            parts.description.labels,
            keras_weights(parts.weights),
            sources,
            dict(parts.description.architecture),
        )

    def vectors(self) -> list[NDArray[np.float32]]:
        """Give each word table as floats, with row 0 for unknown words."""
        return [stored_vectors(self.weights, number) for number in range(len(self.featuriser.vocabularies))]

    def trust(self, sentences: Sequence[Sentence]) -> float:
        """Say from 0 to 1 how near training should stay to this model.

        That is the share of the entities whose type it knows, and less as the data outweighs what it has learnt.
        """
        known, counts = set(map(meaning, self.labels)), labels_of(sentences)
        share = sum(n for label, n in counts.items() if meaning(label) in known) / max(counts.total(), 1)
        return share * min(_FEW_SENTENCES / len(sentences), 1.0)

    def copy_into(self, model: "TaggerModel") -> None:
        """Copy all weights but the word tables and those of context.

        A label keeps the outputs of the old one with its meaning.
        """
        variables = named_variables(model)
        old = {id(variable): self.weights.get(name) for name, variable in variables.items()}
        new: dict[int, Any] = old | {
            id(w): None for w in (*model.context, *(w for t in model.tables for w in t.weights))
        }
        blend, sharpness = _tag_blend(self.labels, model.labels), new.pop(id(model.sharpness))
        for weight in (weight for head in model.heads for weight in head.weights):
            new[id(weight)] = new[id(weight)] @ blend
        if model.shape.transitions:
            for weight in model.crf.weights:
                new[id(weight)] = new[id(weight)] @ blend / sharpness
            new[id(model.crf.transitions)] = blend.T @ new[id(model.crf.transitions)]
        if model.shape.char_filters:
            known = new[id(characters := model.char_cnn.embeddings)]
            new[id(characters)] = np.concatenate([known, characters.numpy()[len(known) :]])
        for name, variable in variables.items():
            if (value := new.get(id(variable))) is None:
                continue
            if value.shape != tuple(variable.shape):
                raise KerasnerError(f"the settings give {name} another shape than the starting model's")
            variable.assign(value)
        if model.shape.projection:
            # All that the LSTM knows of a word comes through it, and a small corpus would pull it out of true.
            model.mixers[-1].trainable = False


def _tag_blend(old: Sequence[str], new: Sequence[str]) -> NDArray[np.float32]:
    """Give each old tag's share in each new one. An unrelated label starts from the mean of the old labels."""

    rows, columns = ({tag: at for at, tag in enumerate(bioes_tags(labels))} for labels in (old, new))
    blend = np.zeros((len(rows), len(columns)), np.float32)
    blend[rows["O"], columns["O"]] = 1
    for label in new:
        related = [label] if label in old else [own for own in old if meaning(own) == meaning(label)] or old
        for role in ROLES:
            blend[[rows[f"{role}-{other}"] for other in related], columns[f"{role}-{label}"]] = 1 / len(
                related
            )
    return blend
