"""From an export's texts and character spans to documents whose entities can be trusted."""

from collections import defaultdict
from collections.abc import Hashable

from kerasner.corpus.formats.annotations import DOCCANO
from kerasner.corpus.formats.offsets import check_offsets, count_off, in_code_points, is_too_many
from kerasner.corpus.formats.parts import Marked, Part
from kerasner.corpus.formats.repairs import UNUSABLE, repair
from kerasner.corpus.types import Corpus, Document, Note
from kerasner.errors import KerasnerError

_MOST_LEFT_OUT = 0.1
_SHORTEST_UNREACHED = 3
_CHANCE = 0.001


def to_corpus(part: Part, keep_empty: bool) -> Corpus:
    """Give a part's texts as documents with entities in code points. Alignment adds their sentences."""
    texts = _one_version_each(part)
    if part.format == DOCCANO and not keep_empty:
        texts = _without_unreached(texts, part.notes)
    texts = in_code_points(texts, part.notes, from_browser=part.format == DOCCANO)
    off = list(map(count_off, texts))
    check_offsets(texts, off)
    documents = []
    for text, count in zip(texts, off, strict=True):
        if is_too_many(count, len(text.marks), share=0.5) and all(mark.quote is None for mark in text.marks):
            detail = f"{count} of its {len(text.marks)} spans cut words; was the text edited after labelling?"
            part.notes.append(Note(UNUSABLE, str(text.place), detail, repair=True))
        elif (entities := repair(text, part.notes)) is not None and text.text.strip():
            documents.append(Document([], text.text, entities, text.place, text.unknown))
    # In memory a span that fits nowhere is a bug in the caller's code, and not a slip in an export.
    lost = [note for note in part.notes if note.kind == UNUSABLE]
    if len(lost) > (_MOST_LEFT_OUT * len(texts) if part.name else 0):
        raise KerasnerError(
            f"{lost[0].place}: {lost[0].detail} ({len(lost):,} of {len(texts):,} texts are so)"
        )
    return Corpus(documents, part.format, "spans", part.notes)


def _one_version_each(part: Part) -> list[Marked]:
    """Keep a text once where several people labelled it alike. Where they disagree, nobody can be picked."""
    tasks: dict[Hashable, list[Marked]] = defaultdict(list)
    for number, text in enumerate(part.texts):
        tasks[number if text.task is None else (text.task, text.text)].append(text)
    texts, disputed = [], []
    for versions in tasks.values():
        if part.format == DOCCANO:
            # Each person's file in Doccano's zip also lists the documents that only the others reached.
            versions = [version for version in versions if version.marks] or versions
        if len(versions) > 1 and len({frozenset(mark[:3] for mark in v.marks) for v in versions}) > 1:
            disputed.append(versions[-1])
        else:
            texts.append(versions[0])
    advice = "its annotations disagree; mark one as the ground truth, or delete the others"
    if len(disputed) > _MOST_LEFT_OUT * len(tasks):
        raise KerasnerError(
            f"{disputed[0].place}: {advice} ({len(disputed):,} of {len(tasks):,} texts are so)"
        )
    part.notes += [
        Note("disputed record left out", str(text.place), advice, repair=True) for text in disputed
    ]
    return texts


def _without_unreached(texts: list[Marked], notes: list[Note]) -> list[Marked]:
    """Drop a closing run of empty documents that the earlier share of empty ones makes too unlikely."""
    reached = max((number for number, text in enumerate(texts, 1) if text.marks), default=len(texts))
    run = len(texts) - reached
    share = (sum(not text.marks for text in texts[:reached]) + 1) / (reached + 2)
    if run < _SHORTEST_UNREACHED or share**run > _CHANCE:
        return texts
    detail = (
        f"the last {run:,} documents have no entities, as if nobody reached them; --keep-empty keeps them"
    )
    notes.append(Note("closing run of empty documents left out", str(texts[reached].place), detail))
    return texts[:reached]
