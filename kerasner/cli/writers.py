"""The output formats of `tag`. Each writes a document piece by piece, so none is ever held whole."""

import html
import json
import re
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, TextIO

from kerasner.console import printable
from kerasner.runtime.tagger import Entity
from kerasner.text.pieces import Piece
from kerasner.text.tags import Span, to_iob2
from kerasner.text.tokens import Tokenizer

Tagged = list[tuple[Piece, list[Entity]]]
"""Pieces, each with an `Origin` as its record, and their entities."""

_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_SEPARATORS = str.maketrans({"\t": "\\t", "\n": "\\n"})


class Writer:
    """Writes the `text` format, and is the base of the other formats.

    Each entity gets a line of tab-separated columns: document number, start, end, label, score and text. When there
    are several files, or the text was extracted, the file's path is a seventh column. The page, row or
    message is an eighth.

    Args:
        out: The stream to write to.
        tokenizer: The model's tokeniser, for formats that list tokens.
    """

    def __init__(self, out: TextIO, tokenizer: Tokenizer) -> None:
        self.out, self.tokenizer = out, tokenizer

    def write(self, group: Tagged) -> None:
        """Write a group of tagged pieces and flush the stream. On a terminal, control characters are escaped."""
        parts = self._format(group)
        self.out.writelines(map(printable, parts) if self.out.isatty() else parts)
        self.out.flush()

    def _format(self, group: Tagged) -> Iterator[str]:
        for piece, entities in group:
            origin = piece.record
            file = f"\t{printable(origin.file).translate(_SEPARATORS)}" if origin.file and entities else ""
            for start, end, label, text, score in entities:
                where = file
                if origin.place or origin.pages:
                    where += f"\t{_CONTROLS.sub(' ', origin.describe(start))}"
                yield f"{origin.number}\t{start}\t{end}\t{label}\t{score:.3f}\t{_CONTROLS.sub(' ', text)}{where}\n"


class JsonWriter(Writer):
    """Writes a line of JSON for each document: the other fields of its record, its place, text and entities."""

    _waiting: IO[str]

    def _format(self, group: Tagged) -> Iterator[str]:
        for piece, entities in group:
            found = [
                {"start": start, "end": end, "label": label, "text": text, "score": round(score, 4)}
                for start, end, label, text, score in entities
            ]
            fields = {key: value for key, value in piece.record.fields.items() if key != "entities"}
            if piece.record.file:
                fields.setdefault("file", piece.record.file)
            fields.update(piece.record.place)
            if piece.record.pages:
                fields["pages"] = piece.record.pages
                for written, entity in zip(found, entities, strict=True):
                    written["page"] = piece.record.page_at(entity.start)
            if piece.is_last and piece.offset == 0:
                yield json.dumps({**fields, "text": piece.text, "entities": found}) + "\n"
                continue
            # A long text goes out as it comes, while its entities wait in a file.
            if piece.offset == 0:
                self._waiting = tempfile.TemporaryFile("w+")  # noqa: SIM115
                yield json.dumps({**fields, "text": ""}).removesuffix('"}')
            yield json.dumps(piece.text)[1:-1]
            if found:
                self._waiting.write(", " * (self._waiting.tell() > 0) + json.dumps(found)[1:-1])
            if piece.is_last:
                with self._waiting as waiting:
                    waiting.seek(0)
                    yield '", "entities": ['
                    yield from iter(lambda: waiting.read(1 << 16), "")
                    yield "]}\n"


class ConllWriter(Writer):
    """Writes a token and its IOB2 tag on each line, with a blank line after each sentence."""

    _has_begun = False

    def _format(self, group: Tagged) -> Iterator[str]:
        split = self.tokenizer.split([piece.text for piece, _ in group])
        for (piece, entities), tokens in zip(group, split, strict=True):
            if piece.offset == 0 and self._has_begun:
                yield "-DOCSTART-\tO\n\n"
            self._has_begun = True
            edges = tokens.starts.searchsorted(
                [(e.start - piece.offset, e.end - piece.offset) for e in entities]
            )
            spans = (
                Span(start, end, e.label) for (start, end), e in zip(edges.tolist(), entities, strict=True)
            )
            tags = to_iob2(spans, len(tokens.words))
            lines = [f"{word}\t{tag}\n" for word, tag in zip(tokens.words, tags, strict=True)]
            for first, last in pairwise(tokens.sentences.tolist()):
                yield "".join(lines[first:last]) + "\n"


class HtmlWriter(Writer):
    """Writes one page with the entities highlighted, and a heading for each file among several."""

    _file: str | None = None

    def __init__(self, out: TextIO, tokenizer: Tokenizer) -> None:
        from kerasner.evaluation.pages import render, templates

        super().__init__(out, tokenizer)
        self._marked = vars(templates().get_template("parts.html").module)["marked"]
        out.write(render("head.html", title="Entities") + "\n")

    def _format(self, group: Tagged) -> Iterator[str]:
        for piece, entities in group:
            if piece.record.file != self._file:
                self._file = piece.record.file
                yield f"<h2>{html.escape(piece.record.file)}</h2>\n"
            if piece.record.place and piece.offset == 0:
                yield f"<h3>{html.escape(piece.record.describe(0))}</h3>\n"
            parts, done = [], 0
            for start, end, label, text, score in entities:
                parts += [
                    (piece.text[done : start - piece.offset], "", ""),
                    (text, label, f"score {score:.3f}"),
                ]
                done = end - piece.offset
            body = str(self._marked([*parts, (piece.text[done:], "", "")]))
            yield '<article dir="auto">' * (piece.offset == 0) + body + "</article>\n" * piece.is_last


WRITERS = {"text": Writer, "jsonl": JsonWriter, "conll": ConllWriter, "html": HtmlWriter}
