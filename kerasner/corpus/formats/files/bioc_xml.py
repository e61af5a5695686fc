"""BioC's XML. Nothing that a file refers to is fetched, and a file that declares entities is refused."""

import re
from typing import Any
from xml.etree import ElementTree

from kerasner.corpus.formats.parts import Input, Part, Record
from kerasner.corpus.formats.records import bioc
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError, place

_START = re.compile(r"[\s\ufeff]*+<")


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts XML that has passages with offsets.
    """
    return bool(_START.match(file.text)) and "<passage" in file.text and "<offset" in file.text


def read(file: Input) -> list[Part]:
    """Read each document as the record that BioC's JSON would hold.

    Args:
        file: A BioC collection or document.

    Returns:
        One part, of texts with spans.

    Raises:
        KerasnerError: The XML is not well formed, or declares entities, which could expand without limit.
    """
    if (at := file.text.find("<!ENTITY")) >= 0:
        where = place(file.name, file.text.count("\n", 0, at) + 1)
        raise KerasnerError(f"{where}: XML entity declarations are never expanded; write their text out")
    try:
        root = ElementTree.fromstring(file.text.lstrip("\ufeff \t\r\n"))
    except ElementTree.ParseError as error:
        raise KerasnerError(
            f"{place(file.name, error.position[0])}: this is not valid XML ({error})"
        ) from None
    records = [
        Record(Place(file.name, 0, number), _unit(document) | {"passages": _passages(document)})
        for number, document in enumerate(root.iter("document"), 1)
    ]
    return [bioc.read(file, records)]


def _passages(document: ElementTree.Element) -> list[dict[str, Any]]:
    return [
        _unit(passage) | {"sentences": list(map(_unit, passage.findall("sentence")))}
        for passage in document.findall("passage")
    ]


def _unit(element: ElementTree.Element) -> dict[str, Any]:
    """Give the offset, the text and the annotations of a document, a passage or a sentence."""
    annotations = [
        {
            "infons": {infon.get("key", ""): infon.text or "" for infon in annotation.findall("infon")},
            "locations": [location.attrib for location in annotation.findall("location")],
            "text": annotation.findtext("text"),
        }
        for annotation in element.findall("annotation")
    ]
    return {
        "offset": element.findtext("offset"),
        "text": element.findtext("text"),
        "annotations": annotations,
    }
