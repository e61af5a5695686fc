"""The one table of the names that fields and columns go by. Each tuple is in order of preference."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple


def _names(spaced: str) -> tuple[str, ...]:
    return tuple(spaced.split())


# The fields of a record, or the columns of a table.
TEXT = _names(
    "text content data sentence document source_text full_text raw raw_text input input_text utterance "
    "context passage paragraph sentence_text document_text body abstract query"
)
"""A raw text."""
SPANS = _names(
    "label labels spans annotation annotations ner entities ents tags entity_mentions named_entities mentions "
    "entity_list entity_spans ner_spans extracted_entities extractions privacy_mask entity output"
)
"""A text's spans. The fields that people fill come before those that a tagger adds."""
TOKEN = _names("word words token tokens form tokenized_text")
"""One token, or a list of tokens."""
TAG = _names(
    "ner_tags ner_tag ner ne_tag ne ner_labels ner_label ner_tags_str bio_tags bio_tag iob_tags iob_tag tag "
    "tags label labels word_labels entity iob bio"
)
"""One token's tag, or a list of tags."""
SENTENCE_ID = _names(
    "sentence# sentence_id sentence_idx sentence_index sentence_no sentence_number sentence_num sent_id sent "
    "sentence"
)
DOCUMENT_ID = _names("document_id document doc_id doc")
RECORDS = _names(
    "annotations data examples records rasa_nlu_data common_examples paragraphs assets utterances documents "
    "items samples rows results dataset"
)
"""A list of records inside an object that only holds them together."""

# The fields of one span.
START = _names(
    "start start_offset begin begin_offset start_char char_start start_idx start_index start_pos "
    "start_position offset_start span_start start_span entity_start start_char_index from offset token_start"
)
END = _names(
    "end end_offset end_char char_end end_idx end_index end_pos end_position offset_end span_end end_span entity_end "
    "end_char_index stop to token_end"
)
LENGTH = _names("length len size")
START_AND_END = _names("pos span offsets offset position positions location range indices char_span")
TYPE = _names(
    "labels label taxonomy entity_type entity_label type entity_group entity_class entity_category category "
    "tag class ner ner_tag ner_label ner_type label_name type_name extraction_class kind"
)
QUOTE = _names("text entity_text span_text mention_text extraction_text surface surface_form quote")
"""The words that a span covers."""
LIKELY_QUOTE = _names(
    "mention mentions word words phrase span string term token value values entity_value entity_name aspect_term "
    "entity entities name names"
)
"""Fields that often hold a span's words, but may hold a normalised form of them, or the type."""
LIKELY_TYPE = _names("entity name entity_name")
"""Fields that hold the type if no field of `TYPE` does."""


class SpanFields(NamedTuple):
    """Which of a span's own keys plays each role. A role that no key plays is None, or is empty.

    Attributes:
        type: The key of the entity's type.
        start: The key of its start.
        end: The key of its end.
        length: The key of its length.
        pairs: Keys that may hold both offsets.
        quotes: Keys that hold its words.
        likely_quotes: Keys that may hold its words.
    """

    type: str | None
    start: str | None
    end: str | None
    length: str | None
    pairs: tuple[str, ...]
    quotes: tuple[str, ...]
    likely_quotes: tuple[str, ...]


@lru_cache(maxsize=256)
def span_fields(keys: tuple[str, ...]) -> SpanFields:
    """Work out the roles of a span's keys, or of the columns of a table with a row for each entity.

    Args:
        keys: The names as the file spells them. Letter case and punctuation do not matter.

    Returns:
        The keys by role. The key of the type is never also a quote.
    """
    spelling = {plain_name(str(key)): key for key in reversed(keys)}

    def present(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(spelling[name] for name in map(plain_name, names) if name in spelling)

    label, start, end, length = (
        next(iter(present(names)), None) for names in (TYPE + LIKELY_TYPE, START, END, LENGTH)
    )
    likely = tuple(key for key in present(LIKELY_QUOTE) if key != label)
    return SpanFields(label, start, end, length, present(START_AND_END), present(QUOTE), likely)


@lru_cache(maxsize=4096)
def field_name(key: str) -> str:
    """Spell a record's key as this table does, so that `nerTags` and `NER tags` both give `ner_tags`.

    Args:
        key: The key as the file spells it.

    Returns:
        The key in lower case, with underscores between its words.
    """
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s-]+", "_", key.strip()).lower()


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Spell a name for comparison: in lower case, and without spaces or punctuation.

    Args:
        name: A field's or a column's name.

    Returns:
        The form in which two spellings of one name are equal.
    """
    return re.sub(r"[\s_.:\"-]", "", name).casefold()


def find_column(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    """Find a column by its name, whatever the letter case and punctuation.

    Args:
        names: The columns' names.
        wanted: The names to look for, in order of preference.

    Returns:
        The position of the most preferred name that is present, or None.
    """
    plain = list(map(plain_name, names))
    return next((plain.index(name) for name in map(plain_name, wanted) if name in plain), None)
