"""The text of mail messages, alone or in an mbox file."""

import email
import email.policy
import re
from collections.abc import Iterable, Iterator
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import Message
from typing import Any, NamedTuple

from kerasner.console import say
from kerasner.documents.extracts import LARGEST_FILE, damaged
from kerasner.documents.kinds import MBOX_SEPARATOR
from kerasner.documents.lines import decode
from kerasner.documents.web_pages import html_text
from kerasner.errors import KerasnerError

_HEADERS = ("from", "sender", "reply-to", "to", "cc", "bcc", "date", "subject")
_LONGEST_HEADER = 2**16
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_QUOTED_LINE = re.compile(r"((?:> ?)*)(.*)")
_ESCAPED_FROM = re.compile(rb">+From ")
_ADDRESS_END = re.compile(r"(?<=>),\s*")


class Mail(NamedTuple):
    """What a message holds.

    Attributes:
        text: Its headers that name people, its date and subject, and then its body and any forwarded messages.
        attachments: The name, the content and the declared text encoding of each attachment that is not a picture.
    """

    text: str
    attachments: list[tuple[str, bytes, str | None]]


def split_mbox(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Split an mbox file into its messages, holding only one at a time.

    Args:
        lines: The file's lines, with their ends.

    Yields:
        Each message without its separator line. One that is past the size limit is cut just after that limit.
    """
    message = bytearray()
    for line in lines:
        if MBOX_SEPARATOR.match(line, 0, 500):
            if message.strip():
                yield bytes(message)
            message.clear()
        elif len(message) <= LARGEST_FILE:
            message += line[1:] if _ESCAPED_FROM.match(line) else line
    if message.strip():
        yield bytes(message)


def read_mail(name: str, data: bytes, encoding: str) -> Mail:
    """Decode one message. Of a body that comes both as plain text and as HTML, only one version is read.

    Args:
        name: The message's place, for errors.
        data: The message.
        encoding: The text encoding of any part that declares none.

    Returns:
        Its text and its attachments.

    Raises:
        KerasnerError: The message is encrypted, nested too deeply, or not in its text encoding.
    """
    attachments: list[tuple[str, bytes, str | None]] = []

    def blocks(part: Any) -> Iterator[str]:
        kind, file = part.get_content_type(), part.get_filename()
        if kind in _ENCRYPTED:
            raise KerasnerError(f"{name}: this message is encrypted or sealed; save it as plain text first")
        if any(
            isinstance(d, StartBoundaryNotFoundDefect | CloseBoundaryNotFoundDefect) for d in part.defects
        ):
            say(f"warning: {name}: this message is damaged or cut short, and was read as far as it goes")
        if kind.startswith("multipart/") and not part.is_multipart():
            yield _decoded(name, part, encoding).strip()
        elif kind == "multipart/alternative":
            yield from best_version(part.get_payload())
        elif part.is_multipart():
            for inner in part.get_payload():
                yield from _header_lines(inner) if kind == "message/rfc822" else ()
                yield from blocks(inner)
        elif kind in ("text/plain", "text/html") and not file:
            text = _decoded(name, part, encoding)
            yield html_text(name, text) if kind == "text/html" else _unwrapped(text, part)
        elif not kind.startswith(("image/", "audio/", "video/")) and kind not in _SIGNATURES:
            title = _header_text(file) if file else kind
            attachments.append((title, part.get_payload(decode=True), part.get_content_charset()))

    def best_version(versions: list[Any]) -> list[str]:
        """Prefer HTML, which says where paragraphs end, while the plain version may be only a note about it."""
        for version in sorted(versions, key=lambda version: version.get_content_type() == "text/plain"):
            if any(found := list(blocks(version))):
                return found
        return []

    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        return Mail("\n\n".join(filter(None, [*_header_lines(message), *blocks(message)])), attachments)
    except RecursionError:
        raise damaged(name, "message", "its parts are nested too deeply") from None


def _header_lines(message: Message) -> Iterator[str]:
    for key, value in message.raw_items():
        if key.lower() in _HEADERS:
            text = _header_text(str(value))
            if key.lower() not in ("subject", "date"):
                text = _ADDRESS_END.sub("\t", text).replace('"', "")
            yield f"{key.title()}:\t{text}"


def _header_text(value: str) -> str:
    """Unfold a header, and decode its encoded words and any raw UTF-8."""
    value = " ".join(value.split())
    if (
        "=?" in value and len(value) < _LONGEST_HEADER
    ):  # The library's time grows with the square of the length.
        value = str(email.policy.default.header_factory("subject", value))
    return value.encode(errors="surrogateescape").decode(errors="replace")


def _decoded(name: str, part: Any, encoding: str) -> str:
    """Decode a part in its declared encoding. As in browsers, Latin-1 stands for Windows-1252, and GB2312 for GBK."""
    data, declared = part.get_payload(decode=True), part.get_content_charset()
    try:
        if declared not in (None, "us-ascii"):
            return str(
                data.decode({"iso-8859-1": "cp1252", "gb2312": "gbk"}.get(declared, declared), "replace")
            )
    except (LookupError, ValueError):
        pass
    return decode(name, data, encoding)


def _unwrapped(text: str, part: Any) -> str:
    """Remove the marks before quoted lines, and undo the soft line breaks of `format=flowed` (RFC 3676)."""
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    drops_space = str(part.get_param("delsp")).lower() == "yes"
    parts, depth = [], 0
    for marks, line in (_QUOTED_LINE.findall(line)[0] for line in text.splitlines()):
        if marks.count(">") != depth:
            parts.append("\n")
            depth = marks.count(">")
        is_soft = is_flowed and line.endswith(" ") and line != "-- "
        parts.append(line + "\n" if not is_soft else line[:-1] if drops_space else line)
    return "".join(parts).strip()
