"""Tagging in several processes, in order."""

import multiprocessing
import signal
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor

from kerasner.runtime.cores import in_order
from kerasner.runtime.tagger import Entity, Tagger
from kerasner.text.pieces import Piece

_tagger: Tagger


def tag_in_processes(
    model: str, groups: Iterable[list[Piece]], jobs: int
) -> Iterator[list[tuple[Piece, list[Entity]]]]:
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start, (model,)) as pool:
        yield from in_order(pool, _tag, groups, ahead=2 * jobs)


def _start(model: str) -> None:
    global _tagger
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    _tagger = Tagger.load(model)


def _tag(group: list[Piece]) -> list[tuple[Piece, list[Entity]]]:
    return _tagger.tag_pieces(group)
