"""What a redacting network reads: the parts of tokens, in passages that run across short lines.

A tokeniser for prose keeps `Clara_Dunn_CV.pdf` or a whole URL as one token, and makes a sentence of each line or cell.
A redactor must see the name inside that token, and the label above a form's value, so it regroups both.
"""

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.hashing import running_hashes
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, bounds_at, cut_to, sizes_of, sums_between
from kerasner.text.tokens import BREAK, LONGEST_SENTENCE, Split
from kerasner.text.unicode import DIGIT, LINE, LOWER, PARAGRAPH, SYMBOL, TAB, UPPER, look_up

LINE_MARK, CELL_MARK = "^", "|"
"""The parts that stand for a line end, and for the white space between two cells, inside a passage."""

_SHORT_SENTENCE, _PASSAGE = 12, 48
_COLUMN_GAP, _SHORT_WORD = 3, 3


def into_parts(split: Split) -> tuple[Split, Array]:
    """Split tokens into parts, and join short sentences into passages. This is array code.

    A token is cut around each symbol, and between the words of `camelCase`. Numbers such as `1,250.00`, abbreviations
    such as `U.S.` and words with an apostrophe stay whole.

    A sentence is joined to the next one if it has up to 12 tokens, or ends in a colon or in what may be an
    abbreviation, as in `plot no. 347`. Nothing is joined across a page break. Where a line or a cell ended, the first
    character of the white space becomes a part of its own, which is spelt as a mark.

    Args:
        split: A text's tokens and sentences.

    Returns:
        The same text with parts for tokens and passages for sentences, and whether each part (parts,) is such a mark.
    """
    codes, kinds = split.codes, look_up("kind", split.codes)

    def at(positions: Array) -> Array:
        return ops.put(0 * codes, positions, 1 + 0 * positions, "add")

    starts_token = at(split.starts)
    in_token = ops.cumsum(starts_token - at(split.ends)) > 0
    goes_on = in_token & (starts_token == 0)

    # From here on, each value is about the white space before a sentence.
    firsts = split.sentences[:-1]
    gap_starts, gap_ends = ops.take(before(split.ends), firsts), ops.take(split.starts, firsts)

    def gap_has(flags: Array) -> Array:
        return sums_between(flags, gap_starts, gap_ends) > 0

    is_line = gap_has((kinds == LINE) | (kinds == PARAGRAPH))
    is_wide = is_line | gap_has(kinds == TAB) | (gap_ends - gap_starts >= _COLUMN_GAP)
    last_code, first_kind = ops.take(before(codes), gap_starts), ops.take(kinds, gap_ends)
    may_abbreviate = ops.take(before(split.ends - split.starts, 2), firsts) <= _SHORT_WORD
    is_doubtful = (last_code == ord(".")) & (may_abbreviate | (first_kind == DIGIT) | (first_kind == LOWER))
    is_unfinished = (is_doubtful & ~is_wide) | (last_code == ord(":"))
    is_joined = _joined(split.sentences, is_unfinished, gap_has(codes == ord(BREAK)))
    is_marked = is_joined & is_wide
    places = ops.keep(gap_starts, is_marked)
    spelt = ops.put(codes, places, ops.keep(ops.where(is_line, ord(LINE_MARK), ord(CELL_MARK)), is_marked))

    is_mark = at(places) > 0
    opens = (in_token & (~goes_on | _cuts(codes, kinds, goes_on))) | is_mark
    starts = ops.nonzero(opens)
    ends = ops.nonzero(before(in_token | is_mark) & (opens | ~in_token))
    starts_passage = ops.take(at(ops.keep(gap_ends, ~is_joined)), starts) > 0
    bounds = bounds_at(starts_passage | (starts == starts[0]))
    parts = Split(spelt, running_hashes(spelt), split.origins, starts, ends, cut_to(bounds, LONGEST_SENTENCE))
    return parts, ops.take(is_mark, starts)


def _joined(sentences: Array, is_unfinished: Array, follows_break: Array) -> Array:
    """Flag the sentences that go on from the one before. A chain of short ones is broken about every 48 tokens."""
    firsts = sentences[:-1]
    is_chained = ((before(sizes_of(sentences)) <= _SHORT_SENTENCE) | is_unfinished) & ~follows_break
    chain_starts = ops.take(ops.keep(firsts, ~is_chained), ops.cumsum(~is_chained) - 1)
    stretches = (firsts - chain_starts) // _PASSAGE
    return is_chained & (is_unfinished | (stretches == before(stretches)))


def _cuts(codes: Array, kinds: Array, goes_on: Array) -> Array:
    """Flag the characters before which a token is cut, given those that go on with a token."""
    digit, lower, upper = kinds == DIGIT, kinds == LOWER, kinds == UPPER
    ascii_codes = ops.minimum(codes, 127)

    def is_one_of(marks: str) -> Array:
        return ops.take(np.isin(np.arange(128), [*marks.encode()]), ascii_codes)

    stays = (
        (is_one_of(".") & before(digit) & after(digit))
        | (
            is_one_of(",")
            & before(digit)
            & after(digit)
            & after(digit, 2)
            & after(digit, 3)
            & ~after(digit, 4)
        )
        | (is_one_of(".&") & before(upper) & after(upper) & ~after(lower, 2))
        | (is_one_of(".") & ~after(goes_on))
        | is_one_of("'")
        | (codes == ord("’"))
    )
    divides = (kinds == SYMBOL) & ~stays
    follows_word = (before(lower) & before(lower, 2) & before(lower, 3)) | before(digit)
    return ((divides | before(divides)) & (codes != before(codes))) | (upper & after(lower) & follows_word)
