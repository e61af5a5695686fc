"""A tagger whose results are given, so that the tests of redaction do not depend on a model."""

from dataclasses import dataclass, replace

from kerasner import Entity

TYPES = tuple("PERSON USERNAME EMAIL PHONE ADDRESS ID SECRET BIRTH_DATE URL ORG LOC DATE".split())


@dataclass(frozen=True)
class StubTagger:
    """Finds the first whole occurrence of each string of `found` in each piece, and of `nearly` above recall 0."""

    found: dict
    nearly: tuple = ()
    labels: tuple = TYPES
    recall: float = 0

    def with_types(self, types):
        return replace(self, labels=tuple(types))

    def with_recall(self, recall):
        return replace(self, recall=recall)

    def tag(self, text, offset=0):
        found = self.found | dict.fromkeys(self.nearly if self.recall > 0 else (), "PERSON")
        return sorted(
            Entity(offset + text.index(value), offset + text.index(value) + len(value), label, value, 0.9)
            for value, label in found.items()
            if value in text and label in self.labels
        )

    def tag_many(self, texts):
        return map(self.tag, texts)

    def tag_pieces(self, pieces):
        return [(piece, self.tag(piece.text, piece.offset)) for piece in pieces]
