"""What a model file says about itself."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from kerasner.corpus.types import Source


class Reference(NamedTuple):
    """A fixed text, with the start, end, label and score of each entity that the model found in it when it was made."""

    text: str
    entities: list[tuple[int, int, str, float]]


@dataclass(frozen=True)
class Description:
    """A model's kind, network settings and sources.

    A tagger finds `labels`, and leaves out an entity that scores under `least_score`. A detector counts those types as
    entities, or all types if there are none, and flags a word when no class reaches `threshold`.
    """

    kind: Literal["tagger", "detector"]
    labels: list[str]
    architecture: dict[str, Any]
    sources: list[Source]
    made_by: str
    quantized: bool = False
    threshold: float = 0.5
    least_score: float = 0.0
    reference: list[Reference] = field(default_factory=list)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Description":
        """Undo `dataclasses.asdict` and a trip through JSON."""
        reference = [Reference(text, list(map(tuple, found))) for text, found in values["reference"]]
        typed: dict[str, Any] = {
            "sources": [Source(*source) for source in values["sources"]],
            "reference": reference,
        }
        return cls(**values | typed)
