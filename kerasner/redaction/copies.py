"""Where redacted or restored copies go: standard output, one file, or a folder that mirrors the inputs."""

import errno
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from kerasner.console import printable
from kerasner.documents.input_files import list_files
from kerasner.documents.kinds import kind_of
from kerasner.errors import KerasnerError
from kerasner.files import PARTIAL, check_empty, check_output, copy_access, replacing
from kerasner.redaction.extracted import EXTRACTED

_COMPRESSED = re.compile(r"(?<=.)\.(gz|bz2|xz|zip)$", re.IGNORECASE)


class Copies:
    """Writes the copies to standard output, one after another, and is the base of the other destinations.

    Args:
        encoding: The text encoding of the originals, which the copies keep.
    """

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding
        self._stack = ExitStack()
        self._file: IO[str] | None = None
        self._encodings: dict[str, str] = {}
        self._extracts: set[str] = set()
        self._stdout_encoding = encoding
        self._is_line_open = self._needs_line_end = False

    def begin(self, source: str, encoding: str, is_extract: bool = False) -> None:
        """Announce a copy that differs from the others, before it is written.

        Args:
            source: The file of which it is the copy.
            encoding: The copy's own text encoding.
            is_extract: Whether the copy is only the text of a PDF, Word or Excel file.

        Raises:
            KerasnerError: If the copy's name would pass that text off as such a file.
        """
        self._encodings[source] = encoding
        if is_extract:
            self._extracts.add(source)

    def write(self, source: str, text: str) -> None:
        """Add text to the copy of the file `source`. Each copy is ended before the next begins."""
        if text:
            text = "\n" * self._needs_line_end + text
            self._is_line_open, self._needs_line_end = not text.endswith("\n"), False
            if sys.stdout.isatty():
                text = printable(text.replace("\r\n", "\n"))
            elif (encoding := self._encodings.get(source, self.encoding)) != self._stdout_encoding:
                self._stdout_encoding = encoding
                _encode_stdout(encoding)
            sys.stdout.write(text)

    def flush(self) -> None:
        """Pass on what has been written to standard output, for which another program may be waiting."""
        sys.stdout.flush()

    def end(self, source: str) -> None:
        """End the copy of the file `source`, which may be empty."""
        self._needs_line_end = self._is_line_open

    def finish(self, rename: Callable[[list[str]], list[str]]) -> None:
        """Finish all the copies.

        Args:
            rename: Gives the names that copies get in place of some names of files and folders.
        """
        if self._is_line_open and sys.stdout.isatty():
            sys.stdout.write("\n")

    def close(self) -> None:
        """Remove whatever has not been finished."""

    def _open(self, source: str, path: Path) -> IO[str]:
        encoding = self._encodings.get(source, self.encoding)
        return path.open("w", encoding=encoding, errors="surrogatepass", newline="")


class FileCopy(Copies):
    """Writes the copy of a single input to a file, atomically and with the permissions of the original."""

    def __init__(self, encoding: str, path: Path) -> None:
        super().__init__(encoding)
        self._path = path
        self._mirrors = False

    def begin(self, source: str, encoding: str, is_extract: bool = False) -> None:
        if is_extract and kind_of(self._path.name, b"") in EXTRACTED:
            raise KerasnerError(
                "the copy of a PDF, Word or Excel file is plain text, so end --output with .txt"
            )
        super().begin(source, encoding, is_extract)

    def write(self, source: str, text: str) -> None:
        if self._file is None:
            is_regular = self._path.is_file() or not self._path.exists()
            scratch = self._stack.enter_context(replacing(self._path))
            if source != "-" and os.path.isfile(source):
                scratch.chmod(0o600)
            self._mirrors = is_regular and source != "-" and os.path.isfile(source)
            self._file = self._stack.enter_context(self._open(source, scratch))
        self._file.write(text)

    def end(self, source: str) -> None:
        self.write(source, "")
        self._stack.close()
        if self._mirrors:
            copy_access(Path(source), self._path)

    def close(self) -> None:
        with suppress(KerasnerError), self._stack:
            raise KerasnerError  # An exception makes `replacing` discard its temporary file.


class FolderCopies(Copies):
    """Writes copies into a folder, with the layout and the permissions of the originals.

    The copies wait under numbers in a private folder, and get their names at the end. By then every name that any of
    the files holds is known, and can be hidden in the names of the others.

    Args:
        encoding: The text encoding of the originals.
        folder: The folder to write to.
        roots: For each original file, the folder whose layout the copies mirror.
        original: The folder of which `folder` is itself the copy, if there is one.
    """

    def __init__(self, encoding: str, folder: Path, roots: dict[str, Path], original: Path | None) -> None:
        super().__init__(encoding)
        self._folder, self._roots, self._original = folder, roots, original
        self._is_new = not folder.exists()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._staging = Path(tempfile.mkdtemp(prefix=PARTIAL, dir=folder))
        self._sources: list[str] = []

    def write(self, source: str, text: str) -> None:
        if self._file is None:
            self._file = self._open(source, self._staging / str(len(self._sources)))
        self._file.write(text)

    def end(self, source: str) -> None:
        self.write(source, "")
        if self._file is not None:
            self._file.close()
        self._file = None
        self._sources.append(source)

    def finish(self, rename: Callable[[list[str]], list[str]]) -> None:
        paths = [Path(os.path.abspath(source)).relative_to(self._roots[source]) for source in self._sources]
        paths = [path.with_name(_COMPRESSED.sub("", path.name)) for path in paths]
        names = list(dict.fromkeys(name for path in paths for name in path.parts))
        new_names = dict(zip(names, rename(names), strict=True))
        folders = {self._folder: self._original} if self._original else {}
        for number, (source, path) in enumerate(zip(self._sources, paths, strict=True)):
            original, copy = self._roots[source], self._folder
            for name in path.parts[:-1]:
                original, copy = original / name, copy / new_names[name]
                if copy not in folders and not copy.is_dir():
                    copy.mkdir(0o700)
                    folders[copy] = original
            copy_access(Path(source), staged := self._staging / str(number))
            _move_beside_others(staged, copy / (new_names[path.name] + ".txt" * (source in self._extracts)))
        self._staging.rmdir()
        for copy, original in reversed(folders.items()):  # A read-only folder comes after its contents.
            copy_access(original, copy)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
        shutil.rmtree(self._staging, ignore_errors=True)
        if self._is_new:
            with suppress(OSError):  # It stays unless it is empty.
                self._folder.rmdir()


def _encode_stdout(encoding: str) -> None:
    if not sys.stdout.isatty() and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding=encoding, errors="surrogatepass")


def _move_beside_others(staged: Path, target: Path) -> None:
    """Move a file into place. If its name is taken, as when a.txt and a.txt.gz were both read, it gets a number."""
    path, number = target, 1
    while os.path.lexists(path):
        number += 1
        path = target.with_stem(f"{target.stem} ({number})")
    try:
        staged.rename(path)
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        staged.rename(target.with_name(f"{staged.name}-{target.name[-50:]}"))


@contextmanager
def copying(
    inputs: list[str], output: Path | None, encoding: str, private: list[Path]
) -> Iterator[tuple[list[str], Copies]]:
    """List the files to read, and open the destination of their copies.

    Args:
        inputs: Files, folders, or `-` for standard input.
        output: None for standard output, a file for the copy of a single input, or else a folder.
        encoding: The text encoding of the inputs and the copies.
        private: Files that hold hidden values, such as the key. They are never read, and may not lie among the copies.

    Yields:
        The files to read, and the destination. Whatever it has not finished is removed afterwards.

    Raises:
        KerasnerError: If there is no file to read, or the output would overwrite or lie inside an input.
    """
    secrets = {path.resolve() for path in private}
    roots: dict[str, Path] = {}
    for given in inputs:
        if given != "-" and Path(given).resolve() in secrets:
            raise KerasnerError(
                "the key and the HTML view cannot also be inputs; choose other files for them"
            )
        root = Path(os.path.abspath(given))
        root = root if len(inputs) == 1 and root.is_dir() else root.parent
        roots |= {
            file: root for file in list_files(given) if not secrets or Path(file).resolve() not in secrets
        }
    if not roots:
        raise KerasnerError("there are no files to read")
    copies = _destination(inputs, output, encoding, secrets, roots)
    try:
        yield list(roots), copies
    finally:
        copies.close()


def _destination(
    inputs: list[str], output: Path | None, encoding: str, secrets: set[Path], roots: dict[str, Path]
) -> Copies:
    if output is None or str(output) == "-":
        _encode_stdout(encoding)
        return Copies(encoding)
    if any(secret.is_relative_to(output.resolve()) for secret in secrets):
        raise KerasnerError("the key and the HTML view hold the hidden values, so keep them outside --output")
    folders = [Path(given).resolve() for given in inputs if given != "-" and os.path.isdir(given)]
    if len(inputs) == 1 and not folders and not output.is_dir():
        check_output(output, inputs)
        return FileCopy(encoding, output)
    if "-" in inputs:
        raise KerasnerError("standard input has no name for its copy; give it alone, with a file as --output")
    if any(output.resolve().is_relative_to(folder) for folder in folders):
        raise KerasnerError("--output must be outside the folders that are read")
    if output.is_file():
        raise KerasnerError(f"{output} is a file, and several copies need a folder")
    if folders:
        check_empty(output)
    return FolderCopies(encoding, output, roots, folders[0] if len(inputs) == len(folders) == 1 else None)
