"""The description that a model file holds of itself, which is stored as JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from kerasner.corpus.types import Source


class Reference(NamedTuple):
    """A fixed text with the model's output on it, by which a runtime can check that it runs the model correctly.

    Attributes:
        text: The text.
        entities: The start, end, label and score of each entity that the model found when its file was made.
    """

    text: str
    entities: list[tuple[int, int, str, float]]


@dataclass(frozen=True)
class Description:
    """A model's kind, network settings and sources.

    Attributes:
        kind: "tagger" for a model that finds and labels entities, or "detector" for one that flags unseen names.
        labels: The entity types that a tagger finds. A detector counts these types as entities, or all types if there
            are none.
        architecture: The settings of the network.
        sources: The names and licences of all that the model was made from.
        made_by: The release that wrote the file.
        quantized: Whether the network is int8.
        threshold: A detector flags a word when no class reaches this probability.
        least_score: The minimum score. A tagger leaves out the entities that score below it.
        redacts: Whether a tagger gives the spans to hide, as `kerasner.network.redaction` finds them.
        reference: Texts with the model's outputs on them.
    """

    kind: Literal["tagger", "detector"]
    labels: list[str]
    architecture: dict[str, Any]
    sources: list[Source]
    made_by: str
    quantized: bool = False
    threshold: float = 0.5
    least_score: float = 0.0
    redacts: bool = False
    reference: list[Reference] = field(default_factory=list)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Description":
        """Rebuild a description from `values`, the result of `dataclasses.asdict` after a round trip through JSON."""
        reference = [Reference(text, list(map(tuple, found))) for text, found in values["reference"]]
        typed: dict[str, Any] = {
            "sources": [Source(*source) for source in values["sources"]],
            "reference": reference,
        }
        return cls(**values | typed)
