"""Tagging a stream of documents of any size, in this process or in several."""

from collections.abc import Generator, Iterable
from typing import Protocol

from kerasner.runtime.cores import usable_cores
from kerasner.runtime.tagger import Entity
from kerasner.text.pieces import Piece, in_groups


class PieceTagger(Protocol):
    """A `Tagger`, or anything else that tags groups of pieces and can be sent to another process."""

    def tag_pieces(self, pieces: list[Piece]) -> list[tuple[Piece, list[Entity]]]:
        """Give each piece with its entities."""


def tag_stream(
    tagger: PieceTagger, pieces: Iterable[Piece | None], jobs: int = 1
) -> Generator[list[tuple[Piece, list[Entity]]], None, None]:
    """Tag a stream of pieces, and yield the results in the order of the input.

    If `pieces` raises an exception, the results of all the earlier pieces are yielded first.

    Args:
        tagger: The tagger to run.
        pieces: The documents' pieces. None among them means that the input has paused, so the pieces that have
            arrived are tagged at once.
        jobs: The number of worker processes. 1 tags in this process, and 0 starts a worker for each usable core.

    Yields:
        For each call of the model, its pieces with their entities.
    """
    groups = in_groups(pieces)
    if jobs == 1:
        yield from map(tagger.tag_pieces, groups)
    else:
        from kerasner.runtime.processes import tag_in_processes

        yield from tag_in_processes(tagger, groups, jobs or usable_cores())
