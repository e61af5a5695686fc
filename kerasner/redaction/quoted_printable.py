"""Letting the model read quoted-printable mail (RFC 2045), in which "Zo=C3=AB Oka=\\nfor" stands for "Zoë Okafor".

examples/web/tagger/redaction/quoted-printable.js has the same rules.
"""

import re

_FILLER = "\u200b"
_CLUE = re.compile(r"(?i:quoted-printable)|=(?<=[^\n]{71})\r?\n")
_SOFT_BREAK = r"=\r?\n"
_ESCAPE = re.compile(
    rf"{_SOFT_BREAK}|=[0-7][0-9A-F]|=[89A-F][0-9A-F](?:(?:{_SOFT_BREAK})?=[89AB][0-9A-F]){{0,3}}"
)


def readable(text: str) -> str:
    """Decode a text if it is quoted-printable, without moving any offset.

    Each escape becomes its character, and is filled up to its length with zero-width spaces, which the model skips.

    Args:
        text: A text. It counts as quoted-printable if it names that encoding, or ends a long line with "=".

    Returns:
        A text of the same length.
    """
    return _ESCAPE.sub(_decoded, text) if "=" in text and _CLUE.search(text) else text


def _decoded(found: re.Match[str]) -> str:
    data = bytes.fromhex(found[0].replace("=", ""))
    character = data.decode(errors="replace").replace("\ufffd", "x")  # A letter in some other character set.
    # The filler goes inside the word, so that the model's span covers the whole escape.
    is_in_word = found.string[found.start() - 1 : found.start()].isalnum()
    return (character.rjust if is_in_word else character.ljust)(len(found[0]), _FILLER)
