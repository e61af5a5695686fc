"""Rasa's training data, in YAML or in its older Markdown, and lists of records in YAML."""

import re
from collections.abc import Iterator
from typing import Any

from kerasner.corpus.formats import markup
from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.records import layouts
from kerasner.corpus.types import FILE_LEFT_OUT, Note, Place
from kerasner.errors import KerasnerError, place

_RASA = "Rasa"
_RASA_START = re.compile(r"[\s\ufeff]*+(?:(?:#|version:|---).*\s++)*+nlu:")
_MARKDOWN_START = re.compile(r"[\s\ufeff]*+(?:<!--.*\s++)*+## ?(?:intent|synonym|regex|lookup):")
_LIST_ITEM = re.compile(r"\s*[-*+]\s+(.*\S)")
_OTHER_RASA_KEYS = {"stories", "rules", "responses", "intents", "pipeline", "flows"}


def is_yaml(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file by its suffix, or by Rasa's key `nlu` at its start.
    """
    return file.name.lower().endswith((".yml", ".yaml")) or bool(_RASA_START.match(file.text))


def read_yaml(file: Input) -> list[Part]:
    """Read the examples of Rasa's intents, or else the file's records. The safe loader runs no code.

    Args:
        file: A YAML file.

    Returns:
        Its parts. Rasa's synonyms, patterns and look-up tables are not texts, and are passed over.

    Raises:
        KerasnerError: The file is not valid YAML, or uses aliases, with which a small file can stand for a huge one.
    """
    import yaml

    text = "\n".join(file.lines)
    try:
        for event in yaml.parse(text, yaml.SafeLoader):
            if isinstance(event, yaml.AliasEvent):
                where = place(file.name, event.start_mark.line + 1 if event.start_mark else 1)
                raise KerasnerError(
                    f"{where}: YAML aliases such as *{event.anchor} are not read; write it out"
                )
        root = yaml.compose(text, yaml.SafeLoader)
        sections = _mapping(root)
        if "nlu" in sections:
            examples = (example for item in _sequence(sections["nlu"]) for example in _examples(item))
            texts = [markup.read_brackets(Place(file.name, line), example) for line, example in examples]
            return [Part(file.name, _RASA, texts=texts)]
        if sections.keys() & _OTHER_RASA_KEYS:
            return [Part(file.name, _RASA, notes=[Note(FILE_LEFT_OUT, file.name, "it has no section 'nlu'")])]
        loader: Any = yaml.SafeLoader("")
        nodes = _sequence(root) or ([root] if root else [])
        values = [(Place(file.name, n.start_mark.line + 1), loader.construct_document(n)) for n in nodes]
    except KerasnerError:
        raise
    except (RecursionError, ValueError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or error
        raise KerasnerError(
            f"{place(file.name, mark.line + 1 if mark else 1)}: this is not valid YAML ({problem})"
        ) from None
    return layouts.read(file, values)


def is_rasa_markdown(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file that starts with a heading such as `## intent:greet`.
    """
    return bool(_MARKDOWN_START.match(file.text))


def read_rasa_markdown(file: Input) -> list[Part]:
    """Read the list items under each heading of an intent, as one part of texts with spans.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        The examples of all intents.
    """
    part, in_intent = Part(file.name, _RASA), False
    for number, line in enumerate(file.lines, 1):
        if line.startswith("##"):
            in_intent = line.lstrip("# ").startswith("intent:")
        elif in_intent and (item := _LIST_ITEM.match(line)):
            part.texts.append(markup.read_brackets(Place(file.name, number), item[1]))
    return [part]


def _examples(item: Any) -> Iterator[tuple[int, str]]:
    """Yield the line and the text of each example of an intent. They stand in one block of text, or in a list."""
    fields = _mapping(item)
    if "intent" not in fields or (examples := fields.get("examples")) is None:
        return
    if isinstance(examples.value, str):
        for number, line in enumerate(examples.value.split("\n"), examples.start_mark.line + 2):
            if line.strip():
                yield number, match[1] if (match := _LIST_ITEM.match(line)) else line.strip()
    for example in _sequence(examples):
        if isinstance(text := _mapping(example).get("text", example).value, str):
            yield example.start_mark.line + 1, text.strip()


def _mapping(node: Any) -> dict[str, Any]:
    return {str(key.value): value for key, value in node.value} if node and node.id == "mapping" else {}


def _sequence(node: Any) -> list[Any]:
    return list(node.value) if node and node.id == "sequence" else []
