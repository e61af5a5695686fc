"""Distillation data: plain text that a teacher has labelled, used beside or in place of labelled documents."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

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
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer
from kerasner.training.data import TrainingData, load_labelled
from kerasner.training.teachers.base import Input, Teacher
from kerasner.training.teachers.chat_teacher import ChatTeacher
from kerasner.training.teachers.labels_alone import LabelsAlone
from kerasner.training.teachers.learning_teacher import LearningTeacher
from kerasner.training.teachers.spacy_teacher import SpacyTeacher, is_spacy_pipeline
from kerasner.training.teachers.tagger_teacher import TaggerTeacher
from kerasner.training.teachers.transformer import Checkpoint
from kerasner.training.teachers.type_descriptions import read_types


@dataclass(frozen=True)
class DistillationData(TrainingData):
    """The documents of a run with a teacher. It has the attributes of `TrainingData`, and one more.

    Attributes:
        labels_alone: The model to compare the student with, or None if there are no labels but the teacher's.
    """

    labels_alone: LabelsAlone | None = None


def load_with_teacher(config: TaggerConfig, name: str, *, with_test: bool = True) -> DistillationData:
    """Load a run's data, and have a teacher label its plain text.

    Args:
        config: The run's settings. `config.text` names the files of plain text.
        name: The teacher's name or folder.
        with_test: Whether to load the test set too.

    Returns:
        The run's data. With labelled training data, the teacher's documents are added beside it. Otherwise they
        are the training set, and a small dev set is split off them if none was given.

    Raises:
        KerasnerError: If the teacher cannot be used, finds no entities, or has other types than the labelled data.
    """
    has_labels = bool(config.dataset or config.train)
    data = load_labelled(config, with_test=with_test, partial=config.partial) if has_labels else None
    if data and config.keep_types:
        data.leave_other_types_open()
    alone = LabelsAlone(config, data) if data else None
    gold = labels_of(sentences_of(data.splits.train if data else []))
    teacher = _teacher(config, name, alone)
    new_names = dict(pair.split("=") for pair in config.teacher_types)
    # Where the teacher's types are known, they are checked before any labelling is paid for.
    if (declared := {_renamed(label, new_names) for label in teacher.types or ()} - {"O"}) and gold:
        _check_types(declared, gold)
    documents, tokenizer = (_label_sentences if teacher.reads_tokens else _label_texts)(config, teacher, data)
    data = data or load_labelled(config, with_test=with_test, tokenizer=tokenizer)
    documents = _usable(documents, new_names, data)
    taught = sentences_of(documents)
    respell(taught, gold)
    if not (labels := labels_of(taught)) and not (gold and declared):
        raise KerasnerError(f"the teacher found no entities in {', '.join(config.text)}")
    if gold and not declared:
        _check_types(labels, gold)
    say(f"the teacher labelled {len(taught):,} sentences, with {labels.total():,} entities")
    shown = Path(name).name if Path(name).is_absolute() else name
    sources = [*data.sources, Source("teacher", shown, "model-labelled text; see the teacher's own licence")]
    sources += [Source("text", Path(file).name, "supplied by the user") for file in config.text]
    if gold:
        return DistillationData(data.splits, tokenizer, sources, documents, data.whole, labels_alone=alone)
    if unseen := sorted(declared - labels.keys()):
        say(
            f"warning: the teacher found no {' and no '.join(unseen)}, so the model will not have such a type"
        )
    respell_documents(data.splits.dev + data.splits.test, labels)
    splits = data.splits._replace(train=documents)
    splits = splits if splits.dev else split_off_small_dev(splits, config.dev_share)
    return DistillationData(splits, tokenizer, sources, teacher_labelled_dev=not data.splits.dev)


def _teacher(config: TaggerConfig, name: str, alone: LabelsAlone | None) -> Teacher[Any]:
    """Make the kind of teacher that `name` stands for. No model is loaded yet."""
    if config.teacher_url and config.types:
        return ChatTeacher(name, config.teacher_url, read_types(config.types), config.concurrency)
    if is_spacy_pipeline(name):
        return SpacyTeacher(name, config.threads)
    if (checkpoint := Checkpoint.find(name)).is_tagger:
        return TaggerTeacher(checkpoint, config.threads)
    if not alone:
        raise KerasnerError(
            f"the teacher '{name}' knows no entity types, so it needs labels to learn from; give them with --train"
        )
    return LearningTeacher(checkpoint, alone, config.seed, config.threads)


def _label_texts(
    config: TaggerConfig, teacher: Teacher[str], labelled: TrainingData | None
) -> tuple[list[Document], Tokenizer]:
    """Label each distinct raw text. Without `labelled` data, learn a tokeniser that fits the teacher's spans."""
    texts = list(dict.fromkeys(teacher.passages(list(read_texts(config.text, **config.text_reading)))))
    found, tokenizer = _label(config, teacher, texts, labelled), labelled.tokenizer if labelled else None
    if not (labelled or any(spans for _, spans in found)):
        raise KerasnerError(f"the teacher found no entities in {', '.join(config.text)}")
    records = [{"text": text, "entities": list(map(list, spans))} for text, spans in found]
    corpus = read(records, keep_empty=True, tokenizer=tokenizer)
    return corpus.documents, tokenizer or corpus.tokenizer or Tokenizer()


def _label_sentences(
    config: TaggerConfig, teacher: Teacher[list[str]], labelled: TrainingData | None
) -> tuple[list[Document], Tokenizer]:
    """Label each distinct sentence. Without `labelled` data and its tokeniser, learn one from the text."""
    tokenizer = (
        labelled.tokenizer
        if labelled
        else Tokenizer.learn(read_sentences(config.text, Tokenizer(), **config.text_reading))
    )
    distinct = dict.fromkeys(map(tuple, read_sentences(config.text, tokenizer, **config.text_reading)))
    found = _label(config, teacher, list(map(list, distinct)), labelled)
    sentences = (Sentence(*pair, path=str(config.teacher), line=line) for line, pair in enumerate(found, 1))
    return [Document([sentence]) for sentence in sentences], tokenizer


def _label(
    config: TaggerConfig, teacher: Teacher[Input], inputs: Sequence[Input], labelled: TrainingData | None
) -> list[tuple[Input, list[Span]]]:
    """Label as many inputs as the budget allows, and leave out those that get no usable answer."""
    if not inputs:
        raise KerasnerError(f"{', '.join(config.text)}: there is no text to label")
    if (budget := config.budget or teacher.budget) and len(inputs) > budget:
        chosen = teacher.preferred(inputs, budget, sentences_of(labelled.whole if labelled else []))
        unit = "sentences" if teacher.reads_tokens else "texts"
        say(f"the teacher gets {len(chosen):,} of the {len(inputs):,} {unit}; --budget changes that")
        inputs = [inputs[at] for at in sorted(chosen)]
    found = zip(inputs, teacher.label(inputs), strict=True)
    return [(text, spans) for text, spans in found if spans is not None]


def _check_types(found: Collection[str], gold: Collection[str]) -> None:
    if set(map(str.casefold, found)) != set(map(str.casefold, gold)):
        raise KerasnerError(
            f"the teacher's types ({', '.join(sorted(found))}) differ from the labelled data's "
            f"({', '.join(sorted(gold))}); rename them with --set teacher_types=OLD=NEW,..., or distil "
            "without it and then fine-tune with train --init"
        )


def _renamed(label: str, new_names: Mapping[str, str]) -> str:
    """Give the user's name for one of the teacher's types, which is O if the type is to be dropped."""
    return new_names.get(label, new_names.get("*", label))


def _usable(documents: list[Document], new_names: Mapping[str, str], data: TrainingData) -> list[Document]:
    """Leave out sentences that are also in the dev or test set, and rename or drop the teacher's types."""
    held_out = {tuple(sentence.tokens) for sentence in sentences_of(data.splits.dev + data.splits.test)}

    def renamed(sentence: Sentence) -> Sentence:
        spans = (span._replace(label=_renamed(span.label, new_names)) for span in sentence.spans)
        return replace(sentence, spans=[span for span in spans if span.label != "O"], offsets=None)

    kept = (
        [renamed(s) for s in document.sentences if tuple(s.tokens) not in held_out] for document in documents
    )
    return [Document(sentences) for sentences in kept if sentences]
