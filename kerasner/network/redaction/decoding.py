"""Choosing the spans to hide from each part's probabilities, and from the rules.

A tagger reports the entities on its best path. That exposes a word which is probably a name or a user name, but is
neither for sure. Here a part is hidden when its probability of being in *any* hidden type passes a threshold:

    Σ over hidden types of weight(type) · P(type) ≥ sigmoid(-(DEFAULT_ODDS + recall)).

The weight is 1, except for PERSON on a capitalised word, where a doubtful guess is most often right.

Half an identifier is of little use, so its neighbours need only pass a lower threshold, which is known as hysteresis.
Only the thresholds depend on `recall`, so raising it can only add parts.
"""

from collections.abc import Sequence

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array
from kerasner.arrays.segments import after, before, since, until
from kerasner.network.decoders.roles import B, Candidates, E, Entities, S
from kerasner.network.redaction.patterns import NUMBER
from kerasner.network.redaction.rules import LABELS

DEFAULT_ODDS = 1.0
"""With `recall` at 0, a part is hidden unless the log-odds against it are higher than this."""
NEIGHBOUR_ODDS = 2.5
"""The same for a part that is joined to a hidden one by others that pass this threshold."""
NAME_WEIGHT = 2.0
"""How many times the probability of PERSON counts, for a word that starts with a capital."""

_NUMBER_TYPES = ("ID", "PHONE", "ADDRESS", "SECRET", "BIRTH_DATE", "USERNAME", "URL")
_ID_PRIOR = 0.05
_LIKELY = 0.5


def spans_to_hide(
    candidates: Candidates,
    rules: Array,
    *,
    is_word: Array,
    is_capitalised: Array,
    is_break: Array,
    starts_passage: Array,
    labels: Sequence[str],
    hidden: Array,
    recall: Array,
) -> Entities:
    """Join the parts that the network or a rule hides into spans. This is array code.

    Punctuation is hidden only if it is likely to be part of an identifier, or stands between two hidden parts. A span
    ends where the likeliest type changes, or where the network expects one entity to end and the next to start.

    Args:
        candidates: The parts that could be in an entity, with their emissions.
        rules: (parts,) What `apply_rules` gave.
        is_word: (parts,) Whether each part has a letter or a digit.
        is_capitalised: (parts,) Whether it starts with a capital.
        is_break: (parts,) Whether it stands for the end of a line or cell, which only a rule's span may cross.
        starts_passage: (parts,) Whether it is the first of a passage.
        labels: The model's types.
        hidden: (types,) 1 for each type to hide, and else 0.
        recall: A scalar that is added to both thresholds' log-odds.

    Returns:
        The spans in parts, in order and without overlap. A score is the highest probability of any part in the span,
        and 1 for a rule.
    """
    rows = ops.put(0 * rules, candidates.tokens, 1 + ops.arange(ops.length(candidates.tokens)))
    # Row 0 is for the parts that are surely O.
    chances = ops.pad(ops.softmax(candidates.emissions)[:, 1:], 0, 1, 0).reshape(-1, 4, len(labels))
    by_type, by_role = chances.sum(1), (chances * hidden).sum(2)
    chance = ops.take(by_role.sum(1), rows)
    opens, closes = (ops.take(by_role[:, edge] + by_role[:, S], rows) for edge in (B, E))

    rule_types = _rule_types(rules, by_type, rows, labels)
    is_ruled = ops.take(ops.pad(hidden, 0, 1, 0), rule_types + 1) > 0
    types = ops.where(is_ruled, rule_types, ops.take(((by_type + 1) * hidden).argmax(1), rows))

    as_name = ops.take((by_type * (hidden * (np.array(labels) == "PERSON"))).sum(1), rows)
    evidence = chance + as_name * ops.where(is_capitalised, np.float32(NAME_WEIGHT - 1), np.float32(0))
    # A word in lower case beside a name is seldom part of it, so it gains nothing from being a neighbour.
    as_neighbour = ops.where(is_word & ~is_capitalised, chance - as_name, evidence)
    is_likely = is_word & (evidence >= ops.sigmoid(-DEFAULT_ODDS - recall))
    is_possible = (
        (is_likely | (as_neighbour >= ops.sigmoid(-NEIGHBOUR_ODDS - recall))) & (rows > 0) & ~is_break
    )
    stretches = starts_passage | ~is_possible | ~before(is_possible)
    passes = is_possible & (since(is_likely, stretches) | until(is_likely, stretches))
    is_inner = before(passes) & after(passes)
    is_hidden = is_ruled | (passes & (is_word | is_inner | (chance > _LIKELY)))
    is_new = starts_passage | (opens * before(closes) > _LIKELY)
    is_one_match = is_ruled & (rules == before(rules))
    goes_on = is_hidden & before(is_hidden) & (types == before(types)) & (is_one_match | ~is_new)

    starts, ends = ops.nonzero(is_hidden & ~goes_on), ops.nonzero(is_hidden & ~after(goes_on)) + 1
    owners = ops.keep(ops.cumsum(is_hidden & ~goes_on) - 1, is_hidden)

    def highest(values: Array) -> Array:
        return ops.put((0 * starts).astype(np.float32), owners, ops.keep(values, is_hidden), "max")

    scores = highest(ops.minimum(chance + is_ruled.astype(np.float32), np.float32(1)))
    spans = Entities(starts, ends, ops.take(types, starts), scores)
    return spans.keeping(highest((is_word | is_ruled).astype(np.float32)) > 0)


def _rule_types(rules: Array, by_type: Array, rows: Array, labels: Sequence[str]) -> Array:
    """Give each part's type by the rules, or -1. A `NUMBER` gets the type that the network gives to its last part."""
    fixed = np.array([labels.index(label) if label in labels else -1 for label in LABELS])
    is_number = ops.take(np.array(LABELS) == NUMBER, rules)
    allowed = np.isin(labels, _NUMBER_TYPES).astype(np.float32)
    prior = np.float32(_ID_PRIOR) * (np.array(labels) == "ID")
    is_last = ~(is_number & after(is_number))
    last_rows = ops.take(ops.keep(rows, is_last), before(ops.cumsum(is_last)))
    chosen = ops.take((by_type * allowed + prior).argmax(1), last_rows)
    return ops.where(is_number, chosen, ops.take(fixed, rules))
