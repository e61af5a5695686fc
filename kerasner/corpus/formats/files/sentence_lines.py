"""Files with a sentence on each line: its words and then its tags, or each word with its own tag."""

from itertools import islice

from kerasner.corpus.formats.parts import Input, Part, TaggedSentence
from kerasner.corpus.formats.records.token_tags import look_like_tags
from kerasner.documents.lines import split_row
from kerasner.errors import KerasnerError, place

_BETWEEN_HALVES = ("\t", "|||", ",", ";")
_INSIDE_WORDS = ("|", "/")
_SAMPLE = 50


def is_mine(file: Input) -> bool:
    """Tell whether `file` is in this format.

    This accepts a file most of whose lines hold several words and as many tags.
    """
    return _separator(file) is not None


def read(file: Input) -> list[Part]:
    """Read each line as a sentence.

    Args:
        file: The file, with the user's choices for reading it.

    Returns:
        One part, of sentences with tags.

    Raises:
        KerasnerError: A line has more words than tags, or fewer.
    """
    separator = _separator(file) or "\t"
    part = Part(file.name, "a sentence on each line")
    for number, line in enumerate(file.lines, 1):
        words, tags = _split(line, separator)
        if len(words) != len(tags):
            raise KerasnerError(f"{place(file.name, number)}: {len(words)} tokens but {len(tags)} tags")
        part.sentences.append(TaggedSentence(tokens=words, tags=tags, lines=[number] * len(words)))
    return [part]


def _separator(file: Input) -> str | None:
    sample = list(islice(filter(str.strip, file.lines), _SAMPLE))
    for separator in (*_BETWEEN_HALVES, *_INSIDE_WORDS):
        rows = [_split(line, separator) for line in sample]
        fitting = sum(len(words) == len(tags) > 1 and _are_tags(tags) for words, tags in rows)
        if fitting and fitting >= sum(len(words) != 1 or len(tags) != 1 for words, tags in rows) * 0.8:
            return separator
    return None


def _are_tags(tags: list[str]) -> bool:
    """Beside typed tags a bare B or I is the end of a type's name, as in "B-Hepatitis B"."""
    is_bare = [tag.upper() in ("B", "I") for tag in tags if tag not in ("O", "o", "0", "-")]
    return look_like_tags(tags) and (all(is_bare) or not any(is_bare))


def _split(line: str, separator: str) -> tuple[list[str], list[str]]:
    if separator in _INSIDE_WORDS:
        # spaCy's files may have a part of speech between the word and its tag.
        items = [item.rsplit(separator, 2 if separator == "|" else 1) for item in line.split()]
        return [item[0] for item in items], [item[-1] for item in items if len(item) > 1]
    cells = split_row(line, separator) if separator in ",;" else line.rstrip().split(separator)
    return (cells[-2].split(), cells[-1].split()) if len(cells) > 1 else (line.split(), [])
