"""Keeping one version of each text, and only of texts that a person has checked.

An export may hold a text several times: once for each annotator, for each of Prodigy's passes, or for each member
of a Doccano project. It may also hold texts that nobody reached, which are empty or still carry a model's pre-labels.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from kerasner.corpus.formats.parts import DOCCANO, LABEL_STUDIO, PRODIGY, LabelledText, Part
from kerasner.corpus.types import Note
from kerasner.errors import KerasnerError

SUGGESTED = "suggested"
"""The field in which a task records its pre-labels, so that the export shows whether anyone changed them."""
UNCHECKED = "unchecked pre-labels left out"

_MOST_DISPUTED = 0.1
_SHORTEST_UNREACHED = 3
_CHANCE = 0.001
_ADVICE = {
    DOCCANO: "delete the other members' files, or turn on 'Share annotations across all users' and agree on one",
    LABEL_STUDIO: "mark one as the ground truth, or delete the others",
    PRODIGY: "settle them with Prodigy's review recipe",
}


def summarise_spans(spans: Iterable[Sequence[object]]) -> str:
    """Spell (start, end, label) spans as the field `suggested` holds them, such as `0-3 PER; 12-16 LOC`.

    Args:
        spans: The spans, in any order. Copies count once.

    Returns:
        The summary, or `none` for no spans.
    """
    return (
        "; ".join(f"{start}-{end} {label}" for start, end, label in sorted({(*s[:3],) for s in spans}))
        or "none"
    )


def checked_texts(part: Part, keep_empty: bool) -> list[LabelledText]:
    """Give each of a part's texts once, with the labels that people gave it.

    Args:
        part: An export. Its notes gain every text that is left out.
        keep_empty: Whether to keep the texts that nobody seems to have reached.

    Returns:
        The texts in the export's order.

    Raises:
        KerasnerError: The annotators disagree on more than a tenth of the texts.
    """
    texts = part.texts
    if unchecked := [text for text in texts if text.unchecked]:
        detail = (
            f"nobody has checked the labels of {len(unchecked):,} of {len(texts):,} texts, so they are a model's "
            "guesses; correct them in a labelling tool and use its export, or keep them with --keep-empty"
        )
        part.notes.insert(
            0, Note("labels from a model" if keep_empty else UNCHECKED, str(unchecked[0].place), detail)
        )
        texts = texts if keep_empty else [text for text in texts if not text.unchecked]
    tasks: dict[Hashable, list[LabelledText]] = defaultdict(list)
    for number, text in enumerate(texts):
        tasks[number if text.task is None else (text.task, text.text)].append(text)
    groups = list(tasks.values())
    if part.format == DOCCANO:
        groups = _doccano_versions(groups, part.notes, keep_empty)
    agreed = [
        (versions, _merge(versions) if part.format == PRODIGY else _same(versions)) for versions in groups
    ]
    disputed = [versions[-1] for versions, text in agreed if text is None]
    advice = f"its annotations disagree; {_ADVICE.get(part.format, 'delete all but one')}"
    if len(disputed) > _MOST_DISPUTED * len(groups):
        raise KerasnerError(
            f"{disputed[0].place}: {advice} ({len(disputed):,} of {len(groups):,} texts are so)"
        )
    part.notes += [
        Note("disputed record left out", str(text.place), advice, repair=True) for text in disputed
    ]
    return [text for _, text in agreed if text is not None]


def _same(versions: list[LabelledText]) -> LabelledText | None:
    """Give the text if all its versions have the same spans."""
    is_same = len(versions) == 1 or len({summarise_spans(text.spans) for text in versions}) == 1
    return versions[0] if is_same else None


def _merge(passes: list[LabelledText]) -> LabelledText | None:
    """Unite Prodigy's passes over one text, unless two of them mark the same type in different ways."""
    if len(passes) == 1:
        return passes[0]
    by_type: dict[str, set[str]] = defaultdict(set)
    for text in passes:
        for label in {span.label for span in text.spans}:
            by_type[label].add(summarise_spans(span for span in text.spans if span.label == label))
    if any(len(ways) > 1 for ways in by_type.values()):
        return None
    return passes[0]._replace(spans=[span for text in passes for span in text.spans])


def _doccano_versions(
    groups: list[list[LabelledText]], notes: list[Note], keep_empty: bool
) -> list[list[LabelledText]]:
    """Keep, of each text's versions, those that are a member's judgement.

    Doccano writes a file for each member, and lists in it every text, whether or not that member saw it. An unseen
    text is as it started: pre-labelled in the file of the member who imported it, and empty in the others. So a
    changed version always counts, and an unchanged one counts only if its member evidently passed through the text.
    """
    pre_labelled = Counter(
        v.place.path for versions in groups for v in versions if v.spans and _is_as_suggested(v)
    )
    importer = max(pre_labelled, key=pre_labelled.__getitem__, default=None)

    def is_changed(text: LabelledText) -> bool:
        has_pre_labels = text.suggested is not None and text.place.path == importer
        return not _is_as_suggested(text) if has_pre_labels else bool(text.spans)

    changed = [[version for version in versions if is_changed(version)] for versions in groups]
    reach, overlapping = _reach_of_members(changed)
    end = len(groups) if keep_empty else _end_of_work(groups, changed, notes)
    kept, unopposed, unchecked = [], [], []
    for at, (versions, own) in enumerate(zip(groups[:end], changed, strict=False)):
        passed = [version for version in versions if at in reach.get(version.place.path, ())]
        if own:
            # Members who divide the texts among them leave each other's empty, and that is no judgement.
            counted = own + [
                v for v in passed if not v.spans and v.place.path in overlapping and v not in own
            ]
            if any(v not in counted and v.suggested is None for v in versions):
                unopposed.append(own[0])
            kept.append(counted)
        elif len(versions) == 1 or not any(version.spans for version in versions):
            kept.append(versions)
        elif passed or keep_empty:
            kept.append([version for version in passed or versions if version.spans] or passed)
        else:
            unchecked.append(versions[0])
    notes += [Note(UNCHECKED, str(text.place), "no member seems to have reached it") for text in unchecked]
    if unopposed:
        detail = (
            f"{len(unopposed):,} texts have labels in one member's file and none in another's, who seems not to have "
            "reached them, so the labels are kept; export only approved documents to be sure"
        )
        notes.append(Note("labels from one member only", str(unopposed[0].place), detail))
    return kept


def _is_as_suggested(text: LabelledText) -> bool:
    return text.suggested == summarise_spans(text.spans)


def _reach_of_members(changed: list[list[LabelledText]]) -> tuple[dict[str, range], set[str]]:
    """Give the stretch of texts that each member worked through, and the members who label what others label.

    A stretch runs from just before the member's first change to just after the last. A member overlaps with the
    others if, between those changes, the member changed at least half of the texts that someone else changed.
    """
    positions: dict[str, list[int]] = defaultdict(list)
    for at, versions in enumerate(changed):
        for version in versions:
            positions[version.place.path].append(at)
    reach, overlapping = {}, set()
    for member, own in positions.items():
        reach[member] = range(own[0] - _SHORTEST_UNREACHED + 1, own[-1] + _SHORTEST_UNREACHED)
        authors = [{version.place.path for version in versions} for versions in changed[own[0] : own[-1] + 1]]
        shared = [member in members for members in authors if members - {member}]
        if shared and sum(shared) >= len(shared) / 2:
            overlapping.add(member)
    return reach, overlapping


def _end_of_work(
    groups: list[list[LabelledText]], changed: list[list[LabelledText]], notes: list[Note]
) -> int:
    """Count the texts that come before a closing run which nobody reached.

    The share p of unchanged texts before the last change is estimated with add-one smoothing. A closing run of n
    unchanged texts is taken as unreached if n is 3 or more and its chance, p ** n, is at most 1 in 1,000.
    """
    reached = max((number for number, own in enumerate(changed, 1) if own), default=0)
    pre_labelled = any(version.spans for versions in groups[reached:] for version in versions)
    run = len(groups) - reached
    share = (sum(not own for own in changed[:reached]) + 1) / (reached + 2)
    if run < _SHORTEST_UNREACHED or share**run > _CHANCE or not (reached or pre_labelled):
        if pre_labelled and not reached:
            detail = "no pre-label was changed, so a score against these labels says little"
            notes.append(Note("labels from a model", str(groups[0][0].place), detail))
        return len(groups)
    kind = UNCHECKED if pre_labelled else "closing run of empty documents left out"
    state = "are as the model labelled them" if pre_labelled else "have no entities"
    detail = f"the last {run:,} documents {state}, as if nobody reached them; --keep-empty keeps them"
    notes.append(Note(kind, str(groups[reached][0].place), detail))
    return reached
