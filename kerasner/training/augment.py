"""Data augmentation: random changes to the training sentences, drawn afresh for every epoch."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from kerasner.config.settings import SizedConfig
from kerasner.corpus.types import Sentence
from kerasner.text.tags import Span
from kerasner.training.batches import Example


def replace_names(sentence: Sentence, substitute: Callable[[list[str], str], list[str]]) -> Sentence:
    """Replace the tokens of each entity in a sentence, which is known as mention replacement.

    Args:
        sentence: A labelled sentence, which does not change.
        substitute: Takes an entity's tokens and its label, and gives the tokens to put in its place. It is not called
            for an entity that has an uncertain token, which stays as it is.

    Returns:
        A new sentence, whose spans and uncertain tokens have moved to their new positions.
    """
    tokens: list[str] = []
    spans, done, uncertain = [], 0, sentence.uncertain or {}
    new_positions = {at: at for at in uncertain}
    for start, end, label in sentence.spans:
        tokens += sentence.tokens[done:start]
        name = sentence.tokens[start:end]
        if uncertain.keys().isdisjoint(range(start, end)):
            name = substitute(name, label)
        spans.append(Span(len(tokens), len(tokens) + len(name), label))
        tokens += name
        new_positions |= {at: at + len(tokens) - end for at in uncertain if at >= end}
        done = end
    uncertain = {new_positions[at]: weights for at, weights in uncertain.items()}
    return Sentence(tokens + sentence.tokens[done:], spans, uncertain=uncertain or None)


def favour_entities(examples: Sequence[Example], share: float, rng: random.Random) -> Sequence[Example]:
    """Oversample the sentences that have entities, and leave out as many of the others.

    Args:
        examples: One epoch's examples.
        share: The share of the examples that should have entities. No sentence is used more than twice, so the share
            may not be reached.
        rng: Chooses which sentences are repeated and which are left out.

    Returns:
        As many examples as were given. They are `examples` itself if enough of them have entities already.
    """
    with_entities = [example for example in examples if example.sentence.spans]
    repeats = min(int(share * len(examples)) - len(with_entities), len(with_entities))
    if repeats <= 0:
        return examples
    without_entities = [example for example in examples if not example.sentence.spans]
    return (
        with_entities
        + rng.sample(with_entities, repeats)
        + rng.sample(without_entities, len(without_entities) - repeats)
    )


class Augmenter:
    """Makes each epoch's version of the training examples.

    It oversamples the sentences with entities, replaces names with others of the same type, and puts some sentences
    wholly in lower or upper case.

    Args:
        config: The settings `entity_sentences`, `swap_names`, `lower_case` and `upper_case` say how often.
        examples: The training examples, whose entities supply the replacement names.
        listed: More replacement names for each type, as tokens.
    """

    def __init__(
        self,
        config: SizedConfig,
        examples: Sequence[Example],
        listed: Mapping[str, Sequence[tuple[str, ...]]] | None = None,
    ) -> None:
        self._config = config
        names: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
        for sentence, _ in examples:
            for start, end, label in sentence.spans:
                names[label][tuple(sentence.tokens[start:end])] = None
        for label, own in (listed or {}).items():
            names[label] |= dict.fromkeys(own)
        # Each name is listed once, so that rare names are drawn as often as common ones.
        self._names = {label: list(found) for label, found in names.items()}

    def __call__(self, examples: Sequence[Example], rng: random.Random) -> list[Example]:
        """Give an augmented copy of `examples`, with every random choice drawn from `rng`."""
        config = self._config

        def substitute(name: list[str], label: str) -> list[str]:
            return list(rng.choice(self._names[label])) if rng.random() < config.swap_names else name

        result = []
        for sentence, document in favour_entities(examples, config.entity_sentences, rng):
            if sentence.spans and config.swap_names:
                sentence = replace_names(sentence, substitute)
            draw = rng.random()
            if draw < config.lower_case + config.upper_case:
                tokens = list(map(str.lower if draw < config.lower_case else str.upper, sentence.tokens))
                sentence = Sentence(tokens, sentence.spans, uncertain=sentence.uncertain)
            result.append(Example(sentence, document))
        return result
