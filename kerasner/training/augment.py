"""Changes to the training sentences, drawn afresh for every epoch."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from kerasner.data.corpus import Sentence
from kerasner.text.tags import Span
from kerasner.training.config import TaggerConfig


def replace_names(sentence: Sentence, substitute: Callable[[list[str], str], list[str]]) -> Sentence:
    """`substitute` is given each entity's tokens and label, and returns the tokens to put in its place."""
    tokens: list[str] = []
    spans, done = [], 0
    for start, end, label in sentence.spans:
        tokens += sentence.tokens[done:start]
        name = substitute(sentence.tokens[start:end], label)
        spans.append(Span(len(tokens), len(tokens) + len(name), label))
        tokens += name
        done = end
    return Sentence(tokens + sentence.tokens[done:], spans)


def favour_entities(sentences: Sequence[Sentence], share: float, rng: random.Random) -> Sequence[Sentence]:
    """Sentences with entities come twice, each in place of one without, until they make up `share`."""
    named = [sentence for sentence in sentences if sentence.spans]
    repeats = min(int(share * len(sentences)) - len(named), len(named))
    if repeats <= 0:
        return sentences
    plain = [sentence for sentence in sentences if not sentence.spans]
    return named + rng.sample(named, repeats) + rng.sample(plain, len(plain) - repeats)


class Augmenter:
    def __init__(self, config: TaggerConfig, sentences: Sequence[Sentence]) -> None:
        self._config, self._swaps = config, float(config.swap_names)
        names: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
        for sentence in sentences:
            for start, end, label in sentence.spans:
                names[label][tuple(sentence.tokens[start:end])] = None
        # Each name once, so that the rare ones are drawn as often as the common.
        self._names = {label: list(found) for label, found in names.items()}

    def __call__(self, sentences: Sequence[Sentence], rng: random.Random) -> list[Sentence]:
        config = self._config

        def substitute(name: list[str], label: str) -> list[str]:
            return list(rng.choice(self._names[label])) if rng.random() < self._swaps else name

        result = []
        for sentence in favour_entities(sentences, config.entity_sentences, rng):
            if sentence.spans and self._swaps:
                sentence = replace_names(sentence, substitute)
            draw = rng.random()
            if draw < config.lower_case + config.upper_case:
                recase = str.lower if draw < config.lower_case else str.upper
                sentence = Sentence(list(map(recase, sentence.tokens)), sentence.spans)
            result.append(sentence)
        return result
