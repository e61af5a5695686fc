"""From a path to the files that it stands for: itself, a folder's files or a zip's members."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from kerasner.corpus.formats.parts import Input
from kerasner.corpus.formats.tag_names import SIDECARS
from kerasner.documents.compressed import open_compressed
from kerasner.errors import KerasnerError

_NOT_DATA = re.compile(
    r"(?:readme|licen[cs]e|copying|state\.json|thumbs\.db|desktop\.ini).*|.*\.(?:md|conf|cfg|py|sh|ipynb|pdf)",
    re.IGNORECASE,
)


def inputs_at(path: Path, choices: Input) -> Iterator[Input]:
    """Yield each labelled file at a path, with the encoding and the tag column of `choices`."""
    if path.is_dir():
        files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        for name in _data_among(str(path), list(files)):
            yield from inputs_at(files[name], choices)
        return
    if path.suffix.lower() == ".zip":
        data = path.read_bytes()
    else:
        with open_compressed(path) as file:
            data = file.read()
    if data.startswith(b"PK\3\4") or path.suffix.lower() == ".zip":
        yield from _members(str(path), data, choices)
    else:
        yield replace(choices, name=str(path), data=data, path=path)


def companions(path: Path) -> list[Path]:
    """List the other files that reading `path` may open: the names of tags, and the other half of a brat pair."""
    pair = [path.with_suffix(".ann"), path.with_suffix(".txt")] if path.suffix in (".ann", ".txt") else []
    return [*(path.parent / name for name in SIDECARS), *pair]


def _members(name: str, data: bytes, choices: Input) -> list[Input]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = [member for member in archive.namelist() if not member.endswith("/")]
        contents = {member: archive.read(member) for member in names}
    except (
        EOFError,
        OSError,
        OverflowError,
        RuntimeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise KerasnerError(f"{name}: the zip is damaged, cut short or encrypted ({error})") from None
    if {"[Content_Types].xml", "content.xml"} & set(names):
        raise KerasnerError(f"{name}: this is a spreadsheet or an office document; save it as CSV")
    return [
        replace(choices, name=f"{name}/{member}", data=contents[member], path=zipfile.Path(archive, member))
        for member in _data_among(name, names)
    ]


def _data_among(folder: str, names: list[str]) -> list[str]:
    """Leave out hidden files, notes and scripts. In a brat collection only the .ann files count."""
    found = [
        name
        for name in sorted(names)
        if not any(part.startswith((".", "__")) for part in name.split("/"))
        and (last := name.rpartition("/")[2]) not in SIDECARS
        and not _NOT_DATA.fullmatch(last)
    ]
    if not found:
        raise KerasnerError(f"{folder}: there are no labelled files in it")
    return [name for name in found if name.endswith(".ann")] or found
