"""Copy a folder of UTF-8 text files, with names, addresses and numbers replaced by their types.

    python examples/redact.py letters letters-redacted

Some names will be missed, and files keep their own names. Read the copies before you share them.
"""

import argparse
import sys
from pathlib import Path

from presidio_analyzer import AnalyzerEngine
from presidio_anonymizer import AnonymizerEngine

from kerasner import KerasnerError, Tagger
from kerasner.integrations.presidio import offline_analyzer
from kerasner.text.pieces import cut_texts

HIGH_RECALL = 3.0


def redact(text: str, analyzer: AnalyzerEngine, entities: list[str] | None) -> str:
    """Give the text with what Presidio finds replaced. It goes in pieces, as Presidio is slow on a long one."""
    anonymizer, parts = AnonymizerEngine(), []  # type: ignore[no-untyped-call]
    for piece in cut_texts([text]):
        found = analyzer.analyze(piece.text, "en", entities)
        parts.append(anonymizer.anonymize(piece.text, found).text)  # type: ignore[arg-type]
    return "".join(parts)


def redact_folder(source: Path, target: Path, analyzer: AnalyzerEngine, entities: list[str] | None) -> int:
    """Write a copy of each text file into a new folder, and give the number of other files, which are left out."""
    if not source.is_dir():
        raise KerasnerError(f"{source} is not a folder")
    if unknown := set(entities or ()) - set(known := sorted(analyzer.get_supported_entities())):
        raise KerasnerError(
            f"there is no entity {', '.join(sorted(unknown))}; choose from {', '.join(known)}"
        )
    if target.exists() or target.resolve().is_relative_to(source.resolve()):
        raise KerasnerError(f"{target} must be a new folder, outside {source}")
    target.mkdir(parents=True)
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
