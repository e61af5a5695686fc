"""Reading a file by its kind. Each kind's reader is imported only when a file of that kind comes."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO

from kerasner.console import say
from kerasner.documents.extracts import LARGEST_FILE, Extract, check_size
from kerasner.documents.kinds import Kind, kind_of
from kerasner.documents.lines import check_encoding, decode, wrong_encoding
from kerasner.documents.streams import UNDECODABLE, read_blocks, split_lines
from kerasner.errors import KerasnerError, place


@dataclass(frozen=True)
class Extractor:
    """Turns files of any kind into documents.

    Attributes:
        encoding: The text encoding of a file that declares none.
        columns: The columns to read in tables, or nothing for every cell.
        on_bad: Called with the error of a bad message or row. It raises the error, or lets reading go on.
    """

    encoding: str
    columns: Sequence[str]
    on_bad: Callable[[KerasnerError], None]

    def read(self, name: str, kind: Kind, file: IO[bytes]) -> Iterator[Extract]:
        """Extract a file's documents. CSV, TSV and mbox files are streamed, and the other kinds are held whole.

        Args:
            name: The file's name, for messages.
            kind: Its kind.
            file: Its content, as a buffered stream.

        Yields:
            The documents, in the order of the file.

        Raises:
            KerasnerError: The file cannot be read, for the reason in the message.
        """
        if kind in ("csv", "tsv"):
            from kerasner.documents.tables import read_rows, table_cells

            rows = read_rows(name, self._lines(name, file), "," if kind == "csv" else "\t")
            yield from table_cells(name, rows, self.columns, self.on_bad)
        elif kind == "mbox":
            from kerasner.documents.mail import split_mbox

            for number, message in enumerate(split_mbox(iter(lambda: file.readline(2**20), b"")), 1):
                try:
                    yield from self._message(f"{name}, message {number}", message, number)
                except KerasnerError as error:
                    self.on_bad(error)
        else:
            data = b"".join(block for _ in range(LARGEST_FILE // 2**20 + 1) if (block := file.read(2**20)))
            check_size(name, len(data))
            yield from self._whole(name, kind, data)

    def _whole(self, name: str, kind: Kind, data: bytes) -> Iterator[Extract]:
        if kind == "pdf":
            from kerasner.documents.pdf import read_pdf

            yield read_pdf(name, data)
        elif kind == "word":
            from kerasner.documents.office import read_word

            yield read_word(name, data)
        elif kind == "excel":
            yield from self._workbook(name, data)
        elif kind == "mail":
            yield from self._message(name, data, 1)
        elif kind == "html":
            from kerasner.documents.web_pages import read_html

            if not (text := read_html(name, data, self.encoding)):
                say(f"warning: {name}: this page has no text outside its scripts and markup")
            yield Extract(text)
        elif b"\0" in data and not self.encoding.lower().startswith(("utf-16", "utf-32")):
            raise KerasnerError(f"{name}: this kind of file is not read")
        else:
            yield Extract(decode(name, data, self.encoding))

    def _workbook(self, name: str, data: bytes) -> Iterator[Extract]:
        """Read every sheet, or with `columns` every sheet that has them."""
        from kerasner.documents.office import read_sheets
        from kerasner.documents.tables import MissingColumnError, table_cells

        sheets = {title: rows for title, rows in read_sheets(name, data).items() if any(map(any, rows))}
        missing = []
        for title, rows in sheets.items():
            # A row of a sheet ends at its last value, and a value to the right of the header is no fault.
            width = max(map(len, rows))
            padded = (
                (row + [""] * (width - len(row)) if row else row for row in rows) if self.columns else rows
            )
            try:
                for cell in table_cells(f"{name}, sheet {title}", padded, self.columns, self.on_bad):
                    yield cell._replace(place={"sheet": title, **cell.place})
            except MissingColumnError as error:
                missing.append(error)
        if missing and len(missing) == len(sheets):
            raise missing[0]
        for refusal in missing:
            say(f"warning: left out {refusal}")

    def _message(self, name: str, data: bytes, number: int) -> Iterator[Extract]:
        """Read a message and then its attachments. One that cannot be read is named in a warning."""
        from kerasner.documents.mail import read_mail

        check_size(name, len(data))
        mail = read_mail(name, data, self.encoding)
        yield Extract(mail.text, {"message": number})
        for title, content, encoding in mail.attachments:
            inner = f"{name}, attachment {title}"
            try:
                if name.count(", attachment ") >= 3:
                    raise KerasnerError(f"{inner}: attachments are read only three levels deep")
                check_encoding(encoding := encoding or self.encoding)
                reader = replace(self, encoding=encoding, columns=())
                for extract in reader.read(inner, kind_of(title, content), io.BytesIO(content)):
                    yield extract._replace(place={**extract.place, "message": number, "attachment": title})
            except KerasnerError as error:
                say(f"warning: left out {error}")

    def _lines(self, name: str, file: IO[bytes]) -> Iterator[str]:
        """Decode a stream into lines that end in LF, whichever line ends it has."""
        for number, parts in enumerate(split_lines(read_blocks(file, self.encoding), pauses=False), 1):
            line = ""
            for part in parts or ():
                line += part
                check_size(name, len(line))
            if "\0" in line:
                raise KerasnerError(
                    f"{place(name, number)}: it has NUL bytes, so it is either damaged or needs --encoding utf-16"
                )
            if UNDECODABLE in line:
                raise wrong_encoding(name, number, self.encoding)
            yield line + "\n"
