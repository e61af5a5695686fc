"""Running the model for redaction, which is the step that worker processes take over."""

from dataclasses import dataclass

from kerasner.redaction.quoted_printable import readable
from kerasner.runtime.tagger import Entity, Tagger
from kerasner.text.pieces import Piece

NEARLY = "nearly "
"""What precedes the label of an entity that is found only at a higher recall."""


def nearly_recall(recall: float) -> float:
    """Give the recall at which the model finds what it nearly hides at `recall`."""
    return min(recall + 3, 20)


@dataclass(frozen=True)
class Finder:
    """Tags pieces as `Tagger.tag_pieces` does, and reads through quoted-printable encoding.

    Attributes:
        tagger: The model.
        with_nearly: Whether to tag each piece again at a higher recall. Those entities' labels start with `NEARLY`.
    """

    tagger: Tagger
    with_nearly: bool = False

    def tag_pieces(self, pieces: list[Piece]) -> list[tuple[Piece, list[Entity]]]:
        """Give each piece with its entities, of which only the offsets, labels and scores are to be used."""
        decoded = [Piece(readable(piece.text), piece.offset) for piece in pieces]
        found = [entities for _, entities in self.tagger.tag_pieces(decoded)]
        if self.with_nearly:
            eager = self.tagger.with_recall(nearly_recall(self.tagger.recall))
            for entities, (_, more) in zip(found, eager.tag_pieces(decoded), strict=True):
                entities += (entity._replace(label=NEARLY + entity.label) for entity in more)
        return list(zip(pieces, found, strict=True))
