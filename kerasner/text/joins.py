"""Which atoms belong to one token."""

from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, since, until
from kerasner.text.atoms import LONGEST_FOOTNOTE, Atoms
from kerasner.text.cues import Cue
from kerasner.text.unicode import DIGIT


class Joins(NamedTuple):
    """Each atom's characters, and flags for it.

    starts, ends: the apostrophe of "n't" has taken the "n" from the word before.
    joined: it is in the token of the one before.
    abbreviating: it is a full stop that stays with its word.
    run_on: it is a full stop that lacks the space after it.
    """

    starts: Array
    ends: Array
    joined: Array
    abbreviating: Array
    run_on: Array


def find_joins(atoms: Atoms, *, stops: bool, clitics: bool, handles: bool, footnotes: bool) -> Joins:
    """Decide which atoms are joined into one token.

    Args:
        atoms: The text's atoms.
        stops: Whether a full stop can be inside a token or end one.
        clitics: Whether 's, n't and the like are tokens of their own.
        handles: Whether @name and #topic are single tokens.
        footnotes: Whether a full stop between a capitalised word and a short number stands alone.

    Returns:
        The atoms' characters and flags, each (atoms,).
    """
    dot = atoms.is_one_of(".")

    def joins() -> Joins:
        joined, negation, run_on = _inside_words(
            atoms, dot, stops=stops, clitics=clitics, handles=handles, footnotes=footnotes
        )
        abbreviating = atoms.never
        if stops:
            initial = (atoms.first > DIGIT) & (atoms.size == 1) & ~before(atoms.has(Cue.LETTERED))
            is_apart = ~(atoms.tight & before(atoms.has(Cue.NOT_BEFORE_INITIAL)))
            abbreviating = (
                dot & atoms.tight & before((initial | atoms.has(Cue.ABBREVIATION)) & is_apart) & ~joined
            )
        taken = negation.astype(np.int64)
        return Joins(
            atoms.starts - taken, atoms.ends - after(taken), joined | abbreviating, abbreviating, run_on
        )

    may_be_short = atoms.word & (atoms.size == 1) | atoms.has(Cue.ABBREVIATION)
    may_join = atoms.before_word & ~(atoms.word | atoms.has(Cue.BRACKET)) | dot & before(may_be_short)
    return Joins(
        *ops.when(may_join | atoms.has(Cue.SCHEME), joins, [atoms.starts, atoms.ends, *[atoms.never] * 3])
    )


def _inside_words(
    atoms: Atoms, dot: Array, *, stops: bool, clitics: bool, handles: bool, footnotes: bool
) -> list[Array]:
    """What marks do that stand just before a word: which atoms they join, and which are negations or run on."""
    tight, word, long = atoms.tight, atoms.word, atoms.size > 1
    opens = (after(atoms.titled) & before(long)) | (
        after(atoms.has(Cue.OPENER)) & (before(long) | after(long))
    )
    run_on = dot & atoms.between_words & opens & ~after(atoms.has(Cue.DOMAIN))

    clitic = negation = atoms.never
    if clitics:
        apostrophe = atoms.has(Cue.APOSTROPHE) & tight & atoms.before_word
        negation = (
            apostrophe & before(long & ((atoms.last_code | 32) == ord("n"))) & after(atoms.has(Cue.NOT))
        )
        clitic = negation | (apostrophe & before(word | dot) & after(atoms.has(Cue.CLITIC)))

    joiner = atoms.has(Cue.JOINER)
    if stops:
        joiner = joiner | (
            atoms.has(Cue.IN_NUMBER) & before(atoms.last == DIGIT) & after(atoms.first == DIGIT)
        )
    if footnotes:
        is_number = (atoms.first == DIGIT) & (atoms.size <= LONGEST_FOOTNOTE)
        joiner = joiner & ~(dot & before(atoms.titled) & after(is_number))
    link = joiner & atoms.between_words & ~(clitic | run_on)
    joined = link | before(link | clitic)
    if handles:
        sign = atoms.is_one_of("@#") & ~(tight & before(word))
        inside = tight & (word | atoms.is_one_of("_"))
        joined = joined | (inside & since(sign, ~inside))
    address = _in_address(atoms, dot)
    return [joined | address, negation & ~address, run_on & ~address]


def _in_address(atoms: Atoms, dot: Array) -> Array:
    """The atoms of web and e-mail addresses, but for the first of each."""
    tight, word = atoms.tight, atoms.word
    at = atoms.is_one_of("@") & atoms.between_words

    def extents() -> list[Array]:
        slashes = after(tight & atoms.is_one_of(":")) & after(tight & atoms.is_one_of("/"), 2)
        web = atoms.has(Cue.SCHEME) & (slashes | after(dot & atoms.between_words))
        bracket = atoms.has(Cue.BRACKET)
        apart = ~tight | bracket | before(bracket)
        in_web = ~apart & before(since(web, apart)) & until(~atoms.has(Cue.TRAILING), apart)
        if ops.on_shortcut(at):
            return [in_web]
        other = ~(word | atoms.has(Cue.IN_MAIL))
        apart = ~tight | other | before(other)
        host = dot & atoms.between_words & since(at, apart)
        is_mail = since(host, apart) | until(host, apart)
        return [in_web | (~apart & is_mail & before(since(word, apart)) & until(word, apart))]

    return ops.when(at | atoms.has(Cue.SCHEME), extents, [atoms.never])[0]
