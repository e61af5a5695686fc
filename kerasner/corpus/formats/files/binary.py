"""Parquet, Arrow and spaCy's DocBin, each read by its own library."""

import json
import zlib

from kerasner.corpus.formats.parts import Input, Part
from kerasner.corpus.formats.records import layouts, memory
from kerasner.corpus.formats.records.tag_names import with_names
from kerasner.corpus.types import Place
from kerasner.errors import KerasnerError

_OTHERS = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "a pickle, which can run code and is never opened; load it in Python and pass the list to kerasner.read"
    ),
    (b"\xd0\xcf\x11\xe0",): "an office document of the old kind; save a table as .xlsx or as CSV",
    (b"\x1f\x8b",): "compressed with gzip; end its name with .gz",
    (b"PK\3\4",): "a zip inside a zip; unpack it",
    (b"%PDF-",): "a PDF, which holds no labels",
    (b"SQLite format 3",): "a database; export the labels from the tool that wrote it",
}


def is_arrow(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts Parquet, and the Arrow files that Hugging Face's `save_to_disk` writes.
    """
    return file.data.startswith(b"PAR1\x15") or file.name.lower().endswith((".parquet", ".arrow"))


def read_arrow(file: Input) -> list[Part]:
    """Read the rows as records, with the label names that Hugging Face stores in the schema.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        A part for each layout among the rows.

    Raises:
        KerasnerError: pyarrow is not installed, or the file is damaged.
    """
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise KerasnerError(f"{file.name}: Parquet and Arrow need pip install 'kerasner[train]'") from None
    try:
        data = pyarrow.BufferReader(file.data)
        is_stream = file.name.lower().endswith(".arrow")
        table = (
            pyarrow.ipc.open_stream(data).read_all()
            if is_stream
            else pyarrow.parquet.ParquetFile(data).read()
        )
        about = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
        rows = with_names(table.to_pylist(), about.get("info", {}).get("features"))
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        raise KerasnerError(
            f"{file.name}: this Parquet or Arrow file is damaged or cut short ({error})"
        ) from None
    return layouts.read(file, [(Place(file.name, 0, number), row) for number, row in enumerate(rows, 1)])


def is_docbin(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a .spacy file.
    """
    return file.name.lower().endswith(".spacy")


def read_docbin(file: Input) -> list[Part]:
    """Read each `Doc`'s text and entities.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        One part, of texts with spans.

    Raises:
        KerasnerError: spaCy is not installed, or the file is damaged.
    """
    try:
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab
    except ImportError:
        raise KerasnerError(f"{file.name}: a .spacy file needs spaCy: pip install spacy") from None
    try:
        docs = list(DocBin().from_bytes(file.data).get_docs(Vocab()))
    except (LookupError, TypeError, ValueError, zlib.error):
        raise KerasnerError(
            f"{file.name}: this is not a DocBin that spaCy can open; is it cut short?"
        ) from None
    places = [Place(file.name, 0, number) for number in range(1, len(docs) + 1)]
    return layouts.read(file, [(p, memory.doc_record(doc)) for p, doc in zip(places, docs, strict=True)])


def is_other(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts the files that people take for labelled data and that no adapter reads.
    """
    return any(map(file.data.startswith, _OTHERS))


def refuse(file: Input) -> list[Part]:
    """Say what such a file is.

    Args:
        file: The file, with the user's choices for reading it.

    Raises:
        KerasnerError: Always.
    """
    kind = next(kind for starts, kind in _OTHERS.items() if file.data.startswith(starts))
    raise KerasnerError(f"{file.name}: this is {kind}")
