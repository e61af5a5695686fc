"""BioC documents, as its JSON gives them. `files.bioc_xml` turns its XML into the same records."""

from bisect import bisect_right
from typing import Any

from kerasner.corpus.formats.fields import TYPE, find_column
from kerasner.corpus.formats.parts import Input, LabelledText, Part, Record
from kerasner.corpus.formats.spans.repairs import join_fragments
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError


def is_mine(fields: dict[str, Any]) -> bool:
    """Tell whether the record with these `fields` is in this format.

    This accepts a record with a list of passages.
    """
    return isinstance(fields.get("passages"), list) and "entities" not in fields


def read(file: Input, records: list[Record]) -> Part:
    """Read each passage as a text, or each sentence where a passage is split into sentences.

    Args:
        file: The documents' file, whose `tag_column` may name the infon that holds the type.
        records: The documents.

    Returns:
        The texts, with offsets that count from each one's own start.

    Raises:
        KerasnerError: A passage has no offset, or an annotation has no type.
    """
    part = Part(file.name, "BioC")
    for place, document in records:
        try:
            _read_document(part, place, document, file.tag_column)
        except KerasnerError:
            raise
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            raise KerasnerError(
                f"{place}: in BioC each passage needs an offset and a text, and each location an offset and a length"
            ) from None
    return part


def _read_document(part: Part, place: Place, document: dict[str, Any], infon: str | None) -> None:
    passages = document["passages"]
    units = [*passages, *(sentence for passage in passages for sentence in passage.get("sentences") or ())]
    texts = [
        (int(u["offset"]), LabelledText(place, u["text"], [])) for u in units if (u.get("text") or "").strip()
    ]
    by_unit = dict(zip((id(u) for u in units if (u.get("text") or "").strip()), texts, strict=True))
    texts.sort(key=lambda text: text[0])
    offsets = [offset for offset, _ in texts]
    for unit in (document, *units):
        for annotation in unit.get("annotations") or ():
            locations = [(int(at["offset"]), int(at["length"])) for at in annotation.get("locations") or ()]
            if not locations:  # This annotates the passage as a whole.
                continue
            infons = annotation.get("infons") or {}
            if (at := find_column(list(infons), [infon] if infon else ("type", *TYPE))) is None:
                raise KerasnerError(
                    f"{place}: an annotation has no infon '{infon or 'type'}'; "
                    f"pick one of {', '.join(infons) or 'its infons'} with --tag-column"
                )
            offset, text = (
                by_unit.get(id(unit)) or texts[max(bisect_right(offsets, min(locations)[0]) - 1, 0)]
            )
            edges = [edge - offset for start, length in locations for edge in (start, start + length)]
            label, quote = list(infons.values())[at].strip(), (annotation.get("text") or "").strip()
            text.spans.append(join_fragments(text.text, edges, label, quote, place, part.notes))
    part.texts += [text for _, text in texts]
