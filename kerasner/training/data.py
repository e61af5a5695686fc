"""A run's labelled documents: read, checked, and with a dev set split off if none was given."""

import functools
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from kerasner.config.settings import RunConfig
from kerasner.console import say
from kerasner.corpus.checks import across_splits, conflicting_sentences, warnings_for
from kerasner.corpus.formats import read
from kerasner.corpus.partial import Partial, leave_open
from kerasner.corpus.splits import Splits, split_off_dev
from kerasner.corpus.types import Document, Note, Source, labels_of, respell_documents, sentences_of
from kerasner.data.datasets import dataset_source, load_dataset
from kerasner.errors import KerasnerError
from kerasner.labelling.names import NameList
from kerasner.text.tokens import Tokenizer

MAX_LABELS = 200


@dataclass(frozen=True)
class TrainingData:
    """The documents of a run, and where they came from.

    Attributes:
        splits: The train, dev and test sets.
        tokenizer: The tokeniser that split every raw text among them. The model will split text in the same way.
        sources: The names and licences of the data.
        teacher_labelled: The documents that a teacher model labelled, for distillation.
        whole: The labelled training documents as they were before a dev set was held out.
        names: The list of names that labelled some of the documents, for distant supervision.
        teacher_labelled_dev: Whether the dev set has a teacher's labels, so that its score is only agreement.
    """

    splits: Splits
    tokenizer: Tokenizer
    sources: list[Source] = field(default_factory=list)
    teacher_labelled: list[Document] = field(default_factory=list)
    whole: list[Document] = field(default_factory=list)
    names: NameList | None = None
    teacher_labelled_dev: bool = False

    def fingerprint(self) -> str:
        """Return a hash of the sentences and labels that training sees, which is all but the test set."""
        return fingerprint_of(self.splits.train + self.splits.dev + self.teacher_labelled)

    def leave_other_types_open(self) -> None:
        """Let each token outside the entities be of any type that the data does not have. This is done in place."""
        training_types = labels_of(sentences_of(self.splits.train + self.teacher_labelled))
        for documents in (*self.splits, self.teacher_labelled, self.whole):
            leave_open(documents, training_types | labels_of(sentences_of(documents)))


def fingerprint_of(documents: list[Document]) -> str:
    """Hash labelled documents, so that a later change to them can be noticed.

    Args:
        documents: The documents. Their tokens, entities and unknown tokens count, and their file names do not.

    Returns:
        Sixteen hexadecimal digits.
    """
    digest = hashlib.sha256()
    for sentence in sentences_of(documents):
        uncertain = [sentence.uncertain] if sentence.uncertain else []
        digest.update(json.dumps([sentence.tokens, sentence.spans, *uncertain]).encode())
    return digest.hexdigest()[:16]


def load_labelled(
    config: RunConfig,
    *,
    with_test: bool = True,
    tokenizer: Tokenizer | None = None,
    partial: Partial | None = None,
) -> TrainingData:
    """Read and check the labelled data that a config names, and hold out a dev set if it names none.

    Args:
        config: The run's settings.
        with_test: Whether to read the test set.
        tokenizer: The tokeniser for raw text. By default it is learnt from the training data. With a tokeniser, the
            config need not name training data, and then only the dev and test sets are read.
        partial: What the training data's unmarked tokens may hide, as for `read`.

    Returns:
        The data. Warnings about it have been printed.

    Raises:
        KerasnerError: If the data cannot be read, has no entities or more than 200 types, or if the dev or test set
            has none of the training set's types.
    """
    reader = functools.partial(
        read,
        encoding=config.encoding,
        strict=config.strict,
        tag_column=config.tag_column,
        keep_empty=config.keep_empty,
    )
    splits, sources = Splits([], [], []), []
    notes: list[Note] = []
    if config.dataset:
        splits = load_dataset(config.dataset, config.data_dir, with_test=with_test)
        sources.append(dataset_source(config.dataset))
        if partial:
            leave_open(splits.train, labels_of(sentences_of(splits.train)) if partial == "types" else ())
    elif config.train:
        corpus = reader(config.train, tokenizer=tokenizer, partial=partial)
        splits, notes = Splits(corpus.documents, [], []), list(corpus.notes)
        tokenizer = tokenizer or corpus.tokenizer
        sources += [Source("data", Path(file).name, "supplied by the user") for file in config.train]
    elif tokenizer is None:
        raise KerasnerError("there is no training data; name it with --dataset NAME or --train FILE")
    tokenizer = tokenizer or Tokenizer.learn(sentence.tokens for sentence in sentences_of(splits.train))
    for part, path in {"dev": config.dev, "test": config.test if with_test else None}.items():
        if path:
            corpus = reader(path, tokenizer=tokenizer)
            splits = splits._replace(**{part: corpus.documents})
            notes += corpus.notes
    if splits.train:
        _check(splits, config.dataset or ", ".join(config.train))
    if config.train:
        train, dev, test = map(sentences_of, splits)
        notes += conflicting_sentences(train) + across_splits(train, dev, test)
    for warning in warnings_for(notes):
        say(warning)
    whole = splits.train
    if splits.train and not splits.dev:
        splits = split_off_dev(splits, config.dev_share, by_document=config.dev_unit == "document")
    return TrainingData(splits, tokenizer, sources, whole=whole)


def _check(splits: Splits, name: str) -> None:
    """Refuse training data called `name` that cannot be learnt from, and respell the other sets' types to match."""
    labels = labels_of(sentences_of(splits.train))
    if not labels:
        raise KerasnerError(f"{name}: there are no entities to learn from")
    if len(labels) > MAX_LABELS:
        raise KerasnerError(f"{name} has {len(labels)} entity types, and the limit is {MAX_LABELS}")
    respell_documents(splits.dev + splits.test, labels)
    for sentences in map(sentences_of, (splits.dev, splits.test)):
        if sentences and not labels.keys() & labels_of(sentences):
            raise KerasnerError(f"{sentences[0].path} has none of the training types ({', '.join(labels)})")
