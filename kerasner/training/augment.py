"""Changes to the training sentences, drawn afresh for every epoch."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from kerasner.config.settings import SizedConfig
from kerasner.corpus.types import Sentence
from kerasner.text.tags import Span
from kerasner.training.batches import Example


def replace_names(sentence: Sentence, substitute: Callable[[list[str], str], list[str]]) -> Sentence:
    """Put in each entity's place the tokens that `substitute` gives for its tokens and label.

    An entity with an uncertain token stays as it is.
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
    """Repeat sentences with entities, each in place of one without, until they make up `share`."""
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
    """Favours sentences with entities, swaps names for others of their type in `examples`, and recases."""

    def __init__(self, config: SizedConfig, examples: Sequence[Example]) -> None:
        self._config = config
        names: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
        for sentence, _ in examples:
            for start, end, label in sentence.spans:
                names[label][tuple(sentence.tokens[start:end])] = None
        # Each name once, so that the rare ones are drawn as often as the common.
        self._names = {label: list(found) for label, found in names.items()}

    def __call__(self, examples: Sequence[Example], rng: random.Random) -> list[Example]:
        """Give one epoch's examples."""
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
