"""CSV and TSV files with a header: a row for each token, or for each sentence."""

import ast
import re
from typing import NamedTuple

from kerasner.data.corpus import Corpus
from kerasner.data.formats.tagged import DOCUMENT_MARKER, Tagged, to_corpus
from kerasner.data.lines import split_row
from kerasner.errors import KerasnerError, place

# In order of preference, in lower case and without spaces or punctuation.
_TAG = ("nertag", "nertags", "ner", "netag", "tag", "tags", "label", "labels", "entity", "iob", "bio")
_TOKEN = ("word", "words", "token", "tokens", "form", "text", "sentence")
_SENTENCE = (
    "sentence#", "sentenceid", "sentenceidx", "sentenceindex", "sentenceno", "sentencenumber", "sentencenum",
    "sentid", "sent", "sentence",
)  # fmt: skip
_DOCUMENT = ("documentid", "document", "docid", "doc")
_TITLE_LINES = 30
_LONGEST_LIKELY = 200


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    token: int
    tag: int
    sentence: int | None
    document: int | None


def find_header(lines: list[str]) -> Header | None:
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for separator in "\t,;| ":
            names = _names(split_row(line, separator))
            token, tag = _column(names, _TOKEN), _column(names, _TAG)
            if token is None or tag is None or (separator == " " and (number > 1 or line.startswith("#"))):
                continue
            sentence = _column([name if at != token else "" for at, name in enumerate(names)], _SENTENCE)
            return Header(number, separator, names, token, tag, sentence, _column(names, _DOCUMENT))
    return None


def read(path: str, lines: list[str], header: Header) -> Corpus:
    rows = []
    for number, line in enumerate(lines[header.line :], header.line + 1):
        cells = split_row(line, header.separator)
        if any(cells[len(header.names) :]):
            raise KerasnerError(
                f"{place(path, number)}: {len(cells)} cells under a header of {len(header.names)}; "
                f"put a token that holds '{header.separator}' in quotation marks"
            )
        if _names(cells) != header.names:
            rows.append((number, cells + [""] * (len(header.names) - len(cells))))
    if any(re.match(r"\[|[OBI]\S* [OBI]", cells[header.tag]) for _, cells in rows):
        return to_corpus(path, "table", [_whole_sentence(path, *row, header) for row in rows if any(row[1])])
    sentences = _by_token(path, rows, header)
    if len(sentences) == 1 and _has_lost_its_breaks(sentences[0], rows, header):
        raise KerasnerError(
            f"{place(path, header.line)}: nothing shows where sentences end; number them in a column 'sentence_id'"
        )
    return to_corpus(path, "table", sentences)


def _has_lost_its_breaks(only: Tagged, rows: list[tuple[int, list[str]]], header: Header) -> bool:
    if header.sentence is not None:
        return not any(cells[header.sentence] for _, cells in rows)
    return len(only.tokens) > _LONGEST_LIKELY or "." in only.tokens[:-2]


def _by_token(path: str, rows: list[tuple[int, list[str]]], header: Header) -> list[Tagged]:
    sentences = [Tagged()]
    sentence_id = document_id = ""
    for number, cells in rows:
        document = sentences[-1].document
        # An empty id means "as above": Kaggle's sets name a sentence on its first row only.
        if header.document is not None and cells[header.document] not in ("", document_id):
            document_id = cells[header.document]
            sentences.append(Tagged(document + 1))
        if header.sentence is not None and cells[header.sentence] not in ("", sentence_id):
            sentence_id = cells[header.sentence]
            sentences.append(Tagged(sentences[-1].document))
        if cells[header.token] == DOCUMENT_MARKER:
            sentences.append(Tagged(document + 1))
        elif cells[header.token] or cells[header.tag]:
            sentences[-1].add(path, number, cells[header.token], cells[header.tag])
        elif header.sentence is None and sentences[-1].tokens:
            sentences.append(Tagged(document))
    return [sentence for sentence in sentences if sentence.tokens]


def _whole_sentence(path: str, number: int, cells: list[str], header: Header) -> Tagged:
    tokens, tags = _items(cells[header.token]), _items(cells[header.tag])
    if len(tokens) != len(tags):
        raise KerasnerError(f"{place(path, number)}: {len(tokens)} tokens but {len(tags)} labels")
    sentence = Tagged()
    for token, tag in zip(tokens, tags, strict=True):
        sentence.add(path, number, token, tag)
    return sentence


def _items(cell: str) -> list[str]:
    """A list as pandas writes one, or words between spaces."""
    try:
        value = ast.literal_eval(cell) if cell.startswith("[") else None
    except (SyntaxError, ValueError):
        value = None
    return list(map(str, value)) if isinstance(value, list) else cell.split()


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s_.:-]", "", cell).casefold() for cell in cells]


def _column(names: list[str], wanted: tuple[str, ...]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)
