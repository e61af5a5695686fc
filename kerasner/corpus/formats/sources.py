"""From a path to the files that it stands for: itself, a folder's files or a zip's members."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath

from kerasner.corpus.formats.parts import Input
from kerasner.corpus.formats.records.tag_names import SIDECARS
from kerasner.corpus.types import FILE_LEFT_OUT, Note
from kerasner.documents.compressed import check_expansion, read_whole
from kerasner.errors import KerasnerError

_NOTICE = r"(?:readme|licen[cs]e|copying)"
_NOT_DATA = {
    "it is a note about the data": re.compile(rf"{_NOTICE}(?:\.txt|\.rst|\.html)?|.*\.(?:md|pdf)"),
    "it is a script or holds settings": re.compile(
        r".*\.(?:conf|cfg|py|sh|ipynb)|state\.json|dataset_dict\.json|thumbs\.db|desktop\.ini|~\$.*"
    ),
    "it is a cached copy of a Hugging Face data set": re.compile(r"cache-.*\.arrow"),
}
_MAYBE_NOTICE = re.compile(rf"{_NOTICE}[^.]*(?:\.txt)?")
# A file named like a list of tag names may be the labelled data itself.
_HOLDS_DATA = re.compile(
    rb'"(?:text|tokens|sentence|content|entities)"\s*:\s*["\[]|\S[ \t]+(?:O|[BI]-\S+)\r?\n'
)
_ZIP_ERRORS = (
    EOFError, OSError, OverflowError, RuntimeError, ValueError, lzma.LZMAError, zipfile.BadZipFile, zlib.error
)  # fmt: skip


def inputs_at(path: Path, choices: Input, notes: list[Note]) -> list[Input]:
    """Open each labelled file at a path.

    Args:
        path: A file, which may be compressed, a zip or a folder.
        choices: The encoding and the tag column that each file is given.
        notes: Gains a note for every file in a folder or a zip that is left out.

    Returns:
        The files in the order of their names.

    Raises:
        KerasnerError: There is no labelled file, or an archive is damaged or expands past the limit.
    """
    if path.is_dir():
        files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        chosen = _data_among(str(path), files, lambda name: files[name].read_bytes(), notes)
        return [
            file
            for name, optional in chosen.items()
            for file in inputs_at(files[name], replace(choices, optional=optional), notes)
        ]
    is_zip = path.suffix.lower() == ".zip"
    file = replace(choices, name=str(path), data=path.read_bytes() if is_zip else read_whole(path), path=path)
    return _members(file, notes) if is_zip or file.data.startswith(b"PK\3\4") else [file]


def companions(path: Path) -> list[Path]:
    """List the other files that reading `path` may open: the names of tags, and the other half of a brat pair.

    Args:
        path: A labelled file.

    Returns:
        Their paths, whether or not they exist.
    """
    pair = [path.with_suffix(".ann"), path.with_suffix(".txt")] if path.suffix in (".ann", ".txt") else []
    return [*(path.parent / name for name in SIDECARS), *pair]


def _members(file: Input, notes: list[Note]) -> list[Input]:
    """Unpack the members of a zip that are read, and no others. A workbook is a zip too, and stays whole."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        sizes = {member.filename: member.file_size for member in archive.infolist() if not member.is_dir()}
        if "xl/workbook.xml" in sizes:
            return [file]
        if {"[Content_Types].xml", "content.xml"} & sizes.keys():
            raise KerasnerError(f"{file.name}: this is an office document; save a table as .xlsx or as CSV")

        def peek(member: str) -> bytes:
            with archive.open(member) as stream:
                return stream.read(1 << 16)

        chosen = _data_among(file.name, sizes, peek, notes)
        needed = (
            sizes.keys()
            & {other.as_posix() for name in chosen for other in (Path(name), *companions(Path(name)))}
            | chosen.keys()
        )
        check_expansion(file.name, len(file.data), sum(sizes[member] for member in needed))
        contents = {f"{file.name}/{member}": archive.read(member) for member in needed}
    except KerasnerError:
        raise
    except _ZIP_ERRORS as error:
        raise KerasnerError(f"{file.name}: the zip is damaged, cut short or encrypted ({error})") from None
    return [
        replace(file, name=name, data=contents[name], path=Path(name), archive=contents, optional=optional)
        for member, optional in chosen.items()
        for name in [f"{file.name}/{member}"]
    ]


def _data_among(
    folder: str, names: Collection[str], peek: Callable[[str], bytes], notes: list[Note]
) -> dict[str, bool]:
    """Choose the files to read, and say of each whether it may turn out to be no labelled data.

    That may be so of a name such as LICENSE-MIT, and of a text without annotations in a brat collection.
    """
    chosen, left_out = {}, {}
    has_brat = any(name.endswith(".ann") for name in names)
    for name in sorted(names):
        parts = PurePosixPath(name).parts or ("",)
        last = parts[-1].lower()
        hidden = [
            at for at, part in enumerate(parts) if part[:1] == "." or part in ("__MACOSX", "__pycache__")
        ]
        if hidden:
            left_out["/".join(parts[: hidden[0] + 1])] = "it is hidden"
        elif name.endswith(".txt") and f"{name[:-4]}.ann" in names:
            continue  # It is read with its annotations.
        elif reason := next((why for why, pattern in _NOT_DATA.items() if pattern.fullmatch(last)), None):
            left_out[name] = reason
        elif last in SIDECARS and (last.startswith("dataset") or not _HOLDS_DATA.search(peek(name))):
            left_out[name] = "it holds the names of tags, and no texts"
        else:
            chosen[name] = bool(_MAYBE_NOTICE.fullmatch(last)) or (has_brat and last.endswith(".txt"))
    if not chosen:
        found = f"; left out: {', '.join(left_out):.300}" if left_out else ""
        raise KerasnerError(f"{folder}: there are no labelled files in it{found}")
    notes += [Note(FILE_LEFT_OUT, f"{folder}/{name}", reason) for name, reason in left_out.items()]
    return chosen
