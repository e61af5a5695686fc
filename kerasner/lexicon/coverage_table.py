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
    """The share of each type's entities that each lexicon category matches on every token.

    Attributes:
        columns: The lexicon categories. With several lexicons, each starts with its lexicon's name.
        rows: For each entity type, a share from 0 to 1 for each column. The row "(no entity)" has the share of
            the tokens outside entities that are matched.
    """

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
    """Measure how well lexicons cover the entities of a labelled file.

    Args:
        file: Labelled data, in any format that training reads.
        lexicons: Each lexicon's folder or CSV file, or "senna".
        matching: The matching rule: "exact", "partial" or "collobert".
        heat_map: A .png, .svg or .pdf file to draw the table to.
        encoding: The character encoding of `file` and of the lexicons.

    Returns:
        The table, with the categories of all lexicons side by side.

    Raises:
        KerasnerError: An input is missing or malformed, or `heat_map` is an input or has another suffix.
    """
    if heat_map:
        inputs = [path for name in lexicons for path in (Path(name).expanduser(), *folders_for(name))]
        check_output(heat_map, [file, *inputs])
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
