"""The first stage of choosing texts to label: uncertainty sampling in one pass over a pool of any size.

An entity with the score p has the uncertainty 2 sqrt(p (1 - p)). That is the standard deviation of its being right,
scaled to be 1 at p = 0.5. A text's utility is

    (sum of the uncertainties of its distinct names) / (its characters + 40) + noise

where the noise lies in [0, 0.002) and comes from a hash of the text, so that the result is repeatable. The texts with
the highest utility are kept in a buffer. Whenever that has doubled in size it is cut back, and near copies are
dropped. `kerasner.labelling.selection` makes the final choice from this shortlist.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kerasner.labelling.duplicates import SeenTexts, key_of, words_of
from kerasner.labelling.names import NameList
from kerasner.runtime.tagger import Entity, Tagger, type_names
from kerasner.text.pieces import Piece, in_groups, utf8

_RECALL = 3.0
"""The pool is tagged at this recall, so that the entities which the model only suspects are seen too."""
_COST_OF_OPENING = 40
"""What it costs a person to open a document, in characters of reading."""
_UNCERTAINTY_OF_MISSED_NAME = 0.5
"""The uncertainty that is assigned to a name of the user's list which the model does not find."""
_EXPLORATION = 0.002
"""The most noise that is added to a text's utility, so that texts without any entity are sometimes kept."""
_MAX_KEYS = 200_000
_WORD = re.compile(r"\w+")


class Candidate(NamedTuple):
    """A text on the shortlist.

    Attributes:
        piece: The text, with the place that it came from.
        uncertainties: The model's uncertainty about each name in it, from 0 to 1.
    """

    piece: Piece
    uncertainties: dict[str, float]

    @property
    def cost(self) -> int:
        """The work of labelling the text, in characters."""
        return len(self.piece.text) + _COST_OF_OPENING


def for_types(tagger: Tagger, types: Iterable[str] | None) -> tuple[Tagger, list[str]]:
    """Restrict a tagger to the types that will be labelled, so that no text is chosen for the sake of another.

    Args:
        tagger: The model.
        types: The types that will be labelled, in any letter case, or None for all of the model's.

    Returns:
        The restricted tagger, and those of `types` that it lacks.
    """
    if types is None:
        return tagger, []
    names = type_names(types)
    known = set(map(str.casefold, tagger.model.description.labels))
    shared = [name for name in names if name.casefold() in known]
    return Tagger(tagger.model, tagger.threads, tagger.recall, shared), [n for n in names if n not in shared]


def shortlist(
    tagger: Tagger, pieces: Iterable[Piece | None], size: int, labelled: SeenTexts, names: NameList | None
) -> tuple[list[Candidate], int]:
    """Find the texts of a pool that have the highest utility. Memory does not grow with the pool.

    Args:
        tagger: The model whose uncertainty is measured.
        pieces: The pool. None marks a pause in a stream of input.
        size: The most texts to keep.
        labelled: The texts that are already labelled. Near copies of these are left out.
        names: A list of known names. One that the model misses counts as uncertain.

    Returns:
        The best texts, best first and with no near copies among them, and the number of texts that were read.
    """
    kept: list[tuple[float, Candidate]] = []
    seen_keys: set[int] = set()
    texts, cutoff, high_recall = 0, -1.0, tagger.with_recall(_RECALL)
    for group in in_groups(piece for piece in pieces if piece is None or piece.text.strip()):
        texts += len(group)
        for piece, entities in high_recall.tag_pieces(group):
            candidate = Candidate(piece, _uncertainties(piece.text, entities, names))
            noise = zlib.crc32(utf8(piece.text)) / 2**32
            utility = sum(candidate.uncertainties.values()) / candidate.cost + _EXPLORATION * noise
            if utility > cutoff and (key := key_of(words_of(piece.text))) not in seen_keys:
                seen_keys.add(key)
                kept.append((utility, candidate))
        if len(kept) >= 2 * size:
            kept = _best(kept, size, labelled)
            cutoff = kept[-1][0] if len(kept) == size else cutoff
            seen_keys = seen_keys if len(seen_keys) < _MAX_KEYS else set()
    return [candidate for _, candidate in _best(kept, size, labelled)], texts


def _best(
    rows: list[tuple[float, Candidate]], size: int, labelled: SeenTexts
) -> list[tuple[float, Candidate]]:
    best: list[tuple[float, Candidate]] = []
    seen = SeenTexts()
    for row in sorted(rows, key=lambda row: -row[0]):
        words = words_of(row[1].piece.text)
        if not labelled.has_near_copy(words) and not seen.has_near_copy(words):
            seen.add(words)
            best.append(row)
            if len(best) == size:
                break
    return best


def _uncertainties(text: str, entities: Sequence[Entity], names: NameList | None) -> dict[str, float]:
    """Return the uncertainty of each predicted name, and of each first word of a known name that was missed."""
    uncertainties = {e.text: 2 * max(e.score * (1 - e.score), 0) ** 0.5 for e in entities}
    if names:
        found = {word for entity in entities for word in _WORD.findall(entity.text)}
        uncertainties |= dict.fromkeys(
            sorted(names.first_words.intersection(_WORD.findall(text)) - found), _UNCERTAINTY_OF_MISSED_NAME
        )
    return uncertainties
