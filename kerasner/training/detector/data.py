"""Loading the detector's training data, and choosing its vocabulary of ordinary words."""

import random
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kerasner.config.settings import DetectorConfig
from kerasner.corpus.splits import Splits, split_off_small_dev
from kerasner.corpus.types import Document, Sentence, Source, labels_of, only_types, sentences_of
from kerasner.documents.sentences import read_sentences
from kerasner.errors import KerasnerError
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer
from kerasner.training.augment import replace_names
from kerasner.training.data import TrainingData, load_labelled
from kerasner.training.detector.classes import class_keys


def load_detector_data(config: DetectorConfig) -> TrainingData:
    """Load the labelled data or the plain text that a detector's settings name.

    Only entities of `config.types` are kept. Dev and test get random strings in place of their names here, where the
    settings ask for that. The training set gets new random strings in every epoch, so it keeps its names for now.

    Args:
        config: The detector's settings.

    Returns:
        The training, dev and test sets. The detector reads each sentence alone, so each is a document of its own.

    Raises:
        KerasnerError: Both labelled data and plain text are given, a type is not in the data, or the text is too short.
    """
    if config.text and (config.dataset or config.train):
        raise KerasnerError("give either labelled data or --text, not both")
    if config.text:
        return _unlabelled(config)
    data = load_labelled(config)
    labels = labels_of(sentences_of(data.splits.train))
    if unknown := set(config.types) - set(labels):
        raise KerasnerError(f"the data has no type {', '.join(unknown)}; it has {', '.join(labels)}")
    train, dev, test = (only_types(sentences_of(part), config.types) for part in data.splits)
    if config.random_names == "all" or config.dataset == "ptb":
        dev, test = with_random_names(dev, random.Random(0)), with_random_names(test, random.Random(1))
    return replace(data, splits=Splits(*([Document([s]) for s in part] for part in (train, dev, test))))


def random_string(rng: random.Random) -> str:
    """Make Vakurin et al.'s stand-in for one word of a name.

    Args:
        rng: The source of randomness.

    Returns:
        From 3 to 20 random lower-case letters.
    """
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 20)))


def with_random_names(sentences: Sequence[Sentence], rng: random.Random) -> list[Sentence]:
    """Replace each word of each entity with a random string.

    Args:
        sentences: Labelled sentences, which are not changed.
        rng: The source of randomness.

    Returns:
        New sentences with the same spans.
    """
    return [
        replace_names(sentence, lambda name, _: [random_string(rng) for _ in name]) for sentence in sentences
    ]


def ordinary_words(sentences: Sequence[Sentence], size: int) -> list[str]:
    """Choose the vocabulary: the most frequent words outside entities.

    Args:
        sentences: The labelled training sentences.
        size: The largest number of words to choose.

    Returns:
        The words as `class_keys` spells them, the most frequent first.
    """
    counts = Counter(
        class_keys(
            token for s in sentences for token, tag in zip(s.tokens, s.tags, strict=True) if tag == "O"
        )
    )
    return [word for word, _ in counts.most_common(size)]


def _unlabelled(config: DetectorConfig) -> TrainingData:
    """Load plain text, and label as an entity every word that occurs once or is too rare for the vocabulary."""
    tokenizer = Tokenizer.learn(read_sentences(config.text, Tokenizer(), **config.text_reading))
    texts = list(read_sentences(config.text, tokenizer, **config.text_reading))
    keys = class_keys(token for tokens in texts for token in tokens)
    counts, each_key = Counter(keys), iter(keys)
    common = {word for word, count in counts.most_common(config.vocabulary) if count > 1}
    sentences = [
        Sentence(
            tokens,
            [Span(i, i + 1, "RARE") for i in range(len(tokens)) if next(each_key) not in common],
            path=config.text[0],
        )
        for tokens in texts
    ]
    if not common or sum(bool(sentence.spans) for sentence in sentences) < 2:
        raise KerasnerError(f"{', '.join(config.text)}: too little text; it needs both common and rare words")
    splits = split_off_small_dev(Splits([Document([s]) for s in sentences], [], []), config.dev_share)
    sources = [Source("text", Path(file).name, "supplied by the user") for file in config.text]
    return TrainingData(splits, tokenizer, sources)
