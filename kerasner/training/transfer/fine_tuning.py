"""Starting from a trained model, with the same or new entity types. Importing this does not import TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kerasner.corpus.types import Sentence, Source, labels_of
from kerasner.features.featuriser import Featuriser
from kerasner.modelfile.model_file import ModelFile
from kerasner.network.architecture import Architecture
from kerasner.network.decoders.base import INVERSE_TEMPERATURE
from kerasner.network.weights import Weights, keras_weights
from kerasner.text.tags import ROLES, bioes_tags

if TYPE_CHECKING:
    from kerasner.models.tagger import TaggerModel

_FEW_SENTENCES = 500
"""With more sentences than this, the data starts to outweigh what the starting model has learnt."""
_SYNONYMS = {
    "person": "per", "people": "per", "location": "loc", "place": "loc", "gpe": "loc", "organization": "org",
    "organisation": "org", "corporation": "org", "company": "org", "group": "org", "norp": "misc",
    "facility": "fac", "creative-work": "work_of_art", "creative_work": "work_of_art",
}  # fmt: skip


def meaning(label: str) -> str:
    """Give one name for the entity types that probably mean the same, such as `person` and `PER`.

    This is a guess: a `GROUP` may be a blood group. It may choose starting weights, but it must never remove a type.

    Args:
        label: An entity type.

    Returns:
        A name in lower case, which is equal for synonyms.
    """
    return _SYNONYMS.get(label.casefold(), label.casefold())


@dataclass(frozen=True)
class Pretrained:
    """The tagger that training starts from.

    Attributes:
        featuriser: Its tokeniser, alphabet, vocabularies and lexicons.
        labels: Its entity types.
        weights: Its weights as Keras holds them, by name.
        sources: The model itself, and then what it was made from.
        architecture: The settings of its network.
    """

    featuriser: Featuriser
    labels: list[str]
    weights: Weights
    sources: list[Source]
    architecture: Architecture

    @classmethod
    def read(cls, model: str) -> "Pretrained":
        """Read `model`, which is an .onnx file, a run folder, or `en`."""
        spec = ModelFile.read(model).spec()
        terms = "fine-tuned: the terms of its sources, listed here, still apply"
        sources = [Source("model", Path(model).name, terms), *spec.description.sources]
        return cls(
            spec.featuriser, spec.description.labels, keras_weights(spec.weights), sources, spec.architecture
        )

    def vectors(self) -> list[NDArray[np.float32]]:
        """Give each word table (1 + words, size) as floats, with row 0 for unknown words."""
        tables = (f"words_{number}" for number in range(len(self.featuriser.vocabularies)))
        return [self.weights[f"{table}/codes"] * self.weights[f"{table}/scales"] for table in tables]

    def trust(self, sentences: Sequence[Sentence]) -> float:
        """Say how near to this model training should stay.

        Args:
            sentences: The training sentences.

        Returns:
            From 0 to 1: the share of their entities whose type the model knows, and less if there are many sentences.
        """
        known, counts = set(map(meaning, self.labels)), labels_of(sentences)
        share = sum(n for label, n in counts.items() if meaning(label) in known) / max(counts.total(), 1)
        return share * min(_FEW_SENTENCES / len(sentences), 1.0)

    def copy_into(self, model: "TaggerModel") -> None:
        """Copy these weights into a new model, except for the word tables and the weights of document context.

        Each type starts from the output weights of the old type that has its name or its meaning. Temperature scaling
        is undone, so that training goes on from the scores that it left. The encoder's weights for a new lexicon
        start at zero, so at first the lexicon changes nothing.

        Args:
            model: An untrained model of the same architecture, which may have other types and one more lexicon.
        """
        model.embedder.start_from(model.embedder.with_new_lexicon(self.weights))
        for name, variable in model.encoder.named_weights().items():
            old = self.weights[name]
            variable.assign(np.pad(old, [(0, added) for added in np.subtract(variable.shape, old.shape)]))
        temperature = 1 / float(self.weights[INVERSE_TEMPERATURE])
        model.decoder.start_from(self.weights, _tag_blend(self.labels, model.labels), temperature)


def _tag_blend(old: Sequence[str], new: Sequence[str]) -> NDArray[np.float32]:
    """Give (old tags, new tags): each old tag's share in each new one. An unrelated type gets the mean of all."""
    rows, columns = ({tag: at for at, tag in enumerate(bioes_tags(labels))} for labels in (old, new))
    blend = np.zeros((len(rows), len(columns)), np.float32)
    blend[rows["O"], columns["O"]] = 1
    for label in new:
        related = (
            [label] if label in old else [other for other in old if meaning(other) == meaning(label)] or old
        )
        for role in ROLES:
            blend[[rows[f"{role}-{other}"] for other in related], columns[f"{role}-{label}"]] = 1 / len(
                related
            )
    return blend
