"""What may be wrong with labelled data."""

from collections import defaultdict
from collections.abc import Sequence

from kerasner.corpus.types import FILE_LEFT_OUT, Note, Sentence, labels_of

_REPAIRS_SHOWN = 10


def conflicting_sentences(sentences: Sequence[Sentence]) -> list[Note]:
    """Find the sentences that stand earlier with other labels.

    Args:
        sentences: The sentences.

    Returns:
        A note for each later copy whose entities differ from the first copy's.
    """
    first: dict[tuple[str, ...], Sentence] = {}
    return [
        Note(
            "same sentence labelled differently",
            sentence.place,
            f"'{_start(sentence)}'; compare {other.place}",
        )
        for sentence in sentences
        if not sentence.uncertain
        and (other := first.setdefault(tuple(sentence.tokens), sentence)).spans != sentence.spans
    ]


def conflicting_names(sentences: Sequence[Sentence]) -> list[Note]:
    """Find names with several types, or that are also left unlabelled. The most frequent come first.

    Args:
        sentences: The sentences.

    Returns:
        A note for each such name, at a sentence that has its rarest label.
    """
    uses: dict[tuple[str, ...], dict[str, list[Sentence]]] = defaultdict(lambda: defaultdict(list))
    sizes = defaultdict(set)
    for sentence in sentences:
        for start, end, label in sentence.spans:
            uses[tuple(sentence.tokens[start:end])][label].append(sentence)
            sizes[sentence.tokens[start]].add(end - start)
    for sentence in sentences:
        tags = sentence.tags
        for start, token in enumerate(sentence.tokens):
            for size in sizes.get(token, ()) if tags[start] == "O" else ():
                name = tuple(sentence.tokens[start : start + size])
                is_known = start not in (sentence.uncertain or ())
                if is_known and name in uses and tags[start : start + size] == ["O"] * size:
                    uses[name]["no label"].append(sentence)
    notes = []
    for name, labels in sorted(
        uses.items(), key=lambda use: -max(len(s) for k, s in use[1].items() if k != "no label")
    ):
        if len(labels) > 1:
            ranked = sorted(labels.items(), key=lambda label: -len(label[1]))
            detail = ", ".join(f"{label} ×{len(found)}" for label, found in ranked)
            notes.append(
                Note("same name labelled differently", ranked[-1][1][0].place, f"{' '.join(name)}: {detail}")
            )
    return notes


def across_splits(train: Sequence[Sentence], dev: Sequence[Sentence], test: Sequence[Sentence]) -> list[Note]:
    """Find types that training never shows, and held-out sentences that it does.

    Args:
        train: The training sentences.
        dev: The dev sentences.
        test: The test sentences.

    Returns:
        A note for each missing type and for each shared sentence.
    """
    notes = []
    known = set(labels_of(train))
    trained = {tuple(sentence.tokens): sentence for sentence in reversed(train)}
    for part, sentences in (("dev", dev), ("test", test)):
        for sentence in sentences:
            for label in sorted({span.label for span in sentence.spans} - known):
                known.add(label)
                notes.append(Note("type missing from train", sentence.place, label))
            if other := trained.get(tuple(sentence.tokens)):
                detail = f"'{_start(sentence)}' is also at {other.place}"
                notes.append(Note(f"sentence shared by train and {part}", sentence.place, detail))
    return notes


def by_kind(notes: Sequence[Note]) -> dict[str, list[Note]]:
    """Group notes by their kind, in the order in which the kinds first appear.

    Args:
        notes: The notes.

    Returns:
        The notes of each kind.
    """
    groups = defaultdict(list)
    for note in notes:
        groups[note.kind].append(note)
    return groups


def warnings_for(notes: Sequence[Note]) -> list[str]:
    """Give a line for each kind of note. Repairs and files that were left out get a line each, up to ten of a kind.

    Args:
        notes: The notes. Copies count once.

    Returns:
        The lines to print.
    """
    lines = []
    for kind, (first, *rest) in by_kind(list(dict.fromkeys(notes))).items():
        lines.append(f"warning: {kind} ×{len(rest) + 1}, first at {first.place}: {first.detail}")
        if first.repair or kind == FILE_LEFT_OUT:
            lines += [f"  {note.place}: {note.detail}" for note in rest[: _REPAIRS_SHOWN - 1]]
            if len(rest) >= _REPAIRS_SHOWN:
                lines.append(f"  `kerasner data check --show {len(rest) + 1}` lists them all")
    return lines


def _start(sentence: Sentence) -> str:
    text = " ".join(sentence.tokens)
    return text if len(text) <= 50 else text[:47] + "..."
