"""From an export's texts and character spans to documents whose entities can be trusted."""

from functools import partial

from kerasner.corpus.formats.parts import DOCCANO, Part
from kerasner.corpus.formats.spans.offsets import check_offsets, count_off, in_code_points, is_too_many
from kerasner.corpus.formats.spans.prefixes import find_prefixes, join_prefixed
from kerasner.corpus.formats.spans.quotes import move_to_quotes, place_strings
from kerasner.corpus.formats.spans.repairs import UNUSABLE, repair
from kerasner.corpus.formats.spans.versions import checked_texts
from kerasner.corpus.types import Corpus, Document, Note
from kerasner.errors import KerasnerError

_MOST_LEFT_OUT = 0.1


def to_corpus(part: Part, keep_empty: bool) -> Corpus:
    """Turn a part's texts into documents with entities in code points.

    Args:
        part: Raw texts with their spans as the file gives them.
        keep_empty: Whether to keep the texts that nobody seems to have reached.

    Returns:
        A document for each usable text. The documents have no sentences until they are aligned.

    Raises:
        KerasnerError: Too many texts have wrong offsets, or annotators disagree on too many.
    """
    notes = part.notes
    texts = in_code_points(checked_texts(part, keep_empty), notes, from_browser=part.format == DOCCANO)
    texts = place_strings([move_to_quotes(text, notes) for text in texts], notes)
    off = list(map(count_off, texts))
    check_offsets(texts, off)
    prefixes = find_prefixes(span.label for text in texts for span in text.spans)
    documents = []
    for text, count in zip(texts, off, strict=True):
        if is_too_many(count, len(text.spans), share=0.5) and all(span.quote is None for span in text.spans):
            detail = f"{count} of its {len(text.spans)} spans cut words; was the text edited after labelling?"
            notes.append(Note(UNUSABLE, str(text.place), detail, repair=True))
        elif (entities := repair(text, notes)) is not None and text.text.strip():
            if prefixes:
                entities = join_prefixed(entities, prefixes, partial(_no_word_between, text.text))
            documents.append(Document([], text.text, entities, text.place, text.unknown))
    # In memory a span that fits nowhere is a bug in the caller's code, and not a label error in an export.
    lost = [note for note in notes if note.kind == UNUSABLE]
    if len(lost) > (_MOST_LEFT_OUT * len(texts) if part.name else 0):
        raise KerasnerError(
            f"{lost[0].place}: {lost[0].detail} ({len(lost):,} of {len(texts):,} texts are so)"
        )
    if prefixes:
        detail = f"labels such as {min(prefixes)} are read as tags, and the words of each entity are joined"
        notes.append(Note("span labels have prefixes", str(texts[0].place), detail))
    return Corpus(documents, part.format, "spans", notes)


def _no_word_between(text: str, end: int, start: int) -> bool:
    return not any(map(str.isalnum, text[end:start]))
