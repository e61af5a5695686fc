"""The table of file formats. To add one, write `is_mine` and `read` and give them a row."""

from collections.abc import Callable
from typing import NamedTuple

from kerasner.corpus.formats import (
    binary,
    brat,
    columns,
    conllu,
    inline,
    json_files,
    ontonotes,
    tables,
    webanno,
)  # fmt: skip
from kerasner.corpus.formats.parts import Input, Part


class Adapter(NamedTuple):
    """A format's test of whether a file is its own, and its reader."""

    is_mine: Callable[[Input], bool]
    read: Callable[[Input], list[Part]]


# The first that claims a file reads it, so the formats with the surest signs come first.
ADAPTERS = (
    Adapter(binary.is_arrow, binary.read_arrow),
    Adapter(binary.is_docbin, binary.read_docbin),
    Adapter(binary.is_other, binary.refuse),
    Adapter(brat.is_mine, brat.read),
    Adapter(webanno.is_mine, webanno.read),
    Adapter(json_files.is_python, json_files.read_python),
    Adapter(json_files.is_json, json_files.read_json),
    Adapter(ontonotes.is_mine, ontonotes.read),
    Adapter(conllu.is_mine, conllu.read),
    Adapter(tables.is_mine, tables.read),
    Adapter(inline.is_mine, inline.read),
    Adapter(lambda _: True, columns.read),
)


def read_input(file: Input) -> list[Part]:
    """Read a file with the first adapter that claims it."""
    return next(adapter for adapter in ADAPTERS if adapter.is_mine(file)).read(file)
