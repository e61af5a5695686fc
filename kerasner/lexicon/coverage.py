"""Measuring how many entities of each type a lexicon matches, and drawing that as a heat map."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kerasner.corpus.types import Sentence
from kerasner.files import replacing
from kerasner.lexicon.matching import Lexicon
from kerasner.text.flat import Text

NO_ENTITY = "(no entity)"


def coverage(lexicon: Lexicon, sentences: Sequence[Sentence]) -> dict[str, list[float]]:
    """Measure the share of each type's entities that each lexicon category matches on every token.

    Args:
        lexicon: The lexicon to measure.
        sentences: Labelled sentences.

    Returns:
        For each entity type, a share from 0 to 1 for each of `lexicon.categories`. A last row, `NO_ENTITY`, has
        the share of the tokens outside entities that each category matches.
    """
    matched = lexicon.codes(Text.of_sentences([sentence.tokens for sentence in sentences])) > 0
    whole, outside, first = defaultdict(list), np.ones(len(matched), bool), 0
    for sentence in sentences:
        for start, end, label in sentence.spans:
            whole[label].append(matched[first + start : first + end].all(axis=0))
            outside[first + start : first + end] = False
        first += len(sentence.tokens)
    rows = {label: np.mean(whole[label], axis=0).tolist() for label in sorted(whole)}
    return rows | ({NO_ENTITY: matched[outside].mean(axis=0).tolist()} if outside.any() else {})


def draw(rows: dict[str, list[float]], columns: Sequence[str], path: Path) -> None:
    """Save a coverage table as a heat map.

    Args:
        rows: The shares for each entity type, as `coverage` gives them.
        columns: The name of each lexicon category.
        path: The image to write. Its suffix decides the format.
    """
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure((2.5 + 0.8 * len(columns), 1.6 + 0.5 * len(rows)), dpi=130, layout="constrained")
        axes = figure.subplots()
        shares = np.array(list(rows.values()))
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
        axes.set_yticks(range(len(rows)), list(rows))
        axes.set(xlabel="lexicon category", ylabel="entity type", title="Wholly matched")
        for (row, column), share in np.ndenumerate(shares):
            axes.text(
                column,
                row,
                f"{share:.0%}",
                ha="center",
                va="center",
                color="white" if share > 0.6 else "black",
            )
        with replacing(path) as scratch:
            figure.savefig(scratch)
