r"""Regular expressions inside a graph: each is compiled to a deterministic automaton, which array code runs.

A pattern has the form `before(match)after`. Its one capturing group is what it finds, and the rest is context, of at
least one character on each side. It may use character classes, `(?:...)`, `|`, `?`, `*`, `+` and `{m,n}`, as in `re`.
The context before must leave no doubt about where the group starts.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from kerasner.arrays import ops
from kerasner.arrays.ops import Array, Computed

ALPHABET = "".join(map(chr, range(128))) + "é"
"""The characters that patterns tell apart. The last stands for every letter beyond ASCII."""
MOST_STEPS = 256
"""An automaton is stopped after this many characters, so that the time stays linear in the length of the text."""

_SYNTAX = re.compile(r"\[(?:\\.|[^\]\\])+\]|\\.|\(\?:|\{\d+(?:,\d*)?\}|.", re.DOTALL)
_REPEATS = {"?": "{0,1}", "*": "{0,}", "+": "{1,}"}
_START, _ACCEPT, _OPEN, _CLOSE = range(4)


class Matches(NamedTuple):
    """What patterns found. Matches may overlap, and all arrays are (matches,).

    Attributes:
        starts: The first character of each match's group.
        ends: The character after its last.
        patterns: The number of its pattern.
    """

    starts: Array
    ends: Array
    patterns: Array


class Automata:
    """The automata of several patterns, in one table of transitions. State 0 is dead.

    Args:
        patterns: Regular expressions of the form that this module describes.
    """

    def __init__(self, patterns: Sequence[str]) -> None:
        rows, self._roots = [[0] * len(ALPHABET)], np.zeros(len(patterns), np.int64)
        states: list[frozenset[int]] = [frozenset()]
        for number, pattern in enumerate(patterns):
            self._roots[number] = first = len(rows)
            own_states, own_rows = _determinised(_Nondeterministic(pattern))
            states += own_states
            rows += [[0 if state < 0 else first + state for state in row] for row in own_rows]
        self._accepts, self._opens, self._closes = (
            np.array([node in state for state in states]) for node in (_ACCEPT, _OPEN, _CLOSE)
        )
        # Neighbouring characters mostly lead to the same state, so only the changes are stored.
        changes = np.diff(np.ravel(rows), prepend=0)
        self._table = Computed(
            _running_sums,
            gaps=np.diff(np.flatnonzero(changes), prepend=0),
            changes=changes[changes != 0],
            size=np.int64(len(changes)),
        )

    def find(self, letters: Array, origins: Array) -> Matches:
        """Find the longest match of each pattern from each origin. This is array code.

        A *lane* is one pattern at one origin. All lanes read their next character together, by
        `state = table[state, letter]`, and a lane is dropped when its state dies. Afterwards, a lane's match ends at
        the last place where it could close its group, before the last place where it accepted.

        Args:
            letters: (characters,) The text, as positions in `ALPHABET`.
            origins: (origins,) Where the context of a match may start.

        Returns:
            The matches. A lane that is stopped while its group could close matches up to there.
        """
        letters, patterns = ops.pad(letters, 0, 0, MOST_STEPS), len(self._roots)

        def advanced(states: Array, letter: Array) -> Array:
            return ops.take(self._table, states * len(ALPHABET) + letter)

        # Most lanes die at once, so the first two steps are taken before any record is kept.
        states = self._roots
        for offset in (0, 1):
            states = advanced(states, ops.take(letters, origins + offset)[:, None])
        states = states.reshape(-1)
        chosen = ops.nonzero(states > 0)
        lanes, firsts = ops.arange(ops.length(chosen)), ops.take(origins, chosen // patterns)

        def step(taken: Array, lanes: Array, states: Array, places: Array) -> list[Array]:
            following = advanced(states, ops.take(letters, places))
            alive = [ops.keep(values, following > 0) for values in (lanes, following, places + 1)]
            goes_on = (ops.length(alive[0]) > 0) & (taken < MOST_STEPS)
            return [goes_on, taken + 1, *alive, lanes, states, places]

        # The record starts with the states after one step, at which a group may already open.
        first_states = advanced(ops.take(self._roots, chosen % patterns), ops.take(letters, firsts))
        start = [1 + 0 * ops.length(lanes), lanes, first_states, firsts + 1]
        owners, states, places = ops.collect(step, start, [np.zeros(0, np.int64)] * 3)

        def last_place(flags: Array) -> Array:
            return ops.put(0 * lanes, ops.keep(owners, flags), ops.keep(places, flags), "max")

        closes = ops.take(self._closes, states)
        is_stopped = closes & (places - ops.take(firsts, owners) == MOST_STEPS)
        accepted = last_place(ops.take(self._accepts, states) | is_stopped)
        is_earlier = (places < ops.take(accepted, owners)) | is_stopped
        ends = last_place(closes & is_earlier)
        starts = last_place(ops.take(self._opens, states) & (places < ops.take(ends, owners)))
        return Matches(*(ops.keep(values, accepted > 0) for values in (starts, ends, chosen % patterns)))


def _running_sums(gaps: Array, changes: Array, size: Array) -> Array:
    return ops.cumsum(ops.put(ops.full([size], 0), ops.cumsum(gaps), changes))


class _Nondeterministic:
    """A pattern's automaton by Thompson's construction, with fixed nodes for its start, its end and its group's edges.

    Attributes:
        free: For each node, the nodes that it reaches without reading.
        reads: For each node that reads a character, the letters that it takes and the node that they lead to.
    """

    def __init__(self, pattern: str) -> None:
        self.free: dict[int, list[int]] = {}
        self.reads: dict[int, tuple[list[int], int]] = {}
        self._items, self._nodes = [*_SYNTAX.findall(pattern), ")"], count(_CLOSE + 1)
        self._link(self._choice(0, _START)[1], _ACCEPT)

    def closure(self, nodes: frozenset[int]) -> frozenset[int]:
        """Add the nodes that are reached without reading, and keep only those that read or are fixed."""
        reached, waiting = set(nodes), list(nodes)
        while waiting:
            new = set(self.free.get(waiting.pop(), ())) - reached
            reached |= new
            waiting += new
        return frozenset(node for node in reached if node in self.reads or node <= _CLOSE)

    def _link(self, source: int, target: int | None = None) -> int:
        target = next(self._nodes) if target is None else target
        self.free.setdefault(source, []).append(target)
        return target

    # Each method below adds the nodes for the items from `at` on, after the node `entry`. It gives the position of the
    # first item that it did not use, and its last node.

    def _choice(self, at: int, entry: int) -> tuple[int, int]:
        last = next(self._nodes)
        while True:
            node = entry
            while self._items[at] not in ("|", ")"):
                at, node = self._repetition(at, node)
            self._link(node, last)
            at += 1
            if self._items[at - 1] == ")":
                return at, last

    def _repetition(self, at: int, entry: int) -> tuple[int, int]:
        first = self._link(entry)
        following, node = self._single(at, first)
        repeat = _REPEATS.get(self._items[following], self._items[following])
        if not (limits := re.fullmatch(r"\{(\d+)(,(\d*))?\}", repeat)):
            return following, node
        least, is_endless = int(limits[1]), limits[3] == ""
        exits = [entry, node]
        while len(exits) <= int(limits[3] or least):
            first = self._link(exits[-1])
            exits.append(self._single(at, first)[1])
        if is_endless:
            self._link(exits[-1], first)
        last = next(self._nodes)
        for node in exits[least:]:
            self._link(node, last)
        return following + 1, last

    def _single(self, at: int, entry: int) -> tuple[int, int]:
        if self._items[at] == "(?:":
            return self._choice(at + 1, entry)
        if self._items[at] == "(":
            at, node = self._choice(at + 1, self._link(self._link(entry, _OPEN)))
            return at, self._link(self._link(node, _CLOSE))
        self.reads[entry] = _letters_of(self._items[at]), (last := next(self._nodes))
        return at + 1, last


@cache
def _letters_of(item: str) -> list[int]:
    return [found.start() for found in re.finditer(item, ALPHABET)]


def _determinised(automaton: _Nondeterministic) -> tuple[list[frozenset[int]], list[list[int]]]:
    """Apply the subset construction. Give each state's nodes, and its next state for each letter, or -1 for none."""
    closure = cache(automaton.closure)
    states, rows = [closure(frozenset([_START]))], []
    numbers = {frozenset(): -1, states[0]: 0}
    for state in states:  # The list grows while it is read.
        targets: list[set[int]] = [set() for _ in ALPHABET]
        for letters, target in (automaton.reads[node] for node in state if node in automaton.reads):
            for letter in letters:
                targets[letter].add(target)
        following = [closure(frozenset(own)) for own in targets]
        for new in following:
            if new not in numbers:
                numbers[new] = len(states)
                states.append(new)
        rows.append([numbers[new] for new in following])
    return states, rows
