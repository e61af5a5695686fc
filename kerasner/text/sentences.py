"""Where sentences start. No name runs over such a place, so cells, form fields and lines of a list count too."""

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, since
from kerasner.text.atoms import Atoms
from kerasner.text.cues import Cue
from kerasner.text.joins import Joins
from kerasner.text.lines import unwrapped_starts
from kerasner.text.separators import with_separators

_COLUMN_GAP = 3
_CLOSERS = 3


def sentence_starts(atoms: Atoms, joins: Joins, line_joins: Array, *, separators: bool) -> Array:
    """Say which atoms start a sentence.

    Args:
        atoms: The text's atoms.
        joins: Which of them belong to one token.
        line_joins: Whether a line was joined to the next at each character, (characters,).
        separators: The `Tokenizer`'s setting of that name.

    Returns:
        A flag for each atom, (atoms,).
    """
    stop = atoms.has(Cue.STOP) & ~joins.joined & ~after(joins.joined)

    def after_marks() -> list[Array]:
        bar = atoms.is_one_of("|")
        return [_after_marks(atoms, joins, stop) | bar | before(bar)]

    is_unusual = atoms.has(Cue.ELLIPSIS | Cue.WIDE_STOP | Cue.DIVIDER) | (before(stop) & atoms.tight)
    (starts,) = ops.when(is_unusual | joins.abbreviating, after_marks, [before(stop)])
    if separators:
        starts = with_separators(atoms, starts)
    lines, is_wide = atoms.lines, atoms.gap >= _COLUMN_GAP
    if ops.on_shortcut(starts):
        return starts | is_wide | (lines > 1)

    def line_starts() -> list[Array]:
        stops = stop | atoms.has(Cue.WIDE_STOP) | (joins.abbreviating & after(lines > 1))
        return [starts | unwrapped_starts(atoms, stops, line_joins, lists=separators)]

    is_cell = (lines == 0) & (atoms.tabbed | is_wide)
    return ops.when(lines == 1, line_starts, [starts])[0] | is_cell | (lines > 1)


def _after_marks(atoms: Atoms, joins: Joins, stop: Array) -> Array:
    """Quotation marks and brackets may follow a stop.

    After a doubtful one, only some words show that it ended a sentence.
    """
    doubtful = joins.abbreviating | atoms.has(Cue.ELLIPSIS)
    colon = atoms.is_one_of(":") & atoms.tight & ~joins.joined
    closer, wide = atoms.has(Cue.CLOSER) & atoms.tight, atoms.has(Cue.WIDE_STOP)
    for _ in range(_CLOSERS):
        stop = stop | (closer & before(stop))
    doubtful, wide = (flags | (closer & before(flags)) for flags in (doubtful, wide))
    unspaced = joins.run_on | (atoms.is_one_of("?!") & atoms.between_words & after(atoms.titled))
    starts = (before(stop) | (before(doubtful) & atoms.has(Cue.OPENER))) & (~atoms.tight | before(unspaced))
    starts = starts | (before(wide) & ~closer)
    return ops.rarely(colon, lambda: [starts | _form_labels(atoms, colon)], [starts])[0]


def _form_labels(atoms: Atoms, colon: Array) -> Array:
    """Words such as CITY in "NAME: Ann Lee CITY: Oslo". Before any other colon stands what may be the end of a name."""
    field, short = atoms.has(Cue.FIELD), after(colon)
    in_form = since(colon & before(atoms.capital), atoms.lines > 0)
    unknown = short & ((atoms.capitals & ~before(atoms.capitals)) | after(atoms.tight & atoms.word, 2))
    longer = after(colon, 3) & after(atoms.has(Cue.UNFINISHED))
    is_label = (field & short & atoms.capitals) | (in_form & ((field & (short | longer)) | unknown))
    return is_label & atoms.capital & ~atoms.tight
