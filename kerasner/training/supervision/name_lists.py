"""Distant supervision: training data that is made by finding a list of names in raw text.

Each match is labelled as an entity. No list is complete, so every other token is unknown instead of O.
"""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.corpus.partial import leave_open
from kerasner.corpus.splits import Splits, split_off_small_dev
from kerasner.corpus.types import Document, Sentence, Source, labels_of, respell_documents, sentences_of
from kerasner.documents.sentences import read_sentences
from kerasner.errors import KerasnerError
from kerasner.labelling.names import NameList
from kerasner.text.tokens import Tokenizer
from kerasner.training.data import MAX_LABELS, TrainingData, load_labelled

MOST_SENTENCES = 20_000
"""At most this many sentences of the raw text are used."""
_MIN_MATCHES = 5


def load_with_names(
    config: TaggerConfig, path: str, *, with_test: bool, tokenizer: Tokenizer | None
) -> TrainingData:
    """Label raw text with a list of names, and add those sentences to any labelled training data.

    Args:
        config: The run's settings. `config.text` names the raw text. Its sentences that are also in the labelled data
            are left out.
        path: The file that lists the names and their types.
        with_test: Whether to read the test set.
        tokenizer: The tokeniser for the text and the names. By default it is learnt from the labelled training data,
            or is the standard one if there is none.

    Returns:
        The data and the list, with a dev set held out if the settings name none.

    Raises:
        KerasnerError: If the names occur fewer than five times in the text, or have more than 200 types.
    """
    tokenizer = tokenizer or (None if config.train or config.dataset else Tokenizer())
    data = load_labelled(config, with_test=with_test, tokenizer=tokenizer, partial=config.partial)
    names = NameList.read(path, data.tokenizer, config.encoding, variants=config.name_variants)
    labelled = {tuple(sentence.tokens) for part in data.splits for sentence in sentences_of(part)}
    texts = (
        tokens for tokens in read_sentences(config.text, data.tokenizer, **config.text_reading) if tokens
    )
    unlabelled = list(islice((tokens for tokens in texts if tuple(tokens) not in labelled), MOST_SENTENCES))
    names.learn_case(unlabelled)
    documents = [
        Document([Sentence(tokens, names.find(tokens), path=config.text[0])]) for tokens in unlabelled
    ]
    respell_documents(documents, labels_of(sentences_of(data.splits.train)))
    found = labels_of(sentences_of(documents))
    if found.total() < _MIN_MATCHES:
        raise KerasnerError(
            f"{path}: its names occur {found.total()} times in the {len(unlabelled):,} sentences of "
            f"{', '.join(config.text)}, which is too few to learn from; give more names or more text"
        )
    if len(found) > MAX_LABELS:
        raise KerasnerError(f"{path} has {len(found)} entity types, and the limit is {MAX_LABELS}")
    first = "the first " if len(unlabelled) == MOST_SENTENCES else ""
    say(f"the list marks {found.total():,} names in {first}{len(unlabelled):,} sentences")
    if absent := sorted(set(names.labels) - set(map(str.upper, found))):
        say(f"warning: the text has none of the list's names of the types {', '.join(absent)}")
    leave_open(documents)
    splits = Splits(data.splits.train + documents, data.splits.dev, data.splits.test)
    respell_documents(splits.dev + splits.test, labels_of(sentences_of(splits.train)))
    if not splits.dev:
        splits = split_off_small_dev(splits, config.dev_share)
    sources = [Source("list", Path(path).name, "supplied by the user")]
    sources += [Source("text", Path(file).name, "supplied by the user") for file in config.text]
    return replace(data, splits=splits, sources=data.sources + sources, names=names)
