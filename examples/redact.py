"""Copy a folder of UTF-8 text files, with names, addresses and numbers replaced by their types.

    python examples/redact.py letters letters-redacted

Some names will be missed, and files keep their own names. Read the copies before you share them.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from presidio_analyzer import AnalyzerEngine, RecognizerResult

from kerasner import KerasnerError, Tagger
from kerasner.files import copy_access
from kerasner.integrations.presidio import offline_analyzer
from kerasner.text.pieces import cut_texts

HIGH_RECALL = 3.0
OVERLAP = 1000
"""How many characters of its neighbours are analysed with each piece of a long text."""


def find_spans(text: str, analyzer: AnalyzerEngine, entities: list[str] | None) -> Iterator[RecognizerResult]:
    """Find what to hide in a text of any length.

    Presidio takes quadratic time on a long text, so it is given overlapping windows. The overlap lets a pattern
    match a card or phone number that lies across the edge of a piece.

    Args:
        text: The document.
        analyzer: The analyzer to run.
        entities: Presidio's names of the entities to find, or None for all.

    Yields:
        Presidio's results, with offsets into `text`. They may overlap.
    """
    for piece in cut_texts([text]):
        start, end = piece.offset, piece.offset + len(piece.text)
        window_start = max(start - OVERLAP, 0)
        for result in analyzer.analyze(text[window_start : end + OVERLAP], "en", entities):
            result.start += window_start
            result.end += window_start
            if result.start < end and result.end > start:
                yield result


def redact(text: str, analyzer: AnalyzerEngine, entities: list[str] | None) -> str:
    """Replace everything that the analyzer finds by its type, such as `<PERSON>`.

    Spans that overlap are replaced together, under the type of the one that starts first. Among those that
    start together the longest wins, and a specific type such as PHONE_NUMBER wins over CARDINAL.

    Args:
        text: The document.
        analyzer: The analyzer to run.
        entities: Presidio's names of the entities to hide, or None for all.

    Returns:
        The redacted text.
    """
    parts, done = [], 0
    spans = find_spans(text, analyzer, entities)
    for span in sorted(spans, key=lambda s: (s.start, -s.end, s.entity_type == "CARDINAL", -s.score)):
        if span.start >= done:
            parts += [text[done : span.start], f"<{span.entity_type}>"]
        done = max(done, span.end)
    return "".join(parts) + text[done:]


def redact_folder(source: Path, target: Path, analyzer: AnalyzerEngine, entities: list[str] | None) -> int:
    """Write a redacted copy of each UTF-8 text file, with the permissions of the original file and folders.

    Args:
        source: The folder to read, at any depth.
        target: The folder to write. It must not exist yet, and must lie outside `source`.
        analyzer: The analyzer to run.
        entities: Presidio's names of the entities to hide, or None for all.

    Returns:
        The number of files that were left out because they are not UTF-8 text.

    Raises:
        KerasnerError: If a folder or an entity's name is wrong. Nothing has been written then.
    """
    if not source.is_dir():
        raise KerasnerError(f"{source} is not a folder")
    if unknown := set(entities or ()) - set(known := sorted(analyzer.get_supported_entities())):
        raise KerasnerError(
            f"there is no entity {', '.join(sorted(unknown))}; choose from {', '.join(known)}"
        )
    if target.exists() or target.resolve().is_relative_to(source.resolve()):
        raise KerasnerError(f"{target} must be a new folder, outside {source}")
    target.mkdir(0o700, parents=True)  # private until everything in it has its own permissions
    left_out = 0
    for path in sorted(filter(Path.is_file, source.rglob("*"))):
        try:
            text = path.read_bytes().decode()
            if "\0" in text:
                raise UnicodeError
        except (OSError, UnicodeError):
            print(f"left out {str(path)!r}: it cannot be read as UTF-8 text", file=sys.stderr)
            left_out += 1
            continue
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(redact(text, analyzer, entities).encode())
    for copy in [*sorted(target.rglob("*"), reverse=True), target]:  # each folder after its contents
        copy_access(source / copy.relative_to(target), copy)
    return left_out


def main() -> int:
    """Run the command, and give status 1 if a file was left out."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--model", default="en")
    parser.add_argument("--recall", type=float, default=HIGH_RECALL, help="higher hides more (%(default)s)")
    parser.add_argument("--entities", nargs="+", help="hide only these, such as PERSON EMAIL_ADDRESS")
    given = parser.parse_args()
    try:
        analyzer = offline_analyzer(Tagger.load(given.model, recall=given.recall))
        return min(redact_folder(given.source, given.target, analyzer, given.entities), 1)
    except (KerasnerError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
