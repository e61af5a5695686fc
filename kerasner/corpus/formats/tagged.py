"""From a tag for each token to documents. The scheme is decided from the whole file."""

import re
from collections import Counter
from itertools import accumulate, chain

from kerasner.corpus.formats.parts import Part, TaggedSentence
from kerasner.corpus.formats.unknowns import UNKNOWN, as_unknown, is_unknown
from kerasner.corpus.partial import mark_unknown
from kerasner.corpus.types import Corpus, Document, Note, Place, Sentence, Unknown
from kerasner.errors import KerasnerError
from kerasner.text.schemes import detect_scheme, parse_tag, read_tags
from kerasner.text.tags import Span

_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:")


def to_corpus(part: Part) -> Corpus:
    """Decode a part's tags, and gather its sentences into documents.

    Args:
        part: Sentences with a tag for each token.

    Returns:
        The documents, with a note for each repair.

    Raises:
        KerasnerError: A token has no label, or a label cannot be meant as one.
    """
    rows = [row for row in part.sentences if row.tokens]
    _drop_language(rows)
    spellings = _checked_spellings(part, rows)
    tags = [[spellings[tag] for tag in row.tags] for row in rows]
    scheme = detect_scheme(tags)
    corpus = Corpus([], part.format, part.scheme or scheme, part.notes)
    document, is_partial = None, _dash_is_unknown(part, spellings)
    for row, row_tags in zip(rows, tags, strict=True):
        spans, faults = read_tags(row_tags, scheme)
        unknown = [*row.unknown, *(as_unknown(*span) for span in spans if is_unknown(span.label))]
        spans = [span for span in spans if not is_unknown(span.label)]
        if is_partial and UNKNOWN in row.tags:
            spans, faults = _beside_dashes(row, spans, faults, unknown)
        for at in faults:
            detail = f"{row.tags[at]} on '{row.tokens[at]}' breaks {scheme}; it is read as an entity"
            corpus.notes.append(Note("ill-formed sequence", str(_place(part, row, at)), detail, repair=True))
        tokens = row.tokens
        if not all(map(str.strip, tokens)):
            tokens, spans, unknown = _without_blanks(part, row, spans, unknown)
        if not tokens:
            continue
        if row.document is None or row.document != document:
            corpus.documents.append(Document([], place=_place(part, row, 0)))
        document = row.document
        sentence = Sentence(tokens, spans, row.genre, part.name, row.lines[0], record=row.record)
        if row.lines[0] != row.lines[-1]:
            sentence.lines = [n for n, token in zip(row.lines, row.tokens, strict=True) if token.strip()]
        if unknown:
            mark_unknown([sentence], unknown)
        corpus.documents[-1].sentences.append(sentence)
    return corpus


def _dash_is_unknown(part: Part, spellings: dict[str, str]) -> bool:
    """A column that never says O uses the dash for it. Anywhere else the dash is spaCy's unknown tag."""
    prefixes = {parse_tag(tag)[0] for tag in spellings}
    return UNKNOWN in spellings and bool(prefixes & {"O", "U"} or part.format not in ("columns", "table"))


def _beside_dashes(
    row: TaggedSentence, spans: list[Span], faults: list[int], unknown: list[Unknown]
) -> tuple[list[Span], list[int]]:
    """Add the dashes to `unknown`, and with them any entity that runs on into one. Give the other spans and faults."""
    dashes = {at for at, tag in enumerate(row.tags) if tag == UNKNOWN}
    cut = {at for at in faults if dashes & {at - 1, at + 1}}
    whole = [span for span in spans if cut.isdisjoint(range(span.start, span.end))]
    unknown += [Unknown(at, at + 1) for at in sorted(dashes)]
    unknown += [Unknown(span.start, span.end) for span in spans if span not in whole]
    return whole, [at for at in faults if at not in cut]


def _place(part: Part, row: TaggedSentence, at: int) -> Place:
    return Place(part.name, row.lines[at], row.record)


def _drop_language(rows: list[TaggedSentence]) -> None:
    """WikiANN writes its language before every token."""
    match = _LANGUAGE.match(rows[0].tokens[0]) if rows else None
    if (
        match
        and match[0] != rows[0].tokens[0]
        and all(t.startswith(match[0]) for r in rows for t in r.tokens)
    ):
        for row in rows:
            row.tokens = [token.removeprefix(match[0]) for token in row.tokens]


def _without_blanks(
    part: Part, row: TaggedSentence, spans: list[Span], unknown: list[Unknown]
) -> tuple[list[str], list[Span], list[Unknown]]:
    kept = list(accumulate((bool(token.strip()) for token in row.tokens), initial=0))
    for start, end, _ in spans:
        if kept[start] == kept[end]:
            raise KerasnerError(f"{_place(part, row, start)}: the label '{row.tags[start]}' has no token")
    for at, token in enumerate(row.tokens):
        if not token.strip():
            detail = f"after '{' '.join(row.tokens[max(at - 3, 0) : at])}'" if at else "at a sentence's start"
            part.notes.append(Note("blank token dropped", str(_place(part, row, at)), detail, repair=True))
    tokens = [token for token in row.tokens if token.strip()]
    last = len(row.tokens)
    unknown = [u._replace(start=kept[min(u.start, last)], end=kept[min(u.end, last)]) for u in unknown]
    return tokens, [Span(kept[start], kept[end], label) for start, end, label in spans], unknown


def _checked_spellings(part: Part, rows: list[TaggedSentence]) -> dict[str, str]:
    """Give each tag with its type in the commonest letter case. Labels that cannot be meant are refused."""

    def first(tag: str) -> tuple[Place, str]:
        row = next(row for row in rows if tag in row.tags)
        return _place(part, row, row.tags.index(tag)), row.tokens[row.tags.index(tag)][:40]

    counts = Counter(chain.from_iterable(row.tags for row in rows))
    prefixes = {parse_tag(tag)[0] for tag in counts}
    if "" in counts:
        raise KerasnerError("{}: the token '{}' has no label".format(*first("")))
    spellings = {tag: "O" for tag in "_-" if counts.pop(tag, 0)}
    bare = sum(n for tag, n in counts.items() if not parse_tag(tag)[0])
    types: dict[str, str] = {}
    for tag, _ in counts.most_common():
        prefix, label = parse_tag(tag)
        problem = ""
        if not prefix and label.lstrip("-").isdigit():
            problem = "is a number; replace the numbers with the labels' names"
        elif not prefix and prefixes - {"", "O"}:
            problem = "is not O and has no prefix such as B-, though other labels in the file have one"
        elif (
            not prefix and bare > 3 and "O" not in {*spellings.values(), *prefixes} and len(counts) > bare / 2
        ):
            problem = "does not look like one; is this a labelled file?"
        if problem:
            raise KerasnerError(f"{first(tag)[0]}: the label '{tag[:40]}' {problem}")
        label = types.setdefault(label.casefold(), label)
        spellings[tag] = f"{prefix}-{label}" if prefix and label else label or "O"
    return spellings
