"""The second stage of choosing texts to label: a diverse batch from the shortlist, by greedy selection.

The most uncertain texts tend to repeat the same few names. So texts are chosen one at a time, and each choice lowers
the gain of the texts that resemble it. The gain of a text is

    (sum over its names n of u(n) 0.3^a(n) + 0.1 * sum over its words w of log(1 + f(w)) 0.3^b(w)) / cost

where u(n) is the model's uncertainty about the name, a(n) counts the chosen texts that have the name, f(w) counts the
candidates that have the word, b(w) counts the labelled and chosen texts that have the word, and the cost is
`Candidate.cost`. A gain can only fall as texts are chosen (the objective is submodular), so the lazy greedy algorithm
of Minoux (1978) makes the same choices as recomputing every gain at every step would.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence

from kerasner.labelling.duplicates import SeenTexts, words_of
from kerasner.labelling.names import NameList
from kerasner.labelling.pool import Candidate, shortlist
from kerasner.runtime.tagger import Tagger
from kerasner.text.pieces import Piece

_MIN_CANDIDATES, _CANDIDATES_PER_TEXT = 2000, 10
_NEW_WORD_WEIGHT = 0.1
"""The weight of new words in the gain, relative to uncertain names."""
_DECAY = 0.3
"""The gain from a name or a word is multiplied by this for each text that already has it."""


def most_useful(
    tagger: Tagger,
    pieces: Iterable[Piece | None],
    count: int,
    labelled: SeenTexts,
    names: NameList | None = None,
) -> tuple[list[Candidate], int]:
    """Run both stages: make a shortlist of a pool, and choose from it.

    Args:
        tagger: The model whose uncertainty is measured.
        pieces: The pool. None marks a pause in a stream of input.
        count: The most texts to choose.
        labelled: The texts that are already labelled.
        names: A list of known names, if there is one.

    Returns:
        The chosen texts, the most useful first, and the number of texts in the pool.
    """
    size = max(_MIN_CANDIDATES, _CANDIDATES_PER_TEXT * count)
    candidates, total = shortlist(tagger, pieces, size, labelled, names)
    return choose(candidates, count, labelled.words), total


def choose(candidates: Sequence[Candidate], count: int, labelled: Counter[str]) -> list[Candidate]:
    """Choose texts greedily by the gain that the module's docstring defines.

    Args:
        candidates: The shortlist.
        count: The most texts to choose.
        labelled: For each word, the number of labelled texts that have it.

    Returns:
        The chosen texts, in the order of choice.
    """
    words = [sorted(set(words_of(candidate.piece.text))) for candidate in candidates]
    frequency = Counter(word for own in words for word in own)
    name_counts: Counter[str] = Counter()
    word_counts = labelled.copy()

    def gain(at: int) -> float:
        names = sum(
            uncertainty * _DECAY ** name_counts[name]
            for name, uncertainty in candidates[at].uncertainties.items()
        )
        new = sum(math.log1p(frequency[word]) * _DECAY ** word_counts[word] for word in words[at])
        return (names + _NEW_WORD_WEIGHT * new) / candidates[at].cost

    # Lazy evaluation: the queue holds upper bounds, so only the text at its head needs its gain recomputed.
    queue = sorted((-gain(at), at) for at in range(len(candidates)))
    chosen: list[Candidate] = []
    while queue and len(chosen) < count:
        _, at = heapq.heappop(queue)
        if queue and (now := (-gain(at), at)) > queue[0]:
            heapq.heappush(queue, now)
        else:
            chosen.append(candidates[at])
            word_counts.update(words[at])
            name_counts.update(candidates[at].uncertainties.keys())
    return chosen
