"""The table of file formats. To add one, write `is_mine` and `read` in `files/` and give them a row."""

from collections.abc import Callable
from typing import NamedTuple

from kerasner.corpus.formats.files import (
    binary,
    bioc_xml,
    brat,
    columns,
    conllu,
    excel,
    json_files,
    marked_up,
    ontonotes,
    pubtator,
    sentence_lines,
    tables,
    webanno,
    yaml_files,
)
from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.types import FILE_LEFT_OUT, Note
from kerasner.errors import KerasnerError


class Adapter(NamedTuple):
    """A file format.

    Attributes:
        is_mine: Says whether a file is in this format.
        read: Reads such a file.
    """

    is_mine: Callable[[Input], bool]
    read: Callable[[Input], list[Part]]


# The first that claims a file reads it, so the formats with the surest signs come first.
ADAPTERS = (
    Adapter(binary.is_arrow, binary.read_arrow),
    Adapter(binary.is_docbin, binary.read_docbin),
    Adapter(excel.is_mine, excel.read),
    Adapter(binary.is_other, binary.refuse),
    Adapter(brat.is_mine, brat.read),
    Adapter(webanno.is_mine, webanno.read),
    Adapter(yaml_files.is_yaml, yaml_files.read_yaml),
    Adapter(yaml_files.is_rasa_markdown, yaml_files.read_rasa_markdown),
    Adapter(json_files.is_python, json_files.read_python),
    Adapter(json_files.is_json, json_files.read_json),
    Adapter(bioc_xml.is_mine, bioc_xml.read),
    Adapter(pubtator.is_mine, pubtator.read),
    Adapter(ontonotes.is_mine, ontonotes.read),
    Adapter(conllu.is_mine, conllu.read),
    Adapter(tables.is_mine, tables.read),
    Adapter(sentence_lines.is_mine, sentence_lines.read),
    Adapter(marked_up.is_mine, marked_up.read),
    Adapter(lambda _: True, columns.read),
)


def read_inputs(files: list[Input], notes: list[Note]) -> list[Part]:
    """Read the files of one folder or zip, each with the first adapter that claims it.

    Args:
        files: The files. The list is emptied, so that each file's memory is freed once it is read.
        notes: Gains a note for each optional file that turns out to be no labelled data.

    Returns:
        The parts of all files, in order.

    Raises:
        KerasnerError: A file that is not optional cannot be read.
    """
    webanno.choose_layer(files, notes)
    parts = []
    files.reverse()
    while files:
        file = files.pop()
        try:
            parts += next(adapter for adapter in ADAPTERS if adapter.is_mine(file)).read(file)
        except KerasnerError as error:
            if not file.optional:
                raise
            reason = str(error).partition(": ")[2].partition(";")[0]
            notes.append(Note(FILE_LEFT_OUT, file.name, reason))
    return parts
