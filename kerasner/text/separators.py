"""The places that no entity runs across, although no sentence of prose ends there: emoji, bullets, tags and quotes."""

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, since, until
from kerasner.text.atoms import Atoms
from kerasner.text.cues import Cue
from kerasner.text.unicode import DIGIT, look_up

_MIDDLE_DOT = 0xB7


def with_separators(atoms: Atoms, starts: Array) -> Array:
    """Add the sentence starts that emoji, bullets, markup tags and quoted values in code call for.

    An emoji, a bullet or an arrow is a sentence by itself. A middle dot inside a word, as in Catalan, is not a bullet.

    Args:
        atoms: The text's atoms.
        starts: Whether each atom starts a sentence by the other rules, (atoms,).

    Returns:
        Whether each atom starts a sentence, (atoms,).
    """
    if ops.on_shortcut(starts):
        return starts
    is_symbol = look_up("is_separator", atoms.code) > 0
    ends_key = (atoms.code == ord(":")) & before(atoms.has(Cue.STRAIGHT_QUOTE))

    def added() -> list[Array]:
        alone = is_symbol & ~((atoms.code == _MIDDLE_DOT) & atoms.between_words)
        return [starts | alone | before(alone) | _at_tags(atoms) | _at_closing_quotes(atoms, ends_key)]

    return ops.when(is_symbol | ends_key | atoms.has(Cue.CODE), added, [starts])[0]


def _at_tags(atoms: Atoms) -> Array:
    """Flag the `<` of each markup tag, and the atom after its `>`.

    A tag is a `<` that touches a letter, `/`, `!` or `?`, up to a `>` in the same paragraph with no `<` between. A bare
    opening tag such as `<city>` stays in the sentence of its content, because it tells the network what that is.
    """
    less, greater = atoms.is_one_of("<"), atoms.is_one_of(">")
    opens = less & after(atoms.tight & ((atoms.first > DIGIT) | atoms.is_one_of("/!?")))
    stretches = less | before(greater) | (atoms.lines > 1)
    closes = greater & since(opens, stretches)
    is_bare = before(opens, 2)
    return (opens & until(closes, stretches)) | before(closes & ~is_bare)


def _at_closing_quotes(atoms: Atoms, ends_key: Array) -> Array:
    """Flag the quote that closes a value in code. The value's key stays in its sentence, as a bare tag does.

    A line is code from its first `="`, `":` or `"}`, with either kind of straight quote. From there on, a quote closes
    a value if it touches the atom before it, neither follows one of `=:,([{` nor touches a word after it, and is not
    followed by the colon of a key.
    """
    quote = atoms.has(Cue.STRAIGHT_QUOTE)
    shows_code = (quote & (before(atoms.is_one_of("=")) | after(atoms.is_one_of("}")))) | ends_key
    is_opening = before(atoms.is_one_of("=:,([{")) | atoms.before_word
    return quote & atoms.tight & since(shows_code, atoms.lines > 0) & ~is_opening & ~after(ends_key)
