"""What the server does with the models. Results are JSON, so that a large one is encoded off the event loop."""

import json
from typing import NamedTuple

from kerasner.errors import KerasnerError
from kerasner.redaction import placeholders
from kerasner.redaction.key import Key, Restorer
from kerasner.redaction.redactor import Redactor
from kerasner.redaction.structure import Format
from kerasner.runtime.tagger import Entity, Tagger, chosen_labels
from kerasner.serving.schemas import RestoreRequest

_MOST_GROWTH = 16
"""A restored text may have this many times the bytes that a request may have."""


class TagOptions(NamedTuple):
    """The options that requests must have in common to be tagged together."""

    recall: float
    types: tuple[str, ...] | None


class RedactOptions(NamedTuple):
    """The options that requests must have in common to be redacted together."""

    recall: float
    types: tuple[str, ...] | None
    also: tuple[str, ...]
    keep: tuple[str, ...]
    always: tuple[str, ...]
    never: tuple[str, ...]
    format: Format


def tag(tagger: Tagger, options: TagOptions, texts: list[str]) -> list[str]:
    """Tag texts, and give the members of a JSON object for each."""
    chosen = tagger.with_recall(options.recall).with_types(options.types and _known(tagger, options.types))
    found = [chosen.tag(texts[0])] if len(texts) == 1 else chosen.tag_many(texts)
    return list(map(_entities, found))


def redact(tagger: Tagger, options: RedactOptions, items: list[tuple[str, Key]]) -> list[str]:
    """Redact each text with its own key, which is extended, and give the members of a JSON object for each."""
    also, keep = _known(tagger, options.also), _known(tagger, options.keep)
    if options.types:
        also += [label for label in _known(tagger, options.types) if label not in keep]
        keep += [label for label in tagger.labels if label not in also]
    redactor = Redactor(
        tagger.with_recall(options.recall), also=also, keep=keep, always=options.always, never=options.never
    )
    results = redactor.redact_with_keys(
        [text for text, _ in items], [key for _, key in items], options.format
    )
    return [f'"text": {json.dumps(result.text)}, {_entities(result.entities)}' for result in results]


def restore(request: RestoreRequest, max_bytes: int) -> str:
    """Restore a text, and give the answer as JSON.

    Raises:
        KerasnerError: If the key is invalid, or repeating a long value would make the answer enormous.
    """
    key, limit = request.key.to_key(), _MOST_GROWTH * max_bytes
    found = placeholders.pattern(key.types).finditer(request.text)
    if sum(len(key.get(placeholders.exact(match), "")) for match in found) > limit:
        raise KerasnerError(f"the restored text would have over {limit:,} characters; send it in parts")
    restorer = Restorer(key)
    return json.dumps({"text": restorer.feed(request.text, is_last=True), "unknown": restorer.unknown})


def _entities(entities: list[Entity]) -> str:
    return f'"entities": {json.dumps([entity._asdict() for entity in entities])}'


def _known(tagger: Tagger, types: tuple[str, ...]) -> list[str]:
    """Look up a request's types, with an error that does not quote them."""
    try:
        return chosen_labels(tagger.labels, types)
    except KerasnerError:
        raise KerasnerError(f"a type is unknown; the model has {', '.join(tagger.labels)}") from None
