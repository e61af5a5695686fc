"""Drawing the training sentences from the teacher's passages and the generated texts."""

import random
from collections.abc import Sequence

from everyday import everyday_texts
from labels import as_documents
from names import Names
from variations import varied

from kerasner.corpus.types import Document, Sentence, sentences_of

WEIGHTS = {
    "wikinews": 5, "masc": 3.5, "oanc-press": 3, "speeches": 1, "factbook": 1, "wikipedia": 1,
    "oanc-travel-and-books": 0.8, "oanc-government": 0.8, "novels": 0.7, "oanc-science": 0.7,
}  # fmt: skip
"""How often each source's sentences are drawn, beside Wikipedia's. News and informal text are scarce."""
_WITHOUT_NAMES = 0.55
"""The weight of a sentence that has no person, organisation or place, since it teaches less."""
_SWAPPED, _SWAPPED_IF_REPEATED = 0.1, 0.3
_LONGEST = 100


def draw_sentences(
    passages: Sequence[tuple[str, Document]], names: Names, count: int, rng: random.Random
) -> list[Sentence]:
    """Draw training sentences, each with changes of its own.

    The sampling is systematic: a sentence whose weight calls for 2.4 draws is drawn two or three times.

    Args:
        passages: The name of each labelled passage's source, and the passage.
        names: The names to swap and fill in.
        count: About how many sentences to draw.
        rng: The source of all choices.

    Returns:
        The sentences, in no useful order.
    """
    weighted = [
        (sentence, source, WEIGHTS[source] * (1 if _has_names(sentence) else _WITHOUT_NAMES))
        for source, document in passages
        for sentence in document.sentences
        if len(sentence.tokens) <= _LONGEST and not _has_markup(sentence)
    ]
    scale = count / sum(weight for *_, weight in weighted)
    return [
        varied(sentence, names, _SWAPPED_IF_REPEATED if WEIGHTS[source] > 1 else _SWAPPED, rng)
        for sentence, source, weight in weighted
        for _ in range(int(weight * scale + rng.random()))
    ]


def generate_sentences(names: Names, count: int, rng: random.Random) -> list[Sentence]:
    """Give the sentences of `count` generated everyday texts, split as the model will split them."""
    texts = everyday_texts(names, count, rng)
    documents = as_documents([text for text, _ in texts], [entities for _, entities in texts])
    return sentences_of(documents)


def _has_markup(sentence: Sentence) -> bool:
    """The teacher leaves the names in leftovers such as `<ref name="Lee">` unmarked, which would teach the opposite."""
    return "=" in sentence.tokens and '"' in sentence.tokens


def _has_names(sentence: Sentence) -> bool:
    return any(span.label in ("PER", "ORG", "LOC") for span in sentence.spans)
