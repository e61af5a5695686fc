"""Redacting and restoring the names of files and folders."""

import os
import re

from kerasner.errors import KerasnerError
from kerasner.redaction.key import Key, Restorer
from kerasner.redaction.placeholders import type_name
from kerasner.redaction.redactor import Redactor
from kerasner.redaction.spans import Span

_SUFFIXES = re.compile(r"(?<=.)\.(?:[a-z][a-z0-9]{0,3}|[A-Z]{3}|jsonl|ndjson)(?:\.(?:gz|bz2|xz))?$")
_SERIAL_NUMBER = re.compile(r"[ _.+-]*[0-9]{1,5}[ _.+-]*")
_SEPARATORS = re.compile(r"[_.+-]")


def redact_names(redactor: Redactor, key: Key, names: list[str]) -> list[str]:
    """Redact names of files or folders, with square brackets, since Windows allows no angle brackets in a name.

    The model reads each name as it is, and with spaces for its separators. Any value or name that the key holds is
    hidden too, in any letter case. A short suffix such as ".txt" and a short number such as that of "IMG_2041"
    stay, unless they are themselves such values.

    Args:
        redactor: The redactor.
        key: The key, which is extended.
        names: The names, without their folders.

    Returns:
        The redacted names, such as "[PERSON_1]_CV.txt".
    """
    stems = [_SUFFIXES.sub("", name) for name in names]
    found = redactor.tagger.tag_many(text for stem in stems for text in (stem, _SEPARATORS.sub(" ", stem)))
    known = [key.occurrences()]
    redacted = []
    for name in names:
        entities = [one for one in (*next(found), *next(found)) if not _SERIAL_NUMBER.fullmatch(one.text)]
        spans = [Span(start, end, type_name(label), score) for start, end, label, _, score in entities]
        redacted.append(key.substitute(name, redactor.policy.spans(name, spans, known, any_case=True), "[]"))
    return redacted


def restore_names(key: Key, names: list[str]) -> list[str]:
    """Restore the names of files or folders.

    Raises:
        KerasnerError: If a restored name would be a path, which could lead outside the output folder.
    """
    # The NUL, which no name has, keeps "[PERSON_1](2).txt" from being read as a Markdown link.
    restored = [Restorer(key).feed(name.replace("](", "]\0("), True).replace("\0", "") for name in names]
    for name, new in zip(names, restored, strict=True):
        if os.path.basename(new) != new or new in ("", ".", ".."):
            raise KerasnerError(
                f"{name} cannot be restored, because its value is not a possible name for a file"
            )
    return restored
