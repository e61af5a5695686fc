"""Everything that is computed from the data before training. One preparation can serve any number of trials."""

from collections import Counter
from dataclasses import dataclass, field, replace

from kerasner.config.settings import SizedConfig, TaggerConfig
from kerasner.console import say
from kerasner.corpus.types import Document, Sentence, Source, labels_of, sentences_of
from kerasner.errors import KerasnerError
from kerasner.features.characters import Alphabet
from kerasner.features.featuriser import Featuriser
from kerasner.labelling.names import Name
from kerasner.lexicon.compiling import compile_lexicon
from kerasner.text.normal import split_digits
from kerasner.text.tags import Span
from kerasner.training.batches import Encoded, Example, examples_of
from kerasner.training.data import MAX_LABELS, TrainingData
from kerasner.training.features import features_fingerprint, load_lexicons, word_counts
from kerasner.training.supervision.entity_share import share_for_a_list
from kerasner.training.supervision.list_lexicon import lexicon_entries
from kerasner.training.tagger.tables import Table, arrange, load_table, random_table
from kerasner.training.transfer.fine_tuning import Pretrained


@dataclass(frozen=True)
class PreparedData:
    """A run's examples, with the featuriser and the word tables that were made for them.

    Attributes:
        train: The labelled training examples.
        dev: The dev examples.
        teacher_labelled: The examples that a teacher labelled, for distillation.
        encoded_dev: The dev examples, featurised.
        labels: The model's entity types, sorted.
        featuriser: The tokeniser, alphabet, vocabularies and lexicons.
        tables: The word vectors, with one table for each of the featuriser's vocabularies.
        sources: The names and licences of all that the model is made from.
        pretrained: The model that fine-tuning starts from, if there is one.
        kept: The `labels` that come from the pretrained model and are not in the data.
        entity_share: With a list of names, the estimated share of the text's tokens that are in entities.
        listed: The names of each type in that list, if it is the featuriser's last lexicon.
    """

    train: list[Example]
    dev: list[Example]
    teacher_labelled: list[Example]
    encoded_dev: Encoded
    labels: list[str]
    featuriser: Featuriser
    tables: list[Table]
    sources: list[Source]
    pretrained: Pretrained | None
    kept: list[str]
    entity_share: float | None = None
    listed: dict[str, list[Name]] = field(default_factory=dict)

    def sized(self, config: TaggerConfig) -> SizedConfig:
        """Give `config` with the settings that depend on the amount of data, such as the batch size, filled in."""
        return config.sized_for(len(self.train) + min(config.taught_per_epoch, len(self.teacher_labelled)))

    def fingerprint(self) -> str:
        """Give a hash of the word vectors and lexicons."""
        return features_fingerprint(self.featuriser, (table.matrix.tobytes() for table in self.tables))


def prepare(config: TaggerConfig, data: TrainingData) -> PreparedData:
    """Build the features for a run: new ones, or those of the model `config.init` with the data's new words added.

    Args:
        config: The run's settings.
        data: Its documents.

    Returns:
        The examples, the featuriser and the word tables.

    Raises:
        KerasnerError: If vectors, lexicons or the starting model cannot be loaded, if the model would have no
            features for words, or if it would have more than 200 types.
    """
    train, dev, _ = data.splits.with_dev_in_train() if config.train_on_dev else data.splits
    sentences = sentences_of(train + data.teacher_labelled)
    counts = word_counts(sentences, splits_digits=config.split_digits)
    pretrained = Pretrained.read(config.init) if config.init else None
    alphabet = Alphabet.learn(counts, config.max_word_length)
    if pretrained:
        old, sources = pretrained.featuriser, pretrained.sources
        seen = "" if config.keep_types else alphabet.characters
        new = "".join(c for c in seen if c not in old.alphabet.characters)
        alphabet, lexicons = Alphabet(old.alphabet.characters + new, config.max_word_length), old.lexicons
        tables = _extended_tables(pretrained, counts, learnt=config.update_vectors)
    else:
        lexicons, lexicon_sources = load_lexicons(config, data.tokenizer)
        tables, sources = _new_tables(config, counts)
        sources += lexicon_sources
    labels = sorted(labels_of(sentences))
    listed = lexicon_entries(config, data.names, labels) if data.names else {}
    if listed:
        lexicons += (compile_lexicon(listed),)
    vocabularies = tuple(table.vocabulary for table in tables)
    featuriser = Featuriser(data.tokenizer, alphabet, vocabularies, lexicons, config.split_digits)

    def examples(documents: list[Document], first: int = 0) -> list[Example]:
        found = examples_of(documents, first)
        return [Example(_split_at_digits(s), number) for s, number in found] if config.split_digits else found

    dev_examples = examples(dev)
    kept = _kept_types(pretrained.labels, labels) if pretrained and config.keep_types else []
    return PreparedData(
        train=examples(train),
        dev=dev_examples,
        teacher_labelled=examples(data.teacher_labelled, len(train)),
        encoded_dev=Encoded.of_examples(featuriser, dev_examples),
        labels=sorted(labels + kept),
        featuriser=featuriser,
        tables=tables,
        sources=list(dict.fromkeys(data.sources + sources)),
        pretrained=pretrained,
        kept=kept,
        entity_share=share_for_a_list(sentences, tables) if data.names and not config.entity_share else None,
        listed=listed,
    )


def _kept_types(old: list[str], new: list[str]) -> list[str]:
    """List the starting model's types that the data does not have. Only the same name counts, in any letter case."""
    in_data = {label.casefold() for label in new}
    kept = [label for label in old if label.casefold() not in in_data]
    if len(kept) + len(new) > MAX_LABELS:
        raise KerasnerError(
            f"the kept types and the new ones make {len(kept) + len(new)} entity types, "
            f"and the limit is {MAX_LABELS}"
        )
    return kept


def _new_tables(config: TaggerConfig, counts: Counter[str]) -> tuple[list[Table], list[Source]]:
    if not (config.vectors or config.char_filters):
        raise KerasnerError("a model needs word vectors or a character CNN; set vectors or char_filters")
    tables, sources = [], []
    for name in config.vectors:
        if name == "none":
            tables.append(random_table(counts, config))
            continue
        table, source = load_table(name, counts, config)
        words = len(table.matrix) - 1
        say(f"vectors {source.name}: {words:,} words, for {table.coverage:.1%} of training tokens")
        tables.append(table)
        sources.append(source)
    return tables, sources


def _extended_tables(pretrained: Pretrained, counts: Counter[str], *, learnt: bool) -> list[Table]:
    """Arrange the pretrained model's word tables for the new training words, keeping every old word."""
    tables = []
    for number, matrix in enumerate(pretrained.vectors()):
        vocabulary = pretrained.featuriser.vocabularies[number]
        tables.append(arrange(vocabulary, matrix[1:], counts, len(matrix) + len(counts), learnt=learnt))
        tables[-1].centroids = pretrained.weights.get(f"words_{number}/centroids")
        tables[-1].matrix[0] = matrix[0]
    return tables


def _split_at_digits(sentence: Sentence) -> Sentence:
    """Split a sentence's tokens around their runs of digits. The pieces of an uncertain token may have any tag."""
    tokens, firsts = split_digits(sentence.tokens)
    spans = [Span(firsts[start], firsts[end], label) for start, end, label in sentence.spans]
    uncertain = {
        piece: weights if firsts[at + 1] - firsts[at] == 1 else {}
        for at, weights in (sentence.uncertain or {}).items()
        for piece in range(firsts[at], firsts[at + 1])
    }
    return replace(sentence, tokens=tokens, spans=spans, offsets=None, uncertain=uncertain or None)
