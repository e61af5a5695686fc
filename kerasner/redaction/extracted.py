"""The sections of the files of which only the text is copied: PDF, Word and Excel."""

from kerasner.documents.kinds import extracted_text, kind_of
from kerasner.redaction.view import Section

EXTRACTED = ("pdf", "word", "excel")
"""Those kinds. Their files hold text in more places than can be vouched for, such as images and earlier revisions."""


def extracted_sections(name: str, data: bytes) -> list[Section]:
    """Extract a file's text. Each sheet of a workbook is a table of its own, so that its columns' names count.

    Args:
        name: The file's name.
        data: Its content.

    Returns:
        The sections, which are to be joined by line ends.

    Raises:
        KerasnerError: If the file is too large, damaged, encrypted or without text, or needs the `documents` extra.
    """
    if kind_of(name, data) != "excel":
        return [Section(extracted_text(name, data))]
    from kerasner.documents.office import read_sheets

    sections = []
    for title, rows in read_sheets(name, data).items():
        lines = ("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows if any(row))
        sections += [Section(f"{title}\n"), Section("".join(lines), "csv")]
    return sections
