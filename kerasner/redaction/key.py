"""The key, which pairs placeholders with the values that they hide, and puts the values back."""

import hashlib
import os
import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from kerasner.errors import KerasnerError
from kerasner.redaction import placeholders
from kerasner.redaction.occurrences import LONGEST_VALUE, Occurrences
from kerasner.redaction.placeholders import ENCODED, EXACT, JSON_NUMBER, LITERAL, STANDARD_TYPES
from kerasner.redaction.spans import Span
from kerasner.text.pieces import utf8

Entry = tuple[str, str | None]
"""A placeholder and its value. None marks a placeholder that an original text held, and that is never given out."""

_CHANGING = threading.RLock()


class UnknownPlaceholderWarning(UserWarning):
    """A text to restore holds placeholders that the key does not know. They are left as they are."""


class Key(Mapping[str, str]):
    """Maps each placeholder, such as `<PERSON_1>`, to the value that it hides. Printing a key shows no value.

    A key only ever grows, so it restores every text that was redacted with it. Threads may share one.

    Args:
        restorable: If False, the key holds only a digest of each long value. That saves memory when the key is needed
            for numbering alone.

    Attributes:
        entries: Every `Entry`, in the order in which they were made.
        types: The types that placeholders may have.
    """

    def __init__(self, restorable: bool = True) -> None:
        self.entries: list[Entry] = []
        self.types = STANDARD_TYPES
        self._restorable = restorable
        self._values: dict[str, str | None] = {}
        self._placeholders: dict[tuple[str, bool], str] = {}
        self._last_numbers: dict[str, int] = {}
        self._occurrences, self._indexed = Occurrences(), 0

    def __getitem__(self, placeholder: str) -> str:
        if (value := self._values[placeholder]) is None:
            raise KeyError(placeholder)
        return value

    def __iter__(self) -> Iterator[str]:
        return (placeholder for placeholder, value in self.entries if value is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<Key with {len(self)} placeholders>"

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Key":
        """Read a key from a file.

        Args:
            path: A file that `save` or `kerasner redact --key` wrote.

        Returns:
            The key.

        Raises:
            KerasnerError: If the file is not a key, or is of a newer format.
            OSError: If the file cannot be read.
        """
        from kerasner.redaction.key_file import KeyFile

        key = cls()
        KeyFile(Path(path), key).refresh()
        return key

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the key to a file that only its owner can read. A key that is already there is extended.

        Args:
            path: The file.

        Raises:
            KerasnerError: If the file holds anything but a key, or a key that gives one of this key's placeholders
                another value. The file is then left as it was.
            OSError: If the file cannot be written.
        """
        from kerasner.redaction.key_file import KeyFile

        file = KeyFile(Path(path), stored := Key())
        with _CHANGING, file.extending():
            stored.add(self.entries, os.fspath(path))
        file.sync()

    def restore(self, text: str) -> str:
        """Put the hidden values back into a text.

        Args:
            text: A redacted copy, or any text that uses its placeholders, such as a language model's answer. The
                placeholders may be in another letter case, and their brackets may be escaped, changed or missing.

        Returns:
            The text with the values. An unchanged copy gives exactly the original.

        Warns:
            UnknownPlaceholderWarning: If the text has placeholders that the key does not know.
        """
        restorer = Restorer(self)
        restored = restorer.feed(text, is_last=True)
        _warn_of(restorer.unknown)
        return restored

    def restore_stream(self, parts: Iterable[str]) -> Iterator[str]:
        """Do as `restore` does, for a text that arrives in parts. A placeholder may be split between parts.

        Args:
            parts: The text, as consecutive strings of any size.

        Yields:
            The restored text, as soon as each stretch of it is certain.
        """
        restorer = Restorer(self)
        yield from filter(None, map(restorer.feed, parts))
        yield from filter(None, [restorer.feed("", is_last=True)])
        _warn_of(restorer.unknown)

    def unknown(self, text: str) -> list[str]:
        """List the placeholders in a text that this key does not know, each once."""
        restorer = Restorer(self)
        restorer.feed(text, is_last=True)
        return restorer.unknown

    def add(self, entries: Iterable[Entry], source: str = "the key") -> None:
        """Take over the entries of another key.

        Args:
            entries: The other key's entries.
            source: What to call the keys in an error message.

        Raises:
            KerasnerError: If a placeholder has different values in the two keys.
        """
        with _CHANGING:
            for placeholder, value in entries:
                if placeholder not in self._values:
                    self._enter(placeholder, value)
                elif self._values[placeholder] != value:
                    raise KerasnerError(
                        f"{source} gives {placeholder} another value, so it belongs to other texts; choose another file"
                    )

    def expect(self, types: Iterable[str]) -> None:
        """Announce the types of a model, so that text which looks like their placeholders is noticed from the start."""
        with _CHANGING:
            self.types = self.types.union(types)

    def occurrences(self) -> Occurrences:
        """Give an index of the values that are in the key now, with which to find them in further texts."""
        with _CHANGING:
            for placeholder, value in self.entries[self._indexed :]:
                kind = _type_of(placeholder)
                if value is not None and kind not in (LITERAL, ENCODED):
                    self._occurrences.learn(value, "ID" if kind == JSON_NUMBER else kind)
            self._indexed = len(self.entries)
            return self._occurrences

    def substitute(self, text: str, spans: Sequence[Span], brackets: Sequence[str] = "<>") -> str:
        """Replace spans of a text by their placeholders, and add the new values to the key.

        The visible text may itself hold something that `restore` would take for a placeholder. If the key has not
        given that placeholder out, it is reserved, and the text stays as it is. Otherwise its name is hidden too, as
        a `LITERAL`. Either way the copy restores exactly, now and after the key has grown.

        Args:
            text: The original text.
            spans: What to hide, sorted and not overlapping, with types as `placeholders.type_name` spells them.
            brackets: The opening and the closing bracket of the placeholders.

        Returns:
            The redacted text.
        """
        with _CHANGING:
            literals = []
            for offset, match in placeholders.lookalikes(text, spans, self.types):
                placeholder = placeholders.exact(match)
                if placeholder not in self._values:
                    self._enter(placeholder, None)
                elif self._values[placeholder] is not None:
                    start, end = match.span(match.lastindex or 0)
                    literals.append(Span(offset + start, offset + end, LITERAL))
            parts: list[str] = []
            done = 0
            for start, end, kind, _ in sorted([*spans, *literals]) if literals else spans:
                placeholder = self._placeholder(text[start:end], kind)
                if kind == JSON_NUMBER:
                    placeholder = f'"{placeholder}"'
                elif brackets != "<>":
                    placeholder = brackets[0] + placeholder[1:-1] + brackets[1]
                parts += (text[done:start], placeholder)
                done = end
        return "".join(parts) + text[done:]

    def _placeholder(self, value: str, kind: str) -> str:
        """Give a value's placeholder. A new value gets the lowest free number of its type."""
        if not self._restorable and len(value) > LONGEST_VALUE:
            value = hashlib.sha256(utf8(value)).hexdigest()
        if known := self._placeholders.get((value, kind == JSON_NUMBER)):
            return known
        number = self._last_numbers.get(kind, 0) + 1
        while (placeholder := f"<{kind}_{number}>") in self._values:
            number += 1
        self._last_numbers[kind] = number
        self._enter(placeholder, value)
        return placeholder

    def _enter(self, placeholder: str, value: str | None) -> None:
        self._values[placeholder] = value
        self.entries.append((placeholder, value))
        if value is not None:
            kind = _type_of(placeholder)
            self._placeholders.setdefault((value, kind == JSON_NUMBER), placeholder)
            if kind not in self.types:
                self.types |= {kind}


class Restorer:
    """Restores one text that arrives in parts, for callers that are handed each part, as in asynchronous code.

    Args:
        key: The key with which the text was redacted.
    """

    def __init__(self, key: Key) -> None:
        self._key = key
        self._unknown: dict[str, None] = {}
        self._previous = self._waiting = ""

    @property
    def unknown(self) -> list[str]:
        """The placeholders so far that the key does not know, each once."""
        return list(self._unknown)

    def feed(self, part: str, is_last: bool = False) -> str:
        """Take the next part of the text.

        Args:
            part: The part, which may be empty.
            is_last: Whether the text ends here.

        Returns:
            The next stretch of the restored text. An end that may be the start of a placeholder, which is usually
            just the last word, is held back until a later call.
        """
        # The character before the waiting text tells whether that starts a word.
        text, done = self._previous + self._waiting + part, len(self._previous)
        certain = len(text) if is_last else placeholders.unfinished_start(text)
        restored: list[str] = []
        for match in placeholders.pattern(self._key.types).finditer(text, done):
            if match.start() >= certain:
                break
            restored += (text[done : match.start()], self._value(match))
            done = match.end()
        certain = max(certain, done)
        self._previous, self._waiting = text[:certain][-1:], text[certain:]
        return "".join(restored) + text[done:certain]

    def _value(self, match: re.Match[str]) -> str:
        placeholder, values = placeholders.exact(match), self._key._values
        # An unknown "address_1" without brackets is more likely a name in code than a placeholder.
        if placeholder not in values and (match[0].isupper() or not match[0][0].isalpha()):
            self._unknown[placeholder] = None
        value = values.get(placeholder)
        return match[0] if value is None else value


def is_entry(placeholder: object, value: object) -> bool:
    """Tell whether a pair that was read from a file is an `Entry`."""
    return (
        isinstance(placeholder, str) and bool(EXACT.fullmatch(placeholder)) and isinstance(value, str | None)
    )


def describe_unknown(unknown: list[str]) -> str:
    """Say which placeholders a key does not know, for a message."""
    more = f" and {len(unknown) - 20:,} more" if len(unknown) > 20 else ""
    return f"the key does not know {', '.join(unknown[:20])}{more}, which stayed in the text"


def _type_of(placeholder: str) -> str:
    return placeholder[1 : placeholder.rindex("_")]


def _warn_of(unknown: list[str]) -> None:
    if unknown:
        warnings.warn(describe_unknown(unknown), UnknownPlaceholderWarning, stacklevel=3)
