"""The text of a PDF, read with PDFium. The build of PDFium that pypdfium2 ships cannot run a PDF's scripts."""

import math
import re
import threading
from contextlib import closing
from itertools import pairwise
from typing import Any

from kerasner.console import say
from kerasner.documents.extracts import Extract, check_size, damaged, encrypted, needs_extra
from kerasner.documents.page_layout import Line, join_pages
from kerasner.errors import KerasnerError

MOST_PAGES = 20_000
_LONGEST_STAMP = 100

_LOCK = threading.Lock()
"""PDFium may be used by only one thread at a time."""

_WORD = re.compile(r"[^\s\x00\x02\ufffe]+[\x02\ufffe]?")
"""PDFium marks a hyphen at the end of a line with U+0002 or U+FFFE, and puts no line end after it."""

_CHARACTERS = str.maketrans(
    {
        "\x02": "-",
        "\ufffe": "-",
        "ﬀ": "ff",
        "ﬁ": "fi",
        "ﬂ": "fl",
        "ﬃ": "ffi",
        "ﬄ": "ffl",
        "ﬅ": "st",
        "ﬆ": "st",
    }
)

_Box = tuple[float, float, float, float]
"""The left, right, bottom and top of a character, in points."""


def read_pdf(name: str, data: bytes) -> Extract:
    """Extract a PDF's text as one document. Pages that look scanned are named in a warning.

    Args:
        name: The file's name, for messages.
        data: Its content.

    Returns:
        The text, with the values of form fields, and the offset of each page.

    Raises:
        KerasnerError: The PDF is encrypted, damaged, past a limit or without text, or pypdfium2 is not installed.
    """
    try:
        import pypdfium2 as pdfium
    except ImportError:
        raise needs_extra(name, "a PDF") from None
    pages: list[list[Line]] = []
    scanned, size = [], 0
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MOST_PAGES:
                raise KerasnerError(f"{name}: it has more than the limit of {MOST_PAGES:,} pages; split it")
            for index in range(len(pdf)):
                if pdf.get_formtype():
                    with closing(
                        pdf[index]
                    ) as page:  # This makes the fields' values part of the page in memory.
                        pdfium.raw.FPDFPage_Flatten(page, pdfium.raw.FLAT_NORMALDISPLAY)
                with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
                    size += text_page.count_chars()
                    check_size(name, size)
                    pages.append(_lines(pdfium.raw, text_page))
                    if _looks_scanned(pdfium.raw, page, pages[-1]):
                        scanned.append(index + 1)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise encrypted(name, "PDF") from None
        raise damaged(name, "PDF", error) from None
    if not any(pages):
        raise KerasnerError(f"{name}: this PDF has no text, so it is probably scanned; run OCR on it first")
    if scanned:
        listed = ", ".join(map(str, scanned[:10])) + ", ..." * (len(scanned) > 10)
        say(f"warning: {name}: these pages are pictures with little or no text, and may need OCR: {listed}")
    text, starts = join_pages(pages)
    return Extract(text, pages=starts)


def _looks_scanned(raw: Any, page: Any, lines: list[Line]) -> bool:
    """Tell whether a page has pictures and no text, or a picture over half of it and only a stamp's worth of text."""
    if sum(len(line.text) for line in lines) > _LONGEST_STAMP:
        return False
    bounds = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    least = math.prod(page.get_size()) / 2 if lines else 0
    return any((right - left) * (top - bottom) >= least for left, bottom, right, top in bounds)


def _lines(raw: Any, text_page: Any) -> list[Line]:
    """Group a page's words into lines, in the order in which they are drawn, which is usually the reading order."""
    count, handle = text_page.count_chars(), text_page.raw
    text = text_page.get_text_range(errors="replace")
    if (
        len(text) != count
    ):  # The text leaves out some characters, so its offsets would not be those of the boxes.
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
        text = "".join(chr(code) if code == 2 or 32 <= code < 0x110000 else " " for code in codes)
    words = list(_WORD.finditer(text))
    if not words:
        return []
    angles = sorted(raw.FPDFText_GetCharAngle(handle, word.start()) for word in words[:: len(words) // 9 + 1])
    turns = round(angles[len(angles) // 2] / (math.pi / 2)) % 4
    rectangle, get_box = raw.FS_RECTF(), raw.FPDFText_GetLooseCharBox

    def box(index: int) -> _Box:
        """Give a character's box, on a page that is turned so that most of its text is upright."""
        get_box(handle, index, rectangle)
        left, right, bottom, top = rectangle.left, rectangle.right, rectangle.bottom, rectangle.top
        for _ in range(turns):
            left, right, bottom, top = -top, -bottom, left, right
        return left, right, bottom, top

    lines: list[list[tuple[str, _Box]]] = []
    floor = ceiling = math.inf
    for word in words:
        left, right, bottom, top = box(word.start())
        if not (floor < (bottom + top) / 2 < ceiling or bottom < (floor + ceiling) / 2 < top):
            lines.append([])
        lines[-1].append((word[0], (left, max(right, box(word.end() - 1)[1]), bottom, top)))
        floor, ceiling = bottom, top
    return list(map(_line, lines))


def _line(words: list[tuple[str, _Box]]) -> Line:
    """Join a line's words, with a tab at each gap that is wide enough to separate two cells."""
    texts, boxes = zip(*words, strict=True)
    _, _, bottom, top = boxes[len(boxes) // 2]
    height = max(top - bottom, 1.0)
    gaps = [max(b[0] - a[1], a[0] - b[1]) for a, b in pairwise(boxes)]
    # Justified prose in a narrow column has wide gaps too, but they are all equal.
    widest = max(gaps, default=0.0)
    is_justified = len(gaps) > 1 and widest < 3 * height and widest < 1.3 * min(gaps)
    spaces = ["\t" if gap > height and not is_justified else " " for gap in gaps]
    text = "".join(word + space for word, space in zip(texts, [*spaces, ""], strict=True))
    # Characters outside the Basic Multilingual Plane may come as two surrogates.
    text = text.translate(_CHARACTERS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Line(text, boxes[0][0], boxes[-1][1], bottom, height, boxes[0][1] - boxes[0][0])
