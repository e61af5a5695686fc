"""Rebuilding paragraphs from the lines of printed pages.

A PDF stores where each line is drawn, but not where a paragraph ends. The tagger needs a sentence to be whole where
it wraps, even over the end of a page, and needs headings, list items and table rows to be apart.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import NamedTuple

_BLOCK_END = "\n\n"
_LIST_ITEM = re.compile(r"[•◦▪■●○‣·*\ue000-\uf8ff]|\(?(\d{1,2}|[a-z])\)\s")
_NUMBER = re.compile(r"\b\d{1,5}\b")
_ADDRESS_AT_END = re.compile(r"(https?://|www\.)\S{0,2000}$")
_REST_OF_ADDRESS = re.compile(r"[^\s/]*/|[^\sA-Z]+$|\S*\w[-_=%.]\w\w|[-_.?#&%]\w")
_NARROWEST_PROSE = 28
"""Characters. In a narrower column, lines of equal length are as likely to be a list or an address as prose."""


class Line(NamedTuple):
    """A line of text on a page. Lengths are in points, from the bottom left.

    Attributes:
        text: Its words, with a tab between cells.
        left: Where it starts.
        right: Where it ends.
        bottom: Its height above the foot of the page.
        height: The height of its type.
        first_word: The width of its first word.
    """

    text: str
    left: float
    right: float
    bottom: float
    height: float
    first_word: float


def join_pages(pages: list[list[Line]]) -> tuple[str, tuple[int, ...]]:
    """Join the lines of all pages into one text.

    A running header or footer is kept once, between two paragraphs, so that it neither cuts a sentence nor counts as
    a mention on every page. `_separator` decides what stands between the other lines.

    Args:
        pages: Each page's lines, in reading order.

    Returns:
        The text, and the offset at which each page starts in it.
    """
    counts = Counter(key for number, page in enumerate(pages) for key in {k for _, k in _edges(page, number)})
    least = 2 if len(pages) <= 4 else 3
    seen: set[Hashable] = set()
    parts: list[str] = []
    waiting: list[str] = []
    starts: list[int] = []
    size, previous, margin, in_address = 0, None, (0.0, 0), False
    for number, page in enumerate(pages):
        running = {index: key for index, key in _edges(page, number) if counts[key] >= least}
        waiting += [page[index].text for index, key in sorted(running.items()) if key not in seen]
        seen.update(running.values())
        body = [line for index, line in enumerate(page) if index not in running]
        spacing = _line_spacing(body)
        for index, line in enumerate(body):
            separator = _separator(previous, line, margin, spacing if index else None) if previous else ""
            goes_on = in_address and previous is not None and _continues_address(previous, line, margin[0])
            if goes_on:
                separator = ""
            in_address = (goes_on and " " not in line.text) or bool(_ADDRESS_AT_END.search(line.text))
            if index == 0:
                starts += [size + len(separator)] * (number + 1 - len(starts))
            if waiting and (previous is None or separator == _BLOCK_END):
                separator += "".join(text + _BLOCK_END for text in waiting)
                waiting.clear()
            parts += [separator, line.text]
            size += len(separator) + len(line.text)
            previous, margin = line, _margin(body, index)
    text = _BLOCK_END.join(filter(None, ["".join(parts), *waiting]))
    return text, tuple(starts or [0])


def _edges(page: list[Line], number: int) -> Iterator[tuple[int, Hashable]]:
    """Yield the index of each line at the top or foot of a page, with keys that a running line has on every page.

    One key is the line's text and height on the page. In the others, one number in the text is replaced by its
    difference from the page's `number`, which is constant if it counts the pages.
    """
    order = sorted(range(len(page)), key=lambda index: page[index].bottom)
    for index in sorted({*order[:3], *order[-3:]}):
        text, level = page[index].text, round(page[index].bottom / 4)
        yield index, (level, text)
        for found in _NUMBER.finditer(text[:200]):
            yield index, (level, text[: found.start()], int(found[0]) - number, text[found.end() :])


def _line_spacing(lines: list[Line]) -> float:
    """Estimate the distance between the lines of a paragraph, as a multiple of their height."""
    steps = ((above.bottom - below.bottom) / below.height for above, below in pairwise(lines))
    usual = sorted(step for step in steps if 0.7 < step < 3)
    return max(usual[len(usual) // 4], 1.1) if usual else 1.1


def _margin(lines: list[Line], index: int) -> tuple[float, int]:
    """Give the right margin of a line's column, and the column's width in characters, from the lines near it."""
    line = lines[index]
    column = [
        other
        for other in lines[max(index - 4, 0) : index + 5]
        if abs(other.left - line.left) < 4 * line.height and _same_size(other, line)
    ]
    column = [other for other in column if "\t" not in other.text] or [line]
    return max(other.right for other in column), max(len(other.text) for other in column)


def _continues_address(above: Line, below: Line, margin: float) -> bool:
    """Tell whether the web address that ends the line `above` was broken at the `margin`, and goes on `below`."""
    is_full = above.right + below.first_word + below.height >= margin
    is_new = below.text.startswith(("http", "www.")) or _LIST_ITEM.match(below.text)
    return is_full and not is_new and bool(_REST_OF_ADDRESS.match(below.text))


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.height - other.height) < 0.15 * one.height


def _separator(above: Line, below: Line, margin: tuple[float, int], spacing: float | None) -> str:
    """Choose what stands between two consecutive lines.

    A line has wrapped if the next one follows at the usual distance or starts a new column or page, and either goes
    on in lower case, or has type of the same size and a first word that would not have fitted before the margin.

    Args:
        above: The earlier line.
        below: The later line.
        margin: The result of `_margin` for the earlier line.
        spacing: The page's `_line_spacing`, or None if the later line starts a page.

    Returns:
        A space for a wrap, or a blank line between blocks. A single line end leaves the choice to the tokeniser, which
        also joins a word that is hyphenated there.
    """
    is_far = spacing is not None and above.bottom - below.bottom > 1.25 * spacing * below.height
    # A tab near the start of a line follows a bullet or a paragraph's number, and makes no table.
    is_table = "\t" in above.text[6:] or "\t" in below.text
    if is_far or is_table or _LIST_ITEM.match(below.text):
        return _BLOCK_END
    if above.text[-1] in "-\xad" and above.text[-2:-1].isalpha():
        return "\n"
    if below.text[0].islower():
        return " "
    right, characters = margin
    if not _same_size(above, below) or above.right + below.first_word + below.height < right:
        return _BLOCK_END
    return " " if characters >= _NARROWEST_PROSE else "\n"
