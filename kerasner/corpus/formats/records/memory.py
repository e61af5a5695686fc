"""Data in memory as records. pandas, spaCy and Hugging Face objects are known by their methods, not imported."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.records import layouts
from kerasner.corpus.formats.records.cells import parse_cell
from kerasner.corpus.formats.records.tag_names import with_names
from kerasner.corpus.types import Corpus, Document, Place, has_documents
from kerasner.errors import KerasnerError

_LIST_COLUMNS = ("tokens", "words", "ner_tags", "tags", "labels", "label", "entities", "spans", "annotations")


def sources_in(source: Any) -> list[Any]:
    """Give the paths, corpora, tables or lists of records that one argument of `read` stands for.

    Args:
        source: What the user passed to `read`.

    Returns:
        The sources, each of which is read by itself.

    Raises:
        KerasnerError: The object cannot hold labelled data, or holds several splits.
    """
    if _is_whole(source):
        return [source]
    if isinstance(source, Mapping) and source and all(map(_is_dataset, source.values())):
        raise KerasnerError(
            f"this data set has the splits {', '.join(source)}; pass one, as in dataset['train']"
        )
    if isinstance(source, Mapping) or _is_doc(source):
        return [[source]]
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise KerasnerError(f"cannot read labelled data from {type(source).__name__}; pass a path or records")
    items = list(source)
    if items and all(isinstance(item, Document) for item in items):
        return [Corpus(items, "documents", "spans" if has_documents(items) else "IOB2")]
    # A list of lists of records is several sources, but a list of lists of tokens is not.
    return items if items and all(_is_whole(item) or _is_record_list(item) for item in items) else [items]


def read(source: Any, choices: Input) -> list[Part]:
    """Read a list of records, a pandas frame or a Hugging Face `Dataset`.

    Args:
        source: The data, which is not changed.
        choices: The user's choices for reading it.

    Returns:
        A part for each layout among the records.
    """
    if _is_dataset(source):
        features = source.features.to_dict() if source.features else None
        items = [with_names(_plain(row), features) for row in source]
    elif _is_frame(source):
        items = [{name: _cell(name, v) for name, v in row.items()} for row in source.to_dict("records")]
    else:
        items = source
    places = [Place(record=index) for index in range(len(items))]
    values = [doc_record(item) if _is_doc(item) else _plain(item) for item in items]
    return layouts.read(choices, zip(places, values, strict=True))


def doc_record(doc: Any) -> dict[str, Any]:
    """Turn a spaCy `Doc`, or an `Example`'s reference, into a record. One with no annotation gets no spans.

    Args:
        doc: The `Doc` or `Example`.

    Returns:
        A record with the text, its spans and the tokens whose labels are missing.
    """
    doc = getattr(doc, "reference", doc)
    if not doc.has_annotation("ENT_IOB") and "sc" not in doc.spans:
        return {"text": doc.text}
    spans = [
        {"start": span.start_char, "end": span.end_char, "label": span.label_, "text": span.text}
        for span in doc.ents or doc.spans.get("sc", ())
    ]
    missing = [token for token in doc if not token.ent_iob_] if doc.has_annotation("ENT_IOB") else []
    return {"text": doc.text, "spans": spans, "unknown": [[t.idx, t.idx + len(t)] for t in missing]}


def _cell(name: object, value: Any) -> Any:
    """Parse a list that is still a string, as it is in a frame that was loaded from CSV."""
    is_list = isinstance(value, str) and (
        name in _LIST_COLUMNS or (name != "text" and value.startswith("[{"))
    )
    return parse_cell(value) if is_list else value


def _plain(value: Any) -> Any:
    """Copy a value with lists for arrays, objects for named tuples, and None for what pandas calls missing."""
    if type(value) in (str, int):
        return value
    if isinstance(value, str):
        return str(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    is_missing = math.isnan(value) if isinstance(value, float) else type(value).__name__ == "NAType"
    return None if is_missing else value


def _is_whole(value: Any) -> bool:
    return isinstance(value, str | os.PathLike | Corpus) or _is_frame(value) or _is_dataset(value)


def _is_record_list(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, Mapping) and "tag" not in first


def _is_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_dict")


def _is_dataset(value: Any) -> bool:
    return hasattr(value, "features") and not hasattr(value, "columns")


def _is_doc(value: Any) -> bool:
    return hasattr(getattr(value, "reference", value), "has_annotation")
