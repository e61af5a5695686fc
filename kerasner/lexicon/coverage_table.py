"""What several lexicons cover of a labelled file, side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kerasner.corpus.formats import read
from kerasner.data.locations import folders_for
from kerasner.errors import KerasnerError
from kerasner.files import check_output
from kerasner.lexicon.coverage import coverage, draw
from kerasner.lexicon.lists import load_lexicon
from kerasner.lexicon.matching import Matching
from kerasner.text.tokens import Tokenizer


class CoverageTable(NamedTuple):
    """For each entity type in `rows`, the share from 0 to 1 that each lexicon category in `columns` matches."""

    columns: list[str]
    rows: dict[str, list[float]]


def coverage_table(
    file: str | Path,
    lexicons: Sequence[str],
    *,
    matching: Matching = "exact",
    heat_map: Path | None = None,
    encoding: str = "utf-8",
) -> CoverageTable:
    """Measure the named lexicons on a labelled file, and draw the result to `heat_map` if that is given."""
    if heat_map:
        places = [place for name in lexicons for place in (Path(name).expanduser(), *folders_for(name))]
        check_output(heat_map, [file, *places])
        if heat_map.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise KerasnerError(f"{heat_map}: the heat map can be a .png, .svg or .pdf file")
    corpus = read(file, encoding=encoding)
    tokenizer = corpus.tokenizer or Tokenizer.learn(sentence.tokens for sentence in corpus.sentences)
    table = CoverageTable([], {})
    for name in lexicons:
        lexicon, source = load_lexicon(name, tokenizer, matching=matching, text_encoding=encoding)
        table.columns.extend(f"{source.name} {c}" if len(lexicons) > 1 else c for c in lexicon.categories)
        for label, shares in coverage(lexicon, corpus.sentences).items():
            table.rows.setdefault(label, []).extend(shares)
    if heat_map:
        draw(table.rows, table.columns, heat_map)
    return table
