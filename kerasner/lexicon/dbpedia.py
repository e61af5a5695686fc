"""Building Chiu and Nichols' lexicon from DBpedia's ontology and its dumps in the N-Triples format."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from kerasner.console import progress
from kerasner.documents.compressed import open_compressed
from kerasner.errors import KerasnerError, place
from kerasner.files import check_empty
from kerasner.lexicon.lists import MAX_NAME, write_names

TERMS = "DBpedia; CC BY-SA 3.0"
# The paper's MISC is Artifact and Work. The ontology has no Artifact, so its made things stand in.
ROOTS = {
    "LOC": ("Place",),
    "MISC": ("Work", "Device", "MeanOfTransportation", "Food"),
    "ORG": ("Organisation",),
    "PER": ("Person",),
}
_ONTOLOGY = "http://dbpedia.org/ontology/"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_TRIPLE = re.compile(
    r'\s*<([^>]*)>\s*<([^>]*)>\s*(?:<([^>]*)>|"((?:[^"\\]|\\.)*)"(?:@([\w-]+)|\^\^<[^>]*>)?)\s*(?:<[^>]*>\s*)?\.'
)
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def build_lexicon(ontology: Path, types: Path, labels: Path | None, output: Path) -> dict[str, list[str]]:
    """Build the DBpedia lexicon, and write it as a folder of lists that `--lexicon` takes.

    Args:
        ontology: DBpedia's class hierarchy, `dbpedia.owl`.
        types: The dump of instance types, compressed or not.
        labels: The dump of labels, compressed or not. If None, names are taken from the resources' addresses.
        output: The folder to write, which must be new or empty.

    Returns:
        The sorted names of the categories LOC, MISC, ORG and PER.

    Raises:
        KerasnerError: `output` is not empty, an input is malformed, or no names were found.
    """
    check_empty(output)
    names = build_names(ontology, types, labels)
    write_names(output, names, TERMS)
    return names


def build_names(ontology: Path, types: Path, labels: Path | None) -> dict[str, list[str]]:
    """Collect the names of DBpedia's resources by category.

    A resource belongs to a category when its class is one of that category's `ROOTS` or descends from one. The dumps
    are streamed. Names are cleaned by `clean_name`, and those of over `MAX_NAME` tokens are left out.

    Args:
        ontology: DBpedia's class hierarchy, `dbpedia.owl`.
        types: The dump of instance types, compressed or not.
        labels: The dump of labels, compressed or not. If None, names are taken from the resources' addresses.

    Returns:
        The sorted names of each category.

    Raises:
        KerasnerError: An input is malformed, or no names were found.
    """
    classes = _class_categories(ontology)
    members: dict[str, frozenset[str]] = {}
    for subject, target, _, _ in _triples(types, _TYPE):
        # Numbered resources such as Ada_Lovelace__1 are helper nodes without names of their own.
        if (categories := classes.get(target)) and "__" not in subject:
            before = members.get(subject)
            members[subject] = categories if before is None or before <= categories else before | categories
    if labels:
        rows = _triples(labels, _LABEL)
        named = (
            (s, _unescape(text)) for s, _, text, language in rows if s in members and language in ("", "en")
        )
    else:
        named = ((s, unquote(_unescape(s.partition("/resource/")[2])).replace("_", " ")) for s in members)
    names: dict[str, set[str]] = {category: set() for category in ROOTS}
    for subject, label in named:
        if (name := clean_name(label)) and (
            len(name) <= MAX_NAME or len(re.findall(r"\w+|\S", name)) <= MAX_NAME
        ):
            for category in members[subject]:
                names[category].add(name)
    if not any(names.values()):
        raise KerasnerError(f"{types}: no named instances of the ontology's classes found")
    return {category: sorted(found) for category, found in names.items()}


def clean_name(label: str) -> str:
    """Remove a label's bracketed parts and its trailing punctuation, as Chiu and Nichols do.

    Args:
        label: A resource's label, such as "Mercury (planet)".

    Returns:
        The name, such as "Mercury". It may be empty.
    """
    count = 1
    while count:
        label, count = _BRACKETED.subn(" ", label)
    return " ".join(label.split()).replace(" ,", ",").rstrip(".,;:/\\? ")


def _class_categories(ontology: Path) -> dict[str, frozenset[str]]:
    """Map the address of each class that descends from one of `ROOTS` to its categories."""
    import rdflib

    with ontology.open("rb") as file:
        try:
            graph = rdflib.Graph().parse(file, format=rdflib.util.guess_format(str(ontology)) or "xml")
        except Exception as error:  # each of rdflib's parsers has errors of its own
            raise KerasnerError(f"{ontology} is not an ontology in RDF: {error}") from None
    classes: dict[str, frozenset[str]] = {}
    for category, roots in ROOTS.items():
        for root in roots:
            for found in graph.transitive_subjects(rdflib.RDFS.subClassOf, rdflib.URIRef(_ONTOLOGY + root)):
                classes[str(found)] = classes.get(str(found), frozenset()) | {category}
    return classes


def _triples(path: Path, predicate: str) -> Iterator[tuple[str, str, str, str]]:
    """Yield the subject, object address, literal and language of each triple with this predicate ("" if absent)."""
    with open_compressed(path) as file, progress(f"reading {path.name}", None):
        for number, data in enumerate(file, 1):
            line = data.decode(errors="replace").removeprefix("\ufeff")
            if match := _TRIPLE.match(line):
                subject, verb, target, text, language = match.groups("")
                if verb == predicate:
                    yield subject, target, text, language
            elif line.strip() and not line.lstrip().startswith(("#", "_:")):
                raise KerasnerError(f"{place(path, number)}: this is not an N-Triples statement")


def _unescape(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode("unicode_escape") if "\\" in text else text
