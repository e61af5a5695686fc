"""`Redactor`, which replaces the personal data in texts by placeholders."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count

from kerasner.errors import KerasnerError
from kerasner.redaction.document import Document, FileState, Policy, in_windows
from kerasner.redaction.finder import Finder
from kerasner.redaction.key import Key
from kerasner.redaction.markup import is_html
from kerasner.redaction.occurrences import LONGEST_VALUE, Occurrences
from kerasner.redaction.placeholders import LISTED, type_name
from kerasner.redaction.structure import Format, check_format_name
from kerasner.redaction.view import Section, View
from kerasner.runtime.display import TaggedText
from kerasner.runtime.tagger import Entity, Tagger, chosen_labels
from kerasner.text.pieces import cut_texts, in_groups

ON_REQUEST = ("ORG", "LOC", "DATE")
"""The types that stay visible unless the user asks for them."""


@dataclass(frozen=True)
class Redaction:
    """A redacted text. Printing it shows no hidden value.

    Attributes:
        text: The text with placeholders.
        entities: What was hidden, in order, with offsets into the original text. A notebook shows the list as that
            text with highlights.
        key: The key, which puts the values back.
    """

    text: str
    entities: list[Entity] = field(repr=False)
    key: Key


class Redactor:
    """Replaces personal data by placeholders. One redactor can be shared by threads and sent to other processes.

    Make one with `Redactor.load`, which also describes the constructor's keywords.

    Args:
        tagger: The model that finds what to hide.

    Attributes:
        tagger: That model, set to report only the types to hide.
        policy: Those types, and the lists of strings.
    """

    def __init__(
        self,
        tagger: Tagger,
        *,
        also: Iterable[str] = (),
        keep: Iterable[str] = (),
        always: Iterable[str] = (),
        never: Iterable[str] = (),
    ) -> None:
        added, kept = chosen_labels(tagger.labels, also), chosen_labels(tagger.labels, keep)
        if both := [label for label in added if label in kept]:
            raise KerasnerError(f"{', '.join(both)} cannot be both hidden and kept")
        labels = [one for one in tagger.labels if one not in kept and (one in added or one not in ON_REQUEST)]
        self.tagger = tagger.with_types(labels)
        self.policy = Policy(
            frozenset([*map(type_name, labels), LISTED]), _indexed(always, "always"), _indexed(never, "never")
        )

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | Tagger = "pii",
        *,
        recall: float = 0.0,
        also: Iterable[str] = (),
        keep: Iterable[str] = (),
        always: Iterable[str] = (),
        never: Iterable[str] = (),
    ) -> "Redactor":
        """Load a model to redact with.

        Args:
            model: "pii" for the packaged model, or any tagger, or the name or path of one. All of its types are
                hidden, apart from ORG, LOC and DATE.
            recall: From -20 to 20. Above 0, fewer identifiers are missed and more ordinary words are hidden.
            also: Further types to hide, such as ["ORG"], in any letter case.
            keep: Types to leave visible.
            always: Strings to hide wherever they occur, in any letter case.
            never: Strings to leave visible. `always` wins over this list.

        Returns:
            The redactor.

        Raises:
            KerasnerError: If the file is not a kerasner tagger, a type is unknown, or a string cannot be searched for.
            OSError: If the file cannot be read.
        """
        tagger = model if isinstance(model, Tagger) else Tagger.load(model)
        tagger = tagger.with_recall(recall) if recall else tagger
        return cls(tagger, also=also, keep=keep, always=always, never=never)

    def redact(self, text: str, key: Key | None = None, *, format: Format = "auto") -> Redaction:
        """Redact one text, which is read as a whole document.

        Args:
            text: Raw text of any length.
            key: The key of an earlier result, to go on with a conversation. Its values keep their placeholders, and
                are hidden wherever they occur. The key is extended in place. None starts a new key.
            format: "json" (also for JSON Lines), "csv" or "html" to keep the text valid in that format, "text", or
                "auto" to tell from how the text starts.

        Returns:
            The redacted text, what was hidden, and the key.

        Raises:
            TypeError: If `text` is not a string.
        """
        return next(self.redact_many([text], key, format=format))

    def redact_many(
        self, texts: Iterable[str], key: Key | None = None, *, format: Format = "auto"
    ) -> Iterator[Redaction]:
        """Redact many texts. For short ones this is several times as fast as `redact` in a loop, with the same results.

        Args:
            texts: Raw texts, each a separate document. The iterable may be endless.
            key: A key for all the texts to share, as in `redact`. With None, each text gets a key of its own.
            format: The texts' format, as in `redact`.

        Returns:
            A lazy iterator that gives one result for each text, in order.

        Raises:
            TypeError: If `texts` is one string, or an item is not a string.
        """
        if isinstance(texts, str):
            raise TypeError("redact_many takes several texts; use redact for one")
        if not isinstance(key, Key | None):
            raise TypeError("key must be the key of an earlier result, or one from Key.load(path)")
        check_format_name(format)
        return self.redact_with_keys(texts, (Key() if key is None else key for _ in count()), format)

    def redact_with_keys(
        self, texts: Iterable[str], keys: Iterable[Key], format: Format = "auto"
    ) -> Iterator[Redaction]:
        """Do as `redact_many` does, for texts of different conversations, as a server gets them.

        Args:
            texts: Raw texts, each a separate document.
            keys: The key of each text, which is extended in place.
            format: The texts' format, as in `redact`.

        Yields:
            One result for each text, in order.
        """
        keys = iter(keys)
        pages: deque[tuple[str, View] | None] = deque()  # For each text that has been read ahead.

        def readable(text: str) -> str:
            view = View([Section(text, "html")]) if isinstance(text, str) and is_html(text, format) else None
            pages.append((text, view) if view else None)
            return view.text if view else text

        groups = in_groups(in_windows(cut_texts(map(readable, texts))))
        document = None
        for window, entities in chain.from_iterable(map(Finder(self.tagger).tag_pieces, groups)):
            if document is None:
                key, page = next(keys), pages.popleft()
                key.expect(self.policy.types)
                document = Document(self.policy, key.occurrences(), FileState(), "text" if page else format)
            document.read(
                window, page[1].corrected(window, entities, self.policy.types) if page else entities
            )
            if window.is_last:
                yield _finished_page(document, key, *page) if page else _finished(document, key)
                document = None


def _finished_page(document: Document, key: Key, source: str, view: View) -> Redaction:
    spans = view.spans(document.stretches(key.types))
    entities = [Entity(start, end, label, source[start:end], score) for start, end, label, score in spans[0]]
    return Redaction(view.substitute(key, spans)[0], TaggedText(entities, source), key)


def _finished(document: Document, key: Key) -> Redaction:
    originals, copies, offset = [], [], 0
    entities: list[Entity] = []
    for text, hidden, _ in document.stretches(key.types):
        originals.append(text)
        copies.append(key.substitute(text, hidden))
        entities += (
            Entity(offset + start, offset + end, label, text[start:end], score)
            for start, end, label, score in hidden
        )
        offset += len(text)
    return Redaction("".join(copies), TaggedText(entities, "".join(originals)), key)


def _indexed(strings: Iterable[str], name: str) -> Occurrences:
    """Check and index one of the user's lists. Messages give a string's number, since the string may be secret."""
    stripped = [string.strip() for string in ([strings] if isinstance(strings, str) else strings)]
    for number, string in enumerate(stripped, 1):
        if string and (len(string) > LONGEST_VALUE or not any(map(str.isalnum, string))):
            raise KerasnerError(
                f"string {number} of those to {name} hide must have a letter or a digit, "
                f"and at most {LONGEST_VALUE} characters"
            )
    return Occurrences.of_list(stripped, LISTED)
