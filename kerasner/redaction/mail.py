"""Taking mail apart into sections, and writing it again with other text in them.

The copy is built afresh from what was read, so nothing that was not understood can pass into it. Redacting and
restoring both use this, and differ only in the text that they put into the sections.
"""

import base64
import email
import re
from collections.abc import Callable, Sequence
from email.errors import InvalidBase64LengthDefect
from email.header import Header
from email.message import Message
from email.policy import default
from email.utils import collapse_rfc2231_value, encode_rfc2231, formataddr, getaddresses, quote

from kerasner.documents.kinds import MBOX_SEPARATOR, kind_of
from kerasner.errors import KerasnerError
from kerasner.redaction.extracted import EXTRACTED, extracted_sections
from kerasner.redaction.placeholders import ENCODED, EXACT
from kerasner.redaction.structure import format_of
from kerasner.redaction.view import Section

MARK = "X-Kerasner-Redacted"
"""The first header of a redacted message, by which `restore` knows it."""

Writer = Callable[[Sequence[str]], str]
"""Gives some part of a copy, from the new text of every section."""

_DOMAIN = "@redacted.invalid"
_ADDRESS_HEADER = re.compile(
    r"(resent-|x-original-|x-)?(from|to|cc|bcc|sender)|(reply|delivered|errors|disposition-notification)-to"
)
_ID_HEADER = re.compile(r"(resent-)?message-id|in-reply-to|references|content-id|return-path")
_REWRITTEN = re.compile(
    rf"content-(type|transfer-encoding|disposition|length|md5)|mime-version|{MARK.lower()}"
)
_DATE = re.compile(r"(\w{3}, *)?\d\d? \w{3} \d{2,4} [\d:]+( [+-]\d{4})?( \(?[A-Z]{1,5}\)?)?")
_OPAQUE = re.compile("[A-Za-z0-9+/]{40}")
_NEXT_MESSAGE = re.compile(rb"(?m)^(?=.{1,999}$)(?=" + MBOX_SEPARATOR.pattern + b")")
_SENT_AT = re.compile(rb"\w{3} \w{3} [ \d]?\d [\d:]+ ([+-]\d{4} )?\d{4}")
_TEXT_TYPES = re.compile(r"text/(?!rtf|richtext).*|application/(json|xml|ics)|multipart/.*")
_TRANSFER_ENCODINGS = ("", "7bit", "8bit", "binary", "base64", "quoted-printable")
_NEEDS_BASE64 = re.compile(r"(?m)^(?:From |--=_|[^\n]{999})|\r(?!\n)")
_DEEPEST = 50
_LONGEST_HEADER = 100_000


class Mail:
    """One message, or an mbox file of many.

    Args:
        name: The file's name, for messages.
        data: Its content.
        mark: Whether each message of the copy gets the header `MARK`.
        encoding: The text encoding of the parts that declare none, or only ASCII.

    Attributes:
        sections: Every header, address, body, attachment and attachment's name.
        dropped: The number of attachments that cannot be read, for each of which the copy has a note.

    Raises:
        KerasnerError: If the file is not mail, or is damaged beyond reading.
    """

    def __init__(self, name: str, data: bytes, mark: bool, encoding: str = "utf-8") -> None:
        self._encoding = encoding
        self.sections: list[Section] = []
        self.dropped = 0
        self._line_end = "\r\n" if data.partition(b"\n")[0].endswith(b"\r") else "\n"
        self._opening = self._line(f"{MARK}: 1") * mark
        data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
        try:
            if _NEXT_MESSAGE.match(data):
                self._writers = [self._mbox_entry(entry) for entry in _NEXT_MESSAGE.split(data)[1:]]
            else:
                self._writers = [self._message(data)]
        except (RecursionError, ValueError, LookupError, TypeError):  # Their messages may quote the mail.
            raise KerasnerError(
                f"{name}: this mail is damaged, nested over {_DEEPEST} deep, "
                f"or has a header of over {_LONGEST_HEADER:,} characters"
            ) from None

    def write(self, texts: Sequence[str]) -> str:
        """Give the copy, to be stored as UTF-8, with `texts` in place of the sections' own."""
        return "".join(writer(texts) for writer in self._writers)

    def _line(self, text: str = "") -> str:
        return text + self._line_end

    def _add(self, section: Section) -> int:
        self.sections.append(section)
        return len(self.sections) - 1

    def _mbox_entry(self, entry: bytes) -> Writer:
        separator, _, data = entry.partition(b"\n")
        sender = self._address(separator.split()[1].decode(errors="replace"), "EMAIL")
        time = found[0].decode() if (found := _SENT_AT.search(separator)) else "Thu Jan  1 00:00:00 1970"
        message = self._message(re.sub(rb"(?<=\n)\r?\n\Z", b"", data))

        def write(texts: Sequence[str]) -> str:
            text = self._line(f"From {sender(texts)} {time}") + message(texts)
            return text + self._line() * (1 if text.endswith("\n") else 2)

        return write

    def _message(self, data: bytes) -> Writer:
        part = self._part(email.message_from_bytes(data), 0, is_message=True)
        return lambda texts: self._opening + part(texts)

    def _part(self, part: Message, depth: int, is_message: bool = False) -> Writer:
        if depth > _DEEPEST or any(len(value) > _LONGEST_HEADER for _, value in part.raw_items()):
            raise ValueError
        writers = [
            self._header(name, re.sub(r"[\r\n]", "", value).strip())
            for name, value in part.raw_items()
            if not _REWRITTEN.fullmatch(name.lower())
        ]
        if is_message:
            writers.append(lambda _: self._line("MIME-Version: 1.0"))
        has_parts = part.is_multipart() and part.get_content_type() != "message/delivery-status"
        is_plain = _transfer_encoding(part) not in ("base64", "quoted-printable")
        writers.append(self._container(part, depth) if has_parts and is_plain else self._leaf(part))
        return lambda texts: "".join(writer(texts) for writer in writers)

    def _header(self, name: str, raw: str) -> Writer:
        value = self._header_value(name, raw)

        def write(texts: Sequence[str]) -> str:
            text = " ".join(value(texts).splitlines())
            if not text.isascii() and _ADDRESS_HEADER.fullmatch(name.lower()):
                return self._line(
                    f"{name}: {text}"
                )  # An address cannot be encoded, but may be UTF-8 (RFC 6532).
            header = Header(text, "ascii" if text.isascii() else "utf-8", header_name=name)
            return self._line(f"{name}: {header.encode(linesep=self._line_end)}")

        return write

    def _header_value(self, name: str, raw: str) -> Writer:
        lower, text = name.lower(), _header_text(raw)
        label = None
        if _DATE.fullmatch(raw) and lower in ("date", "resent-date"):
            return lambda _: raw
        if _ID_HEADER.fullmatch(lower) and (found := re.findall(r"[^\s<>,]+", text)):
            ids = [self._address(one, "EMAIL" if lower == "return-path" else "ID") for one in found]
            return lambda texts: " ".join(f"<{one(texts)}>" for one in ids)
        if _ADDRESS_HEADER.fullmatch(lower):
            pairs = getaddresses([raw.rstrip(", ")])
            if pairs and not raw.endswith(";") and all("@" in address for _, address in pairs):
                mailboxes = [self._mailbox(name, *pair) for pair in pairs]
                return lambda texts: ", ".join(mailbox(texts) for mailbox in mailboxes)
            if not re.fullmatch(r"(?i)(undisclosed.recipients: ?;)?", raw):
                return self._address(text, "PERSON")  # A group or a malformed list is hidden as one address.
        elif lower == "received" and _DATE.fullmatch(time := text.rpartition(";")[2].strip()):
            route = self._add(Section(text.rpartition(";")[0], label="ID"))
            return lambda texts: f"{texts[route]}; {time}"
        elif lower != "subject" and _OPAQUE.search(text):
            label = ENCODED
        number = self._add(Section(text, context=f"{name}: ", label=label))
        return lambda texts: texts[number]

    def _mailbox(self, header: str, name: str, address: str) -> Writer:
        name = _header_text(name)
        label = "EMAIL" if "@" in name else "PERSON"
        number = self._add(Section(name, context=f"{header}: ", label=label))
        write_address = self._address(_header_text(address), "EMAIL")

        def write(texts: Sequence[str]) -> str:
            # `formataddr` refuses an address that is not ASCII, so it is given the name alone.
            shown = formataddr((texts[number], "")).removesuffix("<>")
            return f"{shown}<{write_address(texts)}>" if shown else write_address(texts)

        return write

    def _address(self, address: str, label: str) -> Writer:
        """Add an address or a message's ID, whose placeholder is spelt as an address: EMAIL_1@redacted.invalid."""
        if address.endswith(_DOMAIN) and EXACT.fullmatch(placeholder := f"<{address.removesuffix(_DOMAIN)}>"):
            address = placeholder
        number = self._add(
            Section(address, label=label if "@" in address or label != "EMAIL" else None, is_whole=True)
        )
        return lambda texts: text[1:-1] + _DOMAIN if EXACT.fullmatch(text := texts[number]) else text

    def _container(self, part: Message, depth: int) -> Writer:
        is_forwarded = part.get_content_maintype() == "message"
        children = [self._part(child, depth + 1, is_forwarded) for child in _children(part)]
        if is_forwarded:
            return lambda texts: (
                self._line("Content-Type: message/rfc822") + self._line() + children[0](texts)
            )
        # A signature no longer holds, and the other subtypes promise parts that the copy may lack.
        subtype = (
            part.get_content_subtype()
            if part.get_content_subtype() in ("alternative", "related")
            else "mixed"
        )
        boundary = f"=_part_{depth}_"
        head = self._line(f'Content-Type: multipart/{subtype}; boundary="{boundary}"') + self._line()
        return lambda texts: (
            head
            + "".join(self._line(f"--{boundary}") + self._line(child(texts)) for child in children)
            + self._line(f"--{boundary}--")
        )

    def _leaf(self, part: Message) -> Writer:
        name = _header_text(collapse_rfc2231_value(part.get_filename("")))
        content = _content(part, name, self._encoding)
        if content is None:
            self.dropped += 1
            content = (
                "text/plain",
                [Section(self._line("This attachment could not be read, and was left out."))],
            )
        media_type, sections = content
        was_text = part.get_content_type() == "text/plain" and kind_of(name, b"") not in EXTRACTED
        suffix = ".txt" * (media_type == "text/plain" and not was_text and not name.lower().endswith(".txt"))
        # In a name such as Maria_Okafor_CV.pdf, the model needs the words apart.
        self._add(Section(re.sub(r"[_.+-]", " ", name), context="Attachment: " * bool(name), is_hint=True))
        name_number = self._add(Section(name))
        numbers = list(map(self._add, sections))
        disposition = "inline" if part.get_content_disposition() == "inline" else "attachment"
        flowed = "; format=flowed" * (str(part.get_param("format")).lower() == "flowed")

        def write(texts: Sequence[str]) -> str:
            body = "\n".join(texts[number] for number in numbers)
            encoding = "7bit" if body.isascii() else "8bit"
            if _NEEDS_BASE64.search(body):
                encoding = "base64"
                body = (
                    base64.encodebytes(body.encode(errors="replace")).decode().replace("\n", self._line_end)
                )
            lines = [
                f"Content-Type: {media_type}; charset=utf-8{flowed}",
                f"Content-Transfer-Encoding: {encoding}",
            ]
            if name:
                lines.append(f"Content-Disposition: {disposition}; {_file_name(texts[name_number] + suffix)}")
            elif part.get_content_disposition():
                lines.append(f"Content-Disposition: {disposition}")
            return "".join(map(self._line, [*lines, ""])) + body

        return write


def _children(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)]


def _transfer_encoding(part: Message) -> str:
    return str(part.get("Content-Transfer-Encoding", "")).strip().lower()


def _header_text(raw: str) -> str:
    """Decode a header's encoded words (RFC 2047) and raw UTF-8. Adjacent encoded words join into one text."""
    return raw if raw.isascii() and "=?" not in raw else str(default.header_factory("comments", raw))


def _file_name(name: str) -> str:
    if name.isascii() and name.isprintable():
        return f'filename="{quote(name)}"'
    return f"filename*={encode_rfc2231(name, 'utf-8')}"


def _content(part: Message, name: str, default_charset: str) -> tuple[str, list[Section]] | None:
    """Give the media type and the sections of a part's copy, or None if the part cannot be read."""
    media_type = part.get_content_type()
    if media_type == "message/delivery-status":
        return "text/plain", [Section("".join(block.as_string() for block in _children(part)))]
    if (encoding := _transfer_encoding(part)) not in _TRANSFER_ENCODINGS:
        return None
    if encoding:  # With white space after its name, the library would not undo it.
        part.replace_header("Content-Transfer-Encoding", encoding)
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes) or any(isinstance(one, InvalidBase64LengthDefect) for one in part.defects):
        return None
    kind, is_text = kind_of(name, data), _TEXT_TYPES.fullmatch(media_type)
    charset = part.get_content_charset("us-ascii")
    try:
        if kind in EXTRACTED and (not is_text or data.startswith((b"%PDF-", b"PK\3\4"))):
            return "text/plain", extracted_sections(name, data)
        if not (is_text or kind in ("html", "csv", "tsv") or name.lower().endswith((".txt", ".json", ".md"))):
            return None
        text = data.decode(default_charset if charset == "us-ascii" else charset, errors="replace")
    except (KerasnerError, LookupError, UnicodeError):
        return None
    if "\0" in text:
        return None
    if not re.fullmatch(r"(text|application)/[a-z.+-]+", media_type) or not is_text:
        media_type = {"html": "text/html", "csv": "text/csv"}.get(kind, "text/plain")
    # These formats break lines in the middle of words.
    if media_type in ("text/calendar", "application/ics", "text/vcard", "text/x-vcard"):
        text = re.sub(r"\r?\n[ \t]", "", text)
    elif str(part.get_param("delsp")).lower() == "yes":
        text = re.sub(r"(?<!\n--) \r?\n>*", "", text)
    if media_type == "text/html" or kind == "html":
        return media_type, [Section(text, "html")]
    return media_type, [Section(text, format_of(name or "." + media_type.partition("/")[2], text))]
