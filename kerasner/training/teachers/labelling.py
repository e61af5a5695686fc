"""Distillation data: plain text that a teacher has labelled, used beside or in place of labelled documents."""

from dataclasses import replace
from pathlib import Path

from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.corpus.formats import read
from kerasner.corpus.splits import split_off_small_dev
from kerasner.corpus.types import (
    Document,
    Sentence,
    Source,
    labels_of,
    respell,
    respell_documents,
    sentences_of,
)
from kerasner.documents.sentences import read_sentences, read_texts
from kerasner.errors import KerasnerError
from kerasner.text.schemes import read_tags
from kerasner.text.tokens import Tokenizer
from kerasner.training.data import TrainingData, load_labelled
from kerasner.training.teachers.spacy_teacher import is_spacy_pipeline, spacy_entities
from kerasner.training.teachers.teacher import teacher_predictions


def load_with_teacher(config: TaggerConfig, teacher: str, *, with_test: bool = True) -> TrainingData:
    """Load a run's data, and have a teacher label its plain text.

    Args:
        config: The run's settings. `config.text` names the files of plain text.
        teacher: A spaCy pipeline or a Hugging Face token classifier, by name or folder.
        with_test: Whether to load the test set too.

    Returns:
        The run's data. With labelled training data, the teacher's documents are added beside it. Otherwise they
        are the training set, and a small dev set is split off them if none was given.

    Raises:
        KerasnerError: If the teacher finds no entities, or its types differ from those of the labelled data.
    """
    has_gold = bool(config.dataset or config.train)
    if is_spacy_pipeline(teacher):
        labelled = load_labelled(config, with_test=with_test) if has_gold else None
        documents, tokenizer = _label_texts(config, teacher, labelled.tokenizer if labelled else None)
        data = labelled or load_labelled(config, with_test=with_test, tokenizer=tokenizer)
    else:
        own = (
            None
            if has_gold
            else Tokenizer.learn(read_sentences(config.text, Tokenizer(), **config.text_reading))
        )
        data = load_labelled(config, with_test=with_test, tokenizer=own)
        documents = _label_sentences(config, teacher, data.tokenizer)
    documents = _usable(documents, config, data)
    taught, gold = sentences_of(documents), labels_of(sentences_of(data.splits.train))
    respell(taught, gold)
    if not (labels := labels_of(taught)):
        raise KerasnerError(f"the teacher found no entities in {', '.join(config.text)}")
    if gold and labels.keys() != gold.keys():
        raise KerasnerError(
            f"the teacher's types ({', '.join(sorted(labels))}) differ from the labelled data's "
            f"({', '.join(sorted(gold))}); rename them with --set teacher_types=OLD=NEW,..., or distil "
            "without it and then fine-tune with train --init"
        )
    say(f"the teacher labelled {len(taught):,} sentences, with {labels.total():,} entities")
    name = Path(teacher).name if Path(teacher).is_absolute() else teacher
    sources = [*data.sources, Source("teacher", name, "model-labelled text; see the teacher's own licence")]
    sources += [Source("text", Path(file).name, "supplied by the user") for file in config.text]
    if gold:
        return replace(data, sources=sources, teacher_labelled=documents)
    respell_documents(data.splits.dev + data.splits.test, labels)
    splits = data.splits._replace(train=documents)
    splits = splits if splits.dev else split_off_small_dev(splits, config.dev_share)
    return replace(data, splits=splits, sources=sources)


def _label_texts(
    config: TaggerConfig, teacher: str, tokenizer: Tokenizer | None
) -> tuple[list[Document], Tokenizer]:
    """Label raw texts with a spaCy pipeline. If no tokeniser is given, learn one that fits the teacher's spans."""
    texts = [text for text in dict.fromkeys(read_texts(config.text, **config.text_reading)) if text.strip()]
    found = spacy_entities(teacher, texts, threads=config.threads)
    if not any(found):
        raise KerasnerError(f"the teacher found no entities in {', '.join(config.text)}")
    records = [
        {"text": text, "entities": list(map(list, spans))} for text, spans in zip(texts, found, strict=True)
    ]
    corpus = read(records, keep_empty=True, tokenizer=tokenizer)
    return corpus.documents, corpus.tokenizer or Tokenizer()


def _label_sentences(config: TaggerConfig, teacher: str, tokenizer: Tokenizer) -> list[Document]:
    """Label each distinct sentence with a token classifier, and leave out any that were too long for it."""
    texts = list(
        map(list, dict.fromkeys(map(tuple, read_sentences(config.text, tokenizer, **config.text_reading))))
    )
    predictions = teacher_predictions(teacher, texts, threads=config.threads)
    return [
        Document(
            [Sentence(tokens, read_tags([tag for tag, _ in predicted], "IOB1")[0], path=teacher, line=number)]
        )
        for number, (tokens, predicted) in enumerate(zip(texts, predictions, strict=True), 1)
        if all(probability for _, probability in predicted)
    ]


def _usable(documents: list[Document], config: TaggerConfig, data: TrainingData) -> list[Document]:
    """Leave out sentences that are also in the dev or test set, and rename or drop the teacher's types."""
    names = dict(pair.split("=") for pair in config.teacher_types)
    held_out = {tuple(sentence.tokens) for sentence in sentences_of(data.splits.dev + data.splits.test)}

    def renamed(sentence: Sentence) -> Sentence:
        spans = (
            span._replace(label=names.get(span.label, names.get("*", span.label))) for span in sentence.spans
        )
        return replace(sentence, spans=[span for span in spans if span.label != "O"], offsets=None)

    kept = (
        [renamed(s) for s in document.sentences if tuple(s.tokens) not in held_out] for document in documents
    )
    return [Document(sentences) for sentences in kept if sentences]
